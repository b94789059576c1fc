from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.layers import Layer, links_in
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError, NotFoundError
from threadwise.store import imports
from threadwise.store.assignments import Assignment, assign, assignments_of
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import (
    count_streams,
    delete_stream,
    list_streams,
    load_stream,
    load_streams,
    revisions,
)


def texts(project, name="s"):
    return [message.text for message in load_stream(project, name).messages]


def test_sentences_are_fixed_at_import_and_given_spans_are_kept(project):
    given = {"text": "One. Two.", "sentences": (Span(0, 9, "PROBLEM"),)}
    add_streams(project, [stream_of("It fails. Why?", given, {"text": "joined", "notice": True})])
    assert [message.sentences for message in load_stream(project, "s").messages] == [
        (Span(0, 9), Span(10, 14)),
        (Span(0, 9, "PROBLEM"),),
        (),
    ]


def test_an_annotators_spans_become_the_boundaries_where_the_file_gives_none(project):
    by = {"A": Annotation(sentences=(Span(0, 9, "PROBLEM"),))}
    add_streams(project, [stream_of({"text": "One. Two. Three.", "by": by})])
    [message] = load_stream(project, "s").messages
    assert (message.sentences, message.by) == ((Span(0, 9), Span(10, 16)), by)


def test_importing_twice_adds_nothing(project):
    stream = stream_of("a", {"text": "b", "parents": ("0",), "by": {"A": Annotation(())}})
    add_streams(project, [stream])
    before = revisions(project)
    summary = add_streams(project, [stream])
    assert (summary.new_messages, summary.new_decisions, summary.known_messages) == (0, 0, 2)
    assert revisions(project) == before


def test_a_longer_export_adds_its_messages_and_keeps_decisions_and_assignments(project):
    longer = stream_of("a", "b", "late", "c", "d")
    add_streams(project, [replace(longer, messages=tuple(longer.messages[n] for n in (0, 1, 3)))])
    record(project, "A", [Edit("s", "3", "parents", ["1"])])
    assign(project, [Assignment("A", "s", 2, 3, blind=True)])
    assert add_streams(project, [longer]).new_messages == 2
    assert texts(project) == ["a", "b", "late", "c", "d"]
    assert links_in(load_stream(project, "s"), Layer.of("A")) == {3: (1,)}
    assert assignments_of(project, "A") == [Assignment("A", "s", 3, 5, blind=True)]


def test_changed_text_is_taken_unless_it_has_decisions(project):
    add_streams(project, [stream_of("a", "b", "c", "d", "e")])
    record(project, "A", [Edit("s", "2", "parents", ["0"])])
    summary = add_streams(project, [stream_of("a", "b", "c edited", "d edited", "e")])
    assert texts(project) == ["a", "b", "c", "d edited", "e"]
    assert "Messages (1): 2" in summary.warnings[0]


def test_an_old_export_overrides_no_newer_decision(project):
    old = stream_of("a", {"text": "b", "by": {"A": Annotation(("0",)), "B": Annotation(())}})
    add_streams(project, [old])
    record(project, "A", [Edit("s", "1", "parents", None)])
    summary = add_streams(project, [old])
    assert load_stream(project, "s").messages[1].by == {"B": Annotation(())}
    assert "left out" in summary.warnings[0]


def test_unrelated_streams_with_the_same_ids_never_merge(project):
    first, second = stream_of("hi", "a", "b"), stream_of("hi", "x", "y")
    for stream in (first, second, second, first):
        add_streams(project, [stream])
    assert list(revisions(project)) == ["s", "s (2)"]
    assert texts(project, "s (2)") == ["hi", "x", "y"]


def test_one_shared_line_merges_nothing_but_exports_that_overlap_in_time_do(project):
    def chat(name, texts, time=None):
        posts = ({"id": text, "text": text, "author": "A", "time": time} for text in texts)
        return stream_of(*posts, id=name)

    add_streams(project, [chat("paste", "abc"), chat("log", "abc", "2020-01-01T09:30")])
    add_streams(project, [chat("paste", "cde"), chat("log", "cde", "2020-01-01T09:30")])
    assert (texts(project, "paste"), texts(project, "log")) == (list("abc"), list("abcde"))


