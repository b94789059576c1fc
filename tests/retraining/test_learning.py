"""Retraining by itself while people work."""

import threading

from tests.retraining.annotator import unanswered, work
from tests.retraining.forum import coded_forum, forum
from tests.retraining.test_jobs import until
from threadwise.domain.answers import codebook_of
from threadwise.progress import silent
from threadwise.retraining import learning
from threadwise.retraining.learning import Watch, keep_learning, learn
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
    activate(project, "act-none")
    learn(project, ["act"], silent)
    assert [version.name for version in list_versions(project)] == ["codes-2"]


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
