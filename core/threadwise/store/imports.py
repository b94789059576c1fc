"""Adding streams to a project: all of them, or none."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import sqlalchemy as sa

from threadwise.domain.answers import Answers, annotations_of, codebook_of, rewritten
from threadwise.domain.item import Answer
from threadwise.domain.stream import Message, Stream
from threadwise.formats.definitions import to_definitions
from threadwise.formats.draft import numbered
from threadwise.progress import Progress, silent
from threadwise.store.assignments import move_assignments
from threadwise.store.codebook import store_revision
from threadwise.store.decision import Decision
from threadwise.store.imported_decisions import imported_rows
from threadwise.store.merging import as_stored, in_stored_terms, merged
from threadwise.store.project import Project
from threadwise.store.recognising import Counterparts, Namesakes, fingerprint
from threadwise.store.rows import (
    described,
    message_row,
    new_stamp,
    read_decisions,
    read_streams,
    stream_row,
)
from threadwise.store.schema import decisions, import_parts, messages, streams
from threadwise.store.settings import read_settings
from threadwise.store.staging import Staged

ROWS_A_FLUSH = 5_000

Placing = Mapping[str, str | None]
"""For some of the streams read, by id, the stored stream to extend, or None to add a new one."""


@dataclass
class ImportSummary:
    stream_ids: list[str] = field(default_factory=list)  # Every stream read, by its id here.
    new_streams: int = 0
    new_messages: int = 0
    updated_messages: int = 0
    known_messages: int = 0
    new_decisions: int = 0
    warnings: list[str] = field(default_factory=list)
    number: int | None = None  # For `undo_import`. None if nothing changed.

    def __str__(self) -> str:
        counts = {
            "New streams": self.new_streams,
            "New messages": self.new_messages,
            "Already here": self.known_messages,
            "Updated": self.updated_messages,
            "Decisions added": self.new_decisions,
        }
        return " ".join(f"{name}: {n:,}." for name, n in counts.items() if n or "New" in name)


@dataclass(frozen=True)
class Placement:
    """What importing one stream would do."""

    stream: str  # Its id as it was read.
    extends: str | None  # The stored stream that it is another export of.
    new_messages: int
    namesake: str | None  # A stored stream with its name, which a user may know to be the same.


def add_streams(
    project: Project,
    incoming: Iterable[Stream],
    *,
    placing: Placing | None = None,
    progress: Progress = silent,
) -> ImportSummary:
    """Import streams. Known ones gain their new messages and keep every decision."""
    staged = incoming if isinstance(incoming, Staged) else Staged(incoming, progress)
    with staged, project.database.writing() as connection:
        job = _Import(connection, placing or {})
        for done, stream in enumerate(staged):
            job.add(stream)
            if done % (len(staged) // 100 + 1) == 0:
                progress(done / len(staged), f"Storing stream {done + 1:,} of {len(staged):,}")
        job.finish()
    return job.summary


def placements(project: Project, incoming: Iterable[Stream]) -> list[Placement]:
    """Whether each stream would be new or extend a stored one. Nothing is changed."""
    with project.database.reading() as connection:
        shelf = _Shelf(connection)
        return [shelf.placement(stream) for stream in incoming if stream.messages]


class _Shelf:
    """The stored streams, under all that a later export may call them."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.keys: dict[str, int] = {}
        self.sources: dict[int, str | None] = {}
        self.of_source: dict[str, int] = {}
        self.names: dict[int, set[str]] = defaultdict(set)  # Ids and fingerprints.
        self.namesakes: dict[str, Namesakes] = defaultdict(Namesakes)
        column = streams.c
        query = sa.select(column.pk, column.source_id, column.id, column.origin, column.fingerprint)
        for row in connection.execute(query.order_by(column.pk)):
            self.register(*row)

    def register(self, key: int, source_id: str | None, name: str, *others: str) -> None:
        self.keys[name], self.sources[key] = key, source_id
        if source_id:
            self.of_source.setdefault(source_id, key)
        self.names[key] |= {name, *others}
        for known in self.names[key]:
            self.namesakes[known].add(key)

    def load(self, key: int) -> Stream:
        rows = self.connection.execute(streams.select().filter_by(pk=key)).all()
        return next(read_streams(self.connection, rows))

    def copy_of(self, stream: Stream) -> Counterparts | None:
        """The stored stream that this is another export of."""
        if stream.source_id in self.of_source:
            return Counterparts(self.load(self.of_source[stream.source_id]), stream)
        names = {stream.origin or stream.id: False}
        if stream.named_after_file:
            names[fingerprint(stream)] = True
        for name, renamed in names.items():
            candidates = self.namesakes[name].likeliest(stream, self.load)
            for key, stored in candidates:
                if not (stream.source_id and self.sources[key]):
                    found = Counterparts(stored, stream)
                    if found.are_one_stream(renamed_file=renamed):
                        return found
        return None

    def placement(self, stream: Stream) -> Placement:
        found, name = self.copy_of(stream), stream.origin or stream.id
        new = len(stream.messages) - (len(found.pairs) if found else 0)
        extends = found.stored.id if found else None
        return Placement(stream.id, extends, new, name if name in self.keys else None)


