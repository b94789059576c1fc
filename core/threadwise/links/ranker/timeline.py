"""Finding and counting the rows that carry a key, such as an author's number.

The ranker asks this hundreds of times a message, so an answer takes a few look-ups and no search.
"""

import numpy as np

from threadwise.links.ranker.words import distinct


def only_if(holds: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The numbers where it holds, else -1. `np.where` branches, and takes several times as long."""
    return (numbers + 1) * holds - 1


class NumberSet:
    """Numbers from 0 to `limit` as one bit each, with a running count for every 64."""

    def __init__(self, numbers: np.ndarray, limit: int) -> None:
        self.bits = np.zeros(limit // 64 + 1, np.uint64)
        np.bitwise_or.at(self.bits, numbers >> 6, np.uint64(1) << _within_block(numbers))
        self.totals = np.bitwise_count(self.bits).cumsum(dtype=np.int64)

    def below(self, numbers: np.ndarray) -> np.ndarray:
        """How many members are smaller than each of `numbers`, which must be within the limit."""
        blocks = numbers >> 6
        not_smaller = np.bitwise_count(self.bits[blocks] >> _within_block(numbers))
        return self.totals[blocks] - not_smaller


class Timeline:
    """Events, each a key in a row, in order of key and then row. Negative keys match nothing.

    The event's row is its place in `keys`, unless `rows` is given. Repeated events count once.
    """

    def __init__(self, keys: np.ndarray, rows: np.ndarray | None = None) -> None:
        rows = np.arange(len(keys)) if rows is None else rows
        size = rows.max(initial=0) + 1
        keys, rows = np.divmod(distinct((keys * size + rows)[keys >= 0]), size)
        # A last key with no events stands for all that are absent, and ends every list.
        self.absent = keys.max(initial=0) + 1
        self.keys, self.rows = np.append(keys, self.absent), np.append(rows, -1)
        firsts = np.flatnonzero(np.diff(self.keys, prepend=-1))
        self.lane_keys = self.keys[firsts]
        self.lanes = NumberSet(self.lane_keys, self.absent)
        # Each key has a lane, from its first row to its last. The lanes are laid end to end.
        self.start = self.rows[firsts]
        self.stop = np.append(self.rows[firsts[1:] - 1] + 1, -1)
        ends = np.cumsum(self.stop - self.start)
        self.offset = ends - self.stop
        self.events = NumberSet(self.offset[self.lanes.below(keys)] + rows, ends[-1])

    def before(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The last row before each of `rows` that carries its key, or -1."""
        (found,) = self.places(keys, rows)
        return self._row(keys, found - 1)

    def after(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The first row after each of `rows` that carries its key, or -1."""
        (found,) = self.places(keys, rows + 1)
        return self._row(keys, found)

    def count(self, keys: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """How many rows in [start, stop) carry the key."""
        first, last = self.places(keys, start, stop)
        return last - first

    def places(self, keys: np.ndarray, *rows: np.ndarray) -> list[np.ndarray]:
        """For each array of rows, how many events come before the key in that row.

        An absent key comes after all events.
        """
        lane = self.lanes.below(keys.clip(0, self.absent))
        lane = only_if(self.lane_keys[lane] == keys, lane)
        offset, start, stop = self.offset[lane], self.start[lane], self.stop[lane]
        return [self.events.below(offset + np.minimum(np.maximum(x, start), stop)) for x in rows]

    def _row(self, keys: np.ndarray, places: np.ndarray) -> np.ndarray:
        return only_if(self.keys[places] == keys, self.rows[places])


def _within_block(numbers: np.ndarray) -> np.ndarray:
    return np.bitwise_and(numbers, 63, dtype=np.int64).view(np.uint64)
