"""How far the work has come: counts from the log, without loading any stream."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from threadwise.store.assignments import Assignment
from threadwise.store.project import Project
from threadwise.store.schema import assignments, decisions, messages, streams

BREAK_SECONDS = 300
RECENT_EDITS = 2_000


@dataclass(frozen=True)
class StreamProgress:
    messages: int = 0  # With a decision on their parents.
    sentences: int = 0  # With a decision on their label.
    annotators: int = 0


@dataclass(frozen=True)
class Workload:
    annotator: str
    assigned: int
    assigned_done: int
    reviewed: int  # Messages with a link or label decision, assigned or not.
    per_hour: float | None  # Messages, over recent work, with breaks left out.
    last_active: float | None


@dataclass(frozen=True)
class LateChange:
    """An annotator's decision that is newer than the adjudication of the same item."""

    stream: str
    message: str
    annotator: str
    kind: str
    time: float


def stream_progress(
    project: Project, stream_ids: Collection[str], annotator: str | None = None
) -> dict[str, StreamProgress]:
    """What one annotator, or anyone, has decided in each of these streams."""
    keys = sa.select(streams.c.pk).where(streams.c.id.in_(stream_ids))
    where: list[sa.ColumnElement[bool]] = [decisions.c.stream.in_(keys)]
    if annotator is not None:
        where.append(decisions.c.annotator == annotator)
    standing = _standing(*where)

    def count(kind: str, identity: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
        return sa.func.count(identity.distinct()).filter(standing.c.kind == kind)

    query = sa.select(
        streams.c.id,
        count("parents", standing.c.message),
        count("sentence", standing.c.message + " " + standing.c.start.cast(sa.Text)),
        sa.func.count(standing.c.annotator.distinct()),
    ).join_from(standing, streams, standing.c.stream == streams.c.pk)
    with project.database.reading() as connection:
        rows = connection.execute(query.group_by(streams.c.id))
        found = {name: StreamProgress(*counts) for name, *counts in rows}
    return {name: found.get(name, StreamProgress()) for name in stream_ids}


def queue(project: Project, annotator: str) -> list[Assignment]:
    """The person's assignments that hold an unreviewed message, overlap first."""
    with project.database.reading() as connection:
        parts = [
            part for part, done in _assigned(connection, annotator) if done < part.stop - part.start
        ]
    return sorted(parts, key=lambda part: not part.blind)


def annotators(project: Project) -> list[str]:
    """Everyone who has made a decision here, or whose decisions were imported."""
    names = sa.select(decisions.c.annotator).where(~decisions.c.adjudication).distinct()
    with project.database.reading() as connection:
        return sorted(connection.scalars(names))


def workloads(project: Project) -> list[Workload]:
    """Everyone who has an assignment or a decision."""
    with project.database.reading() as connection:
        assigned = connection.scalars(sa.select(assignments.c.annotator).distinct())
        return [_workload(connection, name) for name in sorted({*assigned, *annotators(project)})]


def late_changes(project: Project) -> list[LateChange]:
    """Adjudications that someone has since decided again, newest first."""
    verdicts = _standing(adjudication=True)
    same_item = (decisions.c[name] == verdicts.c[name] for name in _ITEM)
    changed = sa.func.max(decisions.c.time)
    columns = (streams.c.id, decisions.c.message, decisions.c.annotator, decisions.c.kind)
    query = (
        sa.select(*columns, changed)
        .join_from(verdicts, decisions, sa.and_(*same_item))
        .join(streams, streams.c.pk == decisions.c.stream)
        .where(decisions.c.seq > verdicts.c.seq, ~decisions.c.adjudication, ~decisions.c.stale)
    )
    with project.database.reading() as connection:
        rows = connection.execute(query.group_by(*columns).order_by(changed.desc()))
        return [LateChange(*row) for row in rows]


_ITEM = ("stream", "message", "kind", "start", "end")


def _standing(*where: sa.ColumnElement[bool], adjudication: bool = False) -> sa.Subquery:
    """The link and label decisions that nothing later has replaced or withdrawn."""
    owner = () if adjudication else ("annotator",)
    latest = (
        sa.select(sa.func.max(decisions.c.seq))
        .where(decisions.c.adjudication == adjudication, ~decisions.c.stale, *where)
        .where(decisions.c.kind.in_(("parents", "sentence", "phrase")))
        .group_by(*(decisions.c[name] for name in (*_ITEM, *owner)))
    )
    log = decisions.alias()
    return log.select().where(log.c.seq.in_(latest), log.c.value.is_not(None)).subquery()


def _reviewed(annotator: str) -> sa.Subquery:
    standing = _standing(decisions.c.annotator == annotator)
    same = (messages.c.stream == standing.c.stream) & (messages.c.id == standing.c.message)
    places = sa.select(messages.c.stream, messages.c.position).join_from(standing, messages, same)
    return places.distinct().subquery()


def _assigned(connection: sa.Connection, annotator: str) -> list[tuple[Assignment, int]]:
    """Each of the person's assignments, with the number of its messages that they reviewed."""
    reviewed, part = _reviewed(annotator), assignments.c
    inside = (reviewed.c.stream == part.stream) & reviewed.c.position.between(
        part.start, part.stop - 1
    )
    columns = (streams.c.id, part.start, part.stop, part.blind)
    query = (
        sa.select(*columns, sa.func.count(reviewed.c.position))
        .select_from(assignments.join(streams).outerjoin(reviewed, inside))
        .where(part.annotator == annotator)
        .group_by(streams.c.pk, *columns)
        .order_by(streams.c.pk, part.start)
    )
    return [(Assignment(annotator, *row), done) for *row, done in connection.execute(query)]


def _workload(connection: sa.Connection, annotator: str) -> Workload:
    assigned = _assigned(connection, annotator)
    recent = connection.execute(
        sa.select(decisions.c.time, decisions.c.stream, decisions.c.message)
        .where(decisions.c.annotator == annotator, decisions.c.client.is_not(None))
        .order_by(decisions.c.seq.desc())
        .limit(RECENT_EDITS)
    ).all()
    gaps = (later.time - earlier.time for later, earlier in pairwise(recent))
    seconds = sum(gap for gap in gaps if gap < BREAK_SECONDS)
    return Workload(
        annotator,
        assigned=sum(part.stop - part.start for part, _ in assigned),
        assigned_done=sum(done for _, done in assigned),
        reviewed=connection.scalar(sa.select(sa.func.count()).select_from(_reviewed(annotator)))
        or 0,
        per_hour=3600 * len({row[1:] for row in recent}) / seconds if seconds >= 10 else None,
        last_active=recent[0].time if recent else None,
    )
