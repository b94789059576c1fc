"""The project's study, kept until a decision or a model changes."""

import streamlit as st

from threadwise.agreement.study import Study, study_in
from threadwise.store.project import Project
from threadwise.store.streams import load_streams, revisions
from threadwise.training.versions import active_version


def current_study(project: Project, *, model: bool) -> Study:
    settings = project.settings
    models = (active_version(project), settings.glossary) if model else None
    state = (settings.id, settings.labels, tuple(revisions(project).values()), models)
    return _study(project, model, hash(state))


@st.cache_resource(max_entries=2, show_spinner="Comparing decisions…")
def _study(_project: Project, model: bool, state: int) -> Study:
    streams = load_streams(_project, min_annotators=1 if model else 2)
    return study_in(_project, streams, model=model)
