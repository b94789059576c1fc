import io
import json

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.answers import answers_of
from threadwise.domain.stream import Annotation, Span
from threadwise.models.prediction import Models, predict
from threadwise.store import exports
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.project import open_project
from threadwise.store.streams import load_streams


def exported(streams):
    formats.write(streams, file := io.BytesIO())
    return file.getvalue()


def imported(project, data):
    return add_streams(project, formats.read(io.BytesIO(data)))


def test_an_export_imports_to_an_equal_project(project, tmp_path):
    labelled = (Span(0, 4, "PROBLEM"), Span(5, 9))
    add_streams(
        project, [stream_of("Hi", {"text": "One. Two.", "parents": ("0",), "sentences": labelled})]
    )
    record(project, "A", [Edit("s", "1", "parents", [], suggestion=["0"])])
    record(project, "A", [Edit("s", "1", "sentence", "IGNORE", 0, 4), Edit("s", "0", "note", "?")])
    record(project, "B", [Edit("s", "1", "sentence", "PROBLEM", 0, 4)])
    record(project, "B", [Edit("s", "1", "phrase", "PROBLEM", 1, 3, adjudication=True)])
    record(project, "B", [Edit("s", "1", "boundaries", [[0, 2], [2, 4], [5, 9]])])
    assert record(project, "A", [Edit("s", "1", "note", "No file could hold \0")]).refused
    other = open_project(tmp_path / "other", create=True)
    imported(other, exported(exports.gold_streams(project)))
    assert list(load_streams(other)) == list(load_streams(project))


def test_unknown_keys_inside_spans_and_answers_come_out_again(project):
    span = {"start": 0, "end": 3, "label": "PROBLEM"}
    given = {"stream": "s", "id": "1", "author": None, "time": None, "text": "Hi.", "mood": 1}
    given["sentences"] = [span | {"score": 0.5}]
    given["by"] = {"A": {"sentences": [span | {"why": ["x"]}], "seconds": 12}}
    imported(project, json.dumps(given).encode())
    second = {"B": {"parents": [], "seconds": 3}}
    imported(project, json.dumps(given | {"by": second}).encode())
    both = given | {"by": given["by"] | second, "parents": []}
    [written] = map(json.loads, exported(exports.gold_streams(project)).splitlines())
    assert written == both | {"reference": {"sentences": [span]}}
    assert b"score" not in exported(exports.annotator_streams(project, "A"))


def test_imported_predictions_never_replace_the_reference(project):
    add_streams(project, [stream_of("It fails.", {"text": "Why?", "parents": ()}, "No idea.")])
    before = list(load_streams(project))
    predictions = exported(exports.predicted_streams(project))
    assert all("parents" in json.loads(line) for line in predictions.splitlines())
    imported(project, predictions)
    assert list(load_streams(project)) == before


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "sentences-csv", "convokit"])
def test_a_file_of_predictions_brings_no_gold(project, format):
    stream = stream_of("It fails.", "Have you rebooted?", "Thanks, that worked.")
    saved = io.BytesIO(exported([predict(stream, Models())]))
    formats.write(formats.read(saved), converted := io.BytesIO(), format)
    imported(project, converted.getvalue())
    [gold] = exports.gold_streams(project)
    assert [answers_of(message.answers) for message in gold.messages] == [{}, {}, {}]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_predicted_labels_leave_the_files_links_as_gold(project, format):
    stream = stream_of({"text": "It fails.", "parents": ()}, {"text": "Reboot.", "parents": ("0",)})
    formats.write([predict(stream, Models(), only="sentences")], file := io.BytesIO(), format)
    [read] = formats.read(io.BytesIO(file.getvalue()))
    assert all(message.answers.sentences for message in read.messages)
    imported(project, file.getvalue())
    [gold] = exports.gold_streams(project)
    assert [message.answers for message in gold.messages] == [Annotation(()), Annotation(("0",))]


@pytest.mark.parametrize("spelling", ["problem", "Problem query"])
def test_labels_agree_in_any_letter_case(project, spelling):
    by = {x: Annotation(sentences=(Span(0, 3, x),)) for x in (spelling, "PROBLEM")}
    add_streams(project, [stream_of({"text": "Hi.", "by": by})])
    [stream] = exports.gold_streams(project)
    assert stream.messages[0].sentences == (Span(0, 3, "PROBLEM"),)
    assert project.settings.labels.collapse(spelling) == "PROBLEM"
