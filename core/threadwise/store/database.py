"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from threadwise.errors import ProjectError

MIGRATIONS = Path(__file__).parent / "migrations"
WRITE_WAIT_SECONDS = 120
CONNECT_SECONDS = 10
RESTORE = "Restore a backup into a new folder, with `threadwise restore`."


class Database:
    """One writer at a time, and readers that each see one moment."""

    def __init__(self, url: sa.URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            url,
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=decoded,
            max_overflow=-1,
            # A restarted server has dropped the pool's connections; a stopped one never answers.
            pool_pre_ping=not self.is_sqlite,
            connect_args={} if self.is_sqlite else {"connect_timeout": CONNECT_SECONDS},
        )
        # SQLite's own lock is polled with growing sleeps; threads queue here without them.
        self._write_turn = threading.RLock()
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._connection() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection
            connection.commit()  # After a rollback, psycopg would prepare every query anew.

    @contextmanager
    def glancing(self) -> Iterator[sa.Connection]:
        """For a single query, which sees one moment without the cost of a transaction."""
        with self._connection() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends, or leaves no trace."""
        with self._write_turn, self._connection() as connection:
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else "SELECT pg_advisory_xact_lock(1)"
            connection.exec_driver_sql(lock)
            yield connection
            connection.commit()

    @contextmanager
    def writing_aside(self) -> Iterator[sa.Connection]:
        """As `writing`, for rows that others leave alone. On PostgreSQL they need not wait."""
        with self.writing() if self.is_sqlite else self._connection() as connection:
            yield connection
            connection.commit()

    def close(self) -> None:
        self.engine.dispose()

    def migrate(self, *, may_create: bool) -> None:
        """Bring the schema up to date. A database from elsewhere is refused untouched."""
        known = sorted(path.stem for path in (MIGRATIONS / "versions").glob("*.py"))
        with self.reading() as connection:
            tables = sa.inspect(connection).get_table_names()
            version = None
            if "alembic_version" in tables:
                version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if version == known[-1]:
            return
        if version is None and tables:
            raise ProjectError("This database holds another program's tables. Use an empty one.")
        if version is None and not may_create:
            raise ProjectError(f"The project's database is empty. {RESTORE}")
        if version is not None and version not in known:
            raise ProjectError(
                "This project was saved by a newer release of Threadwise. Upgrade to open it."
            )
        self._upgrade()

    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        if self.is_sqlite:
            with self._connection() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            raise ProjectError(f"The project's database failed: {error.orig}") from error


def decoded(text: str | bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise ProjectError(f"A stored record is damaged: {text[:80]!r}. {RESTORE}") from error


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `reading` and `writing` begin transactions themselves.
    connection.execute(f"PRAGMA busy_timeout = {WRITE_WAIT_SECONDS * 1000}")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
