"""Puts the editor, and the banner of its outbox, on a page."""

import re
from collections import defaultdict

import streamlit as st

from threadwise.store.access import Visitor
from threadwise.store.activity import remarks
from threadwise.store.streams import list_streams
from threadwise.web.components import show_module
from threadwise.web.editor.document import Mode, identity_of
from threadwise.web.widgets import plain
from threadwise.words import counted

MOST_REMARKED = 20  # Streams, those with the latest remarks. The Streams page lists all.


def editor(me: Visitor, stream_id: str, mode: Mode) -> None:
    """Fill the rest of the window with the editor, at the address's `message`, `start`, `task`."""
    start = st.query_params.get("start", "")
    setup = {
        "identity": identity_of(me),
        "stream": stream_id,
        "task": mode,
        "message": st.query_params.get("message"),
        "start": int(start) if re.fullmatch("[0-9]{1,9}", start) else None,
        "scheme": me.settings.codebook.task_id(st.query_params.get("task", "")) or None,
    }
    show_module(
        mode,
        "editor/mount.js",
        setup,
        isolate_styles=False,
        on_open_change=lambda: _open(st.session_state[mode].open),
    )


def remarked_streams(me: Visitor) -> None:
    """Lead an adjudicator to the flags and notes, which need not lie on any dispute."""
    by_stream = defaultdict(list)
    for remark in remarks(me.project):
        by_stream[remark.stream].append(remark.message)
    if by_stream:
        st.subheader("Flags and notes")
    for stream in list_streams(me.project, ids=list(by_stream)[:MOST_REMARKED]):
        messages = by_stream[stream.id]
        st.page_link(
            "pages/adjudicate.py",
            label=f"{plain(stream.name)} :gray[on {counted(len(set(messages)), 'message')}]",
            icon=":material/flag:",
            query_params={"stream": stream.id, "message": messages[0]},
        )


def banner(me: Visitor) -> None:
    """Send the edits that wait in this browser, and tell of them while the server is away."""
    show_module("banner", "editor/banner.js", {"identity": identity_of(me)}, isolate_styles=False)


def _open(stream_id: str) -> None:
    st.query_params.from_dict({"stream": stream_id})
