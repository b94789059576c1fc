"""Seeded intervals that resample blocks, since neighbouring messages are not independent."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtrit

RESAMPLES = 1000
FEWEST_BLOCKS = 5
MOST_BLOCKS = 200  # Beyond this neighbours are merged, which bounds the cost and loses little.

Interval = tuple[float, float]


class Resamples:
    """Items in blocks, and how often each resample holds each block.

    Sums come with one value a row of `weights`. The first row is the sample itself, and the only
    one if there are no blocks, or fewer than FEWEST_BLOCKS.
    """

    def __init__(self, items: int, blocks: ArrayLike | None = None, *, seed: int = 0) -> None:
        self.block, self.size, self.weights = np.zeros(items, dtype=int), 1, np.ones((1, 1))
        if blocks is None:
            return
        numbers, block = np.unique(blocks, return_inverse=True)
        if len(numbers) >= FEWEST_BLOCKS:
            self.size = min(len(numbers), MOST_BLOCKS)
            self.block, self.weights = block * self.size // len(numbers), _weights(self.size, seed)

    def sums(self, values: ArrayLike) -> NDArray[np.float64]:
        """Of one value, or one row of values, an item."""
        rows = np.asarray(values, dtype=float)
        if self.size == 1:
            return np.asarray(rows.sum(axis=0, keepdims=True))
        in_blocks = np.zeros((self.size, *rows.shape[1:]))
        np.add.at(in_blocks, self.block, rows)
        return self.weights @ in_blocks

    def interval(self, values: ArrayLike, level: float = 0.95) -> Interval | None:
        """From a statistic's value on each row, leaving out NaN.

        Plain percentiles are too narrow on few blocks, so they are widened as far as Student's t
        is wider than the normal.
        """
        resampled = np.asarray(values, dtype=float)[1:]
        if not len(defined := resampled[np.isfinite(resampled)]):
            return None
        tail = ndtr(np.sqrt(self.size / (self.size - 1)) * stdtrit(self.size - 1, (1 - level) / 2))
        low, high = np.quantile(defined, [tail, 1 - tail]).tolist()
        return low, high


def interval(
    blocks: ArrayLike,
    statistic: Callable[[NDArray[np.float64]], float | None],
    *,
    level: float = 0.95,
    seed: int = 0,
) -> Interval | None:
    """The interval of `statistic`, which takes the sum of some rows of counts, one a block."""
    rows = np.asarray(blocks, dtype=float)
    if len(rows) < FEWEST_BLOCKS:
        return None
    sample = Resamples(len(rows), np.arange(len(rows)), seed=seed)
    values = np.array(list(map(statistic, sample.sums(rows))), dtype=float)
    return sample.interval(values, level)


@lru_cache(maxsize=8)
def _weights(size: int, seed: int) -> NDArray[np.float64]:
    draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.vstack([np.ones(size), draws])
