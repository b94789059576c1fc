"""Copying a whole project, as it stood at one moment, while people work on it."""

import shutil
from pathlib import Path

import sqlalchemy as sa

from threadwise.errors import ProjectError
from threadwise.store import schema
from threadwise.store.project import Project, project_to_fill

ROWS_A_BATCH = 5_000
_WORK_IN_PROGRESS = shutil.ignore_patterns("jobs", ".*", "*.lock")


def copy_project(source: Project, folder: Path, *, database: str | None = None) -> Project:
    """A new project in `folder`, on SQLite or on `database`, equal to `source`.

    Backing up, restoring and moving between databases are all this one copy.
    """
    if folder.exists() and any(folder.iterdir()):
        raise ProjectError(f"{folder} is not empty. Name a new folder.")
    with project_to_fill(folder, database=database) as copy:  # Half a copy must not pass for one.
        if (models := source.folder / "models").is_dir():
            shutil.copytree(models, copy.folder / "models", ignore=_WORK_IN_PROGRESS)
        for key in source.folder.glob("*.key"):
            shutil.copy(key, copy.folder)
        with source.database.reading() as reader, copy.database.writing() as writer:
            _copy_rows(reader, writer)
            if not copy.database.is_sqlite:  # PostgreSQL's counter ignores copied keys.
                last = sa.func.max(schema.decisions.c.seq)
                writer.execute(sa.select(sa.func.setval("decisions_seq_seq", last)))
    return copy


def _copy_rows(reader: sa.Connection, writer: sa.Connection) -> None:
    if any(writer.execute(table.select()).first() for table in (schema.streams, schema.people)):
        raise ProjectError("That database already holds a project. Use an empty one.")
    writer.execute(schema.settings.delete())
    for table in schema.metadata.sorted_tables:
        rows = reader.execute(table.select().execution_options(yield_per=ROWS_A_BATCH))
        for batch in rows.partitions():
            writer.execute(table.insert(), [row._asdict() for row in batch])
