import pytest

from tests.agreement.studies import annotated
from threadwise.errors import ForbiddenError, InputError
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.assignments import Assignment, assign, assignments_of
from threadwise.store.imports import add_streams
from threadwise.store.people import Role, add_person, find_person, remove_person, rename_person
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream


@pytest.fixture
def team(project):
    add_streams(project, [annotated({"Al": "011", "Bo": "012", "Gone": "0.."})])
    for name in ("Owner", "Al", "Bo"):
        add_person(project, name)
    assign(project, [Assignment("Al", "s", 0, 3, blind=True)])
    return project


def test_a_rename_moves_decisions_queue_and_sign_in(team):
    before, token = load_stream(team, "s"), people.invite(team, "Al")
    team.configure(compared={"Al": False})
    rename_person(team, "Al", "Alice")
    rename_person(team, "Alice", "Alicia")
    after = load_stream(team, "s")
    assert after.annotators == ["Alicia", "Bo", "Gone"]
    assert [m.by["Alicia"] for m in after.messages] == [m.by["Al"] for m in before.messages]
    assert assignments_of(team, "Alicia") and team.settings.compared == {"Alicia": False}
    assert people.holder_of(team, token) == find_person(team, "Al") == add_person(team, "alice")
    assert Visitor(team, find_person(team, "Alicia")).first_name == "Al"
    rename_person(team, "Alicia", "Al")
    assert load_stream(team, "s") == before


@pytest.mark.parametrize("name", ["owner", "Gone", "Al"])
def test_a_rename_never_joins_two_peoples_work(team, name):
    rename_person(team, "Al", "Alice")
    with pytest.raises(InputError, match=r"already|earlier name"):
        rename_person(team, "Bo", name)
    assert load_stream(team, "s").annotators == ["Alice", "Bo", "Gone"]


def test_removing_ends_access_and_keeps_decisions(team):
    me, before = Visitor(team, find_person(team, "Al")), load_stream(team, "s")
    remove_person(team, "Al")
    assert (assignments_of(team, "Al"), load_stream(team, "s")) == ([], before)
    with pytest.raises(ForbiddenError):
        me.now()
    assert add_person(team, "al").name == "Al"
    with pytest.raises(InputError, match="needs an owner"):
        remove_person(team, "Owner")


def test_adding_a_name_twice_can_be_refused(team):
    with pytest.raises(InputError, match="Al is in this project already"):
        add_person(team, "AL", Role.OWNER, exist_ok=False)


def test_a_reader_gets_solutions_and_no_stream(team):
    team.configure(opened=True)
    reader = Visitor(team, add_person(team, "Re", Role.READER))
    assert reader.reads_solutions and not reader.sees_everything
    with pytest.raises(ForbiddenError):
        reader.view("s")


def test_the_first_name_invited_owns_the_project_after_a_servers_first_start(tmp_path, run):
    project = open_project(tmp_path / "served", create=True)
    add_person(project, people.STAND_IN)
    for name in ("Ada", "Bo"):
        run("invite", name, "--project", project.folder)
    assert [x.role for x in people.list_people(project)] == ["owner", "annotator", "owner"]
