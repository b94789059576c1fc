"""The list of streams, what can be done to several at once, and the way into one's own queue."""

import streamlit as st

from threadwise.queueing import ordered_queue
from threadwise.solutions.refresh import drop_cards
from threadwise.store.access import Visitor, require
from threadwise.store.activity import (
    UNBEGUN,
    Share,
    StreamProgress,
    reference_shares,
    stream_progress,
)
from threadwise.store.assignments import assignments_of
from threadwise.store.streams import StreamSummary, delete_stream, revisions
from threadwise.web.project.assigning import assignment_form
from threadwise.web.streams.choosing import chosen_streams, whose_work
from threadwise.web.streams.downloads import export_dialog
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted, listed

PAGE_SIZE = 15
MOST_TASK_COLUMNS = 4  # With more tasks than this, one column sums them up.

_TICKED = "ticked-streams"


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
    streams, choices = chosen_streams(me)
    if not streams:
        st.info("No stream matches.")
        return
    ticked: set[str] = st.session_state.setdefault(_TICKED, set())
    ticked &= {stream.id for stream in streams}  # No action reaches what the filters hide.
    rows = st.container(key="stream-rows", gap=None)
    offset = page_offset(len(streams), PAGE_SIZE, f"streams-{choices}")
    if ticked:
        with (
            st.bottom,
            st.container(
                horizontal=True, horizontal_alignment="center", vertical_alignment="center"
            ),
        ):
            _actions(me, [stream for stream in streams if stream.id in ticked])
    with rows:
        _table(me, streams, streams[offset : offset + PAGE_SIZE])


def _table(me: Visitor, streams: list[StreamSummary], page: list[StreamSummary]) -> None:
    ids, codebook = [stream.id for stream in page], me.settings.codebook
    own = stream_progress(me.project, ids, me.name)
    progress = stream_progress(me.project, ids, whose_work(me))
    in_file = reference_shares(me.project, ids if me.sees_everything else [])
    tasks = codebook.tasks if len(codebook.tasks) <= MOST_TASK_COLUMNS else (None,)
    widths = (0.5, 9, 1.7, *[3] * len(tasks), 2.3)

    tick, *columns = st.columns(widths, vertical_alignment="center")
    with tick:
        _tick_box(f"Select all {len(streams):,}", {stream.id for stream in streams})
    size = f"{counted(len(streams), 'stream')}, {counted(sum(x.size for x in streams), 'message')}"
    titles = (plain(codebook.title(task)) if task else "Reviewed" for task in tasks)
    headings = (size, "Messages", *titles, "Annotators" if me.sees_everything else "")
    for column, heading in zip(columns, headings, strict=True):
        column.caption(heading)

    for stream in page:
        tick, name, count, *cells, people = st.columns(widths, vertical_alignment="center")
        with tick:
            _tick_box(f"Select {plain(stream.name[:120])}", {stream.id})
        name.page_link(
            "pages/annotate.py",
            label=f"**{plain(stream.name[:120])}** &ensp;:gray[{plain(stream.opening[:140])}]",
            query_params={"stream": stream.id},
            width="stretch",
        )
        count.text(f"{stream.size:,}")
        both = progress[stream.id], StreamProgress(in_file.get(stream.id, {}))
        for cell, task in zip(cells, tasks, strict=True):
            cell.html(_bar(*(x.tasks.get(task, UNBEGUN) if task else x.overall for x in both)))
        if me.sees_everything:
            people.text(_annotators(progress[stream.id], own[stream.id]))


def _tick_box(label: str, ids: set[str]) -> None:
    ticked: set[str] = st.session_state[_TICKED]
    is_on = ids <= ticked
    key = f"tick-{hash((label, *ids))}"
    st.session_state[key] = is_on
    change = ticked.difference_update if is_on else ticked.update
    st.checkbox(label, key=key, on_change=change, args=(ids,), label_visibility="collapsed")


def _bar(reviewed: Share, in_file: Share) -> str:
    """What people have reviewed, over a paler bar for the answers that came with the file."""
    if not reviewed.total and not in_file.done:
        return "–"
    came = f"{in_file.percent}% came with the file" if in_file.done else ""
    said = "in file" if came and not reviewed.done else f"{reviewed.percent}%"
    title = ", ".join(filter(None, [f"{reviewed.percent}% reviewed", came]))
    return (
        f'<label class="share" title="{title}" style="--file: {in_file.percent}%">'
        f'<progress value="{reviewed.done}" max="{reviewed.total or 1}"></progress>{said}</label>'
    )


def _annotators(progress: StreamProgress, own: StreamProgress) -> str:
    """Such as "3 · you 40%"."""
    if not own.annotators:
        return str(progress.annotators or "–")
    return f"{progress.annotators} · you {own.overall.percent}%"


def _actions(me: Visitor, chosen: list[StreamSummary]) -> None:
    st.text(f"{counted(len(chosen), 'stream')} selected")
    if me.is_owner and st.button("Assign…", icon=":material/assignment_ind:"):
        _assign(me, chosen)
    if st.button("Export these…", icon=":material/download:"):
        export_dialog(me, {stream.id for stream in chosen})
    if me.is_owner and st.button("Delete…", icon=":material/delete:"):
        _confirm_deletion(me, chosen)


@st.dialog("Assign these streams", width="medium")
def _assign(me: Visitor, chosen: list[StreamSummary]) -> None:
    assignment_form(me, {stream.id: range(stream.size) for stream in chosen})


@st.dialog("Delete for good?")
def _confirm_deletion(me: Visitor, chosen: list[StreamSummary]) -> None:
    names = [stream.name for stream in chosen[:5]]
    st.text(listed([*names, f"{len(chosen) - 5:,} more"] if len(chosen) > 5 else names))
    progress = stream_progress(me.project, [stream.id for stream in chosen]).values()
    if begun := [found for found in progress if found.annotators]:
        decided = counted(sum(found.overall.done for found in begun), "item")
        st.warning(f"People's decisions on {decided}, in {counted(len(begun), 'stream')}, go too.")
    st.caption("Notes and assignments are deleted as well. This cannot be undone.")
    if st.button(f"Delete {counted(len(chosen), 'stream')}", type="primary"):
        require(me.now().is_owner)
        for name in revisions(me.project).keys() & {stream.id for stream in chosen}:
            delete_stream(me.project, name)
        drop_cards(me.project)
        st.rerun()
