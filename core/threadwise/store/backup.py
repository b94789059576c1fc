"""Copying a whole project, as it stood at one moment, while people work on it.

The file that makes a folder a project comes last, so half a copy never passes for one.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from threadwise.errors import ProjectError
from threadwise.store import schema
from threadwise.store.database import Database
from threadwise.store.import_ahead import drop_unseen
from threadwise.store.project import (
    SQLITE_FILE,
    Project,
    check_sqlite_file,
    database_url,
    open_project,
    remember_database,
)

ROWS_A_BATCH = 5_000
UNFINISHED_FILE = "unfinished-copy.db"
_WORK_IN_PROGRESS = ("jobs", ".*", "*.lock")


def copy_project(source: Project, folder: Path, *, database: str | None = None) -> Project:
    """A new project in `folder`, on SQLite or on `database`, equal to `source`.

    Backing up, restoring and moving between databases are all this one copy.
    """
    folder = folder.absolute()
    if folder.exists() and any(folder.iterdir()):
        unfinished = " It holds a copy that was cut short." * (folder / UNFINISHED_FILE).exists()
        raise ProjectError(f"{folder} is not empty.{unfinished} Name a new folder.")
    draft = folder / UNFINISHED_FILE
    url = (
        database_url(folder, database) if database else sa.URL.create("sqlite", database=str(draft))
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(Database(url)) as copy:
        copy.migrate(may_create=True)
        with source.database.reading() as reader, copy.writing() as writer:
            _copy_rows(reader, writer)
            if not copy.is_sqlite:  # PostgreSQL's counter ignores copied keys.
                last = sa.func.max(schema.decisions.c.seq)
                writer.execute(sa.select(sa.func.setval("decisions_seq_seq", last)))
            _copy_files(source.folder, folder)
    if database:
        remember_database(folder, database)
    else:
        draft.replace(folder / SQLITE_FILE)
    return open_project(folder)


@contextmanager
def opened_unchanged(folder: Path) -> Iterator[Project]:
    """A project to restore from. It may be read-only, or in an older format, and stays so."""
    if (folder / UNFINISHED_FILE).exists():
        raise ProjectError(f"The backup in {folder} was cut short. Use another.")
    if not (original := folder / SQLITE_FILE).exists():
        with closing((project := open_project(folder)).database):
            yield project
        return
    check_sqlite_file(original)
    with TemporaryDirectory() as scratch:
        _snapshot(original, Path(scratch))
        with closing((project := open_project(scratch)).database):
            if _is_blank(project):  # As release 0.1.0 left a backup that was cut short.
                raise ProjectError(f"The project in {folder} is empty. Use another backup.")
            yield replace(project, folder=folder)


def _is_blank(project: Project) -> bool:
    chosen = schema.settings.select().where(schema.settings.c.name != "id")
    with project.database.reading() as connection:
        queries = (schema.streams.select(), schema.people.select(), chosen)
        return not any(connection.execute(query.limit(1)).first() for query in queries)


def _snapshot(original: Path, folder: Path) -> None:
    if not os.access(original.parent, os.W_OK):  # Nobody is writing, and SQLite could not lock it.
        for path in original.parent.glob(f"{original.name}*"):
            shutil.copyfile(path, folder / path.name)
        return
    try:
        with (
            closing(sqlite3.connect(original)) as source,
            closing(sqlite3.connect(folder / original.name)) as copy,
        ):
            source.backup(copy)
    except sqlite3.Error as error:
        raise ProjectError(f"{original} cannot be read: {error}.") from error


def _copy_rows(reader: sa.Connection, writer: sa.Connection) -> None:
    if any(writer.execute(table.select()).first() for table in (schema.streams, schema.people)):
        raise ProjectError("That database already holds a project. Use an empty one.")
    writer.execute(schema.settings.delete())
    for table in schema.metadata.sorted_tables:
        rows = reader.execute(table.select().execution_options(yield_per=ROWS_A_BATCH))
        for batch in rows.partitions():
            writer.execute(table.insert(), [row._asdict() for row in batch])
    drop_unseen(writer)


def _copy_files(source: Path, folder: Path) -> None:
    """Contents only: a read-only backup must not give a read-only project."""
    for path in (*source.glob("pseudonym*.key"), *source.glob("models/**/*")):
        name = path.relative_to(source)
        is_passing = any(fnmatch(part, x) for part in name.parts for x in _WORK_IN_PROGRESS)
        if path.is_file() and not is_passing:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch(mode=0o600)
            shutil.copyfile(path, folder / name)
