import pytest

from tests.builders import stream_of
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.activity import (
    late_changes,
)
from threadwise.store.assignments import Assignment, assign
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


def test_a_change_after_adjudication_is_reported_until_adjudicated_again(study):
    assert late_changes(study) == []
    record(study, "Bo", [Edit("s", "1", "parents", ["0"])])
    assert [(change.annotator, change.message) for change in late_changes(study)] == [("Bo", "1")]
    record(study, "Owner", [Edit("s", "1", "parents", ["0"], adjudication=True)])
    assert late_changes(study) == []
