"""The one scorer. Parents, labels and codes are all sets: one that was wanted, one that was found.

Wherever two figures for the same predictions can differ, the difference is an option here.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from threadwise.domain.stream import Links, Stream
from threadwise.metrics.counts import Counts, ratio

Average = Literal["micro", "macro", "weighted"]
"""F1 of the pooled counts; the mean of each code's F1; that mean, weighted by each code's gold."""

Value = str | Collection[Hashable]
"""One item's answer: a label, or any number of codes or parents."""


@dataclass(frozen=True)
class Scores:
    """The number of items for each pair of wanted and found sets. Pool several with `+`."""

    outcomes: Mapping[tuple[frozenset[Any], frozenset[Any]], float] = field(default_factory=dict)

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(Counter(self.outcomes) + Counter(other.outcomes))

    @property
    def items(self) -> float:
        return sum(self.outcomes.values())

    @property
    def accuracy(self) -> float | None:
        """The share of items whose two sets are equal."""
        right = (items for (wanted, found), items in self.outcomes.items() if wanted == found)
        return ratio(sum(right), self.items)

    @cached_property
    def by_code(self) -> Mapping[Any, Counts]:
        """Each code's counts. Looking up one that never occurs gives empty counts."""
        counts: dict[Any, Counts] = defaultdict(Counts)
        for (wanted, found), items in self.outcomes.items():
            for code in wanted | found:
                gold, predicted = code in wanted, code in found
                counts[code] += Counts(items * gold * predicted, items * gold, items * predicted)
        return counts

    @property
    def pooled(self) -> Counts:
        return sum(self.by_code.values(), Counts())

    def confused(self, wanted: Hashable, found: Hashable) -> float:
        """The items that should have had only the one code, and got only the other."""
        return self.outcomes.get((frozenset([wanted]), frozenset([found])), 0)

    def f1(
        self, average: Average = "micro", *, codes: Iterable[Hashable] | None = None
    ) -> float | None:
        """F1 over `codes`, by default all. Means leave out the codes that the gold lacks."""
        return f1_of(self.row(list(self.by_code) if codes is None else codes), average)

    def row(self, codes: Iterable[Hashable] | None = None) -> NDArray[np.float64]:
        """Correct, gold and predicted counts of each code, end to end; without `codes`, pooled.

        Rows can be summed and resampled, and `f1_of` scores the result.
        """
        counts = [self.pooled] if codes is None else [self.by_code[code] for code in codes]
        return np.array(list(map(astuple, counts)), dtype=float).ravel()


def f1_of(row: NDArray[np.float64], average: Average = "micro") -> float | None:
    """F1 from a sum of `Scores.row`s."""
    correct, gold, predicted = row.reshape(-1, 3).T
    if average == "micro":
        return Counts(float(correct.sum()), float(gold.sum()), float(predicted.sum())).f1
    if not (had := gold > 0).any():
        return None
    weights = gold[had] if average == "weighted" else None
    return float(np.average(2 * correct[had] / (gold + predicted)[had], weights=weights))


def score(
    wanted: Iterable[Value | None],
    found: Iterable[Value],
    *,
    weights: Iterable[float] | None = None,
) -> Scores:
    """Compare answers item by item. Items with None for gold are left out.

    An item counts as many times as its weight. Pass parents through `as_links`.
    """
    outcomes: dict[tuple[frozenset[Any], frozenset[Any]], float] = defaultdict(int)
    pairs = zip(wanted, found, strict=True)
    for (gold, guess), weight in zip(
        pairs, repeat(1) if weights is None else weights, strict=False
    ):
        if gold is not None:
            outcomes[_as_set(gold), _as_set(guess)] += weight
    return Scores(dict(outcomes))


def as_links(parents: Collection[Hashable]) -> Collection[Hashable]:
    """One message's parents as a value to score, in which having none is an answer too."""
    return parents or [None]


def score_links(gold: Links, predicted: Links) -> Scores:
    """Score the messages in `gold` as Kummerfeld et al. (2019) do. Codes are distances back.

    Starting a conversation is a link to oneself. A message that `predicted` lacks has all its
    links missed.
    """

    def distances(links: Links, child: int) -> list[int]:
        return [child - parent for parent in links[child] or [child]] if child in links else []

    return score((distances(gold, n) for n in gold), (distances(predicted, n) for n in gold))


def scored_links(stream: Stream, *, notices: bool = True) -> Links:
    """The stream's links, but for its first message, which can only start a conversation.

    Notices nearly always start one too. Kummerfeld et al. score them; Wang et al. have none, and
    without them the first message is the first that someone wrote.
    """
    counted = [n for n, message in enumerate(stream.messages) if notices or not message.notice]
    return {
        position: stream.links[position] for position in counted[1:] if position in stream.links
    }


def _as_set(value: Value) -> frozenset[Any]:
    return frozenset([value] if isinstance(value, str) else value)
