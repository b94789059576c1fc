"""How far the work has come. Nothing here is stored: it all follows from the log as it stands."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from cachetools import LRUCache

from threadwise.domain.answers import Answers, answers_of, items_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, PARENTS, Item
from threadwise.domain.stream import Message, Stream
from threadwise.store.assignments import Assignment, assignments_of, unassign
from threadwise.store.project import Project
from threadwise.store.rows import stored_message
from threadwise.store.schema import decisions, messages, streams
from threadwise.store.streams import load_stream, load_streams

BREAK_SECONDS = 300
RECENT_EDITS = 2_000
SAMPLED_MESSAGES = 500
FEW_STREAMS = 20  # So many are loaded one by one, through the cache that the editor keeps warm.

T = TypeVar("T")


class Share(NamedTuple):
    done: int = 0
    total: int = 0

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means finished."""
        return 100 * self.done // (self.total or 1)


UNBEGUN = Share(0, 1)


@dataclass(frozen=True)
class StreamProgress:
    tasks: Mapping[str, Share] = field(default_factory=dict)  # In items. Empty until it is begun.
    annotators: int = 0

    @property
    def overall(self) -> Share:
        return Share(*map(sum, zip(*self.tasks.values(), strict=True))) if self.tasks else UNBEGUN


@dataclass(frozen=True)
class Workload:
    annotator: str
    queue: Share  # Assigned messages, done once they have no open item.
    reviewed: int  # Messages with any decision of theirs, assigned or not.
    per_hour: float | None  # Messages, over recent work, with breaks left out.
    last_active: float | None


@dataclass(frozen=True)
class LateChange:
    """An annotator's decision that is newer than the adjudication of the same item."""

    stream: str
    message: str
    annotator: str
    item: Item
    time: float


@dataclass(frozen=True)
class FlagOrNote:
    """One person's flag or note on a message, or both."""

    stream: str
    message: str
    annotator: str
    flagged: bool
    note: str
    time: float


def open_items(
    message: Message, annotator: str, tasks: Iterable[str], codebook: Codebook
) -> list[Item]:
    """What these tasks still ask of a person here. The one definition of "done" is: nothing."""
    answers = answers_of(message.by.get(annotator))
    asked = (item for task in tasks for item in _asked(message, answers, task, codebook))
    return [item for item in dict.fromkeys(asked) if item not in answers]


