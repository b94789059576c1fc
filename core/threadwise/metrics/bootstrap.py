"""Seeded 95% intervals that resample blocks, since neighbouring messages are not independent."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.special import ndtr, stdtrit

RESAMPLES = 1000
FEWEST_BLOCKS = 5
MOST_BLOCKS = 200  # Beyond this neighbours are merged, which bounds the cost and loses little.

Interval = tuple[float, float]
Tallies: TypeAlias = NDArray[np.float64] | csr_array


def interval(
    blocks: ArrayLike, statistic: Callable[[NDArray[np.float64]], float | None], *, seed: int = 0
) -> Interval | None:
    """The 95% interval of `statistic`, given one row of counts a block.

    `statistic` takes the sum of some rows. Plain percentiles are too narrow on few blocks, so they
    are widened as far as Student's t is wider than the normal. Resamples on which the statistic is
    undefined are left out. None with fewer than FEWEST_BLOCKS blocks.
    """
    rows = np.asarray(blocks, dtype=float)
    size = min(len(rows), MOST_BLOCKS)
    if size < FEWEST_BLOCKS:
        return None
    rows = np.add.reduceat(rows, np.arange(size) * len(rows) // size)
    values = [x for x in map(statistic, _draws(size, seed) @ rows) if x is not None]
    if not values:
        return None
    tail = ndtr(np.sqrt(size / (size - 1)) * stdtrit(size - 1, 0.025))
    low, high = np.quantile(values, [tail, 1 - tail]).tolist()
    return low, high


def block_sums(tallies: Tallies, blocks: ArrayLike) -> NDArray[np.float64]:
    """One row a block, from one row an item and each item's block number."""
    numbers, block = np.unique(blocks, return_inverse=True)
    size = min(len(numbers), MOST_BLOCKS)
    cells = (block * size // max(len(numbers), 1), np.arange(len(block)))
    membership = csr_array((np.ones(len(block)), cells), shape=(size, len(block)))
    return (membership @ csr_array(tallies)).toarray()


@lru_cache(maxsize=8)
def _draws(size: int, seed: int) -> NDArray[np.float64]:
    """How often each resample holds each block."""
    generator = np.random.default_rng(seed)
    return generator.multinomial(size, np.full(size, 1 / size), RESAMPLES).astype(float)
