"""The project's study, kept until a decision, a code, a person or a model changes."""

import streamlit as st

from threadwise.agreement.study import AgreementStudy, study_in
from threadwise.domain.stream import Stream
from threadwise.store.assignments import assignments_of
from threadwise.store.people import list_people
from threadwise.store.project import Project
from threadwise.store.streams import load_streams, revisions
from threadwise.store.versions import active_version


def current_study(project: Project, *, model: bool) -> AgreementStudy:
    settings, stamps = project.settings, revisions(project)
    models = (active_version(project), settings.glossary) if model else None
    assigned = frozenset(part.annotator for part in assignments_of(project))
    people = (tuple(settings.compared.items()), tuple(list_people(project)), assigned)
    state = hash((settings.id, settings.codebook, tuple(stamps.items()), people, models))
    return _study(project, stamps, model, state)


@st.cache_resource(max_entries=2, show_spinner="Comparing decisions…")
def _study(_project: Project, _stamps: dict[str, int], model: bool, state: int) -> AgreementStudy:
    """Reads only the streams that changed since the last time."""
    kept = _streams_by_revision(model)
    before = kept.copy()
    changed = [name for name, stamp in _stamps.items() if (name, stamp) not in before]
    fresh = {x.id: x for x in load_streams(_project, changed, min_annotators=1 if model else 2)}
    current = {key: before.get(key) or fresh.get(key[0]) for key in _stamps.items()}
    kept.clear()
    kept.update(current)
    return study_in(_project, filter(None, current.values()), model=model)


@st.cache_resource
def _streams_by_revision(model: bool) -> dict[tuple[str, int], Stream | None]:
    """None stands for a stream with too few annotators."""
    return {}
