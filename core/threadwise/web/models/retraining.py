"""The Retrain tab: one button, and how the new models fared."""

from typing import cast

import streamlit as st

from threadwise import links, sentences
from threadwise.models.prediction import TASKS
from threadwise.models.records import MOST_SEED, TITLES, Recipe, Start, TrainingResult, Version
from threadwise.retraining.retrain import training_job
from threadwise.store.project import Project
from threadwise.store.streams import count_streams
from threadwise.store.versions import activate, active_names
from threadwise.web.models.charts import score_chart
from threadwise.web.models.running import job_status, start_button
from threadwise.web.widgets import plain

STARTS = {"shipped": "What the shipped model knows", "scratch": "Scratch"}
STEPS = {
    "It learns from gold": "That is your decisions, and any links or labels that came with your "
    "files. A suggestion that nobody reviewed never counts.",
    "It is tested fairly": "A quarter of the gold is always held out. The new model, the current "
    "one and simple rules are all scored on that.",
    "It takes over only if better": "Links and sentences are judged apart. Every version is kept, "
    "so you can always go back.",
}


def retrain_tab(project: Project) -> None:
    job = training_job(project)
    with st.container(horizontal=True, vertical_alignment="center"):
        button, recipe = st.container(width="content"), _recipe_options()
        with button:
            start_button(job, "Retrain", lambda: recipe, icon="sync", ready=bool(recipe.tasks))
        st.caption("Runs in the background while people go on working, and changes no decision.")
    job_status(job)
    if outcomes := job.result(list[TrainingResult]):
        for column, outcome in zip(st.columns(2, gap="large"), outcomes, strict=False):
            with column:
                _outcome(project, outcome)
    else:
        _introduction(project)


def scorecard_view(version: Version) -> None:
    card = version.scorecard
    if card.gain.items:
        st.altair_chart(score_chart(card.scores), width="stretch")
    st.caption(plain(version.summary))


def _recipe_options() -> Recipe:
    with st.popover("Options", icon=":material/tune:"):
        tasks = st.pills(
            "Train", TASKS, default=TASKS, selection_mode="multi", format_func=TITLES.__getitem__
        )
        start = st.radio("Start from", list(STARTS), format_func=STARTS.__getitem__)
        return Recipe(
            tasks=tuple(task for task in TASKS if task in tasks),
            link_method=st.selectbox("Link method", links.METHODS),
            sentence_method=st.selectbox("Sentence method", sentences.METHODS),
            start=cast(Start, start),
            seed=st.number_input(
                "Seed", 0, MOST_SEED, help="The same gold and seed give the same model."
            ),
        )


def _outcome(project: Project, outcome: TrainingResult) -> None:
    st.header(TITLES[outcome.task])
    if (version := outcome.version) is None:
        st.info(plain(outcome.reason), icon=":material/info:")
        return
    in_use = active_names(project)[outcome.task] == version.name
    if in_use:
        show = st.success if version.scorecard.better else st.warning
        show(f"**The new model, {version.name}, is in use.** {plain(outcome.reason)}")
    else:
        st.info(f"**The new model, {version.name}, is not in use.** {plain(outcome.reason)}")
    scorecard_view(version)
    if not in_use:
        label = "Use it" if version.scorecard.better else "Use it anyway"
        st.button(label, key=f"use-{version.name}", on_click=activate, args=(project, version.name))


def _introduction(project: Project) -> None:
    for column, (step, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
        column.markdown(f"**{step}**  \n{text}")
    if not count_streams(project, started=True)[0]:
        st.markdown(
            "Nobody has reviewed anything yet. If your files have reply headers, retrain now. "
            "If not, about 200 reviewed messages make a good start."
        )
        st.page_link("pages/annotate.py", label="Start reviewing", icon=":material/edit:")