def messages_left(project: Project, parts: Sequence[Assignment]) -> dict[Assignment, int]:
    """How many messages of each assignment have an open item."""
    codebook, left = project.settings.codebook, {part: len(part.positions) for part in parts}
    theirs: dict[str, dict[str, list[Assignment]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        theirs[part.annotator][part.stream].append(part)

    def count(own: tuple[Assignment, ...], stream: Stream) -> dict[Assignment, int]:
        return {part: len(_open_positions(stream, part, codebook)) for part in own}

    for annotator, by_stream in theirs.items():
        begun = begun_streams(project, annotator)
        # Links ask something of every message, so an untouched stream need not be read.
        wanted = {
            name: tuple(own)
            for name, own in by_stream.items()
            if name in begun or any(LINKS not in part.tasks for part in own)
        }
        for counts in derived(project, wanted, count).values():
            left |= counts
    return left


def queue(project: Project, annotator: str) -> list[Assignment]:
    """The person's assignments that hold an open item, blind ones first."""
    left = messages_left(project, assignments_of(project, annotator))
    return sorted((part for part in left if left[part]), key=lambda part: not part.blind)


def take_back(project: Project, annotator: str) -> None:
    """Free the person's unfinished messages for others. What they finished stays theirs."""
    codebook, waiting = project.settings.codebook, defaultdict(list)
    for part in queue(project, annotator):
        waiting[part.stream].append(part)
    unfinished = {
        stream.id: {
            n for part in waiting[stream.id] for n in _open_positions(stream, part, codebook)
        }
        for stream in load_streams(project, waiting)
    }
    unassign(project, annotator, unfinished)


def stream_progress(
    project: Project, stream_ids: Collection[str], annotator: str | None = None
) -> dict[str, StreamProgress]:
    """What one annotator, or anyone, has decided in each of these streams."""
    begun = begun_streams(project, annotator, stream_ids)
    compute = partial(_progress, project.settings.codebook)
    found = derived(project, dict.fromkeys(begun, annotator), compute, name="progress")
    return {name: found.get(name, StreamProgress()) for name in stream_ids}


def reference_shares(project: Project, stream_ids: Collection[str]) -> dict[str, dict[str, Share]]:
    """How much of each task came answered in the file, from an even sample of a long stream."""
    codebook, step = project.settings.codebook, 1 + streams.c.size // SAMPLED_MESSAGES
    query = sa.select(streams.c.id, messages.c.record).where(messages.c.stream == streams.c.pk)
    query = query.where(streams.c.id.in_(stream_ids), messages.c.position % step == 0)
    sampled = defaultdict(list)
    with project.database.reading() as connection:
        for name, record in connection.execute(query):
            message = stored_message(record, codebook.named)
            sampled[name].append((message, answers_of(message.answers)))
    return {name: _shares(sampled[name], codebook) for name in stream_ids}


def begun_streams(
    project: Project, annotator: str | None = None, among: Collection[str] | None = None
) -> set[str]:
    """Those in which the person, or anyone, has ever decided anything."""
    decided = sa.exists().where(decisions.c.stream == streams.c.pk)
    if annotator is not None:
        decided = decided.where(decisions.c.annotator == annotator)
    with project.database.reading() as connection:
        found = connection.scalars(sa.select(streams.c.id).where(decided, *_among(among)))
        return set(found) if among is None else set(found).intersection(among)


def latest_activity(project: Project, annotator: str | None = None) -> dict[str, float]:
    """When the person, or anyone, last decided something in each stream."""
    query = sa.select(streams.c.id, sa.func.max(decisions.c.time)).join_from(streams, decisions)
    if annotator is not None:
        query = query.where(decisions.c.annotator == annotator)
    with project.database.reading() as connection:
        return dict(connection.execute(query.group_by(streams.c.id)).all())


def annotators(project: Project) -> list[str]:
    """Everyone who has made a decision here, or whose decisions were imported."""
    names = sa.select(decisions.c.annotator).where(~decisions.c.adjudication).distinct()
    with project.database.reading() as connection:
        return sorted(connection.scalars(names))


def workloads(project: Project) -> list[Workload]:
    """Everyone who has an assignment or a decision."""
    queues: dict[str, Share] = defaultdict(Share)
    for part, left in messages_left(project, assignments_of(project)).items():
        done, total = queues[part.annotator]
        queues[part.annotator] = Share(
            done + len(part.positions) - left, total + len(part.positions)
        )
    standing = _standing(decisions.c.kind.in_(_DECIDING))
    places = sa.select(standing.c.annotator, standing.c.stream, standing.c.message).distinct()
    whose = places.subquery().c.annotator
    names = sorted({*queues, *annotators(project)})
    with project.database.reading() as connection:
        reviewed = dict(connection.execute(sa.select(whose, sa.func.count()).group_by(whose)).all())
        return [Workload(x, queues[x], reviewed.get(x, 0), *_pace(connection, x)) for x in names]


def late_changes(project: Project) -> list[LateChange]:
    """Adjudications that someone has since decided again, newest first."""
    codebook, verdicts = project.settings.codebook, _standing(adjudication=True)
    same_item = (decisions.c[name] == verdicts.c[name] for name in _ITEM)
    changed = sa.func.max(decisions.c.time)
    columns = (streams.c.id, decisions.c.message, decisions.c.annotator)
    item = [decisions.c[name] for name in Item._fields]
    query = (
        sa.select(*columns, changed, *item)
        .join_from(verdicts, decisions, sa.and_(*same_item))
        .join(streams, streams.c.pk == decisions.c.stream)
        .where(decisions.c.seq > verdicts.c.seq, ~decisions.c.adjudication, ~decisions.c.stale)
    )
    with project.database.reading() as connection:
        rows = connection.execute(query.group_by(*columns, *item).order_by(changed.desc()))
        found = [
            LateChange(stream, message, who, codebook.named(Item(*fields), None)[0], time)
            for stream, message, who, time, *fields in rows
        ]
    return [change for change in found if change.item.task in codebook.tasks]


def remarks(project: Project, annotator: str | None = None) -> list[FlagOrNote]:
    """One person's flags and notes, or everyone's, newest first."""
    where: list[sa.ColumnElement[bool]] = [decisions.c.kind.in_(("flag", "note"))]
    if annotator is not None:
        where.append(decisions.c.annotator == annotator)
    found: dict[tuple[str, str, str], dict[str, Any]] = defaultdict(dict)
    with project.database.reading() as connection:
        for adjudication in (False, True):
            log = _standing(*where, adjudication=adjudication)
            query = sa.select(streams.c.id, log).join_from(
                log, streams, log.c.stream == streams.c.pk
            )
            for row in connection.execute(query.order_by(log.c.seq)):
                found[row.id, row.message, row.annotator] |= {row.kind: row.value, "time": row.time}
    made = (FlagOrNote(*key, "flag" in x, x.get("note", ""), x["time"]) for key, x in found.items())
    return sorted(made, key=lambda remark: -remark.time)


_derived: LRUCache[Hashable, Any] = LRUCache(200_000)
_derived_turn = threading.Lock()


def derived(
    project: Project, wanted: Mapping[str, Any], compute: Callable[[Any, Stream], T], name: str = ""
) -> dict[str, T]:
    """`compute(argument, stream)` for each stream's id and argument, kept until the stream or the
    codebook changes. Computations that take like arguments need a `name` each.
    """
    book = hash(project.settings.codebook)
    query = sa.select(streams.c.id, streams.c.revision).where(*_among(wanted))
    with project.database.reading() as connection:
        stamps = connection.execute(query).all()
    keys = {id: (project.folder, id, x, book, name, wanted[id]) for id, x in stamps if id in wanted}
    with _derived_turn:
        found = {id: _derived[key] for id, key in keys.items() if key in _derived}
    stale = keys.keys() - found.keys()
    few = len(stale) <= FEW_STREAMS
    for stream in (
        map(partial(load_stream, project), stale) if few else load_streams(project, stale)
    ):
        found[stream.id] = compute(wanted[stream.id], stream)
        with _derived_turn:
            _derived[keys[stream.id]] = found[stream.id]
    return found


def _among(ids: Collection[str] | None) -> list[sa.ColumnElement[bool]]:
    """Narrows a query to a few streams. Many would pass the database's limit on parameters."""
    return [] if ids is None or len(ids) > 500 else [streams.c.id.in_(list(ids))]


def _asked(message: Message, answers: Answers, task: str, codebook: Codebook) -> list[Item]:
    """A link scheme asks about the person's own links, and so first for those."""
    if PARENTS in answers:
        return items_of(message, task, codebook, answers[PARENTS].value)
    if task == LINKS or codebook.scheme(task).unit != "link":
        return items_of(message, task, codebook)
    return [item for item in answers if item.task == task] or [PARENTS]


def _open_positions(stream: Stream, part: Assignment, codebook: Codebook) -> list[int]:
    return [
        position
        for position in part.positions[: len(stream.messages) - part.start]
        if open_items(stream.messages[position], part.annotator, part.tasks, codebook)
    ]


def _progress(codebook: Codebook, annotator: str | None, stream: Stream) -> StreamProgress:
    names = [name for name in stream.annotators if annotator in (None, name)]

    def answers(message: Message) -> Answers:
        given = (answers_of(own) for name, own in message.by.items() if annotator in (None, name))
        return {item: answer for each in given for item, answer in each.items()}

    shares = _shares(((message, answers(message)) for message in stream.messages), codebook)
    return StreamProgress(shares, len(names)) if names else StreamProgress()


def _shares(answered: Iterable[tuple[Message, Answers]], codebook: Codebook) -> dict[str, Share]:
    counts = {task: [0, 0] for task in codebook.tasks}
    for message, answers in answered:
        for task, count in counts.items():
            asked = _asked(message, answers, task, codebook)
            count[0] += len(answers.keys() & asked)
            count[1] += len(asked)
    return {task: Share(*count) for task, count in counts.items()}


_ITEM = ("stream", "message", *Item._fields)
_DECIDING = ("parents", "sentence", "phrase", "message", "link")


def _standing(*where: sa.ColumnElement[bool], adjudication: bool = False) -> sa.Subquery:
    """The decisions that nothing later has replaced or withdrawn."""
    owner = () if adjudication else ("annotator",)
    latest = (
        sa.select(sa.func.max(decisions.c.seq))
        .where(decisions.c.adjudication == adjudication, ~decisions.c.stale, *where)
        .group_by(*(decisions.c[name] for name in (*_ITEM, *owner)))
    )
    log = decisions.alias()
    return log.select().where(log.c.seq.in_(latest), log.c.value.is_not(None)).subquery()


def _pace(connection: sa.Connection, annotator: str) -> tuple[float | None, float | None]:
    recent = connection.execute(
        sa.select(decisions.c.time, decisions.c.stream, decisions.c.message)
        .where(decisions.c.annotator == annotator, decisions.c.client.is_not(None))
        .order_by(decisions.c.seq.desc())
        .limit(RECENT_EDITS)
    ).all()
    gaps = (later.time - earlier.time for later, earlier in pairwise(recent))
    seconds = sum(gap for gap in gaps if gap < BREAK_SECONDS)
    per_hour = 3600 * len({row[1:] for row in recent}) / seconds if seconds >= 10 else None
    return per_hour, recent[0].time if recent else None
