"""What an import writes. It is all encoded beforehand, to hold the lock for inserts alone."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from threadwise.batching import batched
from threadwise.store.assignments import move_assignments
from threadwise.store.rows import MessageRow, insert_messages
from threadwise.store.schema import assignments, decisions, import_parts, messages, streams

ROWS_A_BATCH = 5_000

Row = dict[str, Any]

_KEY, _FIRST = (sa.bindparam(name, type_=sa.Integer) for name in ("key", "first"))
_DROP_FROM = messages.delete().filter_by(stream=_KEY).where(messages.c.position >= _FIRST)


@dataclass
class StreamWrite:
    key: int
    columns: Row  # Of `streams`.
    messages: list[MessageRow]  # All of them.
    decisions: list[Row]
    before: dict[str, Any] | None = None  # As in `import_parts`: None for a new stream.
    unchanged: int = 0  # So many of the first messages are stored as they stand here.


def write_import(connection: sa.Connection, writes: Iterable[StreamWrite]) -> int:
    """Gives the import's number."""
    number = (connection.scalar(sa.select(sa.func.max(import_parts.c.number))) or 0) + 1
    part = {"number": number, "time": time.time()}
    for batch in batched(writes, lambda write: len(write.messages), ROWS_A_BATCH):
        if extended := [write for write in batch if write.before]:
            _update_streams(connection, extended)
        if changed := [x for x in batch if x.unchanged < len(x.messages)]:
            connection.execute(_DROP_FROM, [{"key": x.key, "first": x.unchanged} for x in changed])
        insert_messages(connection, [row for x in batch for row in x.messages[x.unchanged :]])
        new_rows = {
            streams: [x.columns | {"pk": x.key} for x in batch if not x.before],
            decisions: [row | {"imported": number} for x in batch for row in x.decisions],
            import_parts: [part | {"stream": x.key, "before": x.before} for x in batch],
        }
        for table, rows in new_rows.items():
            if rows:
                connection.execute(table.insert(), rows)
    return number


def _update_streams(connection: sa.Connection, writes: list[StreamWrite]) -> None:
    connection.execute(
        streams.update().filter_by(pk=_KEY), [x.columns | {"key": x.key} for x in writes]
    )
    in_batch = assignments.c.stream.in_([write.key for write in writes])
    assigned = set(connection.scalars(sa.select(assignments.c.stream).where(in_batch)))
    for write in writes:
        if write.key in assigned and write.before and (added := set(write.before["added"])):
            ids = [id for _, _, id, _ in write.messages]
            move_assignments(connection, write.key, [id for id in ids if id not in added], ids)
