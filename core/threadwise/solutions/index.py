"""Cards in a SQLite file, with terms and vectors. It is a cache: deleting it loses nothing."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
import numpy as np
from numpy.typing import NDArray

from threadwise.errors import NotFoundError, ProjectError
from threadwise.solutions.card import Card, Outcome, Review
from threadwise.solutions.exchanges import Exchange
from threadwise.solutions.terms import terms

FIELDS = ("title", "problem", "resolution")
MOST_TERMS = 1000  # Of one field: a pasted log should not slow every search that meets it.

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS streams (id TEXT PRIMARY KEY, stamp TEXT, error TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT, message TEXT, standing INTEGER, review TEXT,
    time TEXT, hidden INTEGER, empty INTEGER, outcome_is_set INTEGER);
CREATE INDEX IF NOT EXISTS cards_by_place ON cards (stream, message);
CREATE INDEX IF NOT EXISTS cards_in_order ON cards (standing, time DESC, stream);
CREATE INDEX IF NOT EXISTS cards_set ON cards (outcome_is_set);
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE, card BLOB, exchange BLOB);
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE, digest BLOB, vector BLOB);
CREATE INDEX IF NOT EXISTS vectors_by_digest ON vectors (digest);
CREATE TABLE IF NOT EXISTS frequencies (term TEXT PRIMARY KEY, cards INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    title, problem, resolution, tokenize = "ascii tokenchars '._+#'");
"""
_STANDINGS = list(Outcome)
_GIVEN = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class CardFilter:
    """Which cards are wanted. An empty collection asks for all."""

    outcomes: Collection[Outcome] = ()
    reviews: Collection[Review] = ()
    streams: Collection[str] = ()
    since: date | None = None
    until: date | None = None  # That day included.
    hidden: bool = False  # The hidden and the empty cards, in place of the others.
    with_empty: bool = False

    def admits(self, card: Card) -> bool:
        day = (card.time or "")[:10]
        return (
            self.hidden == (card.hidden or (card.empty and not self.with_empty))
            and card.outcome in (self.outcomes or [card.outcome])
            and card.review in (self.reviews or [card.review])
            and card.stream in (self.streams or [card.stream])
            and (not self.since or day >= str(self.since))
            and (not self.until or "" < day <= str(self.until))
        )

    def where(self) -> tuple[str, list[Any]]:
        """`admits` as a condition on the table of cards, and its parameters."""
        conditions = {
            f"standing IN {_GIVEN}": self.outcomes and _json(map(_STANDINGS.index, self.outcomes)),
            f"review IN {_GIVEN}": self.reviews and _json(self.reviews),
            f"stream IN {_GIVEN}": self.streams and _json(self.streams),
            "time >= ?": self.since and str(self.since),
            "substr(time, 1, 10) <= ?": self.until and str(self.until),
        }
        used = {condition: value for condition, value in conditions.items() if value}
        aside = "hidden" if self.with_empty else "(hidden OR empty)"
        return " AND ".join([f"{aside} = ?", *used]), [self.hidden, *used.values()]


EVERY_RESULT = CardFilter()


@dataclass(frozen=True)
class IndexedCard:
    card: Card
    exchange: Exchange | None = None  # What it can be made again from, after a correction.
    digest: bytes = b""  # Of the texts behind its vector.
    vector: bytes = b""  # Half-precision floats, or none without the encoder.


@dataclass(frozen=True)
class StreamCards:
    """One stream's cards, and a stamp that says what they were made from."""

    stream: str
    stamp: str
    cards: Sequence[IndexedCard]
    error: str | None = None  # Why it has none.


@dataclass(frozen=True)
class CardTerms:
    outcome: Outcome
    fields: Mapping[str, list[str]]


class VectorTable(NamedTuple):
    keys: NDArray[np.int64]  # Ascending.
    vectors: NDArray[np.float32]


class CardIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._run = database, database.execute

    def stamps(self) -> dict[str, str]:
        return dict(self._run("SELECT id, stamp FROM streams"))

    def errors(self) -> dict[str, str]:
        return dict(self._run("SELECT id, error FROM streams WHERE error NOTNULL"))

    def fact(self, name: str) -> str:
        return next(self._run("SELECT value FROM facts WHERE name = ?", [name]), [""])[0]

    def note(self, name: str, value: str) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def update(
        self, entries: Sequence[StreamCards], *, over: Mapping[str, str] | None = None
    ) -> None:
        """Replace streams' cards, all at once or not at all.

        `over` is `stamps()` from before they were made. A stream whose stamp has moved on is left
        alone, as these cards would bury a later correction or bring back a deleted stream.
        """
        with self._writing() as changes:
            for x in entries:
                stored = self._run("SELECT stamp FROM streams WHERE id = ?", [x.stream]).fetchone()
                if over is not None and over.get(x.stream) != (stored and stored[0]):
                    continue
                self._remove(changes, "stream = ?", x.stream)
                self._run("REPLACE INTO streams VALUES (?, ?, ?)", (x.stream, x.stamp, x.error))
                for card in x.cards:
                    self._add(card, changes)

    def purge(self, streams: Iterable[str]) -> None:
        """Remove streams' cards, and their words from the file: FTS5 only marks them as deleted."""
        with self._writing() as changes:
            for stream in streams:
                self._remove(changes, "stream = ?", stream)
                self._run("DELETE FROM streams WHERE id = ?", [stream])
            self._run("INSERT INTO texts (texts) VALUES ('optimize')")
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def replace(self, indexed: IndexedCard) -> None:
        """Put one card in place of its older self, and mark its stream as corrected."""
        card = indexed.card
        with self._writing() as changes:
            if self._remove(changes, "stream = ? AND message = ?", card.stream, card.message):
                self._add(indexed, changes)
            self._run("UPDATE streams SET stamp = ? WHERE id = ?", (uuid4().hex, card.stream))

    def count(self, only: CardFilter = EVERY_RESULT) -> int:
        where, values = only.where()
        return self._run(f"SELECT count(*) FROM cards WHERE {where}", values).fetchone()[0]

    def size(self) -> int:
        return self._run("SELECT count(*) FROM cards").fetchone()[0]

    def streams(self, limit: int) -> list[str]:
        """The streams with the most cards that are not hidden."""
        query = (
            "SELECT stream FROM cards WHERE NOT hidden GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        )
        return [stream for (stream,) in self._run(query, [limit])]

    def cards(
        self, only: CardFilter = EVERY_RESULT, *, offset: int = 0, limit: int = -1
    ) -> Iterator[Card]:
        """Solved ones first, then the newest."""
        where, values = only.where()
        order = "ORDER BY standing, time DESC, stream, id"
        query = f"SELECT id FROM cards WHERE {where} {order} LIMIT ? OFFSET ?"
        return (self.card(key) for (key,) in self._run(query, [*values, limit, offset]))

    def card(self, key: int) -> Card:
        (record,) = self._run("SELECT card FROM records WHERE id = ?", [key]).fetchone()
        return msgspec.json.decode(record, type=Card)

    def find(self, stream: str, message: str) -> tuple[Card, Exchange]:
        """The card whose conversation holds a message, so that its address outlasts a new link."""
        select = "SELECT card, exchange FROM cards JOIN records USING (id) WHERE stream = ?"
        holding = f"{select} AND instr(exchange, ?)", (stream, _post_key(message))
        for query in ((f"{select} AND message = ?", (stream, message)), holding):
            if row := self._run(*query).fetchone():
                decode = msgspec.json.decode
                return decode(row[0], type=Card), decode(row[1], type=Exchange)
        raise NotFoundError("There is no such card. Its stream may have been deleted.")

    def outcomes_set(self) -> int:
        return self._run("SELECT count(*) FROM cards WHERE outcome_is_set = 1").fetchone()[0]

    def sample(self, *, outcome_is_set: bool, limit: int) -> list[tuple[str, str]]:
        """The streams and messages of some cards, scattered evenly and the same every time."""
        query = (
            "SELECT stream, message FROM cards WHERE outcome_is_set = ? AND NOT empty "
            "ORDER BY id * 2654435761 % 4294967296 LIMIT ?"
        )
        return self._run(query, (outcome_is_set, limit)).fetchall()

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many cards hold each term. Terms that none holds are left out."""
        query = f"SELECT term, cards FROM frequencies WHERE term IN {_GIVEN}"
        return dict(self._run(query, [_json(wanted)]))

    def keys(self, only: CardFilter, among: Iterable[int] | None = None) -> list[int]:
        where, values = only.where()
        if among is not None:
            where, values = f"{where} AND id IN {_GIVEN}", [*values, _json(among)]
        query = f"SELECT json_group_array(id) FROM cards WHERE {where}"
        return msgspec.json.decode(self._run(query, values).fetchone()[0])

    def matches(self, groups: Sequence[Sequence[str]], only: CardFilter, limit: int) -> list[int]:
        """The keys of the best cards, by BM25, that hold a term from every group."""
        where, values = only.where()
        rows = self._run(
            "SELECT id FROM texts CROSS JOIN cards ON id = texts.rowid "
            f"WHERE texts MATCH ? AND {where} ORDER BY bm25(texts, 4, 1, 0.5) LIMIT ?",
            (" AND ".join(map(_any_of, groups)), *values, limit),
        )
        return [key for (key,) in rows]

    def terms_of(self, keys: Iterable[int]) -> dict[int, CardTerms]:
        rows = self._run(
            f"SELECT id, standing, {', '.join(FIELDS)} FROM cards "
            f"CROSS JOIN texts ON id = texts.rowid WHERE id IN {_GIVEN}",
            [_json(keys)],
        )
        return {
            key: CardTerms(_STANDINGS[rank], dict(zip(FIELDS, map(str.split, texts), strict=True)))
            for key, rank, *texts in rows
        }

    def vector(self, digest: bytes) -> bytes:
        """A vector that was made from the same texts before, or none."""
        return next(self._run("SELECT vector FROM vectors WHERE digest = ?", [digest]), [b""])[0]

    def vectors(self, dimensions: int) -> VectorTable:
        """Every card's vector. They stay in memory, and after a change only new ones are read."""
        source, edition = (self.fact("file"), dimensions), self.fact("edition")
        with _loading:
            known_edition, table = _in_memory.get(source, ("", None))
            if table is None or known_edition != edition:
                table = self._read_vectors(table, dimensions)
                _in_memory.clear()
                _in_memory[source] = edition, table
            return table

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one state of the index, whatever another process writes meanwhile."""
        with self._database:
            self._run("BEGIN")
            yield

    def _read_vectors(self, known: VectorTable | None, dimensions: int) -> VectorTable:
        keys = np.array([key for (key,) in self._run("SELECT id FROM cards ORDER BY 1")], np.int64)
        vectors = np.zeros((len(keys), dimensions), np.float32)
        is_new = np.ones(len(keys), bool)
        if known:
            is_new = ~np.isin(keys, known.keys)
            vectors[~is_new] = known.vectors[np.isin(known.keys, keys)]
        query = f"SELECT id, vector FROM vectors WHERE id IN {_GIVEN} AND length(vector) = ?"
        rows = self._run(query, (_json(keys[is_new].tolist()), 2 * dimensions))
        while batch := rows.fetchmany(5000):
            found, blobs = zip(*batch, strict=True)
            halves = np.frombuffer(b"".join(blobs), np.float16).reshape(-1, dimensions)
            vectors[keys.searchsorted(found)] = halves
        return VectorTable(keys, vectors)

    @contextmanager
    def _writing(self) -> Iterator[Counter[str]]:
        """One transaction, with a tally of how many more cards hold each term."""
        changes: Counter[str] = Counter()
        with self._database:
            self._run("BEGIN IMMEDIATE")
            yield changes
            self._database.executemany(
                "INSERT INTO frequencies VALUES (?, ?) "
                "ON CONFLICT (term) DO UPDATE SET cards = cards + excluded.cards",
                sorted(changes.items()),
            )
            self._run(
                f"DELETE FROM frequencies WHERE cards = 0 AND term IN {_GIVEN}", [_json(changes)]
            )
            self.note("file", self.fact("file") or uuid4().hex)
            self.note("edition", uuid4().hex)

    def _add(self, indexed: IndexedCard, changes: Counter[str]) -> None:
        card, encode = indexed.card, msgspec.json.encode
        later = (x.text for x in card.problem if x.message != card.message)
        problem = "\n".join((card.summary, card.opening, *later))
        texts = (card.title, problem, "\n".join(step.text for step in card.resolution))
        fields = [terms(text)[:MOST_TERMS] for text in texts]
        facts = (card.stream, card.message, _STANDINGS.index(card.outcome), card.review.value)
        marks = (card.time, card.hidden, card.empty, card.outcome_is_set)
        insert = "INSERT INTO cards VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        key = self._run(insert, facts + marks).lastrowid
        self._run(
            "INSERT INTO records VALUES (?, ?, ?)", (key, encode(card), encode(indexed.exchange))
        )
        if indexed.vector:
            self._run("INSERT INTO vectors VALUES (?, ?, ?)", (key, indexed.digest, indexed.vector))
        insert = f"INSERT INTO texts (rowid, {', '.join(FIELDS)}) VALUES (?, ?, ?, ?)"
        self._run(insert, (key, *map(" ".join, fields)))
        changes.update(set().union(*fields))

    def _remove(self, changes: Counter[str], where: str, *values: str) -> int:
        for key in self._run(f"SELECT id FROM cards WHERE {where}", values).fetchall():
            fields = self._run(f"SELECT {', '.join(FIELDS)} FROM texts WHERE rowid = ?", key)
            changes.subtract(set(" ".join(fields.fetchone()).split()))
            self._run("DELETE FROM texts WHERE rowid = ?", key)
        return self._run(f"DELETE FROM cards WHERE {where}", values).rowcount


_in_memory: dict[tuple[str, int], tuple[str, VectorTable]] = {}  # Of the index last searched.
_loading = threading.Lock()


@contextmanager
def open_index(path: Path) -> Iterator[CardIndex]:
    """The index in a file, which any number of threads and processes may each open."""
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            yield CardIndex(database)
    except sqlite3.DatabaseError as error:
        raise ProjectError(
            f"The card index {path} cannot be used: {error}. "
            "It is only a cache, so you can delete it and it will be made again."
        ) from error


def _json(values: Iterable[object]) -> str:
    """Any number of values as the one parameter of `_GIVEN`."""
    return msgspec.json.encode(list(values)).decode()


def _post_key(message: str) -> bytes:
    """How a stored exchange names one of its posts."""
    return b'"message":' + msgspec.json.encode(message)


def _any_of(words: Iterable[str]) -> str:
    # A term never holds a quotation mark, so no query can reach FTS5's own syntax.
    return "(" + " OR ".join(f'"{word}"' for word in words) + ")"
