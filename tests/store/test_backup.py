import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.builders import stream_of
from threadwise.domain.layers import Layer, links_in
from threadwise.errors import ProjectError
from threadwise.store.backup import copy_project, opened_unchanged
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person, list_people
from threadwise.store.project import is_project, open_project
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
    decided = list(links_in(stream, Layer.of("A")))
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


KILLED_MIDWAY = """
import os, sys, sqlalchemy as sa
from threadwise.cli import app
@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def power_cut(connection, cursor, statement, *_):
    if statement.startswith("INSERT INTO messages"):
        os._exit(9)
app(sys.argv[1:])
"""


def test_a_backup_that_was_killed_is_no_project(tmp_path, run):
    add_streams(open_project(tmp_path / "source", create=True), [stream_of("a")])
    arguments = ["backup", tmp_path / "backup", "--project", tmp_path / "source"]
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, *arguments]).returncode == 9
    failed = run("restore", tmp_path / "backup", "--project", tmp_path / "new", check=False)
    assert failed.returncode and "cut short" in failed.stderr
    assert not is_project(tmp_path / "backup") and not (tmp_path / "new").exists()


@pytest.mark.parametrize("writable", [True, False])
def test_restoring_writes_nothing_to_the_backup(tmp_path, monkeypatch, writable):
    source = open_project(tmp_path / "source", create=True)
    add_streams(source, [stream_of("a")])
    (source.folder / "pseudonym.key").write_text("secret")
    copy_project(source, tmp_path / "backup").database.close()
    before = {path: path.read_bytes() for path in (tmp_path / "backup").iterdir()}
    for path in before:
        path.chmod(0o600 if writable else 0o400)
    monkeypatch.setattr(
        os, "access", lambda _, mode: writable or mode != os.W_OK
    )  # Root may write anywhere.
    with opened_unchanged(tmp_path / "backup") as backup:
        restored = copy_project(backup, tmp_path / "new")
    assert list(load_streams(restored)) == list(load_streams(source))
    assert (restored.folder / "pseudonym.key").stat().st_mode & stat.S_IWUSR
    assert {path: path.read_bytes() for path in (tmp_path / "backup").iterdir()} == before