def test_a_renamed_file_is_recognised_but_a_stream_with_its_own_id_is_new(project):
    add_streams(project, [replace(stream_of("a", "b", id="chat"), named_after_file=True)])
    add_streams(project, [replace(stream_of("a", "b", "c", id="chat (1)"), named_after_file=True)])
    add_streams(project, [stream_of("a", "b", "c", id="twin")])
    assert [(stream.id, stream.size) for stream in list_streams(project)] == [
        ("chat", 3),
        ("twin", 3),
    ]


def test_a_failed_import_changes_nothing(project):
    def streams():
        yield stream_of(*["x"] * 6000)
        raise InputError("line 6001")

    with pytest.raises(InputError):
        add_streams(project, streams())
    assert count_streams(project) == (0, 0)


def test_any_text_is_stored_as_it_is_and_searched_as_text(project):
    odd = "100%_\0 '; DROP TABLE streams; -- 🧵\r\n"
    add_streams(project, [stream_of(odd, title="Größe"), stream_of("100 more", id="t")])
    assert texts(project) == [odd]
    for search in ("100%", "GRÖSSE drop", "'; \0"):
        assert [stream.id for stream in list_streams(project, search=search)] == ["s"]


def test_a_deleted_stream_leaves_no_decision_to_its_successor(project):
    add_streams(project, [stream_of("a")])
    record(project, "A", [Edit("s", "0", "parents", [])])
    delete_stream(project, "s")
    with pytest.raises(NotFoundError):
        load_stream(project, "s")
    add_streams(project, [stream_of("a")])
    assert [stream.annotators for stream in load_streams(project)] == [[]]


def test_each_annotators_file_joins_the_same_stream(project, tmp_path):
    paths = [tmp_path / f"{name}.jsonl" for name in "AB"]
    for path in paths:
        with path.open("wb") as file:
            formats.write([stream_of({"text": "a", "by": {path.stem: Annotation(())}})], file)
    add_streams(project, formats.read(paths))
    assert [stream.annotators for stream in load_streams(project)] == [["A", "B"]]


def test_namesakes_from_one_read_are_known_again_in_any_order(project, tmp_path):
    paths = [tmp_path / f"{n}.jsonl" for n in range(12)]
    for path in paths:
        with path.open("wb") as file:
            formats.write([stream_of("Hello", f"{path.stem} fails", f"Mend {path.stem}")], file)
    assert add_streams(project, formats.read(paths)).new_streams == 12
    assert add_streams(project, formats.read(paths[::-1])).new_messages == 0
    assert add_streams(project, formats.read(paths[7])).stream_ids == ["s (8)"]


def test_transcripts_that_share_a_script_stay_apart_and_are_not_all_compared(project, monkeypatch):
    compared = Mock(wraps=imports.Counterparts)
    monkeypatch.setattr(imports, "Counterparts", compared)
    tickets = [
        replace(stream_of("Welcome", "Ask away", f"Fault {n}", id=f"t{n}"), named_after_file=True)
        for n in range(60)
    ]
    assert add_streams(project, tickets).new_streams == 60
    assert compared.call_count < 5 * 60
    assert add_streams(project, [replace(tickets[40], id="copy")]).stream_ids == ["t40"]


def test_the_same_authors_on_the_same_day_do_not_make_two_files_one(project):
    def day(*texts):
        return stream_of(*({"text": x, "author": "Desk", "time": "2024-01-05"} for x in texts))

    add_streams(project, [day("Printer", "Toner"), day("Wifi", "Router")])
    assert texts(project) == ["Printer", "Toner"]


def test_an_adjudicators_spans_are_boundaries_too(project):
    verdict = Annotation(sentences=(Span(0, 9, "PROBLEM"),))
    add_streams(project, [stream_of({"text": "One. Two.", "adjudicated": verdict})])
    assert load_stream(project, "s").messages[0].adjudicated == verdict
