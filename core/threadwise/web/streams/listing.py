"""The list of streams, and the way into one's own queue."""

from heapq import nlargest
from typing import Any

import streamlit as st

from threadwise.queueing import ordered_queue, uncertainties
from threadwise.solutions.refresh import drop_cards
from threadwise.store.access import Visitor
from threadwise.store.activity import StreamProgress, stream_progress
from threadwise.store.assignments import assignments_of
from threadwise.store.streams import (
    StreamSummary,
    count_streams,
    delete_stream,
    list_streams,
    revisions,
)
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

PAGE_SIZE = 15
UNSURE = "Least certain"
COLUMNS = (9, 1.8, 3, 3, 2.8, 0.8)


def queue_banner(me: Visitor) -> None:
    if left := ordered_queue(me.project, me.name):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            streams = counted(len({part.stream for part in left}), "stream")
            st.markdown(f"**Your queue** has work left in {streams}.", width="stretch")
            if st.button("Continue", type="primary", icon=":material/arrow_forward:"):
                st.switch_page("pages/annotate.py", query_params={"stream": left[0].stream})
    elif assignments_of(me.project, me.name):
        st.success("You have finished your queue.", icon=":material/done_all:")


def stream_list(me: Visitor) -> None:
    filters = _filters(me)
    total, messages = count_streams(me.project, **filters)
    if not total:
        st.info("No stream matches.")
        return
    rows = st.container(key="stream-rows", gap=None)
    offset = page_offset(total, PAGE_SIZE, "streams")
    streams = list_streams(me.project, offset=offset, limit=PAGE_SIZE, **filters)
    if ranked := filters.get("ids"):
        streams.sort(key=lambda stream: ranked.index(stream.id))
    ids = [stream.id for stream in streams]
    own = stream_progress(me.project, ids, me.name)
    progress = stream_progress(me.project, ids) if me.sees_everything else own
    with rows:
        size = f"{counted(total, 'stream')}, {counted(messages, 'message')}"
        people = "Annotators" if me.sees_everything else ""
        headings = (size, "Messages", "Links reviewed", "Sentences reviewed", people, "")
        for column, heading in zip(
            st.columns(COLUMNS, vertical_alignment="center"), headings, strict=True
        ):
            column.caption(heading)
        for stream in streams:
            _row(me, stream, progress[stream.id], own[stream.id])


def _filters(me: Visitor) -> dict[str, Any]:
    whose = None if me.sees_everything else me.name
    choices: dict[str, dict[str, Any]] = {
        "All": {},
        "Assigned to me": {"assigned_to": me.name},
        "Started": {"started": True, "annotator": whose},
        "Not started": {"started": False, "annotator": whose},
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search streams",
            placeholder="Search titles and first lines",
            icon=":material/search:",
            label_visibility="collapsed",
        )
        shown = st.segmented_control(
            "Show", [*choices, UNSURE], default="All", required=True, label_visibility="collapsed"
        )
    if shown == UNSURE:
        return {"search": search, "ids": _least_certain(me)}
    return {"search": search} | choices[shown or "All"]


def _least_certain(me: Visitor) -> list[str]:
    """A page of the streams that the models are least sure of, worst first."""
    everything = revisions(me.project)
    doubt = uncertainties(me.project, everything)
    if waiting := len(everything) - len(doubt):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"The models have {counted(waiting, 'stream')} left to read.", width="content"
            )
            st.button("Refresh", type="tertiary", icon=":material/refresh:")
    unstarted = list_streams(me.project, started=False, annotator=me.name, limit=None)
    return nlargest(PAGE_SIZE, {s.id for s in unstarted} & doubt.keys(), doubt.__getitem__)


def _row(me: Visitor, stream: StreamSummary, progress: StreamProgress, own: StreamProgress) -> None:
    name, size, links, sentences, people, remove = st.columns(COLUMNS, vertical_alignment="center")
    name.page_link(
        "pages/annotate.py",
        label=f"**{plain(stream.name[:120])}** &ensp;:gray[{plain(stream.opening[:140])}]",
        query_params={"stream": stream.id},
        width="stretch",
    )
    size.text(f"{stream.size:,}")
    for column, done, total in (
        (links, progress.messages, stream.size),
        (sentences, progress.sentences, stream.sentences),
    ):
        column.html(
            f'<label class="share"><progress value="{done}" max="{total or 1}"></progress>'
            f"{100 * done // (total or 1)}%</label>"
        )
    if me.sees_everything:
        people.text(_annotators(stream, progress, own))
    if me.is_owner and remove.button(
        "", icon=":material/delete:", type="tertiary", help="Delete", key=f"delete-{stream.id}"
    ):
        _confirm_deletion(me, stream, progress)


def _annotators(stream: StreamSummary, progress: StreamProgress, own: StreamProgress) -> str:
    """Such as "3 · you 40%": one's own share is of links or of sentences, whichever is further."""
    if not own.annotators:
        return str(progress.annotators or "–")
    share = max(100 * own.messages // stream.size, 100 * own.sentences // (stream.sentences or 1))
    return f"{progress.annotators} · you {share}%"


@st.dialog("Delete this stream?")
def _confirm_deletion(me: Visitor, stream: StreamSummary, progress: StreamProgress) -> None:
    st.text(stream.name)
    if progress.annotators:
        st.warning(
            f"Decisions by {counted(progress.annotators, 'annotator')} on "
            f"{counted(progress.messages, 'message')} and "
            f"{counted(progress.sentences, 'sentence')} go with it."
        )
    st.caption("Its notes and assignments are deleted too. This cannot be undone.")
    if st.button("Delete for good", type="primary"):
        delete_stream(me.project, stream.id)
        drop_cards(me.project, stream.id)
        st.rerun()
