"""The Check-up tab: the learning curve, probable mistakes and the heaviest features."""

import streamlit as st

from threadwise.models.methods import find_method
from threadwise.models.records import Recipe
from threadwise.models.tasks import ModelTask
from threadwise.retraining.checkup import Checkup, Suspect, checkup_job, described
from threadwise.retraining.gold import tasks_of
from threadwise.retraining.scoring import LEVEL
from threadwise.store.project import Project
from threadwise.store.versions import active_models
from threadwise.web.models.charts import curve_chart, weight_chart
from threadwise.web.models.parts import in_two_columns
from threadwise.web.models.running import job_status, start_button, when
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

PAGE_SIZE = 5
FEATURES_SHOWN = 20
WORDING = "“Wording” is how much some words sound like each label, taken by themselves."
LEGENDS = {
    (
        "links",
        "learned",
    ): "“It” is a candidate parent, and “this” the message that may reply to it. "
    "“First impression” is the score from a quick first pass over the candidates.",
    ("sentences", "stacked"): WORDING,
    ("sentences", "encoder"): WORDING,
    ("codes", "learned"): "“Meaning” is the encoder's reading of the text, “role” its reading of "
    "the text's part in a discussion, and “context” the text around it.",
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
    tasks = {task.id: task for task in tasks_of(project.settings)}
    for checkup in job.result(list[Checkup]) or []:
        if task := tasks.get(checkup.task):
            st.header(plain(task.title))
            left, right = st.columns([2, 3], gap="large")
            with left:
                _curve(task, checkup)
            with right:
                _suspects(project, task, checkup)


def features_tab(project: Project) -> None:
    st.caption("What weighs most in the models that are in use.")
    models = active_models(project)
    for name in in_two_columns(models.tasks):
        task, model = models.task(name), models.model(name)
        st.header(plain(task.title))
        if weights := model.top_features():
            st.altair_chart(weight_chart(weights[:FEATURES_SHOWN]), width="stretch")
            if legend := LEGENDS.get((task.family, model.method)):
                st.caption(legend)
        else:
            title = plain(find_method(task.family, model.method).title)
            st.info(f"This method, “{title}”, has no features that can be named.")


def _curve(task: ModelTask, checkup: Checkup) -> None:
    st.subheader("Learning curve")
    if len(checkup.curve) < 2:
        st.info("There is too little gold for a curve. Review a few more threads in full.")
        return
    st.altair_chart(curve_chart(checkup.curve, task.unit), width="stretch")
    st.caption(
        f"While the line still climbs, more gold will help. The band is the {LEVEL:.0%} interval."
    )


def _suspects(project: Project, task: ModelTask, checkup: Checkup) -> None:
    st.subheader("Probably mislabelled")
    among = f"among {counted(checkup.items, task.unit)}, as of {when(checkup.created)}"
    standing = [(x, words) for x in checkup.suspects if (words := described(project, task, x))]
    if not standing:
        st.caption(f"Nothing stands out {among}.")
        return
    st.caption(f"{counted(len(standing), 'answer')} that a model firmly disputes, {among}.")
    offset = page_offset(len(standing), PAGE_SIZE, f"suspects-{checkup.task}")
    for suspect, words in standing[offset : offset + PAGE_SIZE]:
        _suspect(suspect, *words)


def _suspect(suspect: Suspect, text: str, gold: str, suggested: str) -> None:
    place = {"stream": suspect.stream, "message": suspect.message}
    start, end, _ = suspect.place
    if end:
        place["start"] = str(start)
    with st.container(border=True, gap="xsmall"):
        st.text(text)
        st.caption(
            f"**Gold:** {plain(gold)}  \n"
            f"**Model, {min(suspect.confidence, 0.99):.0%} sure:** {plain(suggested)}"
        )
        st.page_link(
            "pages/annotate.py",
            label="Open in the editor",
            icon=":material/edit:",
            query_params=place,
        )
