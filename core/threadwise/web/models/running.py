"""A background job's button, progress bar and last words."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from threadwise.jobs.runner import Job
from threadwise.web.session import visitor
from threadwise.web.widgets import errors_shown, plain


def start_button(
    job: Job,
    label: str,
    request: Callable[[], object],
    *,
    icon: str,
    ready: bool = True,
    primary: bool = True,
) -> None:
    disabled = job.status().state == "running" or not ready
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    if st.button(label, type=kind, icon=f":material/{icon}:", disabled=disabled):
        with errors_shown():
            job.start(request())
            st.session_state[f"watched-{job.name}"] = job.status().run
            st.rerun()


def job_status(job: Job, *, done: str = "", dated: bool = True) -> None:
    """Progress while the job runs, and afterwards why it gave no result, if it gave none.

    Only someone who watched the run is warned. For anyone else it is a `dated` note.
    `done` tells the watcher of a success that leaves nothing else on the page.
    """
    status, watched = job.status(), f"watched-{job.name}"
    was_watched = st.session_state.get(watched) == status.run
    if status.state == "running":
        st.session_state[watched] = status.run
        _progress(job)
    elif status.state == "failed" and was_watched:
        st.warning(plain(status.message), icon=":material/info:")
    elif status.state == "failed" and status.started and dated:
        st.caption(plain(f"The run of {when(status.started)} did not finish: {status.message}"))
    elif status.state == "done" and was_watched and done:
        del st.session_state[watched]
        st.success(done, icon=":material/check:")
    elif status.state == "cancelled" and was_watched:
        st.info("The run was cancelled.", icon=":material/cancel:")


def when(moment: str) -> str:
    return f"{moment[:16].replace('T', ' ')} UTC"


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
