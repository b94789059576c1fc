import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.builders import stream_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.scheme import Code
from threadwise.errors import ProjectError
from threadwise.store import schema
from threadwise.store.imports import add_streams
from threadwise.store.project import SQLITE_FILE, open_project
from threadwise.store.streams import delete_stream, list_streams, load_stream


def test_migrations_build_the_declared_schema(project):
    with project.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_folder_alone_reopens_the_project(project):
    add_streams(project, [stream_of("hello")])
    again = open_project(project.folder)
    assert [stream.id for stream in list_streams(again)] == ["s"]
    assert again.settings.id == project.settings.id != ""


def test_a_newer_database_is_refused_untouched(project):
    with project.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    project.database.engine.dispose()
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    with pytest.raises(ProjectError, match="newer release"):
        open_project(project.folder)
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_sqlite_syncs_every_commit_to_a_write_ahead_log(tmp_path):
    with open_project(tmp_path, create=True).database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_missing_project_is_not_created_by_reading(tmp_path):
    with pytest.raises(ProjectError, match="no project"):
        open_project(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_other_files_and_other_programs_databases_are_refused(tmp_path):
    sqlite3.connect(tmp_path / SQLITE_FILE).execute("CREATE TABLE recipes (name)")
    with pytest.raises(ProjectError, match="another program"):
        open_project(tmp_path)
    (tmp_path / SQLITE_FILE).write_text("not a database, but long enough to have a header")
    with pytest.raises(ProjectError, match="not a database"):
        open_project(tmp_path)


OWN = LabelSet(
    "custom",
    (Code("BUG", "b", "It breaks.", collapses_to="PROBLEM"), Code("X", "x", collapses_to="IGNORE")),
)


@pytest.mark.parametrize("labels", [THREE, RICH, OWN], ids=lambda labels: labels.name)
def test_settings_are_kept(project, labels):
    project.configure(codebook=Codebook(labels), glossary=["grub"], guidelines="12", opened=True)
    settings = open_project(project.folder).settings
    assert (settings.labels, settings.glossary) == (labels, ("grub",))
    assert (settings.guidelines, settings.opened) == ("12", True)


def test_an_emptied_database_file_is_not_taken_for_a_new_project(tmp_path):
    (tmp_path / SQLITE_FILE).touch()
    with pytest.raises(ProjectError, match="0 bytes"):
        open_project(tmp_path, create=True)
    assert not (tmp_path / SQLITE_FILE).read_bytes()


def test_many_may_start_one_project_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        opened = pool.map(lambda _: open_project(tmp_path, create=True), range(4))
    assert len({project.settings.id for project in opened}) == 1


@pytest.mark.parametrize("record", ["{", "[]", "{}"])
def test_a_damaged_record_is_named_and_its_stream_can_be_deleted(project, record):
    add_streams(project, [stream_of("hello")])
    with project.database.writing() as connection:
        connection.execute(schema.messages.update().values(record=record))
    with pytest.raises(ProjectError, match="damaged"):
        load_stream(project, "s")
    delete_stream(project, "s")
    assert list_streams(project) == []


def test_a_restart_of_postgresql_costs_no_request(project):
    if project.database.is_sqlite:
        pytest.skip("SQLite has no server")
    with open_project(project.folder).database.reading() as other:
        other.exec_driver_sql(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
    assert list_streams(project) == []
