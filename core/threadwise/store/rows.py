"""Streams to and from table rows, inside a transaction that the caller holds."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
import sqlalchemy as sa

from threadwise.domain.stream import Message, Stream
from threadwise.errors import NotFoundError
from threadwise.formats.record import to_message, to_record
from threadwise.store.decision import Decision, Item, replayed
from threadwise.store.schema import decisions, messages, streams

_STREAM = streams.select().where(streams.c.id == sa.bindparam("id"))
_DECISIONS = sa.select(*(decisions.c[name] for name in Decision._fields)).where(
    ~decisions.c.stale, decisions.c.kind != "boundaries"
)


def new_stamp() -> int:
    """A value for `edition` or `revision`. Small enough for a JavaScript number."""
    return secrets.randbits(52)


def stream_row(connection: sa.Connection, stream_id: str) -> sa.Row[Any]:
    row = connection.execute(_STREAM, {"id": stream_id.replace("\0", "")}).first()
    if row is None:
        raise NotFoundError(f"This project has no stream {stream_id!r}.")
    return row


def message_row(stream_pk: int, position: int, message: Message) -> dict[str, Any]:
    """The row of a message that holds its reference and nobody's decisions."""
    # `extra` goes in whole, as it may hold keys that belong inside the decisions.
    record = orjson.dumps({**to_record(message), **message.extra}).decode()
    return {"stream": stream_pk, "position": position, "id": message.id, "record": record}


def decision_row(
    stream: int, message: str, annotator: str, item: Item, value: Any, **columns: Any
) -> dict[str, Any]:
    """A row of the log, made now. Unless `columns` say otherwise it is a blind annotation."""
    made = {"stream": stream, "message": message, "annotator": annotator, "value": value}
    usual = {"adjudication": False, "assisted": False, "stale": False, "time": time.time()}
    return made | item._asdict() | usual | columns


def read_decisions(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Decision]:
    """The applied decisions that match, oldest first."""
    query = _DECISIONS.where(*where).order_by(decisions.c.seq)
    return list(map(Decision._make, connection.execute(query)))


def read_streams(connection: sa.Connection, rows: Sequence[Any]) -> Iterator[Stream]:
    """The streams of these rows, whole, in two queries."""
    keys = [row.pk for row in rows]
    log = defaultdict(list)
    for decision in read_decisions(connection, decisions.c.stream.in_(keys)):
        log[decision.stream].append(decision)
    records = defaultdict(list)
    query = sa.select(messages.c.stream, messages.c.record).where(messages.c.stream.in_(keys))
    for key, record in connection.execute(query.order_by(messages.c.stream, messages.c.position)):
        records[key].append(record)
    for row in rows:
        plain = tuple(map(to_message, map(orjson.loads, records[row.pk])))
        yield with_decisions(Stream(row.id, plain, row.title), log[row.pk])


def with_decisions(stream: Stream, log: Sequence[Decision]) -> Stream:
    if not log:
        return stream
    by_message = defaultdict(list)
    for decision in log:
        by_message[decision.message].append(decision)
    decided = (replayed(m, by_message[m.id]) if m.id in by_message else m for m in stream.messages)
    return Stream(stream.id, tuple(decided), stream.title)
