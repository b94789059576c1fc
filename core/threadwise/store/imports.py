"""Adding streams to a project: all of them, or none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import sqlalchemy as sa

from threadwise.domain.answers import (
    annotation_of,
    annotations_of,
    answers_of,
    codebook_of,
    respelt_as,
    translated,
)
from threadwise.domain.item import Item
from threadwise.domain.layers import Layer
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.errors import NotFoundError
from threadwise.formats.definitions import to_definitions
from threadwise.formats.draft import numbered
from threadwise.garbage import rare_collections
from threadwise.progress import Progress, silent
from threadwise.store.codebook import store_revision
from threadwise.store.decision import Decision, by_id, item_of, layer_of
from threadwise.store.import_ahead import RowsAhead, drop_unseen
from threadwise.store.import_writes import Row, StreamWrite, write_import
from threadwise.store.imported_decisions import Logged, imported_rows
from threadwise.store.merging import Merged, as_stored, in_stored_terms, merged
from threadwise.store.project import Project
from threadwise.store.recognising import Counterparts, Namesakes, fingerprint
from threadwise.store.rows import (
    described,
    message_rows,
    read_decisions,
    stored_message,
    stored_record,
    stored_stream,
)
from threadwise.store.schema import decisions, streams
from threadwise.store.settings import read_settings
from threadwise.store.staging import Spool, Staged

_DECIDED_SINCE = sa.select(decisions.c.message).where(
    decisions.c.stream == sa.bindparam("key"), decisions.c.seq > sa.bindparam("seq")
)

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
    extended_streams: int = 0
    warnings: list[str] = field(default_factory=list)
    number: int | None = None  # For `undo_import`. None if nothing changed.

    def __str__(self) -> str:
        counts = {
            "New streams": self.new_streams,
            "New messages": self.new_messages,
            "Already here": self.known_messages,
            "Updated": self.updated_messages,
            "Decisions added": self.new_decisions,
            "Streams extended": self.extended_streams,
        }
        return " ".join(f"{name}: {n:,}." for name, n in counts.items() if n or "New" in name)


@dataclass(frozen=True)
class Placement:
    """What importing one stream would do."""

    stream: str  # Its id as it was read.
    extends: str | None  # The stored stream that it is another export of.
    new_messages: int
    namesake: str | None  # A stored stream with its name, which a user may know to be the same.


@rare_collections()
def add_streams(
    project: Project,
    incoming: Iterable[Stream],
    *,
    placing: Placing | None = None,
    progress: Progress = silent,
) -> ImportSummary:
    """Import streams. Known ones gain their new messages and keep every decision.

    The rows are worked out while others go on saving, and again if their work has come between.
    """
    staged = incoming if isinstance(incoming, Staged) else Staged(incoming)
    with closing(staged), RowsAhead(project.database) as ahead:
        with project.database.reading() as connection:
            job = _Import(connection, staged, placing or {}, progress, ahead)
        with closing(job.writes), project.database.writing() as connection:
            if job.is_outdated(connection) or not ahead.finish(connection):
                drop_unseen(connection)
                job = _Import(connection, staged, placing or {}, silent)
            return job.write(connection)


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
        self.rows = _shelved(connection)
        for row in self.rows.values():
            self.register(row.pk, row.source_id, row.id, row.origin, row.fingerprint)

    def register(self, key: int, source_id: str | None, name: str, *others: str) -> None:
        self.keys[name], self.sources[key] = key, source_id
        if source_id:
            self.of_source.setdefault(source_id, key)
        self.names[key] |= {name, *others}
        for known in self.names[key]:
            self.namesakes[known].add(key)

    def load(self, key: int) -> Stream:
        return stored_stream(self.connection, key)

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


class _Basis(NamedTuple):
    """What extending a stored stream rests on."""

    last_seq: int
    messages: set[str]  # Those on which a newer decision would change the outcome.


class _Import(_Shelf):
    """Works out all that an import writes. Nobody sees any of it until `write`."""

    def __init__(
        self,
        connection: sa.Connection,
        staged: Staged,
        placing: Placing,
        progress: Progress,
        ahead: RowsAhead | None = None,
    ) -> None:
        super().__init__(connection)
        self.placing, self.ahead, self.summary = placing, ahead, ImportSummary()
        self.settings = read_settings(connection)
        self.codebook = self.settings.codebook
        self.writes: Spool[StreamWrite] = Spool()
        self.bases: dict[int, _Basis] = {}
        self.uses: Counter[str] = Counter()
        self.next_key = count(max(self.rows, default=0) + 1).__next__
        for done, stream in enumerate(staged):
            self._add(stream)
            if (total := staged.total) and done % (total // 100 + 1) == 0:
                progress(done / total, f"Storing stream {done + 1:,} of {total:,}")

    def is_outdated(self, connection: sa.Connection) -> bool:
        now, then, rows = read_settings(connection), self.settings, _shelved(connection)
        if (
            to_definitions(now.codebook) != to_definitions(then.codebook)
            or now.former_names != then.former_names
            or [row[:-1] for row in rows.values()] != [row[:-1] for row in self.rows.values()]
        ):
            return True
        for key, basis in self.bases.items():
            newer = connection.scalars(_DECIDED_SINCE, {"key": key, "seq": basis.last_seq}).all()
            if rows[key].edition != self.rows[key].edition or basis.messages.intersection(newer):
                return True
        return False

    def write(self, connection: sa.Connection) -> ImportSummary:
        store_revision(connection, "Added the schemes and codes of an import", self.codebook)
        with closing(self.writes):
            self.summary.number = write_import(connection, self.writes) if self.writes else None
        return self.summary

    def load(self, key: int) -> Stream:
        if key not in self.writes:
            return super().load(key)
        columns, rows = (write := self.writes[key]).columns, write.messages
        found = tuple(stored_message(record, by_id) for *_, record in rows)
        known = {name: columns[name] for name in ("id", "title", "source_id", "accounts")}
        return Stream(messages=found, **known)

    def _add(self, stream: Stream) -> None:
        if self.keys or to_definitions(self.codebook):
            stream = respelt_as(stream, self.codebook)
            self.codebook = codebook_of([stream], self.codebook)
        else:
            self.codebook = codebook_of([stream])
        found = self._counterparts(stream)
        stream = in_stored_terms(found) if found else stream
        stream = replace(stream, messages=tuple(map(self._identified, stream.messages)))
        if found:
            self._extend(found.stored, stream)
        else:
            self._create(stream)

    def _counterparts(self, stream: Stream) -> Counterparts | None:
        if stream.id not in self.placing:
            return self.copy_of(stream)
        if (chosen := self.placing[stream.id]) is None:
            return None
        if chosen not in self.keys:
            raise NotFoundError(f"This project has no stream {chosen!r}.")
        return Counterparts(self.load(self.keys[chosen]), stream)

    def _identified(self, message: Message) -> Message:
        """The message in this project's terms: codes by id, and annotators by today's names."""
        if not self.settings.former_names.keys().isdisjoint(message.by):
            message = replace(message, by=_renamed(message.by, self.settings.former_names))
        has_others = message.by or message.adjudicated or message.reference
        is_coded = message.codes or (has_others and any(x.codes for x in annotations_of(message)))
        if is_coded or self.codebook.renames_labels:
            return translated(message, self.codebook.identified)
        return message

    def _create(self, stream: Stream) -> None:
        name = origin = stream.origin or stream.id
        while name in self.keys:
            self.uses[origin] += 1
            name = numbered(origin, self.uses[origin])
        if name != origin:
            self.summary.warnings.append(
                f"The project has another stream called {origin!r}, so this one is {name!r}."
            )
        plain = tuple(map(as_stored, stream.messages))
        key, new = self.next_key(), replace(stream, id=name, messages=plain)
        columns = {"id": name, "origin": origin} | described(new)
        self.register(key, new.source_id, name, origin, columns["fingerprint"])
        write = StreamWrite(key, columns, [], self._decided(key, new, stream, {}))
        for row in message_rows(key, plain):
            write.messages.append(row)
            if self.ahead:
                self.ahead.add(row)
                write.unchanged += 1
        self.writes.put(key, write, len(plain))
        self.summary.stream_ids.append(name)
        self.summary.new_streams += 1
        self.summary.new_messages += len(plain)

    def _extend(self, stored: Stream, stream: Stream) -> None:
        key = self.keys[stored.id]
        log = self._log(key)
        result = merged(stored, stream, log, self.codebook)
        title, source_id = stored.title or stream.title, stored.source_id or stream.source_id
        accounts = {**stored.accounts, **stream.accounts}
        new = Stream(stored.id, result.messages, title, source_id=source_id, accounts=accounts)
        decided = self._decided(key, new, stream, log)
        if result.added or result.replaced or decided or title != stored.title:
            self._rewrite(key, stored, new, result, decided)
        if result.kept_text:
            self.summary.warnings.append(
                f"In {stored.id!r}, the file changes text that has decisions, so the stored text "
                f"stays. Messages ({len(result.kept_text)}): {', '.join(result.kept_text[:20])}."
            )
        added, updated = len(result.added), len(result.replaced)
        self.summary.stream_ids.append(stored.id)
        self.summary.extended_streams += bool(added)
        self.summary.new_messages += added
        self.summary.updated_messages += updated
        self.summary.known_messages += len(stream.messages) - added - updated

    def _rewrite(
        self, key: int, stored: Stream, new: Stream, result: Merged, decided: list[Row]
    ) -> None:
        write = self.writes[key] if key in self.writes else self._first_write(key, stored)
        pairs = enumerate(zip(stored.messages, new.messages, strict=False))
        first_change = next((n for n, (a, b) in pairs if a != b), len(stored.messages))
        write.unchanged = min(write.unchanged, first_change)
        columns = described(new)
        if new.messages == stored.messages:  # Open tabs need not load them again.
            del columns["edition"]
        write.columns |= columns
        write.messages = list(message_rows(key, new.messages))
        write.decisions += decided
        if write.before:
            write.before["added"] += result.added
            records = {m.id: stored_record(m) for m in result.replaced}
            write.before["records"] = records | write.before["records"]
            self.bases[key].messages.update(records, (row["message"] for row in decided))
        self.writes.put(key, write, len(new.messages))
        self.register(key, new.source_id, new.id, write.columns["fingerprint"])

    def _first_write(self, key: int, stored: Stream) -> StreamWrite:
        in_stream = sa.select(sa.func.max(decisions.c.seq)).filter_by(stream=key)
        self.bases[key] = basis = _Basis(self.connection.scalar(in_stream) or 0, set())
        before: Row = {"title": stored.title, "source_id": stored.source_id, "seq": basis.last_seq}
        before |= {"added": [], "records": {}}
        columns = {"id": stored.id, "edition": self.rows[key].edition}
        return StreamWrite(key, columns, [], [], before, len(stored.messages))

    def _log(self, key: int) -> Mapping[str, Logged]:
        """By message, with what this import has brought so far."""
        made = read_decisions(self.connection, decisions.c.stream == key)
        if key in self.writes:
            rows = self.writes[key].decisions
            made += (Decision(*(row.get(name, 0) for name in Decision._fields)) for row in rows)
        log: dict[str, dict[Item, dict[Layer, Any]]] = {}
        for row in made:
            log.setdefault(row.message, {}).setdefault(item_of(row), {})[layer_of(row)] = row.value
        return log

    def _decided(self, key: int, new: Stream, read: Stream, log: Mapping[str, Logged]) -> list[Row]:
        rows, left_out = imported_rows(key, new, read, log, self.codebook)
        self.summary.new_decisions += len(rows)
        if left_out:
            self.summary.warnings.append(
                f"In {new.id!r}, {left_out:,} of the file's decisions were left out: the annotator "
                "has decided otherwise here, or the text, its sentences or its order differ."
            )
        return rows


def _shelved(connection: sa.Connection) -> dict[int, sa.Row[Any]]:
    """What each stream is known by, and last its edition."""
    names = ("pk", "source_id", "id", "origin", "fingerprint", "edition")
    query = sa.select(*(streams.c[name] for name in names)).order_by(streams.c.pk)
    return {row.pk: row for row in connection.execute(query)}


def _renamed(by: Mapping[str, Annotation], today: Mapping[str, str]) -> dict[str, Annotation]:
    """A file may have one person under two names. On the same item, the later name's counts."""
    answers: dict[str, dict[Item, Any]] = defaultdict(dict)
    for name in (*(name for name in today if name in by), *(x for x in by if x not in today)):
        answers[today.get(name, name)] |= answers_of(by[name])
    return {name: annotation_of(found) or Annotation() for name, found in answers.items()}
