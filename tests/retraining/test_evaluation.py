import json
from dataclasses import replace

import pytest

from tests.builders import stream_of
from tests.codes.test_learner import scheme_of, threads
from tests.retraining.forum import forum
from threadwise import formats
from threadwise.cli.tables import evaluation_text
from threadwise.domain.labels import RICH, THREE
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError
from threadwise.evaluation.evaluation import evaluate
from threadwise.evaluation.studies import paper_studies
from threadwise.models.prediction import Models, predict
from threadwise.retraining.comparison import own_models


def labelled(text, label, **fields):
    return {"text": text, "sentences": (Span(0, len(text), label),), **fields}


THREAD = stream_of(
    labelled("It will not boot.", "PROBLEM_QUERY", author="ann", parents=()),
    labelled("Reseat the memory, then boot it.", "RESOLUTION_STEP", author="bo", parents=("0",)),
    labelled("Thanks!", "GREETING", author="ann", parents=("0",)),
    labelled("Buy pills.", "SPAM", author="cy"),
)


def rounded(*scores):
    return [round(100 * score, 1) for score in scores]


def test_scores_of_a_thread_worked_out_by_hand():
    result = evaluate([THREAD], link_methods=["previous"], sentence_methods=["opener"])
    [links], [sentences] = result.links, result.sentences
    assert (links.messages, links.f1, links.one_to_one) == (2, 0.5, 1.0)
    assert (sentences.items, sentences.labels["PROBLEM"].precision) == (3, 0.5)
    assert sentences.confusion["IGNORE"] == {"PROBLEM": 1, "RESOLUTION": 0, "IGNORE": 0}
    assert sentences.labels["IGNORE"].precision is None
    assert result.notes == ["Left out: 1 sentence with other labels (SPAM)."]


def test_predictions_are_never_scored_against(tmp_path):
    def saved(stream):
        with (path := tmp_path / "predicted.jsonl").open("wb") as file:
            formats.write([predict(stream, Models(link_method="previous"))], file)
        return list(formats.read(path))

    methods = {"link_methods": ["previous"], "sentence_methods": ["first-post"]}
    assert evaluate(saved(THREAD), **methods) == evaluate([THREAD], **methods)
    with pytest.raises(InputError, match="no reply links"):
        evaluate(saved(stream_of("It fails.", "Reboot it.")), **methods)


def test_phrase_scores_say_when_sentence_labels_stand_in():
    result = evaluate([THREAD], link_methods=(), phrases=True)
    phrase_rows = {row.method: row for row in result.sentences if row.level == "phrase"}
    assert phrase_rows["paper-phrases"].items == phrase_rows["stacked"].items == 4
    assert "stand in" in result.notes[-1]


def test_annotators_stand_in_for_missing_answers_and_nothing_is_an_error():
    reviewed = stream_of("Why?", {"text": "So.", "by": {"Ada": Annotation(("0",))}})
    assert evaluate([reviewed], link_methods=["previous"]).links[0].f1 == 1
    with pytest.raises(InputError, match="no reply links, sentence labels or codes"):
        evaluate([stream_of("Why?", "So.")])


@pytest.mark.parametrize("exported_as_gold", [False, True])
def test_a_dispute_between_rich_labels_is_not_scored_as_gold(exported_as_gold):
    def votes(text, *labels):
        by = {str(n): Annotation(sentences=(Span(0, len(text), x),)) for n, x in enumerate(labels)}
        return {"text": text, "sentences": (Span(0, len(text)),), "by": by}

    stream = stream_of(votes("Why?", "PROBLEM", "PROBLEM_QUERY"), votes("Hi.", *["GREETING"] * 2))
    streams = [in_layer(stream, GOLD, THREE) if exported_as_gold else stream]
    for labels, items in ((THREE, 2), (RICH, 1)):
        [scores] = evaluate(streams, sentence_methods=["opener"], labels=labels).sentences
        assert scores.items == items


def test_three_label_gold_is_not_scored_as_rich_gold():
    coarse = stream_of(labelled("Why?", "PROBLEM"), labelled("Reboot.", "RESOLUTION"))
    result = evaluate([coarse, THREAD], link_methods=(), sentence_methods=["opener"], labels=RICH)
    assert result.sentences[0].items == 3
    assert "1 stream whose labels are coarser" in result.notes[0]


def test_a_files_own_schemes_are_cross_validated_code_by_code(run, tmp_path, no_encoder):
    streams = [replace(x, id=str(n)) for n, x in enumerate(threads(scheme_of(several=True)))]
    with (tmp_path / "acts.jsonl").open("wb") as file:
        formats.write(streams, file)
    printed = json.loads(run("evaluate", file.name, "--only", "codes", "--json").stdout)
    scores = {row["method"]: row for row in printed["codes"]}
    assert printed["links"] == []
    assert scores["words"]["items"] == scores["learned"]["items"] == 120
    assert scores["words"]["macro_f1"] > 0.9
    objections = sum("nonsense" in m.text for stream in streams for m in stream.messages)
    assert scores["words"]["labels"]["Object"]["gold"] == objections
    assert "act, F1 code by code" in run("evaluate", file.name, "--only", "codes").stdout


def test_a_projects_models_compete_only_on_what_they_have_not_seen(first_run):
    project, [links, _] = first_run
    result = evaluate(
        forum(), link_methods=["learned"], sentence_methods=(), own=own_models(project)
    )
    own, shipped = result.links
    assert (own.method, own.messages) == ("links-1", 92 * 7 - links.version.trained_on)
    assert own.messages == shipped.messages
    assert own.f1 > shipped.f1


def test_the_command_prints_scores_and_both_studies(run, tmp_path):
    with (tmp_path / "forum.jsonl").open("wb") as file:
        formats.write(forum(9), file)
    printed = json.loads(run("evaluate", file.name, "--studies", "--json").stdout)
    assert len(printed["links"]) == 7
    assert [row["method"] for row in printed["sentences"]] == [
        "stacked",
        "paper",
        "first-post",
        "opener",
    ]
    assert len(printed["studies"]["wang"]["held_out"]) == 5
    assert printed["studies"]["raghavan"][0]["method"] == "Words"


def test_studies_say_what_they_cannot_do():
    result, studies = evaluate([THREAD]), paper_studies([THREAD])
    text = evaluation_text(result, studies)
    assert "tuned and scored on the one thread" in text
    assert "No ablation." in text


def test_the_published_baselines_are_reproduced(corpora):
    [chat] = evaluate(
        formats.read(corpora / "ubuntu-irc/test.jsonl.gz"), link_methods=["previous"]
    ).links
    assert rounded(chat.f1, chat.vi, chat.one_to_one, chat.exact_match) == [35.0, 66.1, 27.6, 0.0]
    rules = evaluate(
        formats.read(corpora / "bug-reports/brc.jsonl.gz"),
        sentence_methods=["first-post", "opener"],
    ).sentences
    found = [rounded(x.labels["PROBLEM"].f1, x.labels["RESOLUTION"].f1) for x in rules]
    assert found == [[61.5, 55.0], [51.5, 54.8]]
