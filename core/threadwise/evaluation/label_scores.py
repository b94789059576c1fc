"""How well a labeller does on each label, pooled over streams."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Links, Stream
from threadwise.metrics.scores import Scores, score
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
    total: Scores = field(default_factory=Scores)

    def add(self, streams: Sequence[Stream], links: Sequence[Links]) -> None:
        if self.level == "phrase":
            streams = list(map(as_phrases, streams))
        found = self.labeller.predict_many(
            streams, links, labels=self.labels, glossary=self.glossary
        )
        pairs = []
        for stream, suggestions in zip(streams, found, strict=True):
            for message, suggested in zip(stream.messages, suggestions, strict=True):
                for span, guess in zip(message.sentences or (), suggested, strict=False):
                    if (gold := self.labels.show(span.label or "")) in self.labels.names:
                        pairs.append((gold, guess.label))
        self.total += score((gold for gold, _ in pairs), (guess for _, guess in pairs))

    def scores(self) -> LabellerScores:
        return labeller_scores(self.method, self.level, self.labels.names, self.total)


def labeller_scores(
    method: str, level: Level, names: Sequence[str], scores: Scores
) -> LabellerScores:
    confusion = {
        gold: {found: round(scores.confused(gold, found)) for found in names} for gold in names
    }
    return LabellerScores(
        method, level, round(scores.items), scores.accuracy, by_label(scores, names), confusion
    )


def by_label(scores: Scores, names: Sequence[str]) -> dict[str, LabelScore]:
    counts = {name: scores.by_code[name] for name in names}
    return {
        name: LabelScore(x.precision, x.recall, x.f1, round(x.gold)) for name, x in counts.items()
    }
