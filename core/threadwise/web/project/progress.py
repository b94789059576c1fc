"""How the study is going, and who has what."""

from datetime import UTC, datetime

import pandas as pd
import streamlit as st

from threadwise.store.activity import late_changes, messages_left, take_back, workloads
from threadwise.store.assignments import assignments_of
from threadwise.store.project import Project
from threadwise.store.streams import list_streams
from threadwise.web.widgets import plain
from threadwise.words import counted

CHANGES_LISTED = 20
SWITCHES = {
    "uncertain_first": "After the overlap, start each queue with the most uncertain streams",
    "opened": "Open the results: annotators see each other's decisions, gold and reference links",
}


def late_change_notice(project: Project) -> None:
    if not (changes := late_changes(project)):
        return
    codebook = project.settings.codebook
    title = f"{counted(len(changes), 'decision')} changed after adjudication"
    with st.expander(title, expanded=True, icon=":material/warning:"):
        st.caption("The verdict still stands as gold. Adjudicate again to confirm or change it.")
        for change in changes[:CHANGES_LISTED]:
            task, where = change.item.task, f"message {change.message} of {change.stream}"
            place = {"stream": change.stream, "message": change.message}
            place |= {"task": codebook.task_id(task), "start": str(change.item.start)}
            label = plain(f"{change.annotator}, in {where}: {codebook.title(task)}")
            st.page_link("pages/adjudicate.py", label=label, query_params=place)


def progress_table(project: Project) -> None:
    if not (loads := workloads(project)):
        st.caption("Each person's progress and pace appear here once work is assigned or begun.")
        return
    table = pd.DataFrame(
        {
            "Annotator": load.annotator,
            "Queue done": load.queue.percent if load.queue.total else None,
            "Assigned": load.queue.total,
            "Left": load.queue.total - load.queue.done,
            "Messages begun": load.reviewed,
            "Messages an hour": load.per_hour,
            "Last active": load.last_active and datetime.fromtimestamp(load.last_active, UTC),
        }
        for load in loads
    )
    columns = {
        "Queue done": st.column_config.ProgressColumn(
            format="%d%%",
            min_value=0,
            max_value=100,
            help="A message is done once every task of its assignment is answered in full.",
        ),
        "Messages an hour": st.column_config.NumberColumn(
            format="%d", help="Over recent work, without breaks of five minutes or more."
        ),
        "Last active": st.column_config.DatetimeColumn(format="distance"),
    }
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="–")
    if holders := [load.annotator for load in loads if load.queue.total]:
        with st.expander("Who has what"):
            _holdings(project, holders)


def _holdings(project: Project, holders: list[str]) -> None:
    codebook = project.settings.codebook
    bar = st.container(horizontal=True, vertical_alignment="center")
    name = bar.selectbox(
        "Whose", holders, None, placeholder="Everyone", label_visibility="collapsed", width=240
    )
    left = messages_left(project, assignments_of(project, name))
    if name and (waiting := sum(left.values())):
        bar.button(
            f"Take back {counted(waiting, 'unfinished message')}",
            on_click=take_back,
            args=(project, name),
            help="They can then be shared out as new. No decision is touched.",
        )
    titles = {stream.id: stream.name for stream in list_streams(project, limit=None)}
    rows = (
        {
            "Stream": titles.get(part.stream),
            "Messages": f"{part.start + 1:,} to {part.stop:,}",
            "Annotator": part.annotator,
            "Tasks": ", ".join(map(codebook.title, part.tasks)),
            "Blind": part.blind,
            "Left": count,
        }
        for part, count in left.items()
    )
    st.dataframe(pd.DataFrame(rows), hide_index=True)


def study_switches(project: Project) -> None:
    settings = project.settings
    for name, label in SWITCHES.items():
        is_on = getattr(settings, name)
        flipped = {name: not is_on}
        st.toggle(label, is_on, key=f"{name}-{is_on}", on_change=project.configure, kwargs=flipped)
