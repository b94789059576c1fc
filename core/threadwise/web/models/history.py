"""The Versions tab: go back to any model, or carry one to another project."""

from io import BytesIO

import streamlit as st

from threadwise.models.prediction import TASKS, Task
from threadwise.models.records import TITLES, Version
from threadwise.retraining.exchange import MOST_BYTES, export_version, import_version
from threadwise.store.project import Project
from threadwise.store.versions import activate, active_names, list_versions
from threadwise.web.models.retraining import scorecard_view
from threadwise.web.widgets import errors_shown, page_offset, plain

PAGE_SIZE = 6


def models_in_use(project: Project) -> None:
    active = active_names(project).values()
    if all(name.endswith("shipped") for name in active):
        st.markdown("Suggestions come from **the shipped models**, which retraining can adapt.")
        return
    names = ("**the shipped model**" if x.endswith("shipped") else f"**{x}**" for x in active)
    st.markdown("Suggestions come from {} for links and {} for sentences.".format(*names))


def versions_tab(project: Project) -> None:
    versions, active = list_versions(project), active_names(project)
    for column, task in zip(st.columns(2, gap="large"), TASKS, strict=True):
        with column:
            st.header(TITLES[task])
            own = [version for version in versions if version.task == task]
            offset = page_offset(len(own), PAGE_SIZE, f"versions-{task}")
            for version in own[offset : offset + PAGE_SIZE]:
                _version(project, version, in_use=version.name == active[task])
            _shipped(project, task, in_use=active[task] == f"{task}-shipped")
    _import_form(project)


def _version(project: Project, version: Version, *, in_use: bool) -> None:
    def exported() -> bytes:
        file = BytesIO()
        export_version(project, version.name, file)
        return file.getvalue()

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            origin = " · imported" if version.imported else ""
            when = plain(version.created[:16].replace("T", " "))
            st.markdown(f"**{version.name}** :gray[· {when} UTC{origin}]", width="stretch")
            _use_button(project, version.name, in_use=in_use)
            st.download_button(
                "Export",
                exported,
                f"{version.name}.zip",
                "application/zip",
                key=f"export-{version.name}",
                on_click="ignore",
            )
        details = st.expander(
            plain(version.scorecard.verdict), key=f"scores-{version.name}", on_change="rerun"
        )
        if details.open:
            with details:
                scorecard_view(version)


def _shipped(project: Project, task: Task, *, in_use: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown("**The shipped model** :gray[· trained on public corpora]", width="stretch")
        _use_button(project, f"{task}-shipped", in_use=in_use)


def _use_button(project: Project, name: str, *, in_use: bool) -> None:
    if in_use:
        st.badge("In use", icon=":material/check:", color="green")
    else:
        st.button("Use", key=f"restore-{name}", on_click=activate, args=(project, name))


def _import_form(project: Project) -> None:
    st.header("Bring in a model from another project")
    # A new key empties the uploader once its file has been taken in.
    imported = st.session_state.setdefault("imported-models", [])
    file = st.file_uploader(
        "An exported model",
        type="zip",
        max_upload_size=MOST_BYTES // 10**6,
        key=f"model-{len(imported)}",
        label_visibility="collapsed",
    )
    if file:
        with errors_shown(), st.spinner("Checking the model"):
            imported.append(import_version(project, file).name)
            st.rerun()
    elif imported:
        st.success(f"Imported as {imported[-1]}. Its scores are from its own project.")
