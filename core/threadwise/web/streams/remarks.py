"""Flags and notes: one's own, or everyone's for those who may see them."""

import io
from datetime import UTC, datetime

import streamlit as st

from threadwise.formats.tabular.spreadsheet import write_csv
from threadwise.store.access import Visitor
from threadwise.store.activity import FlagOrNote, remarks
from threadwise.store.streams import list_streams
from threadwise.web.streams.choosing import whose_work
from threadwise.web.widgets import page_offset, plain, search_input

PAGE_SIZE = 10
COLUMNS = ("stream", "message", "annotator", "flagged", "note", "time")


def remark_list(me: Visitor) -> None:
    if not remarks(me.project, whose_work(me)):
        st.info("Messages that are flagged or given a note in the editor are listed here.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        search = search_input("Search notes", "Search notes, people and streams")
        flagged = st.toggle("Flagged only")
        found = _matching(me, search, flagged)
        st.download_button(
            f"Download {len(found):,}",
            lambda: _csv(_matching(me.now(), search, flagged)),
            "flags-and-notes.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not found,
        )
    if not found:
        st.info("No flag or note matches.")
    rows = st.container(key="remarks", gap="xsmall")
    offset = page_offset(len(found), PAGE_SIZE, f"remarks-{hash((search, flagged))}")
    for remark in found[offset : offset + PAGE_SIZE]:
        with rows.container(border=True, gap="xxsmall"):
            _row(me, remark)


def _matching(me: Visitor, search: str, flagged: bool) -> list[FlagOrNote]:
    words = search.casefold().split()
    titles = {stream.id: stream.name for stream in list_streams(me.project, limit=None)}

    def has_words(x: FlagOrNote) -> bool:
        text = f"{x.note} {x.annotator} {x.stream} {titles.get(x.stream, '')}".casefold()
        return all(word in text for word in words)

    found = remarks(me.project, whose_work(me))
    return [x for x in found if (x.flagged or not flagged) and has_words(x)]


def _row(me: Visitor, remark: FlagOrNote) -> None:
    stream = me.view(remark.stream).unmasked
    message = stream.messages[stream.positions[remark.message]]
    flag = ":orange-badge[:material/flag: Flagged] " if remark.flagged else ""
    st.markdown(f"{flag}**{plain(remark.annotator)}** :gray[in {plain(stream.title or stream.id)}]")
    if remark.note:
        st.text(remark.note)
    st.page_link(
        "pages/annotate.py",
        label=f":gray[{plain(message.text[:200]) or 'Open the message'}]",
        icon=":material/forum:",
        query_params={"stream": remark.stream, "message": remark.message},
        width="stretch",
    )


def _csv(found: list[FlagOrNote]) -> bytes:
    def row(x: FlagOrNote) -> tuple[object, ...]:
        time = datetime.fromtimestamp(x.time, UTC).isoformat(timespec="seconds")
        return x.stream, x.message, x.annotator, x.flagged, x.note, time

    write_csv(file := io.BytesIO(), COLUMNS, map(row, found))
    return file.getvalue()
