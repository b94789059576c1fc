"""Sharing work out, and the queues and progress that follow."""

from collections import Counter

import pytest

from tests.agreement.studies import annotated
from tests.builders import stream_of
from threadwise.domain.scheme import Code, Scheme
from threadwise.errors import InputError
from threadwise.store.activity import (
    Share,
    queue,
    reference_shares,
    remarks,
    stream_progress,
    take_back,
    workloads,
)
from threadwise.store.assignments import Assignment, assign, assignments_of
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import Role, add_person
from threadwise.store.sharing import Sharing, plan
from threadwise.store.streams import list_streams

BOTH = ("links", "sentences")


@pytest.fixture
def team(project):
    for name in ("Owner", "A", "B", "C"):
        add_person(project, name)
    return project


def add(project, **sizes):
    add_streams(project, [stream_of(*[f"{id}."] * size, id=id) for id, size in sizes.items()])


def planned(project, names="ABC", tasks=BOTH, **options):
    parts = {stream.id: range(stream.size) for stream in list_streams(project, limit=None)}
    return plan(project, Sharing(names, tasks, parts, **{"overlap": 0.3} | options))


def cells(parts):
    return {(x.annotator, x.stream, n, t) for x in parts for n in x.positions for t in x.tasks}


def link(project, name, stream, positions, **fields):
    edits = [Edit(stream, str(n), "parents", [], **fields) for n in positions]
    assert not record(project, name, edits).refused


def label(project, name, stream, positions):
    edits = [Edit(stream, str(n), "sentence", "IGNORE", 0, 2) for n in positions]
    assert not record(project, name, edits).refused


def add_scheme(project, name, unit):
    revise(project, "Add", lambda book: book.adding(Scheme(name, (Code("X"), Code("Y")), unit)))


@pytest.mark.parametrize("overlap", [0, 0.3, 1])
def test_a_plan_gives_each_message_to_one_annotator_or_blind_to_all(team, overlap):
    add(team, s=450, t=1, u=30, v=19)
    parts = planned(team, overlap=overlap)
    copies = Counter((x.stream, n, x.blind) for x in parts for n in x.positions)
    assert len(copies) == 500
    assert all(count == (3 if blind else 1) for (*_, blind), count in copies.items())
    assert abs(sum(blind for *_, blind in copies) - overlap * 500) < 45
    assert assignments_of(team) == []


def test_a_second_batch_shares_out_only_what_is_new(team):
    add(team, s=100)
    assign(team, planned(team))
    before = assignments_of(team)
    assert planned(team) == []
    add(team, t=60)
    assign(team, planned(team))
    assert assignments_of(team, stream_id="s") == before
    assert {n for _, stream, n, _ in cells(assignments_of(team)) if stream == "t"} == {*range(60)}


def test_finished_work_is_not_new_and_begun_work_never_becomes_overlap(team):
    add(team, s=5, t=5, u=5)
    link(team, "Owner", "s", range(5))
    label(team, "Owner", "s", range(5))
    link(team, "B", "t", range(2), suggestion=[])
    parts = planned(team, overlap=1)
    assert {x for x in parts if x.stream != "u"} == {
        Assignment("B", "t", 0, 2, False, ("sentences",)),
        Assignment("B", "t", 2, 5, False, BOTH),
    }
    second = planned(team, "AB", ("links",), overlap=1, again=True)
    assert {(x.annotator, x.start, x.blind) for x in second if x.stream == "t"} == {
        ("A", 0, True),
        ("B", 2, False),
    }


def test_a_new_scheme_on_finished_streams_gets_a_blind_overlap_of_its_own(team):
    add(team, s=3)
    link(team, "A", "s", range(3), suggestion=[])
    assert planned(team, overlap=1) == [Assignment("A", "s", 0, 3, False, ("sentences",))]
    label(team, "A", "s", range(3))
    add_scheme(team, "act", "message")
    parts = planned(team, "AB", (*BOTH, "act"), overlap=1)
    assert parts == [Assignment(name, "s", 0, 3, True, ("act",)) for name in "AB"]


def test_readers_and_strangers_get_no_work(team):
    add(team, s=3)
    add_person(team, "R", Role.READER)
    for name in "RZ":
        with pytest.raises(InputError, match="cannot annotate"):
            planned(team, name)


