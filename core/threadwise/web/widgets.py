"""Small parts that several pages share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from threadwise.errors import ThreadwiseError
from threadwise.progress import Progress
from threadwise.store.project import Project
from threadwise.store.streams import StreamSummary, count_streams, list_streams

PICKER_SIZE = 300


def plain(text: str) -> str:
    """Users' text, safe for any label or element that Streamlit reads as Markdown."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    # Streamlit finds icons, emoji, addresses and signs such as <- after unescaping. A word joiner
    # hides them.
    found_later = r"\\[:@](?=\S)|(?<=www)\\\.|\\[-<>~](?=\\[-=>])"
    return re.sub(found_later, "\\g<0>\u2060", escaped)


def search_input(label: str, placeholder: str, **options: Any) -> str:
    """A box that searches as one types, with a button to empty it."""
    look: dict[str, Any] = {"type": "search", "live": True, "label_visibility": "collapsed"}
    return st.text_input(label, placeholder=placeholder, **look, **options)


def file_stem(text: str) -> str:
    """Users' text, safe in the name of a download."""
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:80]


def editor_url(stream_id: str, message_id: str | None = None, page: str = "annotate") -> str:
    place = {"stream": stream_id} | ({} if message_id is None else {"message": message_id})
    return f"/{page}?{urlencode(place)}"


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a failure here, and go on with the rest of the page."""
    try:
        yield
    except ThreadwiseError as error:
        st.error(plain(str(error)))


@contextmanager
def progress_bar(activity: str) -> Iterator[Progress]:
    bar = st.progress(0.0, plain(activity))

    def show(fraction: float, activity: str) -> None:
        bar.progress(min(fraction, 1.0), plain(activity))

    try:
        yield show
    finally:
        bar.empty()


def stop_if_empty(project: Project) -> None:
    if not list_streams(project, limit=1):
        st.info("This project has no streams yet.", icon=":material/forum:")
        st.page_link("pages/streams.py", label="Add a file or the examples", icon=":material/add:")
        st.stop()


def pick_stream(project: Project, default: str | None = None) -> StreamSummary:
    """A stream chooser that follows `?stream=` and remembers its choice from page to page."""
    stop_if_empty(project)
    wanted = st.query_params.get("stream") or st.session_state.get("stream") or default
    current = list_streams(project, ids=[wanted]) if wanted else []
    if not current and "stream" in st.query_params:
        st.warning("That stream is not in this project any more.")
    with st.container(horizontal=True):
        search = ""
        if count_streams(project)[0] > PICKER_SIZE:
            search = search_input("Find a stream", "Find a stream", width=220)
        offered = list_streams(project, search=search, limit=PICKER_SIZE)
        chosen = (current or offered or list_streams(project, limit=1))[0]
        choices = {s.id: s for s in (offered if chosen in offered else [chosen, *offered])}
        key = f"stream-picker-{chosen.id}"
        st.session_state[key] = chosen.id
        st.selectbox(
            "Stream",
            list(choices),
            format_func=lambda name: stream_label(choices[name]),
            key=key,
            on_change=lambda: st.query_params.from_dict({"stream": st.session_state[key]}),
            label_visibility="collapsed",
        )
    st.session_state["stream"] = chosen.id
    if st.query_params.get("stream") != chosen.id:
        st.query_params.from_dict({"stream": chosen.id})
    return chosen


def page_offset(total: int, size: int, key: str) -> int:
    """A pager, where more than one page is needed. Returns how many items to skip."""
    pages = ceil(total / size)
    return 0 if pages <= 1 else (st.pagination(pages, key=f"{key}-{pages}") - 1) * size


def stream_label(stream: StreamSummary) -> str:
    return (
        f"{stream.title}  ·  {stream.id}"
        if stream.title
        else f"{stream.id}  ·  {stream.opening[:70]}"
    )