class _Import(_Shelf):
    def __init__(self, connection: sa.Connection, placing: Placing) -> None:
        super().__init__(connection)
        self.placing, self.summary = placing, ImportSummary()
        settings = read_settings(connection)
        self.codebook, self.former_names = settings.codebook, settings.former_names
        self.pending: dict[sa.Table, list[dict[str, Any]]] = {
            table: [] for table in (streams, messages, decisions)
        }
        self.parts: dict[int, dict[str, Any]] = {}  # What undoing needs to know, by stream.
        self.number = (connection.scalar(sa.select(sa.func.max(import_parts.c.number))) or 0) + 1
        self.uses: Counter[str] = Counter()
        self.next_key = count(max(self.keys.values(), default=0) + 1).__next__

    def add(self, stream: Stream) -> None:
        is_new_project = not (self.keys or to_definitions(self.codebook))
        self.codebook = codebook_of([stream], None if is_new_project else self.codebook)
        if stream.id not in self.placing:
            found = self.copy_of(stream)
        elif (chosen := self.placing[stream.id]) is not None:
            found = Counterparts(self.load(stream_row(self.connection, chosen).pk), stream)
        else:
            found = None
        stream = in_stored_terms(found) if found else stream
        stream = replace(stream, messages=tuple(map(self._identified, stream.messages)))
        if found:
            self._extend(found.stored, stream)
        else:
            self._create(stream)
        if len(self.pending[messages]) >= ROWS_A_FLUSH:
            self._flush()

    def finish(self) -> None:
        self._flush()
        store_revision(self.connection, "Added the schemes and codes of an import", self.codebook)
        if self.parts:
            made = {"number": self.number, "time": time.time()}
            rows = [made | {"stream": key} | part for key, part in self.parts.items()]
            self.connection.execute(import_parts.insert(), rows)
            self.summary.number = self.number

    def load(self, key: int) -> Stream:
        self._flush()
        return super().load(key)

    def _flush(self) -> None:
        for table, rows in self.pending.items():
            if rows:
                self.connection.execute(table.insert(), rows)
                rows.clear()

    def _identified(self, message: Message) -> Message:
        """The message in this project's terms: codes by id, and annotators by today's names."""
        if not self.former_names.keys().isdisjoint(message.by):
            by = {self.former_names.get(name, name): x for name, x in message.by.items()}
            message = replace(message, by=by)
        has_others = message.by or message.adjudicated or message.reference
        is_coded = message.codes or (has_others and any(x.codes for x in annotations_of(message)))
        if not (is_coded or self.codebook.renames_labels):
            return message

        def identified(answers: Answers) -> Answers:
            found = (
                (*self.codebook.identified(i, x.value), x.assisted) for i, x in answers.items()
            )
            return {item: Answer(value, assisted) for item, value, assisted in found}

        return rewritten(message, identified)

    def _create(self, stream: Stream) -> None:
        name = origin = stream.origin or stream.id
        while name in self.keys:
            self.uses[origin] += 1
            name = numbered(origin, self.uses[origin])
        if name != origin:
            self.summary.warnings.append(
                f"The project has another stream called {origin!r}, so this one is {name!r}."
            )
        new = Stream(name, tuple(map(as_stored, stream.messages)), stream.title)
        key, columns = self.next_key(), _columns(new, stream.source_id)
        self.register(key, stream.source_id, name, origin, columns["fingerprint"])
        self.pending[streams].append({"pk": key, "id": name, "origin": origin} | columns)
        self._queue_messages(key, new)
        self._queue_decisions(key, new, stream, ())
        self.parts[key] = {"before": None}
        self.summary.stream_ids.append(name)
        self.summary.new_streams += 1
        self.summary.new_messages += len(new.messages)

    def _extend(self, stored: Stream, stream: Stream) -> None:
        self._flush()
        key = self.keys[stored.id]
        log = read_decisions(self.connection, decisions.c.stream == key)
        result = merged(stored, stream, {decision.message for decision in log})
        new = Stream(stored.id, result.messages, stored.title or stream.title)
        decided_more = self._queue_decisions(key, new, stream, log)
        source_id = self.sources[key] or stream.source_id
        changed = result.added or result.replaced or new.title != stored.title
        if changed or decided_more:
            self._remember(key, stored, result.added, result.replaced)
        update = streams.update().filter_by(pk=key)
        if changed:
            self.connection.execute(messages.delete().filter_by(stream=key))
            self._queue_messages(key, new)
            move_assignments(self.connection, key, stored, new)
            self.connection.execute(update, columns := _columns(new, source_id))
            self.register(key, source_id, new.id, columns["fingerprint"])
        elif decided_more:
            self.connection.execute(update, {"revision": new_stamp()})
        if result.kept_text:
            self.summary.warnings.append(
                f"In {stored.id!r}, the file changes text that has decisions, so the stored text "
                f"stays. Messages ({len(result.kept_text)}): {', '.join(result.kept_text[:20])}."
            )
        added, updated = len(result.added), len(result.replaced)
        self.summary.stream_ids.append(stored.id)
        self.summary.new_messages += added
        self.summary.updated_messages += updated
        self.summary.known_messages += len(stream.messages) - added - updated

    def _remember(
        self, key: int, stored: Stream, added: list[str], replaced: list[Message]
    ) -> None:
        in_stream = sa.select(sa.func.max(decisions.c.seq)).filter_by(stream=key)
        last_seq = self.connection.scalar(in_stream) or 0
        first = {"title": stored.title, "seq": last_seq, "added": [], "records": {}}
        if before := self.parts.setdefault(key, {"before": first})["before"]:
            before["added"] += added
            records = {message.id: message_row(key, 0, message)["record"] for message in replaced}
            before["records"] = records | before["records"]

    def _queue_messages(self, key: int, stream: Stream) -> None:
        self.pending[messages] += (
            message_row(key, *placed) for placed in enumerate(stream.messages)
        )

    def _queue_decisions(
        self, key: int, new: Stream, read: Stream, log: Sequence[Decision]
    ) -> bool:
        rows, left_out = imported_rows(key, new, read, log, self.codebook)
        self.pending[decisions] += (row | {"imported": self.number} for row in rows)
        self.summary.new_decisions += len(rows)
        if left_out:
            self.summary.warnings.append(
                f"In {new.id!r}, {left_out:,} of the file's decisions were left out: the annotator "
                "has decided otherwise here, or the text, its sentences or its order differ."
            )
        return bool(rows)


def _columns(stream: Stream, source_id: str | None) -> dict[str, Any]:
    return described(stream) | {"source_id": source_id}
