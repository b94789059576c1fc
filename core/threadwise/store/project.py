"""A project: one folder with its database and its models."""

import secrets
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from threadwise.errors import ProjectError
from threadwise.store.database import RESTORE, Database
from threadwise.store.settings import Settings, read_settings, write_settings

SQLITE_FILE = "threadwise.db"
URL_FILE = "database.url"
_OPENING_LOCK = ".opening.lock"


@dataclass(frozen=True)
class Project:
    folder: Path
    database: Database

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process connects anew, but only on use: an error in unpickling would be lost."""
        return _unconnected, (self.folder,)

    @property
    def settings(self) -> Settings:
        with self.database.glancing() as connection:
            return read_settings(connection)

    def configure(self, **changes: Any) -> None:
        """Change the named fields of `Settings`."""
        with self.database.writing() as connection:
            write_settings(connection, **changes)


def _unconnected(folder: Path) -> Project:
    return Project(folder, Database(database_url(folder, None)))


def open_project(
    folder: Path | str, *, database: str | None = None, create: bool = False
) -> Project:
    """The project in `folder`.

    `database` is a PostgreSQL URL to use in place of SQLite. The folder remembers it, so that no
    later command can open an empty SQLite project by mistake.
    """
    folder = Path(folder).absolute()
    if not (create or database or is_project(folder)):
        raise ProjectError(
            f"There is no project in {folder}. Name one with --project, or start one with import."
        )
    url = database_url(folder, database)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    project = Project(folder, Database(url))
    try:
        with FileLock(folder / _OPENING_LOCK):  # Or a project in the making would seem damaged.
            is_new = not is_project(folder)
            check_sqlite_file(folder / SQLITE_FILE)
            project.database.migrate(may_create=is_new)
            if database:
                remember_database(folder, database)
            if not project.settings.id:
                project.configure(id=secrets.token_hex(8))
    except ProjectError:
        project.database.close()
        raise
    return project


def check_sqlite_file(path: Path) -> None:
    """SQLite would take an empty file for a new database, and discard the log beside it."""
    if path.exists() and not path.stat().st_size:
        raise ProjectError(f"{path} is empty: it has 0 bytes. {RESTORE}")


def remember_database(folder: Path, database: str) -> None:
    draft = folder / f".{URL_FILE}"
    draft.touch(mode=0o600)
    draft.write_text(database, "utf-8")
    draft.replace(folder / URL_FILE)


def is_project(folder: Path) -> bool:
    return (folder / SQLITE_FILE).exists() or (folder / URL_FILE).exists()


def database_url(folder: Path, database: str | None) -> sa.URL:
    if database is None and (folder / URL_FILE).exists():
        database = (folder / URL_FILE).read_text("utf-8").strip()
    if database is None:
        return sa.URL.create("sqlite", database=str(folder / SQLITE_FILE))
    if (folder / SQLITE_FILE).exists():
        raise ProjectError(
            f"The project in {folder} uses SQLite. To move it, run `threadwise restore` "
            "with a new folder and --database."
        )
    if find_spec("psycopg") is None:
        raise ProjectError('PostgreSQL needs the "postgres" extra: pip install ".[postgres]"')
    try:
        url = sa.make_url(database)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise ProjectError("--database takes a URL such as postgresql://user@host/name.")
    return url.set(drivername="postgresql+psycopg")
