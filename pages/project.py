import streamlit as st

from threadwise.web.project.assigning import assignment_form
from threadwise.web.project.progress import late_change_notice, progress_table, study_switches
from threadwise.web.project.scheme import glossary_form, guidelines_form, label_set_form
from threadwise.web.project.team import team_list
from threadwise.web.session import visitor

me = visitor(lambda me: me.is_owner)

st.title("Project")
late_change_notice(me.project)

study, labels, guidelines = st.tabs(["Study", "Labels", "Guidelines"])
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
with labels:
    label_set_form(me.project)
    glossary_form(me.project)
with guidelines:
    guidelines_form(me.project)
