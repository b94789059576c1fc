"""How well a labeller does on each label, pooled over streams."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Links, Stream
from threadwise.metrics.counts import ratio
from threadwise.metrics.labels import label_counts
from threadwise.sentences import Labeller, as_phrases

Level = Literal["sentence", "phrase"]


@dataclass(frozen=True)
class LabelScore:
    precision: float | None
    recall: float | None
    f1: float | None
    gold: int


@dataclass(frozen=True)
class LabellerScores:
    """Scores run from 0 to 1. None is undefined."""

    method: str
    level: Level
    items: int
    accuracy: float | None
    labels: dict[str, LabelScore]
    confusion: dict[str, dict[str, int]]  # By gold label, then by predicted label.

    @property
    def title(self) -> str:
        return self.method if self.level == "sentence" else f"{self.method}, on phrases"


@dataclass
class LabelTally:
    method: str
    labeller: Labeller
    level: Level = "sentence"
    labels: LabelSet = THREE
    glossary: tuple[str, ...] = ()
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, streams: Sequence[Stream], links: Sequence[Links]) -> None:
        if self.level == "phrase":
            streams = list(map(as_phrases, streams))
        found = self.labeller.predict_many(
            streams, links, labels=self.labels, glossary=self.glossary
        )
        for stream, suggestions in zip(streams, found, strict=True):
            for message, suggested in zip(stream.messages, suggestions, strict=True):
                for span, guess in zip(message.sentences or (), suggested, strict=False):
                    if (gold := self.labels.show(span.label or "")) in self.labels.names:
                        self.pairs[gold, guess.label] += 1

    def scores(self) -> LabellerScores:
        return labeller_scores(self.method, self.level, self.labels.names, self.pairs)


def labeller_scores(
    method: str, level: Level, names: Sequence[str], confusion: Counter[tuple[str, str]]
) -> LabellerScores:
    """From the number of items for each pair of gold and predicted label."""
    pairs = list(confusion.elements())
    counts = label_counts([gold for gold, _ in pairs], [found for _, found in pairs])
    return LabellerScores(
        method,
        level,
        items=len(pairs),
        accuracy=ratio(sum(gold == found for gold, found in pairs), len(pairs)),
        labels={n: LabelScore((c := counts[n]).precision, c.recall, c.f1, c.gold) for n in names},
        confusion={gold: {found: confusion[gold, found] for found in names} for gold in names},
    )
