"""The Check-up tab: the learning curve, probable mistakes and the heaviest features."""

import streamlit as st

from threadwise.models.prediction import TASKS
from threadwise.models.records import TITLES, UNITS, Checkup, Recipe, Suspect
from threadwise.retraining.checkup import checkup_job
from threadwise.store.project import Project
from threadwise.store.versions import active_models
from threadwise.web.models.charts import curve_chart, weight_chart
from threadwise.web.models.running import job_status, start_button
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

PAGE_SIZE = 5
FEATURES_SHOWN = 20
LEGENDS = {
    "links": "“It” is a candidate parent, and “this” the message that may reply to it. "
    "“First impression” is the score from a quick first pass over the candidates.",
    "sentences": "“Wording” is how much some words sound like each label, taken by themselves.",
}


def checkup_tab(project: Project) -> None:
    job = checkup_job(project)
    with st.container(horizontal=True, vertical_alignment="center"):
        start_button(job, "Check the gold", Recipe, icon="fact_check")
        st.caption(
            "Shows whether more gold would still help, and which answers are probably mistakes. "
            "It takes a few times as long as retraining, and changes nothing."
        )
    job_status(job)
    for column, checkup in zip(
        st.columns(2, gap="large"), job.result(list[Checkup]) or [], strict=False
    ):
        with column:
            st.header(TITLES[checkup.task])
            _curve(checkup)
            _suspects(checkup)


def features_tab(project: Project) -> None:
    st.caption("What weighs most in the models that are in use.")
    models = active_models(project)
    methods = {"links": models.link_method, "sentences": models.sentence_method}
    for column, task in zip(st.columns(2, gap="large"), TASKS, strict=True):
        with column:
            st.header(TITLES[task])
            if weights := (models.links if task == "links" else models.sentences).top_features():
                st.altair_chart(weight_chart(weights[:FEATURES_SHOWN]), width="stretch")
                if methods[task] == Recipe().method(task):
                    st.caption(LEGENDS[task])
            else:
                st.info("This method has settings, but no learned features.")


def _curve(checkup: Checkup) -> None:
    st.subheader("Learning curve")
    if len(checkup.curve) < 2:
        st.info("There is too little gold for a curve. Review a few more threads.")
        return
    st.altair_chart(curve_chart(checkup.curve, UNITS[checkup.task]), width="stretch")
    st.caption("While the line still climbs, more gold will help. The band is the 95% interval.")


def _suspects(checkup: Checkup) -> None:
    st.subheader("Probably mislabelled")
    when = plain(checkup.created[:16].replace("T", " "))
    among = f"among {counted(checkup.items, UNITS[checkup.task])}, as of {when} UTC"
    if not checkup.suspects:
        st.caption(f"Nothing stands out {among}.")
        return
    st.caption(f"{counted(len(checkup.suspects), 'answer')} that a model firmly disputes, {among}.")
    offset = page_offset(len(checkup.suspects), PAGE_SIZE, f"suspects-{checkup.task}")
    for suspect in checkup.suspects[offset : offset + PAGE_SIZE]:
        _suspect(suspect)


def _suspect(suspect: Suspect) -> None:
    place = {"stream": suspect.stream, "message": suspect.message}
    if suspect.start is not None:
        place["start"] = str(suspect.start)
    with st.container(border=True, gap="xsmall"):
        st.text(suspect.text)
        st.caption(
            f"**Gold:** {plain(suspect.gold)}  \n"
            f"**Model, {min(suspect.confidence, 0.99):.0%} sure:** {plain(suspect.suggested)}"
        )
        st.page_link(
            "pages/annotate.py",
            label="Open in the editor",
            icon=":material/edit:",
            query_params=place,
        )
