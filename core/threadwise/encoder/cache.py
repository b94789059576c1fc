"""Vectors that need not be worked out again: the latest in memory, and a project's on disk."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from cachetools import LRUCache

BYTES_IN_MEMORY = 32 << 20
ROWS_ON_DISK = 300_000  # The oldest go first.

_recent: LRUCache[bytes, bytes] = LRUCache(BYTES_IN_MEMORY, getsizeof=len)
_lock = threading.Lock()
_file: ContextVar[Path | None] = ContextVar("vector cache", default=None)


@contextmanager
def cached_in(folder: Path) -> Iterator[None]:
    """Inside this block, on this thread, every encoder also keeps its vectors in `folder`.

    They are filed under digests, with no text. The folder may be deleted at any time.
    """
    token = _file.set(folder / "vectors.sqlite")
    try:
        yield
    finally:
        _file.reset(token)


def recall(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    with _lock:
        found = {key: _recent[key] for key in keys if key in _recent}
    if file := _file.get():
        with _forgiving(file), _database(file) as database:
            for key in set(keys) - found.keys():
                found.update(database.execute("SELECT * FROM vectors WHERE key = ?", [key]))
    return found


def remember(vectors: Mapping[bytes, bytes]) -> None:
    with _lock:
        _recent.update(vectors)
    if file := _file.get():
        with _forgiving(file), _database(file) as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())
            oldest_kept = f"(SELECT max(rowid) FROM vectors) - {ROWS_ON_DISK}"
            database.execute(f"DELETE FROM vectors WHERE rowid <= {oldest_kept}")


def forget() -> None:
    """Empty the memory, as a timing must."""
    with _lock:
        _recent.clear()


@contextmanager
def _database(file: Path) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vectors BLOB)")
        database.execute("BEGIN")
        yield database


@contextmanager
def _forgiving(file: Path) -> Iterator[None]:
    """A cache that is locked, full or damaged costs time, and never a result."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        logging.getLogger(__name__).warning("Working without the vector cache: %s", error)
        if type(error) is sqlite3.DatabaseError:  # Its subclasses are passing troubles.
            with suppress(OSError):
                file.unlink()
