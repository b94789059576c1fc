"""The Versions tab: go back to any model, or carry one to another project."""

from io import BytesIO

import streamlit as st

from threadwise.models.methods import find_method
from threadwise.models.records import GUESSING, Version, rival_title
from threadwise.models.tasks import ModelTask
from threadwise.retraining.exchange import MOST_BYTES, export_version, import_version
from threadwise.retraining.gold import tasks_of
from threadwise.store.project import Project
from threadwise.store.versions import active_names, can_run, faults, list_versions
from threadwise.web.models.parts import in_two_columns, scorecard_view, use_button
from threadwise.web.models.running import when
from threadwise.web.widgets import errors_shown, page_offset, plain

PAGE_SIZE = 6


def models_in_use(project: Project) -> None:
    if found := faults(project):
        st.warning(plain(" ".join(found)), icon=":material/warning:")
    active = active_names(project)
    idle = {version.name for version in list_versions(project) if not can_run(version)}

    def source(task: ModelTask) -> str:
        if (name := active.get(task.id)) and name not in idle:
            return rival_title(name) if name.endswith("-shipped") else f"your model {name}"
        return "no model" if task.family == "codes" else "the shipped model"

    sources = (f"{plain(x.title)}: **{source(x)}**" for x in tasks_of(project.settings))
    st.markdown(" &nbsp;·&nbsp; ".join(sources))


def versions_tab(project: Project) -> None:
    versions, active = list_versions(project), active_names(project)
    is_sound = not faults(project)  # Otherwise every version is on offer, as a way to mend it.
    for task in in_two_columns(tasks_of(project.settings)):
        st.header(plain(task.title))
        own = [version for version in versions if version.task == task.id]
        offset = page_offset(len(own), PAGE_SIZE, f"versions-{task.id}")
        for version in own[offset : offset + PAGE_SIZE]:
            _version(project, task, version, in_use=version.name == active.get(task.id))
        _untrained(
            project, task, in_use=is_sound and active.get(task.id, "shipped").endswith("shipped")
        )
    _import_form(project)


def _version(project: Project, task: ModelTask, version: Version, *, in_use: bool) -> None:
    def exported() -> bytes:
        file = BytesIO()
        export_version(project, version.name, file)
        return file.getvalue()

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            origin = " · imported" if version.imported else " · automatic" * version.automatic
            facts = plain(f"· {when(version.created)}{origin}")
            st.markdown(f"**{version.name}** :gray[{facts}]", width="stretch")
            _use_button(project, version.name, in_use=in_use)
            st.download_button(
                "Export",
                exported,
                f"{version.name}.zip",
                "application/zip",
                key=f"export-{version.name}",
                on_click="ignore",
            )
        card = version.scorecard
        has_rival = card.compared_with not in ("", GUESSING)  # A verdict names guessing itself.
        against = f"Against {rival_title(card.compared_with)}: " if has_rival else ""
        details = st.expander(
            plain(against + card.verdict), key=f"scores-{version.name}", on_change="rerun"
        )
        if details.open:
            with details:
                scorecard_view(task, version)


def _untrained(project: Project, task: ModelTask, *, in_use: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if task.family == "codes":
            st.markdown("**No model** :gray[· no suggestions]", width="stretch")
            _use_button(project, f"{task.name}-none", in_use=in_use)
        else:
            title = plain(find_method(task.family).title)
            st.markdown(f"**The shipped model** :gray[· {title}]", width="stretch")
            _use_button(project, f"{task.id}-shipped", in_use=in_use)


def _use_button(project: Project, name: str, *, in_use: bool) -> None:
    if in_use:
        st.badge("In use", icon=":material/check:", color="green")
    else:
        use_button(project, "Use", name, f"restore-{name}")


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
