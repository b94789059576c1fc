"""Agreement beyond chance: (observed - expected) / (1 - expected), with three kinds of chance.

Categories are any hashable values. Given each item's block number, a figure comes with a seeded
95% interval that resamples those blocks.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack

from threadwise.metrics.bootstrap import Interval, Tallies, block_sums, interval

Ratings = Sequence[Sequence[Hashable]]
"""One sequence an annotator, with one category an item. None is a missing rating."""

NO_ITEMS = "No item was reviewed by everyone compared."
ONE_CATEGORY = "Every answer is the same, so chance alone would give full agreement."


@dataclass(frozen=True, slots=True)
class Figure:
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
) -> Figure:
    """Cohen's kappa, where chance follows each annotator's own use of the categories.

    Items that either annotator left as None are not counted.
    """
    one, other = _one_hot([first, second])
    both = one.sum(axis=1) * other.sum(axis=1)
    tallies = hstack([np.column_stack([both, (one * other).sum(axis=1)]), one, other], "csr")

    def score(totals: NDArray[np.float64]) -> Figure:
        items, agreed = totals[:2].tolist()
        ones, others = totals[2:].reshape(2, -1)
        return _beyond_chance(items, agreed, items, float(ones @ others), items * items)

    return estimate(tallies, score, counted=both > 0, blocks=blocks, seed=seed)


def binary_kappa(both: float, first: float, second: float, items: float) -> Figure:
    """Cohen's kappa on a yes-or-no question, from how often both, and each, said yes."""
    by_chance = first * second + (items - first) * (items - second)
    return _beyond_chance(items, items - first - second + 2 * both, items, by_chance, items * items)


def fleiss_kappa(ratings: Ratings, *, blocks: ArrayLike | None = None, seed: int = 0) -> Figure:
    """Fleiss' kappa over the items that every annotator rated. Chance pools all their ratings."""
    return _pooled(ratings, fewest=len(ratings), replacing=True, blocks=blocks, seed=seed)


def krippendorff_alpha(
    ratings: Ratings, *, blocks: ArrayLike | None = None, seed: int = 0
) -> Figure:
    """Krippendorff's nominal alpha over the items that two or more annotators rated.

    Chance draws two of all their ratings, without replacement.
    """
    return _pooled(ratings, fewest=2, replacing=False, blocks=blocks, seed=seed)


def estimate(
    tallies: Tallies,
    score: Callable[[NDArray[np.float64]], Figure],
    *,
    counted: NDArray[np.bool_] | slice = slice(None),
    blocks: ArrayLike | None = None,
    seed: int = 0,
) -> Figure:
    """Score the sum of the `counted` rows of `tallies`, with an interval if they have blocks."""
    tallies = tallies[counted]
    figure = score(tallies.sum(axis=0))
    if blocks is None or figure.value is None:
        return figure
    sums = block_sums(tallies, np.asarray(blocks)[counted])
    return replace(figure, interval=interval(sums, lambda totals: score(totals).value, seed=seed))


def _pooled(
    ratings: Ratings, *, fewest: int, replacing: bool, blocks: ArrayLike | None, seed: int
) -> Figure:
    first, *others = _one_hot(ratings)
    votes = sum(others, first)
    raters = votes.sum(axis=1)
    agreeing = ((votes * votes).sum(axis=1) - raters) / np.maximum(raters - 1, 1)
    tallies = hstack([np.column_stack([np.ones(len(raters)), agreeing, raters]), votes], "csr")

    def score(totals: NDArray[np.float64]) -> Figure:
        items, agreed, given = totals[:3].tolist()
        same_twice = 0 if replacing else given
        by_chance = float(totals[3:] @ totals[3:]) - same_twice
        return _beyond_chance(items, agreed, given, by_chance, given * given - same_twice)

    return estimate(tallies, score, counted=raters >= max(fewest, 2), blocks=blocks, seed=seed)


def _beyond_chance(
    items: float, agreed: float, out_of: float, by_chance: float, chances: float
) -> Figure:
    if not items:
        return Figure(0, None, why_undefined=NO_ITEMS)
    observed, expected = agreed / out_of, by_chance / chances
    if by_chance == chances:
        return Figure(round(items), None, observed, expected, why_undefined=ONE_CATEGORY)
    return Figure(round(items), (observed - expected) / (1 - expected), observed, expected)


def _one_hot(ratings: Ratings) -> list[csr_array]:
    """For each annotator, a matrix of items by categories."""
    categories: Iterable[Hashable] = dict.fromkeys(chain([None], *ratings))
    numbers = {category: number for number, category in enumerate(categories)}
    matrices = []
    for answers in ratings:
        columns = np.array([numbers[answer] for answer in answers], dtype=int)
        cells = (columns > 0).astype(float), columns, np.arange(len(columns) + 1)
        matrices.append(csr_array(cells, shape=(len(columns), len(numbers))))
    return matrices
