import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.builders import stream_of
from threadwise.domain.labels import RICH, THREE, Label, LabelSet
from threadwise.errors import ProjectError
from threadwise.store import schema
from threadwise.store.imports import add_streams
from threadwise.store.project import SQLITE_FILE, is_project, open_project, project_to_fill
from threadwise.store.streams import list_streams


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


OWN = LabelSet("custom", (Label("BUG", "b", "PROBLEM", "It breaks."), Label("X", "x", "IGNORE")))


@pytest.mark.parametrize("labels", [THREE, RICH, OWN], ids=lambda labels: labels.name)
def test_settings_are_kept(project, labels):
    project.configure(labels=labels, glossary=["grub"], guidelines="12", opened=True)
    settings = open_project(project.folder).settings
    assert (settings.labels, settings.glossary) == (labels, ("grub",))
    assert (settings.guidelines, settings.opened) == ("12", True)


def test_a_project_that_could_not_be_filled_goes_only_if_it_was_new(project, tmp_path):
    for folder in (project.folder, tmp_path / "new"):
        with pytest.raises(ProjectError, match="bad file"), project_to_fill(folder):
            raise ProjectError("bad file")
    assert is_project(project.folder)
    assert not (tmp_path / "new").exists()
