from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.activity import (
    StreamProgress,
    late_changes,
    queue,
    stream_progress,
    workloads,
)
from threadwise.store.assignments import Assignment, assign, assignments_of, plan
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import Role, add_person


@pytest.fixture
def study(project):
    answered = {
        "text": "Reboot.",
        "parents": ("0",),
        "sentences": (Span(0, 7, "RESOLUTION"),),
        "by": {"Bo": Annotation((), note="unsure")},
        "adjudicated": Annotation(("0",)),
        "extra": {"accepted": True},
    }
    add_streams(project, [stream_of("Help!", answered, "Thanks.", "Bye.")])
    for name in ("Owner", "Al", "Bo"):
        add_person(project, name)
    return project


def view(project, name):
    return Visitor(project, people.find_person(project, name)).view("s")


def test_annotators_see_only_their_own_work_until_the_owner_opens_it(study):
    hidden = view(study, "Al").stream.messages[1]
    assert (hidden.answers, hidden.by, hidden.adjudicated, hidden.extra) == (
        Annotation(),
        {},
        None,
        {},
    )
    assert view(study, "Al").known_links == {}
    assert view(study, "Bo").known_links == {1: ()}
    study.configure(opened=True)
    assert view(study, "Al").stream == view(study, "Owner").stream
    assert view(study, "Al").known_links == {1: (0,)}


def test_the_reference_does_not_inform_an_owners_blind_work(study):
    assign(study, [Assignment("Owner", "s", 1, 3, blind=True)])
    seen = view(study, "Owner")
    assert [seen.is_blind(position) for position in range(4)] == [False, True, True, False]
    assert seen.known_links == {}


def test_names_ignore_case_and_the_last_owner_stays(study):
    assert add_person(study, "  al ").name == "Al"
    with pytest.raises(InputError, match="needs an owner"):
        people.set_role(study, "Owner", Role.ANNOTATOR)
    assert [p.role for p in people.list_people(study)] == ["annotator", "annotator", "owner"]


def test_tokens_are_hashed_replaced_and_revoked(study):
    first, second = people.invite(study, "Al"), people.invite(study, "Al")
    with study.database.reading() as connection:
        assert second not in str(connection.exec_driver_sql("SELECT * FROM people").all())
    assert (people.holder_of(study, first), people.holder_of(study, second).name) == (None, "Al")
    people.revoke(study, "Al")
    assert people.holder_of(study, second) is None


@given(st.lists(st.integers(1, 900), min_size=1, max_size=9), st.sampled_from([0, 0.3, 1]))
def test_a_plan_gives_each_message_to_one_annotator_or_blind_to_all(sizes, overlap):
    planned = plan([(str(n), range(size)) for n, size in enumerate(sizes)], "ABC", overlap=overlap)
    copies = Counter((p.stream, n, p.blind) for p in planned for n in range(p.start, p.stop))
    assert len(copies) == sum(sizes)
    assert all(count == (3 if blind else 1) for (*_, blind), count in copies.items())
    shared = sum(blind for *_, blind in copies)
    assert abs(shared - overlap * sum(sizes)) < 200 and bool(shared) == bool(overlap)


def test_assigning_again_replaces_only_the_same_messages(study):
    assign(study, [Assignment("Al", "s", 0, 4, blind=False)])
    assign(study, [Assignment("Bo", "s", 1, 2, blind=False)])
    assert [(p.start, p.stop) for p in assignments_of(study, "Al")] == [(0, 1), (2, 4)]


def test_queue_and_progress_follow_the_standing_decisions(study):
    first, second = Assignment("Al", "s", 0, 2, False), Assignment("Al", "s", 2, 4, True)
    assign(study, [first, second])
    assert queue(study, "Al") == [second, first]
    record(study, "Al", [Edit("s", name, "parents", []) for name in "0123"])
    record(
        study, "Al", [Edit("s", "1", "parents", None), Edit("s", "0", "sentence", "IGNORE", 0, 5)]
    )
    assert queue(study, "Al") == [first]
    assert stream_progress(study, ["s"], "Al") == {"s": StreamProgress(3, 1, 1)}
    assert stream_progress(study, ["s"]) == {"s": StreamProgress(4, 1, 2)}
    loads = [(w.annotator, w.assigned, w.assigned_done, w.reviewed) for w in workloads(study)]
    assert loads == [("Al", 4, 3, 3), ("Bo", 0, 0, 1)]


def test_a_change_after_adjudication_is_reported_until_adjudicated_again(study):
    assert late_changes(study) == []
    record(study, "Bo", [Edit("s", "1", "parents", ["0"])])
    assert [(change.annotator, change.message) for change in late_changes(study)] == [("Bo", "1")]
    record(study, "Owner", [Edit("s", "1", "parents", ["0"], adjudication=True)])
    assert late_changes(study) == []
