import streamlit as st

from threadwise.web.project.assigning import assignment_form
from threadwise.web.project.codebook import codebook_editor
from threadwise.web.project.guidance import glossary_form, guidelines_form
from threadwise.web.project.progress import late_change_notice, progress_table, study_switches
from threadwise.web.project.team import team_list
from threadwise.web.session import visitor

me = visitor(lambda me: me.is_owner)

st.title("Project")
with st.container():
    late_change_notice(me.project)

study, codebook, guidelines = st.tabs(
    ["Study", "Codebook", "Guidelines"], key="project-tab", on_change="rerun"
)
if study.open:
    with study:
        people, assigning = st.columns(2, gap="large")
        with people:
            st.header("People")
            team_list(me)
        with assigning:
            st.header("Assign work")
            assignment_form(me)
        st.header("Progress")
        progress_table(me.project)
        study_switches(me.project)
if codebook.open:
    with codebook:
        codebook_editor(me.project)
with guidelines:  # Always drawn, so that a look at another tab loses no unsaved text.
    guidelines_form(me.project)
    if me.settings.codebook.labels_on:
        glossary_form(me.project)
