"""Loading, listing and deleting a project's streams."""

import shutil
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from cachetools import LRUCache

from threadwise.batching import batched
from threadwise.domain.stream import Stream
from threadwise.store.project import Project
from threadwise.store.rows import (
    read_decisions,
    read_streams,
    remove_stream,
    stream_row,
    with_decisions,
)
from threadwise.store.schema import assignments, decisions, streams
from threadwise.store.settings import read_codebook

CACHED_MESSAGES = 250_000
BATCH_MESSAGES = 5_000


@dataclass(frozen=True)
class StreamSummary:
    id: str
    title: str | None
    opening: str  # The first words of its first message.
    size: int
    sentences: int

    @property
    def name(self) -> str:
        return self.title or self.id


class _Loaded(NamedTuple):
    stream: Stream
    revision: int
    last_seq: int


# By folder too: a backup starts with the same editions, and then goes its own way.
_cache: LRUCache[tuple[Path, int], _Loaded] = LRUCache(
    CACHED_MESSAGES, getsizeof=lambda loaded: min(len(loaded.stream.messages) + 50, CACHED_MESSAGES)
)
_cache_turn = threading.Lock()


def load_stream(project: Project, stream_id: str) -> Stream:
    """A stream with its reference at the top level, and everyone's decisions.

    Recent streams are kept, so that a call after an edit replays only that edit.
    """
    with project.database.reading() as connection:
        row = stream_row(connection, stream_id)
        codebook = read_codebook(connection)
        with _cache_turn:
            loaded = _cache.get((project.folder, row.edition))
        if loaded and loaded.stream.codebook is not codebook:
            loaded = None
        if loaded and loaded.revision == row.revision:
            return loaded.stream
        in_stream = decisions.c.stream == row.pk
        last_seq = connection.scalar(sa.select(sa.func.max(decisions.c.seq)).where(in_stream)) or 0
        if loaded and loaded.last_seq <= last_seq:
            newer = decisions.alias()
            edited = sa.select(newer.c.message).where(
                newer.c.stream == row.pk, newer.c.seq > loaded.last_seq
            )
            log = read_decisions(connection, in_stream, decisions.c.message.in_(edited))
            stream = with_decisions(loaded.stream, log, codebook.named)
        else:
            [stream] = read_streams(connection, [row], codebook)
    with _cache_turn:
        _cache[project.folder, row.edition] = _Loaded(stream, row.revision, last_seq)
    return stream


def load_streams(
    project: Project, ids: Collection[str] | None = None, *, min_annotators: int = 0
) -> Iterator[Stream]:
    """Streams in the order of import, in bounded memory, as they all stood at one moment."""
    query = sa.select(streams.c.pk, streams.c.id, streams.c.title, streams.c.size)
    if min_annotators:
        enough = sa.func.count(decisions.c.annotator.distinct()) >= min_annotators
        reviewed = sa.select(decisions.c.stream).group_by(decisions.c.stream).having(enough)
        query = query.where(streams.c.pk.in_(reviewed))
    wanted = None if ids is None else set(ids)
    with project.database.reading() as connection:
        rows = connection.execute(query.order_by(streams.c.pk)).all()
        codebook = read_codebook(connection)
        chosen = (row for row in rows if wanted is None or row.id in wanted)
        for batch in batched(chosen, lambda row: row.size, BATCH_MESSAGES):
            yield from read_streams(connection, batch, codebook)


def revisions(project: Project) -> dict[str, int]:
    """For each stream, in the order of import, a stamp that changes whenever the stream does."""
    query = sa.select(streams.c.id, streams.c.revision).order_by(streams.c.pk)
    with project.database.reading() as connection:
        return dict(connection.execute(query).all())


@dataclass(frozen=True)
class StreamFilter:
    search: str = ""  # Words that must all be in the id, the title or the opening.
    ids: Collection[str] | None = None
    assigned_to: str | None = None
    started: bool | None = None  # Whether there is any decision (of `annotator`, if given).
    annotator: str | None = None

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        for word in self.search.replace("\0", " ").casefold().split()[:20]:
            yield streams.c.haystack.contains(word, autoescape=True)
        if self.ids is not None:
            yield streams.c.id.in_([name.replace("\0", "") for name in self.ids])
        if self.assigned_to is not None:
            theirs = assignments.c.annotator == self.assigned_to
            yield streams.c.pk.in_(sa.select(assignments.c.stream).where(theirs))
        if self.started is not None:
            decided = sa.exists().where(decisions.c.stream == streams.c.pk)
            if self.annotator is not None:
                decided = decided.where(decisions.c.annotator == self.annotator)
            yield decided if self.started else ~decided


def list_streams(
    project: Project, *, offset: int = 0, limit: int | None = 50, **filters: Any
) -> list[StreamSummary]:
    """One page of streams, in the order of import. `filters` are the fields of `StreamFilter`."""
    columns = (streams.c[name] for name in StreamSummary.__dataclass_fields__)
    query = sa.select(*columns).where(*StreamFilter(**filters).conditions())
    with project.database.reading() as connection:
        rows = connection.execute(query.order_by(streams.c.pk).offset(offset).limit(limit))
        return [StreamSummary(*row) for row in rows]


def count_streams(project: Project, **filters: Any) -> tuple[int, int]:
    """How many streams match, and how many messages they hold."""
    query = sa.select(sa.func.count(), sa.func.sum(streams.c.size))
    with project.database.reading() as connection:
        count, size = connection.execute(query.where(*StreamFilter(**filters).conditions())).one()
    return count, size or 0


def delete_stream(project: Project, stream_id: str) -> None:
    """Remove a stream with its decisions and assignments, for good."""
    with project.database.writing() as connection:
        remove_stream(connection, stream_row(connection, stream_id).pk)
    forget_derived(project)


def forget_derived(project: Project) -> None:
    """Drop the project's caches, which hold vectors of text that may just have been deleted."""
    shutil.rmtree(project.folder / "cache", ignore_errors=True)
