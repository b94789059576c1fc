"""Making a project's outstanding cards in the background, in view of the page."""

from contextlib import suppress

import streamlit as st

from threadwise.jobs.runner import BusyError, Job
from threadwise.solutions.refresh import project_index, refresh
from threadwise.store.project import Project
from threadwise.web.widgets import plain


def work_off_backlog(project: Project) -> None:
    job = Job(project, "solutions", refresh)
    status = job.status()
    # A failure that this visitor has watched is not tried again until they ask.
    if status.state == "failed" and st.session_state.get("watched-run") == status.run:
        st.error(plain(f"Some cards are missing or out of date. {status.message}"))
        if not st.button("Try again"):
            return
    with suppress(BusyError):
        job.start()
    st.session_state["watched-run"] = job.status().run
    _progress(job, _has_cards(project))


@st.fragment(run_every=1)
def _progress(job: Job, had_cards: bool) -> None:
    status = job.status()
    if status.state != "running" or (not had_cards and _has_cards(job.project)):
        st.rerun()
    st.progress(
        status.fraction,
        plain(f"{status.message}. The cards that are ready can be searched meanwhile."),
    )


def _has_cards(project: Project) -> bool:
    with project_index(project) as index:
        return index.size() > 0
