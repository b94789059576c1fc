"""The annotation scheme: labels, glossary and guidelines."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from threadwise.domain.labels import COLLAPSED, RICH, THREE, Label, LabelSet
from threadwise.store.project import Project
from threadwise.web.widgets import errors_shown

SETS = {THREE.name: "Three labels", RICH.name: "Rich set", "custom": "Your own"}


def label_set_form(project: Project) -> None:
    current = project.settings.labels
    name = st.segmented_control(
        "Label set", list(SETS), default=current.name, format_func=SETS.__getitem__, required=True
    )
    preset = {THREE.name: THREE, RICH.name: RICH}.get(name or "")
    edited = st.data_editor(
        pd.DataFrame(map(asdict, (preset or current).labels)),
        column_config={
            "name": st.column_config.TextColumn("Label", required=True),
            "key": st.column_config.TextColumn("Key", max_chars=1, required=True, width="small"),
            "collapses_to": st.column_config.SelectboxColumn(
                "Collapses to", options=COLLAPSED, required=True
            ),
            "meaning": st.column_config.TextColumn("Meaning", width="large"),
        },
        num_rows="fixed" if preset else "dynamic",
        disabled=preset is not None,
        hide_index=True,
        height="content",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.button("Use this set", type="primary", disabled=preset == current)
        st.caption("Decisions keep the label that they were made with, so switching loses none.")
    if chosen:
        with errors_shown():
            project.configure(labels=preset or _custom_set(edited))
            st.rerun()


def _custom_set(table: pd.DataFrame) -> LabelSet:
    rows = table.fillna("").itertuples(index=False)
    labels = (Label(name.strip(), key.lower(), kind, meaning) for name, key, kind, meaning in rows)
    return LabelSet("custom", tuple(labels))


def glossary_form(project: Project) -> None:
    with st.form("glossary", border=False):
        terms = st.text_area(
            "Glossary: your field's terms, one a line, which the sentence model uses as evidence",
            "\n".join(project.settings.glossary),
        )
        if st.form_submit_button("Save the glossary"):
            project.configure(glossary=sorted(set(map(str.strip, terms.splitlines())) - {""}))
            st.toast("Glossary saved.")


def guidelines_form(project: Project) -> None:
    with st.form("guidelines", border=False):
        text = st.text_area(
            "Annotators read these in the editor", project.settings.guidelines, height=520
        )
        if st.form_submit_button("Save the guidelines", type="primary"):
            project.configure(guidelines=text)
            st.toast("Guidelines saved.")
