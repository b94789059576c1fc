"""Precision, recall and F1, from counts that are summed before they are divided."""

from dataclasses import dataclass


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True, slots=True)
class Counts:
    """Whole numbers, unless items are weighted. Pool several with `sum(counts, Counts())`."""

    correct: float = 0
    gold: float = 0
    predicted: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.gold + other.gold, self.predicted + other.predicted
        )

    @property
    def precision(self) -> float | None:
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float | None:
        return ratio(self.correct, self.gold)

    @property
    def f1(self) -> float | None:
        """2 correct / (gold + predicted): undefined only when both are empty."""
        return ratio(2 * self.correct, self.gold + self.predicted)
