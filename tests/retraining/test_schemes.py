"""A project's own schemes are learned, versioned and predicted like links and labels."""

import json
from dataclasses import replace
from io import BytesIO

import pytest

import threadwise as tw
from tests.retraining.annotator import unanswered, work
from tests.retraining.forum import ACTS, coded_forum
from threadwise.domain.item import Item
from threadwise.errors import InputError
from threadwise.models.prediction import predict
from threadwise.models.records import GUESSING, Recipe
from threadwise.progress import silent
from threadwise.retraining.comparison import ComparisonRequest, compare
from threadwise.retraining.exchange import export_version, import_version
from threadwise.retraining.retrain import retrain
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project
from threadwise.store.versions import activate, active_models, active_version, code_scores

ACT = Recipe(("act",))


def acts(project, stream, scheme="act"):
    found = predict(unanswered(stream), active_models(project))
    return [m.codes[Item("message", scheme=scheme)].value for m in found.messages]


@pytest.fixture
def coded(project):
    add_streams(project, coded_forum(12))
    assert retrain(project, ACT)[0].activated
    return project


def test_every_kind_of_scheme_is_trained_and_filled_in(project, run, tmp_path):
    add_streams(project, coded_forum(12, units=("message", "sentence", "link")))
    project.configure(codebook=project.settings.codebook.retiring("sentences"))
    tasks = [word for name in ("act", "move", "tie") for word in ("--only", name)]
    printed = run("train", "--project", project.folder, *tasks).stdout
    assert printed.count("is now in use") == 3
    assert "Precision" in printed and "Compared with guessing" in printed

    [stream] = coded_forum(1, first=500)
    tw.write([unanswered(stream)], path := tmp_path / "new.jsonl")
    lines = run("predict", path, "--project", project.folder).stdout.splitlines()
    for message, line in zip(stream.messages, map(json.loads, lines), strict=True):
        wanted = list(message.codes[Item("message", scheme="act")].value)
        [sentence] = line["sentences"]
        assert line["codes"]["act"] == sentence["codes"]["move"] == wanted
        assert list(line.get("link_codes", [])) == line["parents"]
        assert not sentence.get("label")


def test_a_scheme_with_a_model_can_still_be_compared_on_its_gold(coded):
    scored = compare(coded, ComparisonRequest(own_models=True), silent).evaluation.codes
    assert {(x.scheme, x.method) for x in scored} == {("act", "learned"), ("act", "words")}


def test_a_scheme_has_no_model_until_one_beats_guessing(project):
    [stream] = coded_forum(1, size=60)
    noise = replace(
        stream,
        id="noise",
        messages=tuple(
            replace(m, text="Same again here.", sentences=None) for m in stream.messages
        ),
    )
    add_streams(project, [noise])
    [result] = retrain(project, ACT)
    assert (result.activated, result.version.scorecard.compared_with) == (False, GUESSING)
    assert "act" not in active_models(project).tasks


def test_one_thread_is_enough_to_start_and_all_of_it_is_learned(project):
    add_streams(project, coded_forum(1, size=40))
    [result] = retrain(project, ACT)
    assert result.activated and result.version.trained_on == 40


def test_a_model_outlasts_renames_and_merges(coded):
    [stream] = coded_forum(1, first=500, size=30)
    before = acts(coded, stream)
    assert set(code_scores(coded)["act"]) == set(ACTS)
    revise(coded, "", lambda book: book.changing("act", lambda x: x.changing("Ask", name="Query")))
    revise(coded, "", lambda book: book.changing("act", lambda x: x.merging("Thank", "Tell")))
    revise(coded, "", lambda book: book.renaming("act", "deed"))
    now = {"Ask": "Query", "Tell": "Tell", "Thank": "Tell"}
    assert acts(coded, stream, "deed") == [(now[code],) for (code,) in before]
    assert list(code_scores(coded)["deed"]) == ["Query"]
    assert retrain(coded, Recipe(("deed",)))[0].version.scorecard.compared_with == "codes-1"


def test_a_retired_scheme_suggests_nothing_and_a_model_can_be_put_away(coded):
    stamp = active_version(coded)
    revise(coded, "", lambda book: book.retiring("act"))
    assert active_models(coded).tasks == ("links", "sentences")
    revise(coded, "", lambda book: book.retiring("act", retired=False))
    assert "act" in active_models(coded).tasks
    activate(coded, "act-none")
    assert "act" not in active_models(coded).tasks and active_version(coded) != stamp


def test_only_gaps_are_filled_on_request(coded):
    [stream] = coded_forum(1, first=500)
    mixed = replace(stream, messages=stream.messages[:4] + unanswered(stream).messages[4:])
    found = predict(mixed, active_models(coded), keep=True).messages
    assert [m.codes for m in found[:4]] == [m.codes for m in stream.messages[:4]]
    assert [len(message.predicted) for message in found] == [1] * 4 + [3] * 4


def test_a_model_moves_only_to_a_project_with_its_scheme(coded, tmp_path):
    other = open_project(tmp_path / "other", create=True)
    export_version(coded, "codes-1", file := BytesIO())
    with pytest.raises(InputError, match="no such scheme"):
        import_version(other, file)
    other.configure(codebook=coded.settings.codebook)
    activate(other, import_version(other, file).name)
    [stream] = coded_forum(1, first=500)
    assert acts(other, stream) == acts(coded, stream)


def test_corrections_of_a_schemes_model_are_known_as_such(coded):
    marks = {"Ask": "quux", "Tell": "quux", "Thank": "blah"}
    later = coded_forum(10, first=100, marks=marks)
    add_streams(coded, map(unanswered, later))
    assert work(coded, later, "act", "corrections")
    version = retrain(coded, ACT)[0].version
    assert version.left_standing and version.scorecard.gain.items == 12 * 8
