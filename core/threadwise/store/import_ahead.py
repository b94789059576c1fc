"""Storing new streams' messages ahead of their import, in transactions too short to hold up a save.

Nobody sees them until the import's last transaction adds their streams.
"""

import sqlalchemy as sa

from threadwise.store.database import Database
from threadwise.store.rows import MessageRow, insert_messages, new_stamp
from threadwise.store.schema import import_claim, messages, streams

ROWS_A_TRANSACTION = 2_000

_LAST_KEY = sa.select(sa.func.coalesce(sa.func.max(streams.c.pk), 0))


class RowsAhead:
    """The rows past the last stream are one import's at a time.

    A later import takes the place over, and so also clears away what a killed one left.
    """

    def __init__(self, database: Database) -> None:
        self._database, self._stamp = database, new_stamp()
        self._waiting: list[MessageRow] = []
        self._has_begun = False

    def __enter__(self) -> "RowsAhead":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and self._has_begun:
            with self._database.writing() as connection:
                if self._holds_claim(connection):
                    drop_unseen(connection)

    def add(self, row: MessageRow) -> None:
        self._waiting.append(row)
        if len(self._waiting) == ROWS_A_TRANSACTION:
            database = self._database
            with database.writing_aside() if self._has_begun else database.writing() as connection:
                self._write(connection)

    def finish(self, connection: sa.Connection) -> bool:
        """Within the last transaction. Whether every row that was added is now stored."""
        is_whole = self._write(connection)
        connection.execute(import_claim.delete())
        return is_whole

    def _write(self, connection: sa.Connection) -> bool:
        rows, self._waiting = self._waiting, []
        if not self._has_begun:
            self._has_begun = True
            drop_unseen(connection)
            if not rows or rows[0][0] > connection.scalar(_LAST_KEY):
                connection.execute(import_claim.insert(), {"stamp": self._stamp})
        if holds := self._holds_claim(connection):
            insert_messages(connection, rows)
        return holds

    def _holds_claim(self, connection: sa.Connection) -> bool:
        """If so, nobody can take it over before this transaction ends."""
        return connection.scalar(import_claim.select().with_for_update()) == self._stamp


def drop_unseen(connection: sa.Connection) -> None:
    """Remove whatever has been stored ahead."""
    connection.execute(import_claim.delete())
    connection.execute(messages.delete().where(messages.c.stream > connection.scalar(_LAST_KEY)))
