from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.builders import stream_of
from threadwise.errors import ProjectError
from threadwise.store.backup import copy_project
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person, list_people
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream, load_streams


def test_a_backup_taken_during_work_holds_whole_batches_in_order(project, tmp_path):
    add_streams(project, [stream_of(*["x"] * 200)])

    def decide(pair):
        record(project, "A", [Edit("s", str(2 * pair + n), "parents", []) for n in (0, 1)])

    with ThreadPoolExecutor(1) as worker:
        work = [worker.submit(decide, pair) for pair in range(100)]
        work[9].result()
        copy = copy_project(project, tmp_path / "backup")
    [stream] = load_streams(copy)
    decided = list(stream.answered_by("A").links)
    assert decided == list(range(len(decided)))
    assert len(decided) >= 20 and len(decided) % 2 == 0


def test_a_restored_project_is_equal_and_takes_new_work(tmp_path, database):
    source = open_project(tmp_path / "source", create=True)
    add_streams(source, [stream_of("a", "b")])
    add_person(source, "A")
    source.configure(guidelines="Be kind.")
    record(source, "A", [Edit("s", "1", "parents", ["0"]), Edit("s", "1", "note", "42")])
    (source.folder / "models").mkdir()
    (source.folder / "models" / "weights.json").write_text("[]")

    restored = copy_project(source, tmp_path / "restored", database=database)
    assert list(load_streams(restored)) == list(load_streams(source))
    assert (list_people(restored), restored.settings) == (list_people(source), source.settings)
    assert (restored.folder / "models" / "weights.json").read_text() == "[]"
    record(restored, "A", [Edit("s", "1", "parents", [])])
    add_streams(restored, [stream_of("c", id="t")])
    assert load_stream(restored, "s").messages[1].by["A"].parents == ()
    assert load_stream(source, "s").messages[1].by["A"].parents == ("0",)


def test_a_restore_overwrites_nothing(project, database, tmp_path):
    add_streams(project, [stream_of("keep me")])
    source = open_project(tmp_path / "source", create=True)
    with pytest.raises(ProjectError, match="empty"):
        copy_project(source, tmp_path / "new" if database else project.folder, database=database)
    assert load_stream(project, "s").messages[0].text == "keep me"


def test_a_copy_and_its_source_never_show_each_others_work(project, tmp_path):
    add_streams(project, [stream_of("a")])
    copy = copy_project(project, tmp_path / "copy")
    for place, name in ((project, "A"), (copy, "B")):
        record(place, name, [Edit("s", "0", "parents", [])])
        assert load_stream(place, "s").annotators == [name]
