"""Adding streams to a project: all of them, or none."""

import hashlib
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import orjson
import sqlalchemy as sa

from threadwise.progress import Progress, silent
from threadwise.store.decision import Item, answers_of
from threadwise.store.merging import as_stored, is_same_stream, merged
from threadwise.store.project import Project
from threadwise.store.rows import decision_row, message_row, new_stamp, read_decisions, read_streams
from threadwise.store.schema import assignments, decisions, messages, streams
from threadwise.stream import Message, Stream

IMPORTED_ADJUDICATOR = "(imported)"
ROWS_A_FLUSH = 5_000


@dataclass
class ImportSummary:
    stream_ids: list[str] = field(default_factory=list)  # Every stream read, by its id here.
    new_streams: int = 0
    new_messages: int = 0
    updated_messages: int = 0
    known_messages: int = 0
    new_decisions: int = 0
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "New streams": self.new_streams,
            "New messages": self.new_messages,
            "Already here": self.known_messages,
            "Updated": self.updated_messages,
            "Decisions added": self.new_decisions,
        }
        return " ".join(f"{name}: {n:,}." for name, n in counts.items() if n or "New" in name)


def add_streams(
    project: Project, incoming: Iterable[Stream], *, progress: Progress = silent
) -> ImportSummary:
    """Import streams. Known ones gain their new messages and keep every decision."""
    total = len(incoming) if isinstance(incoming, Sized) else None
    with project.database.writing() as connection:
        job = _Import(connection)
        for done, stream in enumerate(incoming):
            if stream.messages:
                job.add(stream)
            if total and done % (total // 100 + 1) == 0:
                progress(done / total, f"Storing stream {done + 1:,} of {total:,}")
        job.flush()
    return job.summary


class _Import:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.summary = ImportSummary()
        self.pending: dict[sa.Table, list[dict[str, Any]]] = {
            streams: [],
            messages: [],
            decisions: [],
        }
        names = sa.select(streams.c.id, streams.c.origin, streams.c.fingerprint)
        self.known_names = {name for row in connection.execute(names) for name in row}
        self.next_key = count(
            (connection.scalar(sa.select(sa.func.max(streams.c.pk))) or 0) + 1
        ).__next__

    def add(self, stream: Stream) -> None:
        for row, stored in self._namesakes(stream):
            if is_same_stream(stored, stream):
                self._extend(row, stored, stream)
                break
        else:
            self._create(stream)
        if len(self.pending[messages]) >= ROWS_A_FLUSH:
            self.flush()

    def flush(self) -> None:
        for table, rows in self.pending.items():
            if rows:
                self.connection.execute(table.insert(), rows)
                rows.clear()

    def _namesakes(self, stream: Stream) -> Iterator[tuple[sa.Row[Any], Stream]]:
        names = {stream.id, _fingerprint(stream)} if stream.named_after_file else {stream.id}
        if names & self.known_names:
            self.flush()
            columns = (streams.c.id, streams.c.origin, streams.c.fingerprint)
            query = streams.select().where(sa.or_(*(column.in_(names) for column in columns)))
            for row in self.connection.execute(query.order_by(streams.c.id != stream.id)).all():
                yield row, next(read_streams(self.connection, [row]))

    def _create(self, stream: Stream) -> None:
        free_names = (stream.id if n == 1 else f"{stream.id} ({n})" for n in count(1))
        name = next(name for name in free_names if name not in self.known_names)
        if name != stream.id:
            self.summary.warnings.append(
                f"The project has another stream called {stream.id!r}, so this one is {name!r}."
            )
        new = Stream(name, tuple(map(as_stored, stream.messages)), stream.title)
        row = {"pk": self.next_key(), "id": name, "origin": stream.id} | _described(new)
        self.known_names |= {name, row["fingerprint"]}
        self.pending[streams].append(row)
        self._queue_messages(row["pk"], new)
        self._queue_decisions(row["pk"], new, stream, {})
        self.summary.stream_ids.append(name)
        self.summary.new_streams += 1
        self.summary.new_messages += len(new.messages)

    def _extend(self, row: sa.Row[Any], stored: Stream, stream: Stream) -> None:
        log = read_decisions(self.connection, decisions.c.stream == row.pk)
        result = merged(stored, stream, {decision.message for decision in log})
        new = Stream(stored.id, result.messages, stored.title or stream.title)
        decided = {
            (
                d.message,
                None if d.adjudication else d.annotator,
                Item(d.kind, d.start, d.end),
            ): d.value
            for d in log
        }
        decisions_before = self.summary.new_decisions
        self._queue_decisions(row.pk, new, stream, decided)
        if result.added or result.updated or new.title != stored.title:
            self.connection.execute(messages.delete().where(messages.c.stream == row.pk))
            self._queue_messages(row.pk, new)
            self._move_assignments(row.pk, stored, new)
            self._update(row.pk, _described(new))
        elif self.summary.new_decisions > decisions_before:
            self._update(row.pk, {"revision": new_stamp()})
        if result.kept_text:
            self.summary.warnings.append(
                f"In {stored.id!r}, the file changes text that has decisions, so the stored text "
                f"stays. Messages ({len(result.kept_text)}): {', '.join(result.kept_text[:20])}."
            )
        self.summary.stream_ids.append(stored.id)
        self.summary.new_messages += result.added
        self.summary.updated_messages += result.updated
        self.summary.known_messages += len(stream.messages) - result.added - result.updated

    def _queue_messages(self, key: int, stream: Stream) -> None:
        self.pending[messages] += (
            message_row(key, *placed) for placed in enumerate(stream.messages)
        )

    def _queue_decisions(
        self, key: int, new: Stream, read: Stream, decided: dict[tuple[str, str | None, Item], Any]
    ) -> None:
        """The file's decisions, except on items where the project's log already has the answer."""
        left_out = 0
        for message in read.messages:
            sources = [
                *message.by.items(),
                *([(None, message.adjudicated)] * bool(message.adjudicated)),
            ]
            for who, annotation in sources:
                for item, (value, assisted) in answers_of(annotation).items():
                    if (message.id, who, item) in decided:
                        left_out += decided[message.id, who, item] != value
                    elif _fits(new, message, item, value):
                        row = decision_row(
                            key, message.id, who or IMPORTED_ADJUDICATOR, item, value
                        )
                        row.update(adjudication=who is None, assisted=assisted)
                        self.pending[decisions].append(row)
                        self.summary.new_decisions += 1
                    else:
                        left_out += 1
        if left_out:
            self.summary.warnings.append(
                f"In {new.id!r}, {left_out:,} of the file's decisions were left out: the annotator "
                "has decided otherwise here, or the text, its sentences or its order differ."
            )

    def _move_assignments(self, key: int, old: Stream, new: Stream) -> None:
        """Keep each range on its messages. New messages join the range that they follow."""
        moved = [new.positions[message.id] for message in old.messages] + [len(new.messages)]
        removed = assignments.delete().where(assignments.c.stream == key).returning(assignments)
        for part in self.connection.execute(removed).all():
            bounds = {"start": moved[part.start], "stop": moved[part.stop]}
            self.connection.execute(assignments.insert(), part._asdict() | bounds)

    def _update(self, key: int, values: dict[str, Any]) -> None:
        self.connection.execute(streams.update().where(streams.c.pk == key), values)


def _fits(stream: Stream, read: Message, item: Item, value: Any) -> bool:
    """Whether a decision made on the file's message means the same on the stored one."""
    position = stream.positions[read.id]
    stored = stream.messages[position]
    if item.kind == "parents":
        return all(stream.positions[parent] < position for parent in value)
    if item.kind == "sentence" and item[1:] not in {
        (s.start, s.end) for s in stored.sentences or ()
    }:
        return False
    return item.end == 0 or stored.text == read.text


def _fingerprint(stream: Stream) -> str:
    first = stream.messages[0]
    return hashlib.sha256(
        orjson.dumps([first.id, first.author, first.time, first.text])
    ).hexdigest()


def _described(stream: Stream) -> dict[str, Any]:
    """The columns of `streams` that follow from the messages."""
    first_text = next((m.text for m in stream.messages if m.text and not m.notice), "")
    opening = " ".join(first_text[:400].replace("\0", " ").split())[:200]
    return {
        "fingerprint": _fingerprint(stream),
        "title": stream.title,
        "opening": opening,
        "haystack": f"{stream.id} {stream.title or ''} {opening}".casefold(),
        "size": len(stream.messages),
        "sentences": sum(len(message.sentences or ()) for message in stream.messages),
        "edition": new_stamp(),
        "revision": new_stamp(),
    }
