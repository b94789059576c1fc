"""Adding streams to a project: all of them, or none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Sized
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
from threadwise.store.merging import as_stored, merged
from threadwise.store.project import Project
from threadwise.store.recognising import Namesakes, fingerprint, is_same_stream
from threadwise.store.rows import message_row, new_stamp, read_decisions, read_streams
from threadwise.store.schema import decisions, messages, streams
from threadwise.store.settings import read_settings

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
        job.finish()
    return job.summary


class _Import:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.summary = ImportSummary()
        settings = read_settings(connection)
        self.codebook, self.former_names = settings.codebook, settings.former_names
        self.pending: dict[sa.Table, list[dict[str, Any]]] = {
            streams: [],
            messages: [],
            decisions: [],
        }
        self.keys: dict[str, int] = {}
        self.names: dict[int, set[str]] = defaultdict(set)  # Ids and fingerprints.
        self.namesakes: dict[str, Namesakes] = defaultdict(Namesakes)
        self.uses: Counter[str] = Counter()
        self.latest: tuple[int, Stream] | None = None  # Spares loading a match a second time.
        query = sa.select(streams.c.pk, streams.c.id, streams.c.origin, streams.c.fingerprint)
        for key, name, *others in connection.execute(query.order_by(streams.c.pk)):
            self._register(key, name, *others)
        self.next_key = count(max(self.keys.values(), default=0) + 1).__next__

    def add(self, stream: Stream) -> None:
        is_new_project = not (self.keys or to_definitions(self.codebook))
        self.codebook = codebook_of([stream], None if is_new_project else self.codebook)
        stream = replace(stream, messages=tuple(map(self._identified, stream.messages)))
        if (key := self._copy_of(stream)) is None:
            self._create(stream)
        else:
            self._extend(key, stream)
        if len(self.pending[messages]) >= ROWS_A_FLUSH:
            self.flush()

    def finish(self) -> None:
        self.flush()
        store_revision(self.connection, "Added the schemes and codes of an import", self.codebook)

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

    def flush(self) -> None:
        for table, rows in self.pending.items():
            if rows:
                self.connection.execute(table.insert(), rows)
                rows.clear()

    def _register(self, key: int, name: str, *others: str) -> None:
        self.keys[name] = key
        self.names[key] |= {name, *others}
        for known in self.names[key]:
            self.namesakes[known].add(key)

    def _load(self, key: int) -> Stream:
        if not (self.latest and self.latest[0] == key):
            self.flush()
            rows = self.connection.execute(streams.select().filter_by(pk=key)).all()
            self.latest = key, next(read_streams(self.connection, rows))
        return self.latest[1]

    def _copy_of(self, stream: Stream) -> int | None:
        """The key of the stored stream that this is a copy of."""
        names = {stream.origin or stream.id: False}
        if stream.named_after_file:
            names[fingerprint(stream)] = True
        for name, renamed in names.items():
            if name in self.namesakes:
                for key, stored in self.namesakes[name].likeliest(stream, self._load):
                    if is_same_stream(stored, stream, renamed=renamed):
                        return key
        return None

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
        key, described = self.next_key(), _described(new)
        self._register(key, name, origin, described["fingerprint"])
        self.pending[streams].append({"pk": key, "id": name, "origin": origin} | described)
        self._queue_messages(key, new)
        self._queue_decisions(key, new, stream, ())
        self.summary.stream_ids.append(name)
        self.summary.new_streams += 1
        self.summary.new_messages += len(new.messages)

    def _extend(self, key: int, stream: Stream) -> None:
        stored, self.latest = self._load(key), None
        log = read_decisions(self.connection, decisions.c.stream == key)
        result = merged(stored, stream, {decision.message for decision in log})
        new = Stream(stored.id, result.messages, stored.title or stream.title)
        decided_more = self._queue_decisions(key, new, stream, log)
        update = streams.update().filter_by(pk=key)
        if result.added or result.updated or new.title != stored.title:
            self.connection.execute(messages.delete().filter_by(stream=key))
            self._queue_messages(key, new)
            move_assignments(self.connection, key, stored, new)
            self.connection.execute(update, described := _described(new))
            self._register(key, new.id, described["fingerprint"])
        elif decided_more:
            self.connection.execute(update, {"revision": new_stamp()})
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
        self, key: int, new: Stream, read: Stream, log: Sequence[Decision]
    ) -> bool:
        rows, left_out = imported_rows(key, new, read, log)
        self.pending[decisions] += rows
        self.summary.new_decisions += len(rows)
        if left_out:
            self.summary.warnings.append(
                f"In {new.id!r}, {left_out:,} of the file's decisions were left out: the annotator "
                "has decided otherwise here, or the text, its sentences or its order differ."
            )
        return bool(rows)


def _described(stream: Stream) -> dict[str, Any]:
    """The columns of `streams` that follow from the messages."""
    first_text = next((m.text for m in stream.messages if m.text and not m.notice), "")
    opening = " ".join(first_text[:400].replace("\0", " ").split())[:200]
    return {
        "fingerprint": fingerprint(stream),
        "title": stream.title,
        "opening": opening,
        "haystack": f"{stream.id} {stream.title or ''} {opening}".casefold(),
        "size": len(stream.messages),
        "sentences": sum(len(message.sentences or ()) for message in stream.messages),
        "edition": new_stamp(),
        "revision": new_stamp(),
    }
