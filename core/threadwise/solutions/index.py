"""Cards in a SQLite file with a full-text index. It is a cache: deleting it loses nothing."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from threadwise.errors import ProjectError
from threadwise.solutions.card import Card, Outcome
from threadwise.solutions.terms import terms

FIELDS = ("title", "problem", "resolution")
MOST_TERMS = 1000  # Of one field: a pasted log should not slow every search that meets it.

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS streams (id TEXT PRIMARY KEY, stamp TEXT, error TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS cards (
    id INTEGER PRIMARY KEY, stream TEXT, standing INTEGER, time TEXT, record BLOB);
CREATE INDEX IF NOT EXISTS cards_by_stream ON cards (stream);
CREATE INDEX IF NOT EXISTS cards_in_order ON cards (standing, time DESC, stream);
CREATE TABLE IF NOT EXISTS frequencies (term TEXT PRIMARY KEY, cards INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    title, problem, resolution, outcome, tokenize = "ascii tokenchars '._+#'");
"""
_STANDINGS = list(Outcome)
_GIVEN = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class StreamCards:
    """One stream's cards, and a stamp that says what they were made from."""

    stream: str
    stamp: str
    cards: Sequence[Card]
    error: str | None = None  # Why it has none.


@dataclass(frozen=True)
class KeywordMatch:
    key: int  # For `CardIndex.card`.
    outcome: Outcome
    fields: Mapping[str, list[str]]  # The card's terms.


class CardIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def stamps(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT id, stamp FROM streams"))

    def errors(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT id, error FROM streams WHERE error NOTNULL"))

    def update(self, entries: Sequence[StreamCards] = (), *, remove: Iterable[str] = ()) -> None:
        """Replace and remove streams' cards, all at once or not at all."""
        run = self._database.execute
        changes: Counter[str] = Counter()
        with self._database:
            run("BEGIN IMMEDIATE")
            for stream in (*remove, *(entry.stream for entry in entries)):
                self._remove(stream, changes)
            for entry in entries:
                run(
                    "INSERT INTO streams VALUES (?, ?, ?)", (entry.stream, entry.stamp, entry.error)
                )
                for card in entry.cards:
                    self._add(card, changes)
            self._database.executemany(
                "INSERT INTO frequencies VALUES (?, ?) "
                "ON CONFLICT (term) DO UPDATE SET cards = cards + excluded.cards",
                sorted(changes.items()),
            )
            run(f"DELETE FROM frequencies WHERE cards = 0 AND term IN {_GIVEN}", _json(changes))

    def counts(self) -> dict[Outcome, int]:
        found = dict(self._database.execute("SELECT standing, count(*) FROM cards GROUP BY 1"))
        return {outcome: found.get(standing, 0) for standing, outcome in enumerate(Outcome)}

    def cards(
        self, outcomes: Collection[Outcome] = (), *, offset: int = 0, limit: int = -1
    ) -> Iterator[Card]:
        """Cards with any of the outcomes, or all: solved ones first, then the newest."""
        rows = self._database.execute(
            f"SELECT record FROM cards WHERE standing IN {_GIVEN} "
            "ORDER BY standing, time DESC, stream, id LIMIT ? OFFSET ?",
            (*_json(map(_STANDINGS.index, outcomes or Outcome)), limit, offset),
        )
        return (msgspec.json.decode(record, type=Card) for (record,) in rows)

    def card(self, key: int) -> Card:
        (record,) = self._database.execute(
            "SELECT record FROM cards WHERE id = ?", [key]
        ).fetchone()
        return msgspec.json.decode(record, type=Card)

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many cards hold each term. Terms that none holds are left out."""
        query = f"SELECT term, cards FROM frequencies WHERE term IN {_GIVEN}"
        return dict(self._database.execute(query, _json(wanted)))

    def matches(
        self, groups: Sequence[Sequence[str]], outcomes: Collection[Outcome], limit: int
    ) -> list[KeywordMatch]:
        """The best cards, by BM25, that hold a term from every group."""
        clauses = [f"{{{' '.join(FIELDS)}}}: {_any_of(group)}" for group in groups]
        if outcomes:
            clauses.append(f"outcome: {_any_of(outcomes)}")
        rows = self._database.execute(
            f"SELECT rowid, outcome, {', '.join(FIELDS)} FROM texts WHERE rowid IN ("
            "SELECT rowid FROM texts WHERE texts MATCH ? "
            "ORDER BY bm25(texts, 4, 1, 0.5, 0) LIMIT ?)",
            (" AND ".join(clauses), limit),
        )
        return [
            KeywordMatch(
                key, Outcome(outcome), dict(zip(FIELDS, map(str.split, fields), strict=True))
            )
            for key, outcome, *fields in rows
        ]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one state of the index, whatever another process writes meanwhile."""
        with self._database:
            self._database.execute("BEGIN")
            yield

    def _add(self, card: Card, changes: Counter[str]) -> None:
        later = (passage.text for passage in card.problem if passage.message != card.message)
        steps = (passage.text for passage in card.resolution)
        texts = (card.title, "\n".join((card.opening, *later)), "\n".join(steps))
        fields = [terms(text)[:MOST_TERMS] for text in texts]
        key = self._database.execute(
            "INSERT INTO cards VALUES (NULL, ?, ?, ?, ?)",
            (card.stream, _STANDINGS.index(card.outcome), card.time, msgspec.json.encode(card)),
        ).lastrowid
        self._database.execute(
            "INSERT INTO texts (rowid, title, problem, resolution, outcome) VALUES (?, ?, ?, ?, ?)",
            (key, *map(" ".join, fields), card.outcome.value),
        )
        changes.update(set().union(*fields))

    def _remove(self, stream: str, changes: Counter[str]) -> None:
        run = self._database.execute
        for key in run("SELECT id FROM cards WHERE stream = ?", [stream]).fetchall():
            fields = run(f"SELECT {', '.join(FIELDS)} FROM texts WHERE rowid = ?", key).fetchone()
            changes.subtract(set(" ".join(fields).split()))
            run("DELETE FROM texts WHERE rowid = ?", key)
        run("DELETE FROM cards WHERE stream = ?", [stream])
        run("DELETE FROM streams WHERE id = ?", [stream])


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


def _json(values: Iterable[object]) -> tuple[str]:
    """Any number of values as the one parameter of `_GIVEN`."""
    return (msgspec.json.encode(list(values)).decode(),)


def _any_of(words: Iterable[str]) -> str:
    # A term never holds a quotation mark, so no query can reach FTS5's own syntax.
    return "(" + " OR ".join(f'"{word}"' for word in words) + ")"
