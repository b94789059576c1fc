"""People who change only what is wrong must never make the suggestions worse."""

from dataclasses import replace

import pytest

from tests.retraining.annotator import unanswered, work
from tests.retraining.forum import ACTS, WORDS, coded_forum, forum
from threadwise import formats
from threadwise.models.prediction import predict_many
from threadwise.models.records import Recipe
from threadwise.retraining.gold import project_blocks, tasks_of
from threadwise.retraining.incumbent import incumbent_of
from threadwise.retraining.retrain import evidence_of, retrain
from threadwise.retraining.spot_check import assign_check
from threadwise.store import log
from threadwise.store.activity import queue
from threadwise.store.imports import add_streams
from threadwise.store.versions import activate, active_models, active_version, held_out_answers

UNTRAINED = "links-shipped+sentences-shipped"
ACT = Recipe(("act",))


def sifted(project, name):
    [task] = tasks_of(project.settings, [name])
    blocks = project_blocks(project, [task])[name]
    return evidence_of(project, task, incumbent_of(project, task), blocks)[0]


def accuracy(models, streams):
    found = predict_many(map(unanswered, streams), models)
    pairs = [
        (models.labels.show(x.label), y.label)
        for gold, guess in zip(streams, found, strict=True)
        for one, other in zip(gold.messages, guess.messages, strict=True)
        for x, y in zip(one.sentences, other.sentences, strict=True)
        if x.label
    ]
    return sum(x == y for x, y in pairs) / len(pairs)


@pytest.fixture(scope="module")
def support(corpora):
    return list(formats.read(corpora / "support-threads/dev.jsonl.gz"))


def test_corrections_of_a_good_model_neither_judge_it_nor_teach_its_opposite(project, support):
    shown, others = support[:90], support[90:]
    add_streams(project, map(unanswered, shown))
    work(project, shown, "sentences", "corrections", most=200)
    before = accuracy(active_models(project), others)
    [result] = retrain(project, Recipe(("sentences",)))
    card = result.version.scorecard
    assert active_version(project) == UNTRAINED
    assert card.needs_check and not card.is_shown
    activate(project, result.version.name)
    assert accuracy(active_models(project), others) > before - 0.02


@pytest.mark.parametrize("manner", ["corrections", "corrected messages"])
@pytest.mark.parametrize("task", ["links", "sentences"])
def test_what_was_chosen_for_being_wrong_is_never_fair(project, support, task, manner):
    streams = forum(20, size=4) if task == "links" else support[:25]
    add_streams(project, map(unanswered, streams))
    work(project, streams, task, manner)
    evidence = sifted(project, task)
    assert evidence.corrections and evidence.left_standing
    assert not evidence.blind and not evidence.reviewed


def test_a_review_in_full_is_fair(project, support):
    add_streams(project, map(unanswered, support[:25]))
    decided = work(project, support[:25], "sentences", "in full")
    evidence = sifted(project, "sentences")
    assert (len(evidence.reviewed), evidence.corrections) == (decided, [])


def test_corrections_that_do_not_say_so_are_recognised(project, support, monkeypatch):
    def forgetting(project, name, edits):
        return log.record(project, name, [replace(edit, suggestion=None) for edit in edits])

    monkeypatch.setattr("tests.retraining.annotator.record", forgetting)
    add_streams(project, map(unanswered, support[:25]))
    decided = work(project, support[:25], "sentences", "corrections")
    assert len(sifted(project, "sentences").corrections) == decided


def test_correcting_everything_proves_a_gain_and_is_not_forgotten_after_the_takeover(project):
    streams = forum(40)
    add_streams(project, map(unanswered, streams))
    work(project, streams, "sentences", "corrections")
    accepted = list(sifted(project, "sentences").left_standing.values())
    [result] = retrain(project, Recipe(("sentences",)))
    assert result.activated and result.version.scorecard.at_least
    assert accuracy(active_models(project), forum(10, first=1000)) > 0.9

    # What people left standing is what they saw then, whatever is in use now.
    retrain(project, Recipe(("sentences",), sentence_method="paper"), force=True)
    assert list(sifted(project, "sentences").left_standing.values()) == accepted


def test_after_a_takeover_corrected_items_are_still_judged_with_the_uncorrected(project, support):
    add_streams(project, map(unanswered, support[:25]))
    work(project, support[:25], "sentences", "corrections")
    version = retrain(project, Recipe(("sentences",)), force=True)[0].version
    evidence, known = sifted(project, "sentences"), held_out_answers(project, version).answers
    judged = {(x.block, x.position) for x in evidence.corrections if x.key in known}
    beside = [x for x in evidence.left_standing if (x.block, x.position) in judged]
    assert beside and all(x.key in known for x in beside)


def test_a_random_check_settles_what_corrections_cannot(project):
    streams = {stream.id: stream for stream in forum(200)}
    add_streams(project, map(unanswered, streams.values()))
    corrected = list(streams.values())[:20]
    work(project, corrected, "links", "corrections")
    [result] = retrain(project, Recipe(("links",)))
    assert result.version.scorecard.needs_check and not result.activated

    [task] = tasks_of(project.settings, ["links"])
    check = assign_check(project, task, "Ada")
    assert assign_check(project, task, "Ada") == check
    assert set(queue(project, "Ada")) == set(check)
    assert all(part.blind and streams[part.stream] not in corrected for part in check)
    work(project, [streams[part.stream] for part in check], "links", "blind")
    [result] = retrain(project, Recipe(("links",)))
    assert result.activated and result.version.scorecard.blind


def test_suggestions_left_standing_do_not_pass_their_gold_off_as_a_gain(project):
    def topic(number, copy):
        """One word gives a thread's code away, and no thread of another topic has it."""
        [stream] = coded_forum(1, first=100 * copy + number, marks={list(ACTS)[number % 3]: "x"})
        word = f"{WORDS[number]}{WORDS[number][::-1]} " * 6
        messages = (replace(m, text=word, sentences=None) for m in stream.messages)
        return replace(stream, messages=tuple(messages))

    add_streams(project, [topic(number, 0) for number in range(14)])
    retrain(project, ACT, force=True)
    later = [topic(number, 1) for number in range(14)]
    add_streams(project, map(unanswered, later))
    work(project, [replace(x, messages=x.messages[:1]) for x in later], "act", "in full")
    version = retrain(project, ACT)[0].version
    assert version.left_standing == 14 * 7
    assert version.scorecard.gain.value < 0.05


def test_corrections_elsewhere_leave_the_first_threads_gold_fit_to_judge(project):
    add_streams(project, coded_forum(1, size=40))
    retrain(project, ACT)
    later = coded_forum(12, first=100, marks={"Ask": "quux", "Tell": "quux", "Thank": "zorp"})
    add_streams(project, map(unanswered, later + coded_forum(60, first=200)))
    work(project, later, "act", "corrections")
    assert retrain(project, ACT)[0].version.scorecard.gain.items == 40
