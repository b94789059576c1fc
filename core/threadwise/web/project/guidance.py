"""What guides annotators and models: the guidelines and the glossary."""

import streamlit as st

from threadwise.store.project import Project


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
