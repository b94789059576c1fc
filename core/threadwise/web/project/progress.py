"""How the study is going."""

from datetime import UTC, datetime

import pandas as pd
import streamlit as st

from threadwise.store.activity import late_changes, workloads
from threadwise.store.project import Project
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
    title = f"{counted(len(changes), 'decision')} changed after adjudication"
    with st.expander(title, expanded=True, icon=":material/warning:"):
        st.caption("The verdict still stands as gold. Adjudicate again to confirm or change it.")
        for change in changes[:CHANGES_LISTED]:
            what = "the link" if change.kind == "parents" else "a label"
            st.page_link(
                "pages/adjudicate.py",
                label=plain(
                    f"{change.annotator} changed {what} of {change.message} in {change.stream}"
                ),
                query_params={"stream": change.stream, "message": change.message},
            )


def progress_table(project: Project) -> None:
    if not (loads := workloads(project)):
        st.caption("Each person's progress and pace appear here once work is assigned or begun.")
        return
    table = pd.DataFrame(
        {
            "Annotator": load.annotator,
            "Queue done": 100 * load.assigned_done / load.assigned if load.assigned else None,
            "Assigned": load.assigned,
            "Messages reviewed": load.reviewed,
            "Messages an hour": load.per_hour,
            "Last active": load.last_active and datetime.fromtimestamp(load.last_active, UTC),
        }
        for load in loads
    )
    columns = {
        "Queue done": st.column_config.ProgressColumn(format="%d%%", min_value=0, max_value=100),
        "Messages an hour": st.column_config.NumberColumn(
            format="%d", help="Over recent work, without breaks of five minutes or more."
        ),
        "Last active": st.column_config.DatetimeColumn(format="distance"),
    }
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="–")


def study_switches(project: Project) -> None:
    settings = project.settings
    for name, label in SWITCHES.items():
        is_on = getattr(settings, name)
        flipped = {name: not is_on}
        st.toggle(label, is_on, key=f"{name}-{is_on}", on_change=project.configure, kwargs=flipped)
