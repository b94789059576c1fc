"""The Retrain tab: one button, and how each task's last new model fared."""

from typing import cast

import streamlit as st

from threadwise.domain.item import SENTENCES
from threadwise.models.methods import Family, trainable
from threadwise.models.records import MOST_SEED, Recipe, Start
from threadwise.models.tasks import ModelTask
from threadwise.retraining.attempts import Attempt, last_attempt, mark_of
from threadwise.retraining.gold import tasks_of
from threadwise.retraining.learning import learning_job
from threadwise.retraining.retrain import training_job
from threadwise.retraining.spot_check import assign_check
from threadwise.store.activity import queue
from threadwise.store.project import Project
from threadwise.store.streams import count_streams
from threadwise.store.tally import decisions_between, last_decision
from threadwise.store.versions import active_names, list_versions, pauses
from threadwise.web.models.parts import in_two_columns, scorecard_view, use_button
from threadwise.web.models.running import job_status, start_button, when
from threadwise.web.session import visitor
from threadwise.web.widgets import errors_shown, plain

STARTS = {"shipped": "What the shipped model knows", "scratch": "Scratch"}
STEPS = {
    "It learns from gold": "That is your decisions, and any links, labels or codes that came with "
    "your files. Correcting only what is wrong is fine.",
    "It is tested fairly": "The new model, the current one and simple rules are all scored on "
    "gold that they have not seen, and that was not picked for being wrong.",
    "It takes over only if better": "Links and each scheme are judged apart. Earlier versions are "
    "kept, so you can go back.",
}


def retrain_tab(project: Project) -> None:
    tasks, job = tasks_of(project.settings), training_job(project)
    with st.container(horizontal=True, vertical_alignment="center"):
        button, recipe = st.container(width="content"), _recipe_options(tasks)
        with button:
            start_button(job, "Retrain", lambda: recipe, icon="sync", ready=bool(recipe.tasks))
        _learning_switch(project)
    for pause in pauses(project):
        st.info(plain(pause), icon=":material/pause:")
    job_status(job)
    job_status(learning_job(project))
    mark = mark_of(project)
    attempts = [
        (task, attempt)
        for task in tasks
        # "There is no gold" stops being true as soon as someone works.
        if (attempt := last_attempt(project, task))
        and (attempt.result.version or attempt.mark == mark)
    ]
    for task, attempt in in_two_columns(attempts):
        _attempt(project, task, attempt)
    if not attempts:
        _introduction(project)


def _learning_switch(project: Project) -> None:
    def switch() -> None:
        visitor(lambda me: me.is_owner)
        project.configure(learn_by_itself=st.session_state["learn-by-itself"])
        if not st.session_state["learn-by-itself"]:
            learning_job(project).cancel()

    st.session_state["learn-by-itself"] = project.settings.learn_by_itself
    st.toggle(
        "Learn while people work",
        key="learn-by-itself",
        on_change=switch,
        help="Retrains in the background as decisions arrive. A new model takes over only if it "
        "is better than the one in use. No decision changes.",
    )


def _recipe_options(tasks: list[ModelTask]) -> Recipe:
    titles = {task.name: task.title for task in tasks}
    with st.popover("Options", icon=":material/tune:"):
        chosen = st.multiselect("Train", list(titles), list(titles), format_func=titles.__getitem__)
        start = st.radio("Start from", list(STARTS), format_func=STARTS.__getitem__)
        return Recipe(
            tasks=tuple(name for name in titles if name in chosen),
            link_method=_method("Link method", "links"),
            sentence_method=_method("Sentence method", "sentences") if SENTENCES in titles else "",
            start=cast(Start, start),
            seed=st.number_input(
                "Seed", 0, MOST_SEED, help="The same gold and seed give the same model."
            ),
        )


def _method(label: str, family: Family) -> str:
    titles = {method.name: method.title for method in trainable(family)}
    return st.selectbox(label, list(titles), format_func=titles.__getitem__)


def _attempt(project: Project, task: ModelTask, attempt: Attempt) -> None:
    st.header(plain(task.title))
    st.caption(f"Last tried{' automatically' * attempt.automatic} on {when(attempt.ended)}")
    reason = plain(attempt.result.reason)
    if (version := attempt.result.version) is None:
        st.info(reason, icon=":material/info:")
        return
    is_kept = any(x.name == version.name for x in list_versions(project))
    in_use = is_kept and active_names(project).get(task.id) == version.name
    subject = f"The new model, {version.name}," if is_kept else "The new model"
    if in_use:
        show = st.success if version.scorecard.better else st.warning
        show(f"**{subject} is in use.** {reason}")
    else:
        st.info(f"**{subject} is not in use.** {reason}")
    scorecard_view(task, version)
    since = decisions_between(project, attempt.mark.decision, last_decision(project))[task.id]
    if since and not in_use:
        st.markdown("More has been decided since. **Retrain** to take that in.")
    with st.container(horizontal=True):
        if version.scorecard.needs_check:
            _check_button(project, task, is_wanted=not since)
        if is_kept and not in_use:
            label = "Use it" if version.scorecard.better else "Use it anyway"
            use_button(project, label, version.name, f"use-{version.name}")


def _check_button(project: Project, task: ModelTask, *, is_wanted: bool) -> None:
    """A check that is under way is resumed, as a second draw would lengthen it."""
    name = visitor().name
    left = [x for x in queue(project, name) if x.blind and x.tasks == (task.name,)]
    if (left or is_wanted) and st.button(
        f"Go on with the check ({len(left)} to do)" if left else "Start a random check",
        type="primary",
        icon=":material/casino:",
        key=f"check-{task.id}",
        help="Adds a few random threads to your queue, with no suggestions. Retrain afterwards.",
    ):
        with errors_shown():
            first = (left or assign_check(project, task, name))[0]
            st.switch_page("pages/annotate.py", query_params={"stream": first.stream})


def _introduction(project: Project) -> None:
    for column, (step, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
        column.markdown(f"**{step}**  \n{text}")
    if not count_streams(project, started=True)[0]:
        st.markdown(
            "Nobody has reviewed anything yet. If your files have reply headers or codes, retrain "
            "now. If not, about 200 reviewed messages make a good start."
        )
        st.page_link("pages/annotate.py", label="Start reviewing", icon=":material/edit:")
