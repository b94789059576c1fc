import shutil
from dataclasses import replace

import pytest

from tests.retraining.annotator import unanswered
from tests.retraining.forum import forum
from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION, RICH, LabelSet
from threadwise.domain.scheme import Code
from threadwise.errors import InputError
from threadwise.evaluation.blocks import gold_blocks
from threadwise.models.prediction import Models, predict
from threadwise.models.records import ANNOTATORS, CURRENT, NEW, Recipe
from threadwise.retraining.retrain import retrain
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import delete_stream, load_streams
from threadwise.store.versions import activate, active_models, active_version, list_versions

QUICK = Recipe(("links",), link_method="previous")


def review(project, name, streams, *, assisted=False):
    edits = [
        Edit(s.id, m.id, "parents", list(m.parents), suggestion=[] if assisted else None)
        for s in streams
        for m in s.messages
    ]
    record(project, name, edits)


def scores(outcome):
    return {score.name: score for score in outcome.version.scorecard.scores}


def right_answers(models, streams):
    pairs = [p for s in streams for p in zip(s.messages, predict(s, models).messages, strict=True)]
    links = sum(gold.parents == found.parents for gold, found in pairs)
    return links, sum(gold.sentences == found.sentences for gold, found in pairs)


def test_better_models_take_over_and_are_better_on_new_threads(first_run):
    project, outcomes = first_run
    assert [outcome.activated for outcome in outcomes] == [True, True]
    assert active_version(project) == "links-1+sentences-1"
    for outcome in outcomes:
        found = scores(outcome)
        assert found[CURRENT].value < found[NEW].value
        assert found[NEW].low <= found[NEW].value <= found[NEW].high
        assert len(found) == 4
    unseen = forum(10, first=1000)
    before, after = (right_answers(m, unseen) for m in (Models(), active_models(project)))
    assert after[0] > before[0]
    assert after[1] > before[1]


def test_the_same_gold_gives_the_same_models_in_another_process(trained, run):
    decisions = list(load_streams(trained))
    printed = run("train", "--project", trained.folder).stdout
    assert "links-2 is kept, but not in use. It scores the same." in printed
    second, first, *sentence_versions = list_versions(trained)
    assert (second.checksum, second.fingerprint) == (first.checksum, first.fingerprint)
    assert len({version.checksum for version in sentence_versions}) == 1
    assert active_version(trained) == "links-1+sentences-1"
    assert list(load_streams(trained)) == decisions


def test_a_worse_model_takes_over_only_by_force(trained):
    [outcome] = retrain(trained, QUICK)
    assert "lower" in outcome.reason
    assert active_version(trained) == "links-1+sentences-1"
    retrain(trained, QUICK, force=True)
    assert active_version(trained) == "links-3+sentences-1"
    assert active_models(trained).links.method == "previous"


def test_retraining_replaces_a_damaged_model(trained):
    damaged = active_models(trained).link_folder
    for file in damaged.iterdir():
        file.write_bytes(b"")
    assert retrain(trained, Recipe(("links",)))[0].activated
    assert active_models(trained).link_folder != damaged


def test_twenty_decisions_change_nothing_and_ask_for_more(project):
    add_streams(project, map(unanswered, forum(20)))
    review(project, "Ada", forum(3))
    links, sentences = retrain(project)
    assert 0 < links.version.trained_on <= 21
    assert "Review about" in links.reason
    assert sentences.version is None
    assert "no gold for sentences to train on. Review about 200 more sentences" in sentences.reason
    assert active_version(project) == "links-shipped+sentences-shipped"


def test_without_gold_there_is_one_clear_message(project):
    add_streams(project, map(unanswered, forum(3)))
    with pytest.raises(InputError, match="no gold"):
        retrain(project)
    with pytest.raises(InputError, match="no link method"):
        retrain(project, Recipe(link_method="magic"))
    assert list_versions(project) == []


def test_blind_decisions_are_preferred_once_there_are_enough(project):
    assisted, blind = forum(20), forum(40, first=20)
    add_streams(project, map(unanswered, assisted + blind))
    review(project, "Ada", assisted, assisted=True)
    assert not retrain(project, QUICK)[0].version.scorecard.blind
    review(project, "Ada", blind)
    card = retrain(project, QUICK)[0].version.scorecard
    assert card.blind
    assert card.gain.items == 40 * 7


def test_disputes_count_in_agreement_but_not_in_training(project):
    streams = forum(8)
    add_streams(project, map(unanswered, streams))
    review(project, "Ada", streams)
    review(project, "Bo", streams)
    record(project, "Bo", [Edit(s.id, n, "parents", []) for s in streams for n in "67"])
    [outcome] = retrain(project, QUICK)
    assert (scores(outcome)[ANNOTATORS].value, scores(outcome)[ANNOTATORS].items) == (5 / 7, 56)
    assert outcome.version.scorecard.gain.items == 8 * 5


def test_the_active_model_gains_nothing_from_having_seen_the_gold(trained):
    """Its own stand-ins answer for it, even where the gold comes back under another name."""
    for stream in forum():
        delete_stream(trained, stream.id)
    add_streams(trained, [replace(stream, id=f"copy of {stream.id}") for stream in forum()])
    [result] = retrain(trained, QUICK)
    assert result.version.scorecard.gain.items > 400

    (trained.folder / "models/links-1/held-out.json").unlink()
    blocks = gold_blocks(forum(), ["links"])["links"]
    never_trained_on = [message for b in blocks if b.held_out for message in b.messages]
    [result] = retrain(trained, QUICK)
    assert result.version.scorecard.gain.items == len(never_trained_on) > 0


def test_a_missing_version_of_one_task_leaves_the_others_rival_alone(trained):
    shutil.rmtree(trained.folder / "models/sentences-1")
    [result] = retrain(trained, QUICK)
    assert result.version.scorecard.compared_with == "links-1"
    assert "Compared with links-1" in result.version.summary


def test_gold_in_three_labels_is_scored_in_three_after_a_switch_of_sets(trained):
    recipe = Recipe(("sentences",), sentence_method="paper")
    activate(trained, "sentences-shipped")
    [three] = retrain(trained, recipe)
    activate(trained, "sentences-shipped")
    trained.configure(codebook=Codebook(RICH))
    [rich] = retrain(trained, recipe)
    assert scores(rich)[CURRENT] == scores(three)[CURRENT]
    assert rich.version.scorecard.collapsed
    # The paper's method is Raghavan's CRF, and never a correction on top of the shipped one.
    assert three.version.start == "scratch"
    assert not list(trained.folder.glob(f"models/{three.version.name}/model/*adapted*"))


@pytest.mark.parametrize(("method", "start"), [("stacked", "shipped"), ("paper", "scratch")])
def test_a_custom_label_set_is_learned(project, method, start):
    kinds = {"BUG": PROBLEM, "FIX": RESOLUTION, "JOKE": IGNORE, "SPAM": IGNORE}
    labels = [Code(name, name[0].lower(), collapses_to=kind) for name, kind in kinds.items()]
    marks = {"BUG": "zorp", "FIX": "quux", "JOKE": "haha", "SPAM": "blah"}
    project.configure(codebook=Codebook(LabelSet("custom", tuple(labels))))
    add_streams(project, forum(30, marks=marks))
    [outcome] = retrain(project, Recipe(("sentences",), sentence_method=method, start=start))
    assert outcome.activated
    unseen = forum(10, first=1000, marks=marks)
    assert right_answers(active_models(project), unseen)[1] > 0.8 * 80
