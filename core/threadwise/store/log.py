"""The append-only log of decisions. An edit is acknowledged only once it is on disk."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

import orjson
import sqlalchemy as sa

from threadwise.errors import InputError, NotFoundError
from threadwise.formats.record import to_message
from threadwise.store.decision import Item, Kind
from threadwise.store.project import Project
from threadwise.store.rows import new_stamp, stream_row
from threadwise.store.schema import decisions, messages, streams

MAX_NOTE_LENGTH = 10_000


@dataclass(frozen=True)
class Edit:
    stream: str
    message: str
    kind: Kind
    value: Any  # Parent ids, a label, a note or True. None withdraws the decision.
    start: int = 0
    end: int = 0
    suggestion: Any = None  # The suggestion that was on screen, if any.
    adjudication: bool = False
    previous: Any | EllipsisType = ...  # The value that the person saw, to catch a stale tab.
    number: int | None = None  # Its place among its client's edits.


@dataclass
class Receipt:
    """Every edit of a batch is settled: those not listed here are stored and in force."""

    stale: list[Edit] = field(default_factory=list)
    refused: list[tuple[Edit, str]] = field(default_factory=list)


def record(
    project: Project, annotator: str, edits: Sequence[Edit], *, client: str | None = None
) -> Receipt:
    """Append edits in order, in one transaction. A client's resent numbers are not stored again."""
    receipt = Receipt()
    with project.database.writing() as connection:
        settled = _settled(connection, client, edits)
        touched = set()
        for edit in edits:
            try:
                stale = settled.get(edit.number)
                if stale is None:
                    stream = stream_row(connection, edit.stream).pk
                    _check(connection, stream, edit)
                    stale = _append(connection, stream, annotator, edit, client)
                    touched.add(stream)
                if stale:
                    receipt.stale.append(edit)
            except (InputError, NotFoundError) as error:
                receipt.refused.append((edit, str(error)))
        for stream in touched:
            changed = streams.update().where(streams.c.pk == stream)
            connection.execute(changed, {"revision": new_stamp()})
    return receipt


def decision_row(
    stream: int, message: str, annotator: str, item: Item, value: Any, **columns: Any
) -> dict[str, Any]:
    """A row of the log, made now. Unless `columns` say otherwise it is a blind annotation."""
    made = {"stream": stream, "message": message, "annotator": annotator, "value": value}
    usual = {"adjudication": False, "assisted": False, "stale": False, "time": time.time()}
    return made | item._asdict() | usual | columns


def _settled(
    connection: sa.Connection, client: str | None, edits: Sequence[Edit]
) -> dict[int | None, bool]:
    """Whether each of these edits that is already in the log was stale."""
    numbers = [edit.number for edit in edits if edit.number is not None]
    if client is None or not numbers:
        return {}
    query = sa.select(decisions.c.number, decisions.c.stale).where(
        decisions.c.client == client, decisions.c.number >= min(numbers)
    )
    return dict(connection.execute(query).all())


def _append(
    connection: sa.Connection, stream: int, annotator: str, edit: Edit, client: str | None
) -> bool:
    """Store one edit, and say whether it was stale."""
    item = Item(edit.kind, edit.start, edit.end)
    stale = False
    if edit.previous is not ...:
        current = _current(connection, stream, annotator, edit)
        stale = current not in (edit.previous, edit.value)
    row = decision_row(
        *(stream, edit.message, annotator, item, edit.value),
        adjudication=edit.adjudication,
        assisted=edit.suggestion is not None,
        suggestion=edit.suggestion,
        stale=stale,
        client=client,
        number=edit.number,
    )
    connection.execute(decisions.insert(), row)
    return stale


def _current(connection: sa.Connection, stream: int, annotator: str, edit: Edit) -> Any:
    query = sa.select(decisions.c.value).filter_by(
        stream=stream,
        message=edit.message,
        kind=edit.kind,
        start=edit.start,
        end=edit.end,
        adjudication=edit.adjudication,
        stale=False,
        **({} if edit.adjudication else {"annotator": annotator}),
    )
    return connection.scalar(query.order_by(decisions.c.seq.desc()).limit(1))


def _check(connection: sa.Connection, stream: int, edit: Edit) -> None:
    value = edit.value
    is_ids = isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
    parents = list(value) if edit.kind == "parents" and is_ids else []
    named = messages.c.id.in_([edit.message, *parents])
    rows = {
        r.id: r for r in connection.execute(messages.select().filter_by(stream=stream).where(named))
    }
    if edit.message not in rows:
        raise NotFoundError(f"This stream has no message {edit.message!r}.")
    own = rows[edit.message]
    message = to_message(orjson.loads(own.record))
    span = (edit.start, edit.end)
    is_text = isinstance(value, str) and 0 < len(value) <= MAX_NOTE_LENGTH
    are_earlier = all(name in rows and rows[name].position < own.position for name in parents)
    place_fits, value_fits = {
        "parents": (span == (0, 0), is_ids and are_earlier and len(set(parents)) == len(parents)),
        "sentence": (any(span == (s.start, s.end) for s in message.sentences or ()), is_text),
        "phrase": (0 <= edit.start < edit.end <= len(message.text), is_text),
        "note": (span == (0, 0), is_text),
        "flag": (span == (0, 0), value is True),
    }.get(edit.kind, (False, False))
    if not place_fits:
        raise InputError(f"This message has no such {edit.kind} (any more).")
    if value is not None and not value_fits:
        raise InputError(f"That is not a valid answer for this message's {edit.kind}.")
