"""The append-only log of decisions. An edit is acknowledged only once it is on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from types import EllipsisType
from typing import Any, Literal

import orjson
import sqlalchemy as sa

from threadwise.domain.stream import Message
from threadwise.errors import InputError, NotFoundError
from threadwise.formats.record import to_message
from threadwise.store import boundaries
from threadwise.store.decision import Answer, Item, Kind
from threadwise.store.project import Project
from threadwise.store.rows import decision_row, new_stamp, read_decisions, stream_row
from threadwise.store.schema import decisions, messages, streams

Step = Literal["do", "undo", "redo"]

MAX_NOTE_LENGTH = 10_000
MAX_PARENTS = 100


@dataclass(frozen=True)
class Edit:
    stream: str
    message: str
    kind: Kind
    value: Any  # Parent ids, a label, a note, True, or [start, end] pairs. None withdraws.
    start: int = 0
    end: int = 0
    suggestion: Any = None  # The suggestion that was on screen, if any.
    adjudication: bool = False
    previous: Any | EllipsisType = ...  # The value that the person saw, to catch a stale tab.
    number: int | None = None  # Its place in its client's order. One action's edits share it.
    step: Step = "do"


@dataclass
class Receipt:
    """Every edit of a batch is settled: those not listed here are stored and in force."""

    stale: list[Edit] = field(default_factory=list)
    refused: list[tuple[Edit, str]] = field(default_factory=list)


def record(
    project: Project, annotator: str, edits: Sequence[Edit], *, client: str | None = None
) -> Receipt:
    """Append edits in order, in one transaction. A client's resent numbers are not stored again.

    The edits of one action stand or fall together. Stale ones are kept, but never applied.
    """
    receipt = Receipt()
    with project.database.writing() as connection:
        settled = _settled(connection, client, edits)
        touched = set()
        for action in _actions(edits):
            try:
                stale = settled.get(action[0].number)
                if stale is None:
                    stream = stream_row(connection, action[0].stream).pk
                    stale = _append(connection, stream, annotator, action, client)
                    touched.add(stream)
                if stale:
                    receipt.stale += action
            except (InputError, NotFoundError) as error:
                receipt.refused += [(edit, str(error)) for edit in action]
        for stream in touched:
            changed = streams.update().where(streams.c.pk == stream)
            connection.execute(changed, {"revision": new_stamp()})
    return receipt


def _actions(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    seen = set()
    for number, group in groupby(edits, lambda edit: edit.number):
        if number is None:
            yield from ([edit] for edit in group)
        elif number not in seen:
            seen.add(number)
            yield list(group)


def _settled(
    connection: sa.Connection, client: str | None, edits: Sequence[Edit]
) -> dict[int | None, bool]:
    """Whether each of these actions that is already in the log was stale."""
    numbers = [edit.number for edit in edits if edit.number is not None]
    if client is None or not numbers:
        return {}
    query = sa.select(decisions.c.number, decisions.c.stale).where(
        decisions.c.client == client, decisions.c.number >= min(numbers)
    )
    return dict(connection.execute(query).all())


def _append(
    connection: sa.Connection, stream: int, annotator: str, action: list[Edit], client: str | None
) -> bool:
    """Store one action, and say whether it was stale."""
    first = action[0]
    position, message = _message(connection, stream, first.message)
    mends = any(edit.kind == "boundaries" for edit in action)
    if len(action) > 1 and (mends or any(edit.message != first.message for edit in action)):
        raise InputError("One action decides on one message, or mends its sentences.")
    for edit in action:
        _check(connection, stream, position, message, edit)
    earlier = _earlier(connection, stream, annotator, first)
    standing = {item: answer.value for item, answer in earlier}
    # A suggestion cannot be unseen: an undo, say, does not make the decision blind again.
    assisted = {item for item, answer in earlier if answer.assisted}
    standing[Item("boundaries")] = [[span.start, span.end] for span in message.sentences or ()]
    items = [Item(edit.kind, edit.start, edit.end) for edit in action]
    stale = any(
        edit.previous is not ... and standing.get(item) not in (edit.previous, edit.value)
        for edit, item in zip(action, items, strict=True)
    )
    rows = [
        decision_row(
            *(stream, edit.message, annotator, item, edit.value),
            adjudication=edit.adjudication,
            assisted=edit.suggestion is not None or item in assisted,
            suggestion=edit.suggestion,
            previous=boundaries.with_labels(message) if mends else standing.get(item),
            step=edit.step,
            stale=stale,
            client=client,
            number=edit.number,
            part=part,
        )
        for part, (edit, item) in enumerate(zip(action, items, strict=True))
    ]
    connection.execute(decisions.insert(), rows)
    if mends and not stale:
        boundaries.mend(connection, stream, position, message, first.value)
    return stale


def _message(connection: sa.Connection, stream: int, message_id: str) -> tuple[int, Message]:
    query = messages.select().filter_by(stream=stream, id=message_id.replace("\0", ""))
    row = connection.execute(query).first()
    if row is None or row.id != message_id:
        raise NotFoundError(f"This stream has no message {message_id!r}.")
    return row.position, to_message(orjson.loads(row.record))


def _earlier(
    connection: sa.Connection, stream: int, annotator: str, edit: Edit
) -> list[tuple[Item, Answer]]:
    """The person's decisions on the message, oldest first. Adjudicators share theirs."""
    whose = {} if edit.adjudication else {"annotator": annotator}
    same = {"stream": stream, "message": edit.message, "adjudication": edit.adjudication} | whose
    log = read_decisions(connection, *(decisions.c[name] == value for name, value in same.items()))
    return [(Item(x.kind, x.start, x.end), Answer(x.value, x.assisted)) for x in log]


def _check(
    connection: sa.Connection, stream: int, position: int, message: Message, edit: Edit
) -> None:
    value, span = edit.value, (edit.start, edit.end)
    place_fits = span == (0, 0)
    value_fits = isinstance(value, str) and 0 < len(value) <= MAX_NOTE_LENGTH and "\0" not in value
    match edit.kind:
        case "parents":
            value_fits = _are_earlier(connection, stream, position, value)
        case "sentence":
            place_fits = any(span == (s.start, s.end) for s in message.sentences or ())
        case "phrase":
            place_fits = 0 <= edit.start < edit.end <= len(message.text)
        case "flag":
            value_fits = value is True
        case "boundaries":
            boundaries.check(message, value)
            value_fits = True
        case other:
            place_fits &= other == "note"
    if not place_fits:
        raise InputError(f"This message has no such {edit.kind} (any more).")
    if value is not None and not value_fits:
        raise InputError(f"That is not a valid answer for this message's {edit.kind}.")


def _are_earlier(connection: sa.Connection, stream: int, position: int, ids: Any) -> bool:
    if not isinstance(ids, list | tuple) or len(ids) > MAX_PARENTS:
        return False
    if not all(isinstance(name, str) and "\0" not in name for name in ids):
        return False
    # Comparing positions here keeps the database on the index of ids.
    query = sa.select(messages.c.position).filter_by(stream=stream).where(messages.c.id.in_(ids))
    found = connection.scalars(query).all() if ids else []
    return len(found) == len(ids) and all(parent < position for parent in found)
