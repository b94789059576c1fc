"""Retraining by itself while people work."""

import shutil
import threading

import pytest

from tests.encoder.conftest import tiny  # noqa: F401
from tests.retraining.annotator import unanswered, work
from tests.retraining.forum import coded_forum, forum
from tests.retraining.test_jobs import until
from threadwise import encoder
from threadwise.domain.answers import codebook_of
from threadwise.models.records import Recipe
from threadwise.progress import silent
from threadwise.retraining import learning
from threadwise.retraining.attempts import last_attempt, mark_of
from threadwise.retraining.encoder_choice import fetch_encoder
from threadwise.retraining.gold import project_blocks, tasks_of
from threadwise.retraining.learning import Watch, keep_learning, learn
from threadwise.retraining.retrain import retrain, train_versions
from threadwise.retraining.trial import Learner
from threadwise.store import versions
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.versions import activate, active_models, active_names, list_versions


def test_a_new_scheme_gets_suggestions_with_nobody_asking(project, monkeypatch):
    streams = coded_forum(12)
    project.configure(codebook=codebook_of(streams))
    add_streams(project, map(unanswered, streams))
    work(project, streams, "act", "blind")
    monkeypatch.setattr(learning, "SECONDS_BETWEEN_LOOKS", 0.05)
    watcher = threading.Thread(target=keep_learning, args=(project, stop := threading.Event()))
    watcher.start()
    try:
        until(lambda: "act" in active_models(project).tasks)
    finally:
        stop.set()
        watcher.join()
    assert list_versions(project)[0].automatic


def test_a_task_is_due_after_enough_new_decisions_or_a_change_of_codes(project):
    streams = coded_forum(8)
    project.configure(codebook=codebook_of(streams))
    add_streams(project, map(unanswered, streams))
    watch = Watch(project, since=0)
    learn(project, watch.due(), silent)
    work(project, streams[:2], "act", "blind")
    assert watch.due() == []
    work(project, streams[2:5], "act", "blind")
    assert watch.due() == ["act"]
    learn(project, ["act"], silent)
    assert watch.due() == []
    revise(project, "", lambda book: book.changing("act", lambda x: x.changing("Ask", name="Q")))
    assert watch.due() == []
    revise(project, "", lambda book: book.changing("act", lambda x: x.merging("Q", "Tell")))
    assert watch.due() == ["act"]
    project.configure(learn_by_itself=False)
    assert watch.due() == []


def test_it_keeps_only_what_takes_over_and_only_the_latest_of_those(project, monkeypatch):
    monkeypatch.setattr(versions, "AUTOMATIC_VERSIONS_KEPT", 1)
    add_streams(project, coded_forum(8))
    for _ in range(2):
        learn(project, ["act"], silent)
    assert [version.name for version in list_versions(project)] == ["codes-1"]
    add_streams(project, coded_forum(8, first=100))
    learn(project, ["act"], silent)
    assert [version.name for version in list_versions(project)] == ["codes-2"]


@pytest.mark.parametrize("resume", ["by retraining", "by choosing the latest"])
def test_going_back_stands_until_the_owner_moves_on(project, resume):
    add_streams(project, coded_forum(8))
    learn(project, ["act"], silent)
    activate(project, "act-none")
    add_streams(project, coded_forum(8, first=100))
    assert Watch(project, since=0).due() == []
    learn(project, ["act"], silent)  # A run that had been ordered already.
    assert "act" not in active_models(project).tasks
    assert "act" in versions.pauses(project)[0]

    if resume == "by retraining":
        retrain(project, Recipe(("act",)))
    else:
        activate(project, "codes-1")
    add_streams(project, coded_forum(8, first=200))
    assert (Watch(project, since=0).due(), versions.pauses(project)) == (["act"], [])


def test_a_version_that_waits_for_its_encoder_is_not_replaced(project, tiny):  # noqa: F811
    add_streams(project, coded_forum(12))
    fetch_encoder(project, str(tiny))
    assert retrain(project, Recipe(("act",)))[0].activated
    project.configure(encoder="")
    shutil.rmtree(encoder.download(str(tiny)))
    assert Watch(project, since=0).due() == []
    [result] = retrain(project, Recipe(("act",)))
    assert not result.activated and "codes-1" in result.reason
    encoder.download(str(tiny))
    assert versions.active_versions(project)["act"].name == "codes-1"


def test_a_missing_encoder_stops_only_the_tasks_that_need_it(project):
    add_streams(project, coded_forum(12))
    project.configure(encoder="not/here")
    learn(project, ["links", "act"], silent)
    links, act = (last_attempt(project, x) for x in tasks_of(project.settings, ["links", "act"]))
    assert links.result.version and "threadwise download not/here" in act.result.reason
    assert Watch(project, since=0).due() == []


def test_an_owners_choice_of_method_outlasts_automatic_versions(project):
    add_streams(project, forum(12))
    retrain(project, Recipe(("links",), link_method="text-only"), force=True)
    [task] = tasks_of(project.settings, ["links"])
    learner = Learner.of(task, learning._recipe(project, task))
    blocks = project_blocks(project, [task])
    train_versions(project, [learner], blocks, mark_of(project), silent, force=True, automatic=True)
    assert versions.active_versions(project)["links"].automatic
    learn(project, ["links"], silent)
    assert last_attempt(project, task).result.version.method == "text-only"


def test_a_choice_made_while_it_trains_stands(trained):
    activate(trained, "sentences-shipped")

    def choose(fraction, activity):
        if activity == "Saving":
            activate(trained, "sentences-1")

    learn(trained, ["sentences"], choose)
    assert active_names(trained)["sentences"] == "sentences-1"


def test_one_annotators_answers_are_not_suggested_to_the_next(project):
    streams = forum(40)
    add_streams(project, map(unanswered, streams))
    add_person(project, "Bo")
    assign(
        project, [Assignment("Bo", stream.id, 0, 8, False, ("sentences",)) for stream in streams]
    )
    work(project, streams, "sentences", "blind")
    learn(project, ["sentences"], silent)
    assert list_versions(project) == []
    work(project, streams, "sentences", "in full", name="Bo")
    learn(project, ["sentences"], silent)
    assert active_names(project)["sentences"] == "sentences-1"
