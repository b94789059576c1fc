"""The part of the Streams page that takes files or pasted text, previews them and imports them."""

from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException, StopException

from threadwise.formats import ColumnsError, DateOrderError, Report
from threadwise.progress import Progress
from threadwise.store.import_undo import PastImport, latest_import, undo_import
from threadwise.store.imports import ImportSummary
from threadwise.store.project import Project
from threadwise.store.pseudonyms import Secret
from threadwise.web.importing.choices import (
    date_question,
    file_choices,
    general_choices,
    name_choices,
    placing_choices,
)
from threadwise.web.importing.preview import preview, remarks
from threadwise.web.importing.upload import Upload
from threadwise.web.widgets import errors_shown, plain, progress_bar
from threadwise.words import counted

SOURCES = (
    "CSV, Excel, JSON, mail, Discourse, Reddit, GitHub, Stack Exchange, Jira, Zendesk, Slack, "
    "Teams, Zulip, Mattermost, Matrix, Google Chat, Discord, Telegram, WhatsApp, Messenger, Zoom, "
    "IRC and ConvoKit. Zip and gzip are fine."
)


def import_form(project: Project) -> None:
    _clear_if_stored()
    files, identity = _handed_in()
    if not files:
        st.session_state.pop("import-upload", None)
        latest, done = latest_import(project), st.session_state.get("import-done")
        if done and done[1].number in (None, latest and latest.number):  # Else it was undone.
            _summary(project, *done)
        if latest:
            _undo_button(project, latest)
        return
    st.session_state.pop("import-done", None)
    upload = st.session_state.get("import-upload")
    if upload is None or upload.identity != identity:
        secret = Secret(project.folder)
        disguise = upload.shared["pseudonyms"] if upload else secret.is_in_use(project)
        upload = st.session_state["import-upload"] = Upload(
            identity, secret, {"pseudonyms": disguise}
        )
    with st.container():  # Progress shows in here, so that the widgets below keep their places.
        if upload.options != upload.read_with:
            with progress_bar("Reading") as progress:
                upload.read(files, project, progress)
    general_choices(upload)
    with st.container():
        file_choices(upload)
        date_question(upload)
    if upload.error is None:
        if upload.shared["pseudonyms"]:
            name_choices(upload)
        placing_choices(upload)
        _import_button(project, upload)
        preview(upload.first_streams)
        remarks(upload.report.remarks(advice=False))
    elif not isinstance(upload.error, DateOrderError | ColumnsError):
        st.error(plain(f"{upload.problem} Nothing was imported."))


def _clear_if_stored() -> None:
    """The run that stored an upload cannot be relied on to say so: a click may have ended it."""
    upload = st.session_state.get("import-upload")
    if upload and (summary := upload.outcome()):
        st.session_state["import-done"] = upload.report, summary
        st.session_state["import-round"] = st.session_state.get("import-round", 0) + 1
        del st.session_state["import-upload"]


def _handed_in() -> tuple[list[BytesIO], object]:
    """The files, and something that changes whenever they do."""
    key = f"import-{st.session_state.get('import-round', 0)}"  # A new key empties the widget.
    way = st.segmented_control(
        "Add from", ["Files", "Folder", "Paste"], default="Files", label_visibility="collapsed"
    )
    if way == "Paste":
        example = "Ada: The build fails since Monday.\nBen: Have you cleared the cache?"
        with st.form(f"{key}-paste", border=False):
            text = st.text_area("A chat, a thread or a table", placeholder=example, height=160)
            st.form_submit_button("Preview")
        pasted = BytesIO(text.encode(errors="replace"))
        pasted.name = "Pasted text"
        return [pasted] if text.strip() else [], text
    several: Any = "directory" if way == "Folder" else True
    files = st.file_uploader(SOURCES, accept_multiple_files=several, key=f"{key}-{way}")
    return list(files), [file.file_id for file in files]


def _import_button(project: Project, upload: Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Import", type="primary", icon=":material/upload:")
        st.markdown(f"**{plain(upload.report.headline)}**")
    if pressed:
        with errors_shown():
            with progress_bar("Storing") as progress:
                upload.store(project, _unstoppable(progress))
            st.rerun()


def _unstoppable(progress: Progress) -> Progress:
    """Streamlit ends a run at its next drawing when its user leaves. Their import must go on."""

    def show(fraction: float, activity: str) -> None:
        with suppress(StopException, RerunException):
            progress(fraction, activity)

    return show


def _summary(project: Project, report: Report, summary: ImportSummary) -> None:
    st.success(plain(f"{report.headline} {summary}"), icon=":material/check:")
    if summary.warnings:
        st.warning("  \n".join(map(plain, summary.warnings[:20])))
    remarks(report.remarks(advice=False) + summary.warnings[20:])
    first = {"stream": summary.stream_ids[0]}
    with st.container(horizontal=True):
        st.page_link(
            "pages/annotate.py", label="Annotate", icon=":material/edit:", query_params=first
        )
        if project.settings.codebook.labels_on:
            st.page_link(
                "pages/solutions.py", label="Search for solutions", icon=":material/lightbulb:"
            )
        st.page_link("pages/project.py", label="Set up a study", icon=":material/group:")


def _undo_button(project: Project, latest: PastImport) -> None:
    """It asks first: the import before takes this one's place, right under a double click."""
    effects = {"removes": latest.new_streams, "puts back": latest.extended_streams}
    said = " and ".join(f"{what} {counted(n, 'stream')}" for what, n in effects.items() if n)
    when = datetime.fromtimestamp(latest.time, UTC)
    # The keys hold the number, so that a click never undoes a later import than was on show.
    key = f"undo-{latest.number}-{latest.time}"
    with st.popover("Undo the last import", icon=":material/undo:", key=f"{key}-question"):
        st.text(f"Undoing the import of {when:%Y-%m-%d, %H:%M} UTC {said}.")
        st.caption("It stays if somebody has worked on what it added.")
        if st.button("Undo it", type="primary", key=key):
            with errors_shown():
                undo_import(project, latest.number)
                st.session_state.pop("import-done", None)
                st.toast("The import was undone.")
                st.rerun()
