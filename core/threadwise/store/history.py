"""Where a person left off: what they can undo and redo, and what they have not begun."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from threadwise.domain.item import Item
from threadwise.store.decision import item_of
from threadwise.store.project import Project
from threadwise.store.rows import stream_row
from threadwise.store.schema import decisions, streams
from threadwise.store.streams import StreamFilter

REMEMBERED_ROWS = 1_000


class Change(NamedTuple):
    message: str
    item: Item
    before: Any
    after: Any


@dataclass
class History:
    """Two stacks of actions, the latest last."""

    done: list[list[Change]] = field(default_factory=list)
    undone: list[list[Change]] = field(default_factory=list)


def history(project: Project, annotator: str, stream_id: str, *, adjudication: bool) -> History:
    """The person's recent actions in a stream, replayed from the log."""
    with project.database.reading() as connection:
        query = _own(annotator, adjudication).filter_by(stream=stream_row(connection, stream_id).pk)
        rows = connection.execute(query.limit(REMEMBERED_ROWS)).all()
    actions = [list(group) for _, group in groupby(rows[::-1], lambda r: (r.client, r.number))]
    past = History()
    cut_short = len(rows) == REMEMBERED_ROWS
    for action in actions[cut_short:]:
        changes = [_change(row) for row in action]
        if action[0].step == "undo":
            changes = [c._replace(before=c.after, after=c.before) for c in changes]
            _move(changes, past.done, past.undone)
        elif action[0].step == "redo":
            _move(changes, past.undone, past.done)
        else:
            past = History([*past.done, changes])
    return past


def latest_stream(project: Project, annotator: str) -> str | None:
    """The stream that the person annotated last."""
    latest = _own(annotator, False).with_only_columns(decisions.c.stream).limit(1)
    query = sa.select(streams.c.id).where(streams.c.pk == latest.scalar_subquery())
    with project.database.reading() as connection:
        return connection.scalar(query)


def unbegun_streams(project: Project, annotator: str, *, after: str) -> list[str]:
    """The others that hold no decision of the person's, in the order of import from one on."""
    untouched = StreamFilter(started=False, annotator=annotator).conditions()
    with project.database.reading() as connection:
        here = stream_row(connection, after).pk
        query = sa.select(streams.c.id).where(streams.c.pk != here, *untouched)
        return list(connection.scalars(query.order_by(streams.c.pk < here, streams.c.pk)))


def _own(annotator: str, adjudication: bool) -> sa.Select[Any]:
    """What the person did in the editor, latest first."""
    query = decisions.select().filter_by(
        annotator=annotator, adjudication=adjudication, stale=False
    )
    return query.where(decisions.c.number.is_not(None)).order_by(decisions.c.seq.desc())


def _change(row: sa.Row[Any]) -> Change:
    before = [span[:2] for span in row.previous] if row.kind == "boundaries" else row.previous
    return Change(row.message, item_of(row), before, row.value)


def _move(action: list[Change], source: list[list[Change]], target: list[list[Change]]) -> None:
    # With two tabs open, the action that was undone need not be the latest.
    if action in source:
        del source[-1 - source[::-1].index(action)]
    target.append(action)
