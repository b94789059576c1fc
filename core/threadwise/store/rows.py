"""Streams to and from table rows, inside a transaction that the caller holds."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import sqlalchemy as sa

from threadwise.domain.answers import Spelling, translated
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Message, Stream
from threadwise.errors import NotFoundError, ProjectError
from threadwise.formats.record import CODES_KEY, to_message, to_record
from threadwise.store.decision import Decision, by_id, replayed
from threadwise.store.recognising import fingerprint
from threadwise.store.schema import decisions, messages, streams

MessageRow = tuple[int, int, str, str]
"""The key of its stream, its position, its id and its record."""

_SMALL_COLUMNS = [column for column in streams.c if column is not streams.c.accounts]
_STREAM = sa.select(*_SMALL_COLUMNS).where(streams.c.id == sa.bindparam("id"))
_STREAM_AT = streams.select().filter_by(pk=sa.bindparam("key"))
_RECORDS = sa.select(messages.c.record).filter_by(stream=sa.bindparam("key")).order_by("position")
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


def remove_stream(connection: sa.Connection, key: int) -> None:
    """With all that belongs to it."""
    connection.execute(messages.delete().filter_by(stream=key))
    connection.execute(streams.delete().filter_by(pk=key))


def described(stream: Stream) -> dict[str, Any]:
    """The columns of `streams` that an import can change."""
    first_text = next((m.text for m in stream.messages if m.text and not m.notice), "")
    opening = " ".join(first_text[:400].replace("\0", " ").split())[:200]
    authors = {message.author for message in stream.messages} if stream.accounts else ()
    return {
        "fingerprint": fingerprint(stream),
        "source_id": stream.source_id,
        "accounts": {name: id for name, id in stream.accounts.items() if name in authors},
        "title": stream.title,
        "opening": opening,
        "haystack": f"{stream.id} {stream.title or ''} {opening}".casefold(),
        "size": len(stream.messages),
        "sentences": sum(len(message.sentences or ()) for message in stream.messages),
        "edition": new_stamp(),
        "revision": new_stamp(),
    }


def message_rows(key: int, placed: Iterable[Message]) -> Iterator[MessageRow]:
    return ((key, position, m.id, stored_record(m)) for position, m in enumerate(placed))


def insert_messages(connection: sa.Connection, rows: list[MessageRow]) -> None:
    """Straight to the driver: SQLAlchemy's handling of each row would double the time."""
    values = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * 4)
    if rows:
        statement = f"INSERT INTO messages (stream, position, id, record) VALUES ({values})"
        connection.exec_driver_sql(statement, rows)


def stored_record(message: Message) -> str:
    """The JSON of a message that holds its reference and nobody's decisions."""
    # `extra` goes in whole, as it may hold keys that belong inside the decisions.
    record = to_record(replace(message, codes={}) if message.codes else message)
    record.update(message.extra)
    if message.codes:
        record[CODES_KEY] = [[*item, x.value] for item, x in message.codes.items() if item.is_coded]
    return msgspec.json.encode(record).decode()


def stored_message(text: str, spelling: Spelling) -> Message:
    """The inverse of `stored_record`, with built-in labels as they are stored."""
    try:
        record = msgspec.json.decode(text)
        if CODES_KEY in record:
            named = (spelling(Item(*item), value) for *item, value in record[CODES_KEY])
            record[CODES_KEY] = {item: Answer(value) for item, value in named}
        return to_message(record)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ProjectError(
            f"A stored message is damaged: {text[:80]!r}. Restore a backup, or delete its stream "
            "and import it again."
        ) from error


def decision_row(
    stream: int, message: str, annotator: str, item: Item, value: Any, **columns: Any
) -> dict[str, Any]:
    """A row of the log, made now. Unless `columns` say otherwise it is a blind annotation."""
    made = {"stream": stream, "message": message, "annotator": annotator, "value": value}
    usual = {"adjudication": False, "assisted": False, "stale": False, "time": time.time()}
    return made | item._asdict() | usual | columns


def read_decisions(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Decision]:
    """The applied decisions that match, oldest first."""
    # Sorted here, or the database would walk a stream's whole log to spare itself the sorting.
    rows = connection.execute(_DECISIONS.where(*where))
    return sorted(map(Decision._make, rows), key=lambda decision: decision.seq)


def stored_stream(connection: sa.Connection, key: int) -> Stream:
    """A stream as its rows hold it: with codes by id, and without decisions."""
    row = connection.execute(_STREAM_AT, {"key": key}).one()
    records = connection.scalars(_RECORDS, {"key": key})
    found = tuple(stored_message(record, by_id) for record in records)
    return Stream(row.id, found, row.title, source_id=row.source_id, accounts=row.accounts or {})


def read_streams(
    connection: sa.Connection, rows: Sequence[Any], codebook: Codebook
) -> Iterator[Stream]:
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
        plain = [stored_message(record, codebook.named) for record in records[row.pk]]
        if codebook.renames_labels:
            plain = [_with_labels_named(message, codebook) for message in plain]
        stream = Stream(row.id, tuple(plain), row.title, codebook=codebook)
        yield with_decisions(stream, log[row.pk], codebook.named)


def with_decisions(stream: Stream, log: Sequence[Decision], spelling: Spelling) -> Stream:
    """The stream after a log that is whole for each message that it mentions."""
    if not log:
        return stream
    by_message = defaultdict(list)
    for decision in log:
        by_message[decision.message].append(decision)
    decided = (
        replayed(m, by_message[m.id], spelling) if m.id in by_message else m
        for m in stream.messages
    )
    return replace(stream, messages=tuple(decided))


def _with_labels_named(message: Message, codebook: Codebook) -> Message:
    return translated(
        message, lambda item, x: (item, x) if item.scheme else codebook.named(item, x)
    )
