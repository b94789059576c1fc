"""Who is asked to decide what, on which messages. A person has one assignment a message at most."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sqlalchemy as sa

from threadwise.domain.item import LINKS, SENTENCES
from threadwise.errors import InputError
from threadwise.store.project import Project
from threadwise.store.schema import assignments, streams
from threadwise.store.settings import read_codebook


@dataclass(frozen=True)
class Assignment:
    annotator: str
    stream: str
    start: int  # Positions, as in `range`.
    stop: int
    blind: bool  # No suggestions are shown.
    tasks: tuple[str, ...] = (LINKS, SENTENCES)  # As in `Item.task`.

    @property
    def positions(self) -> range:
        return range(self.start, self.stop)


def assign(project: Project, planned: Collection[Assignment]) -> None:
    """Add to people's queues, and take nothing from anyone.

    Where a person has the messages already, the tasks add up, and blind work stays blind.
    """
    theirs = defaultdict(list)
    with project.database.writing() as connection:
        codebook = read_codebook(connection)
        for part in planned:
            ids = tuple(map(codebook.task_id, part.tasks))
            theirs[part.annotator, part.stream].append(replace(part, tasks=ids))
        for part in _select(connection, assignments.c.annotator.in_({who for who, _ in theirs})):
            if (part.annotator, part.stream) in theirs:
                theirs[part.annotator, part.stream].append(part)
        _replace(connection, {key: list(_joined(parts)) for key, parts in theirs.items()})


def unassign(project: Project, annotator: str, positions: Mapping[str, Collection[int]]) -> None:
    """Take these messages of these streams out of a person's queue. Decisions stay."""
    kept: dict[tuple[str, str], list[Assignment]] = {(annotator, name): [] for name in positions}
    with project.database.writing() as connection:
        for part in _select(connection, assignments.c.annotator == annotator):
            if part.stream in positions:
                kept[annotator, part.stream] += _without(part, positions[part.stream])
        _replace(connection, kept)


def move_assignments(
    connection: sa.Connection, key: int, old: Sequence[str], new: Sequence[str]
) -> None:
    """Keep each range on its messages, given by id. New ones join the range that they follow."""
    positions, moved = {id: position for position, id in enumerate(new)}, [len(new)]
    for id in reversed(old):  # One that has gone gives way to the next.
        moved.append(positions.get(id, moved[-1]))
    moved.reverse()
    removed = assignments.delete().where(assignments.c.stream == key).returning(assignments)
    for part in connection.execute(removed).all():
        if (start := moved[part.start]) < (stop := moved[part.stop]):
            connection.execute(
                assignments.insert(), part._asdict() | {"start": start, "stop": stop}
            )


def assignments_of(
    project: Project, annotator: str | None = None, stream_id: str | None = None
) -> list[Assignment]:
    """One person's or everyone's, in the order of import and of reading. Retired tasks rest."""
    where = [] if annotator is None else [assignments.c.annotator == annotator]
    if stream_id is not None:
        where.append(streams.c.id == stream_id.replace("\0", ""))
    with project.database.reading() as connection:
        codebook, stored = read_codebook(connection), _select(connection, *where)
    names = {codebook.task_id(task): task for task in codebook.tasks}
    return [
        replace(part, tasks=tasks)
        for part in stored
        if (tasks := tuple(name for id, name in names.items() if id in part.tasks))
    ]


def _select(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Assignment]:
    """As they are stored: with their tasks' ids, which outlast a rename."""
    part = assignments.c
    query = sa.select(part.annotator, streams.c.id, part.start, part.stop, part.blind, part.tasks)
    query = query.join_from(assignments, streams).where(*where)
    rows = connection.execute(query.order_by(streams.c.pk, part.start, part.annotator))
    return [Assignment(a, s, start, stop, x, tuple(tasks)) for a, s, start, stop, x, tasks in rows]


def _replace(connection: sa.Connection, parts: Mapping[tuple[str, str], list[Assignment]]) -> None:
    """All that these people have of these streams."""
    keys = dict(connection.execute(sa.select(streams.c.id, streams.c.pk)).all())
    if unknown := {stream for _, stream in parts} - keys.keys():
        raise InputError(f"This project has no stream {min(unknown)!r}.")
    same = assignments.delete().filter_by(annotator=sa.bindparam("who"), stream=sa.bindparam("key"))
    if parts:
        connection.execute(same, [{"who": who, "key": keys[stream]} for who, stream in parts])
    if rows := [vars(x) | {"stream": keys[x.stream]} for own in parts.values() for x in own]:
        connection.execute(assignments.insert(), rows)


def _joined(parts: list[Assignment]) -> Iterator[Assignment]:
    """One person's ranges in one stream, cut so that none overlaps another."""
    for start, stop in pairwise(sorted({end for x in parts for end in (x.start, x.stop)})):
        if over := [x for x in parts if x.start <= start < x.stop]:
            tasks = tuple(dict.fromkeys(task for x in over for task in x.tasks))
            blind = any(x.blind for x in over)
            yield replace(over[0], start=start, stop=stop, blind=blind, tasks=tasks)


def _without(part: Assignment, holes: Iterable[int]) -> Iterator[Assignment]:
    inside = sorted(hole for hole in holes if hole in part.positions)
    for before, stop in pairwise([part.start - 1, *inside, part.stop]):
        if before + 1 < stop:
            yield replace(part, start=before + 1, stop=stop)
