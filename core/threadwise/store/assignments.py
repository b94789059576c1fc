"""Who annotates which messages."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.store.project import Project
from threadwise.store.schema import assignments, streams

BLOCK_SIZE = 200


@dataclass(frozen=True)
class Assignment:
    annotator: str
    stream: str
    start: int  # Positions, as in `range`.
    stop: int
    blind: bool  # No suggestions are shown.


def plan(
    parts: Sequence[tuple[str, range]],
    annotators: Sequence[str],
    *,
    overlap: float,
    blind: bool = True,
    seed: int = 0,
) -> list[Assignment]:
    """Share out parts of streams: about `overlap` of the messages go to everyone, the rest to one.

    Long parts are cut into blocks, so that even a single chat log can be shared evenly.
    """
    if not annotators or not 0 <= overlap <= 1:
        raise InputError("Choose at least one annotator, and an overlap from 0 to 100%.")
    total = sum(len(positions) for _, positions in parts)
    size = max(20, min(BLOCK_SIZE, total // (4 * len(annotators))))
    blocks = [(stream, block) for stream, positions in parts for block in _cut(positions, size)]
    random.Random(seed).shuffle(blocks)
    planned, shared, load = [], 0, Counter(dict.fromkeys(annotators, 0))
    for stream, block in blocks:
        # A block is shared if that comes closer to the overlap, and some block always is.
        is_wanted = shared + len(block) / 2 <= overlap * total or (overlap and not shared)
        if len(annotators) > 1 and is_wanted:
            shared += len(block)
            planned += [Assignment(a, stream, block.start, block.stop, blind) for a in annotators]
        else:
            least_busy = min(annotators, key=load.__getitem__)
            load[least_busy] += len(block)
            planned.append(Assignment(least_busy, stream, block.start, block.stop, False))
    return planned


def assign(project: Project, planned: Collection[Assignment]) -> None:
    """Store a plan. It replaces earlier assignments of the same messages, and no others."""
    ranges: dict[str, set[range]] = {}
    for part in planned:
        ranges.setdefault(part.stream, set()).add(range(part.start, part.stop))
    with project.database.writing() as connection:
        keys = dict(connection.execute(sa.select(streams.c.id, streams.c.pk)).all())
        if unknown := ranges.keys() - keys.keys():
            raise InputError(f"This project has no stream {min(unknown)!r}.")
        kept = [
            rest
            for old in _select(connection)
            for rest in _without(old, ranges.get(old.stream, ()))
        ]
        connection.execute(assignments.delete())
        if rows := [vars(part) | {"stream": keys[part.stream]} for part in (*kept, *planned)]:
            connection.execute(assignments.insert(), rows)


def unassign(project: Project) -> None:
    """Empty every queue. Decisions stay."""
    with project.database.writing() as connection:
        connection.execute(assignments.delete())


def move_assignments(connection: sa.Connection, key: int, old: Stream, new: Stream) -> None:
    """Keep each range on its messages. New messages join the range that they follow."""
    moved = [new.positions[message.id] for message in old.messages] + [len(new.messages)]
    removed = assignments.delete().where(assignments.c.stream == key).returning(assignments)
    for part in connection.execute(removed).all():
        bounds = {"start": moved[part.start], "stop": moved[part.stop]}
        connection.execute(assignments.insert(), part._asdict() | bounds)


def assignments_of(
    project: Project, annotator: str, stream_id: str | None = None
) -> list[Assignment]:
    where = [assignments.c.annotator == annotator]
    if stream_id is not None:
        where.append(streams.c.id == stream_id.replace("\0", ""))
    with project.database.reading() as connection:
        return _select(connection, *where)


def _select(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Assignment]:
    column = assignments.c
    query = sa.select(column.annotator, streams.c.id, column.start, column.stop, column.blind)
    query = query.join_from(assignments, streams).where(*where).order_by(streams.c.pk, column.start)
    return [Assignment(*row) for row in connection.execute(query)]


def _cut(positions: range, size: int) -> Iterator[range]:
    """Blocks of near-equal length, none shorter than `size` unless the whole is."""
    count = max(1, len(positions) // size)
    for index in range(count if positions else 0):
        yield positions[index * len(positions) // count : (index + 1) * len(positions) // count]


def _without(old: Assignment, holes: Collection[range]) -> Iterator[Assignment]:
    start = old.start
    for hole in sorted([*holes, range(old.stop, old.stop)], key=lambda hole: hole.start):
        if start < (stop := min(hole.start, old.stop)):
            yield Assignment(old.annotator, old.stream, start, stop, old.blind)
        start = max(start, hole.stop)
