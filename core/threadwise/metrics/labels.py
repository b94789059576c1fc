"""How many labels were right, and which were taken for which."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from threadwise.metrics.counts import Counts


def confusion(gold: Iterable[str | None], predicted: Iterable[str]) -> Counter[tuple[str, str]]:
    """The number of items for each (gold, predicted) pair. Items without gold are left out."""
    pairs = zip(gold, predicted, strict=True)
    return Counter((wanted, found) for wanted, found in pairs if wanted is not None)


def label_counts(gold: Iterable[str | None], predicted: Iterable[str]) -> dict[str, Counts]:
    """Each label's counts. Looking up a label that never occurs gives empty counts."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for (wanted, found), items in confusion(gold, predicted).items():
        counts[wanted] += Counts(correct=items if wanted == found else 0, gold=items)
        counts[found] += Counts(predicted=items)
    return counts
