"""Agreement beyond chance: (observed - expected) / (1 - expected), with three kinds of chance.

Categories are any hashable values. Given each item's block number, a figure comes with a seeded
95% interval that resamples those blocks. Time and memory do not grow with the number of categories.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from threadwise.metrics.bootstrap import Interval, Resamples

Categories = Sequence[Sequence[Hashable]]
"""One sequence an annotator, with one category an item. None is a missing rating."""

Likeness = Callable[[Sequence[Any]], csr_array]
"""How alike every two of some categories are, from 0 to 1."""

Sums = NDArray[np.float64]

NO_ITEMS = "No item was reviewed by everyone compared."
ONE_CATEGORY = "Every answer is the same, so chance alone would give full agreement."


@dataclass(frozen=True)
class Coefficient:
    """A score, with what a reader needs to judge it."""

    items: int
    value: float | None
    observed: float | None = None
    expected: float | None = None
    interval: Interval | None = None
    why_undefined: str | None = None


def cohen_kappa(
    first: Sequence[Hashable],
    second: Sequence[Hashable],
    *,
    blocks: ArrayLike | None = None,
    seed: int = 0,
) -> Coefficient:
    """Cohen's kappa, where chance follows each annotator's own use of the categories.

    Items that either annotator left as None are not counted.
    """
    (one, other), categories, sample = _rated([first, second], 2, blocks, seed)
    items = sample.sums(np.ones(len(one)))
    if sample.size == 1:  # A crowd has thousands of pairs, and sparse matrices are slow to set up.
        uses = (np.bincount(x, minlength=len(categories)) for x in (one, other))
        by_chance = np.array([np.dot(*uses)], dtype=float)
    else:
        ones, others = (
            _counts(sample.block, x, (sample.size, len(categories))) for x in (one, other)
        )
        by_chance = _pairings(sample, ones @ others.T)
    return _beyond_chance(sample, items, sample.sums(one == other), items, by_chance, items**2)


def binary_kappa(
    tallies: ArrayLike, *, blocks: ArrayLike | None = None, seed: int = 0
) -> Coefficient:
    """Cohen's kappa on yes-or-no questions.

    A row of `tallies` says how often both said yes, the first, the second, and out of how many.
    """
    rows = np.asarray(tallies, dtype=float).reshape(-1, 4)
    sample = Resamples(len(rows), blocks, seed=seed)
    both, first, second, items = sample.sums(rows).T
    by_chance = first * second + (items - first) * (items - second)
    agreed = items - first - second + 2 * both
    return _beyond_chance(sample, items, agreed, items, by_chance, items**2)


def fleiss_kappa(
    ratings: Categories, *, blocks: ArrayLike | None = None, seed: int = 0
) -> Coefficient:
    """Fleiss' kappa over the items that every annotator rated. Chance pools all their ratings."""
    return _pooled(*_rated(ratings, max(len(ratings), 2), blocks, seed), replacing=True)


def krippendorff_alpha(
    ratings: Categories,
    *,
    likeness: Likeness | None = None,
    blocks: ArrayLike | None = None,
    seed: int = 0,
) -> Coefficient:
    """Krippendorff's alpha over the items that two or more annotators rated.

    Chance draws two of all their ratings, without replacement. The distance is 1 - `likeness`,
    and nominal without it.
    """
    return _pooled(*_rated(ratings, 2, blocks, seed), replacing=False, likeness=likeness)


def masi(sets: Sequence[Collection[Hashable]]) -> csr_array:
    """Passonneau's MASI likeness of distinct sets: Jaccard's index, times 1 for the same set, 2/3
    where one holds the other, and 1/3 where they only overlap. The empty set is like itself alone.
    """
    numbers = {member: n for n, member in enumerate(set().union(*sets))}
    sizes = np.array(list(map(len, sets)), dtype=int)
    members = np.array([numbers[member] for each in sets for member in each], dtype=int)
    holds = _counts(np.repeat(np.arange(len(sets)), sizes), members, (len(sets), len(numbers)))
    shared = (holds @ holds.T).tocoo()
    apart = shared.row != shared.col
    row, column, common = shared.row[apart], shared.col[apart], shared.data[apart]
    weight = np.where(common == np.minimum(sizes[row], sizes[column]), 2 / 3, 1 / 3)
    alike = weight * common / (sizes[row] + sizes[column] - common)
    return csr_array((alike, (row, column)), shape=shared.shape) + _identity(len(sets))


def _rated(
    ratings: Categories, fewest: int, blocks: ArrayLike | None, seed: int
) -> tuple[NDArray[np.int64], list[Hashable], Resamples]:
    """The items with enough ratings, as numbers into the categories. -1 is a missing rating."""
    categories = list(dict.fromkeys(chain([None], *ratings)))
    number = {category: n - 1 for n, category in enumerate(categories)}
    numbers = np.array([[number[x] for x in own] for own in ratings], dtype=int)
    kept = (numbers >= 0).sum(axis=0) >= fewest
    in_blocks = None if blocks is None else np.asarray(blocks)[kept]
    return numbers[:, kept], categories[1:], Resamples(kept.sum(), in_blocks, seed=seed)


def _pooled(
    numbers: NDArray[np.int64],
    categories: list[Hashable],
    sample: Resamples,
    *,
    replacing: bool,
    likeness: Likeness | None = None,
) -> Coefficient:
    given = numbers >= 0
    item, raters = given.nonzero()[1], given.sum(axis=0)
    alike = likeness(categories) if likeness else _identity(len(categories))
    votes = _counts(item, numbers[given], (len(raters), len(categories)))
    agreeing = (((votes @ alike) * votes).sum(axis=1) - raters) / (raters - 1)
    in_blocks = _counts(sample.block[item], numbers[given], (sample.size, len(categories)))
    items, agreed, total = map(sample.sums, (np.ones(len(raters)), agreeing, raters))
    same_twice = 0 if replacing else total
    by_chance = _pairings(sample, in_blocks @ alike @ in_blocks.T) - same_twice
    return _beyond_chance(sample, items, agreed, total, by_chance, total**2 - same_twice)


def _counts(rows: ArrayLike, columns: NDArray[np.int64], shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(columns)), (rows, columns)), shape=shape)


def _identity(size: int) -> csr_array:
    return _counts(np.arange(size), np.arange(size), (size, size))


def _pairings(sample: Resamples, between_blocks: csr_array) -> Sums:
    """The pairs of like ratings in each resample, from those between every two blocks."""
    return np.asarray(((sample.weights @ between_blocks.toarray()) * sample.weights).sum(axis=1))


def _beyond_chance(
    sample: Resamples, items: Sums, agreed: Sums, out_of: Sums, by_chance: Sums, chances: Sums
) -> Coefficient:
    if not (count := round(items[0])):
        return Coefficient(0, None, why_undefined=NO_ITEMS)
    with np.errstate(divide="ignore", invalid="ignore"):
        observed, expected = agreed / out_of, by_chance / chances
        values = (observed - expected) / (1 - expected)
    shares = float(observed[0]), float(expected[0])
    if by_chance[0] == chances[0]:
        return Coefficient(count, None, *shares, why_undefined=ONE_CATEGORY)
    return Coefficient(count, float(values[0]), *shares, sample.interval(values))
