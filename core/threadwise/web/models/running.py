"""A background job's button, progress bar and last words."""

from collections.abc import Callable

import streamlit as st

from threadwise.jobs.runner import Job
from threadwise.web.session import visitor
from threadwise.web.widgets import errors_shown, plain


def start_button(
    job: Job, label: str, request: Callable[[], object], *, icon: str, ready: bool = True
) -> None:
    busy = job.status().state == "running"
    if st.button(label, type="primary", icon=f":material/{icon}:", disabled=busy or not ready):
        with errors_shown():
            job.start(request())
            st.rerun()


def job_status(job: Job) -> None:
    """Progress while the job runs, and afterwards why it gave no result, if it gave none."""
    status = job.status()
    if status.state == "running":
        _progress(job)
    elif status.state == "failed":
        st.warning(plain(f"{status.message} Your models are as they were."), icon=":material/info:")
    elif status.state == "cancelled":
        st.info("The last run was cancelled.", icon=":material/cancel:")


@st.fragment(run_every=1)
def _progress(job: Job) -> None:
    visitor(lambda me: me.is_owner)  # A fragment runs again without the page's own check.
    status = job.status()
    if status.state != "running":
        st.rerun()
    stopping = job.cancelled(status.run)
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        note = "Stopping" if stopping else f"{status.message}. You can close this tab."
        st.progress(status.fraction, plain(note))
        st.button("Cancel", on_click=job.cancel, disabled=stopping, key=f"cancel-{job.name}")