def test_assigning_adds_to_a_queue_and_takes_nothing_from_anyone(team):
    add(team, s=4)
    assign(team, [Assignment("A", "s", 0, 3, False, ("links",))])
    for _ in range(2):
        assign(team, [Assignment(name, "s", 2, 4, True, ("sentences",)) for name in "AB"])
    assert [(x.start, x.stop, x.blind, x.tasks) for x in assignments_of(team, "A")] == [
        (0, 2, False, ("links",)),
        (2, 3, True, BOTH),
        (3, 4, True, ("sentences",)),
    ]


def test_a_queue_is_finished_only_when_every_task_is(team):
    add(team, s=4)
    first, second = Assignment("A", "s", 0, 2, False), Assignment("A", "s", 2, 4, True, ("links",))
    assign(team, [first, second])
    assert queue(team, "A") == [second, first]
    link(team, "A", "s", range(4))
    assert (queue(team, "A"), workloads(team)[0].queue) == ([first], Share(2, 4))
    label(team, "A", "s", range(2))
    assert queue(team, "A") == []
    record(team, "A", [Edit("s", "3", "parents", None)])
    assert queue(team, "A") == [second]
    assert stream_progress(team, ["s"])["s"].tasks == {"links": (3, 4), "sentences": (2, 4)}


def test_what_a_mend_reopens_returns_to_the_queue(team):
    add_streams(team, [stream_of("One. Two.")])
    assign(team, [part := Assignment("A", "s", 0, 1, False, ("sentences",))])
    given = [("PROBLEM", 0, 4), ("IGNORE", 5, 9)]
    record(team, "A", [Edit("s", "0", "sentence", *each) for each in given])
    assert queue(team, "A") == []
    record(team, "Owner", [Edit("s", "0", "boundaries", [[0, 9]])])
    assert queue(team, "A") == [part]


def test_own_schemes_are_tasks_that_outlast_a_rename_and_rest_while_retired(team):
    add(team, s=2)
    add_scheme(team, "stance", "link")
    assign(team, planned(team, "A", ("stance",)))
    revise(team, "Rename", lambda book: book.renaming("stance", "view"))
    record(team, "A", [Edit("s", "0", "parents", []), Edit("s", "1", "parents", ["0"])])
    assert [part.tasks for part in queue(team, "A")] == [("view",)]
    revise(team, "Retire", lambda book: book.retiring("view"))
    assert queue(team, "A") == []
    revise(team, "Restore", lambda book: book.retiring("view", retired=False))
    assert workloads(team)[0].queue == Share(1, 2)
    record(team, "A", [Edit("s", "1", "link", ["X"], scheme="stance", parent="0")])
    assert queue(team, "A") == []
    add_scheme(team, "act", "message")
    assert {x.tasks for x in planned(team, "AB", ("view", "act"))} == {("act",)}


def test_each_stream_keeps_its_own_progress_after_a_change_to_the_codebook(team):
    add(team, s=2, t=4)
    for name in "st":
        link(team, "A", name, [0])
    add_scheme(team, "act", "message")
    for _ in range(2):
        assert [x.tasks["links"] for x in stream_progress(team, "st").values()] == [(1, 2), (1, 4)]


def test_unfinished_work_can_be_taken_back_and_shared_again(team):
    add(team, s=4)
    assign(team, planned(team, "A", ("links",)))
    link(team, "A", "s", [0, 2])
    take_back(team, "A")
    assert workloads(team)[0].queue == Share(2, 2)
    assert cells(planned(team, "B", ("links",))) == {("B", "s", n, "links") for n in (1, 3)}


def test_answers_that_came_with_the_file_are_counted_apart(team):
    add_streams(team, [annotated({"A": "01"}), stream_of({"text": "x", "parents": ()}, id="t")])
    shares = reference_shares(team, ["s", "t"])
    assert [shares[name]["links"].percent for name in "st"] == [0, 100]
    assert stream_progress(team, ["t"])["t"].overall.percent == 0


def test_flags_and_notes_are_listed_until_withdrawn(team):
    add(team, s=2)
    record(team, "A", [Edit("s", "0", "flag", True), Edit("s", "0", "note", "Unsure")])
    record(team, "B", [Edit("s", "1", "flag", True), Edit("s", "1", "flag", None)])
    record(team, "Owner", [Edit("s", "1", "note", "Ruled", adjudication=True)])
    assert {(x.annotator, x.flagged, x.note) for x in remarks(team)} == {
        ("A", True, "Unsure"),
        ("Owner", False, "Ruled"),
    }
    assert remarks(team, "B") == []
