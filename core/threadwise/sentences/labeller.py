"""What every sentence labeller can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from threadwise.batching import batched
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import Discussion, discussions
from threadwise.sentences.estimate import Estimate, Leaning
from threadwise.sentences.states import States

Suggestions = list[tuple[LabelSuggestion, ...]]
"""One tuple a message, one suggestion a sentence."""

SHIPPED = Path(__file__).parent / "shipped"
STREAMS_AT_ONCE = 64
SENTENCES_AT_ONCE = 4000
TOP_FEATURES = 30


@dataclass(frozen=True)
class Labelling:
    """All that a labeller says of one stream."""

    suggestions: Suggestions
    chances: list[np.ndarray]
    """For each message, its sentences by `RICH.names`."""
    outcomes: dict[int, tuple[float, ...]]
    """The chances of solved, answered and open, under the position of each discussion's first
    message with a sentence. Only the `encoder` method judges outcomes."""


class Labeller(ABC):
    method: str
    states: States
    leaning: Leaning
    gives_confidence = True

    @abstractmethod
    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        """Each sentence's probability of each of the model's own labels."""

    @property
    def labels(self) -> frozenset[str]:
        """The labels that it can tell apart."""
        return frozenset(self.states)

    def units(self, stream: Stream) -> Stream:
        """The stream with the spans to be labelled as its sentences."""
        return stream

    def save(self, folder: Path) -> None:
        """Write the model as JSON and arrays. `sentences.load` reads it again."""
        raise NotImplementedError(f"The {self.method} rule has nothing to save.")

    def top_features(self) -> list[tuple[str, float]]:
        """The evidence that weighs most, heaviest first, each with its share of all weight."""
        return []

    def predict(
        self,
        stream: Stream,
        links: Links,
        *,
        labels: LabelSet = THREE,
        glossary: Sequence[str] = (),
    ) -> Suggestions:
        """A label for every sentence. The stream's own labels are never read."""
        return next(self.predict_many([stream], [links], labels=labels, glossary=glossary))

    def predict_many(
        self,
        streams: Iterable[Stream],
        links: Iterable[Links],
        *,
        labels: LabelSet = THREE,
        glossary: Sequence[str] = (),
    ) -> Iterator[Suggestions]:
        """`predict` for each stream, lazily and in batches, which is faster on short threads."""
        labellings = self.read_many(streams, links, labels=labels, glossary=glossary)
        return (labelling.suggestions for labelling in labellings)

    def read_many(
        self,
        streams: Iterable[Stream],
        links: Iterable[Links],
        *,
        labels: LabelSet = THREE,
        glossary: Sequence[str] = (),
    ) -> Iterator[Labelling]:
        """`predict_many`, with the chances and outcomes from the same pass."""
        pairs = zip(streams, links, strict=True)
        while some := list(islice(pairs, STREAMS_AT_ONCE)):
            labellings = [_blank(stream) for stream, _ in some]
            parts = (
                (labelling, discussion)
                for labelling, (stream, graph) in zip(labellings, some, strict=True)
                for discussion in discussions(self.units(stream), graph)
            )
            for batch in batched(parts, lambda part: len(part[1].sentences), SENTENCES_AT_ONCE):
                self._fill(batch, labels, glossary)
            yield from labellings

    def _fill(
        self, parts: list[tuple[Labelling, Discussion]], labels: LabelSet, glossary: Sequence[str]
    ) -> None:
        """Enter each discussion's results in the labelling of its stream."""
        estimate = self.estimate(Batch([discussion for _, discussion in parts]), glossary)
        chosen = estimate.choose(labels, self.leaning)
        confidences = estimate.chances_of(labels)[np.arange(len(chosen)), chosen].tolist()
        answers = zip(chosen.tolist(), confidences, strict=True)
        rich, row = estimate.chances_of(RICH), 0
        for n, (labelling, discussion) in enumerate(parts):
            if estimate.outcomes is not None:
                labelling.outcomes[discussion.positions[0]] = tuple(estimate.outcomes[n].tolist())
            for position, message in zip(discussion.positions, discussion.messages, strict=True):
                spans = message.sentences or ()
                labelling.suggestions[position] = tuple(
                    LabelSuggestion(
                        span.start, span.end, labels.names[x], y if self.gives_confidence else None
                    )
                    for span, (x, y) in zip(spans, answers, strict=False)
                )
                labelling.chances[position] = rich[row : row + len(spans)]
                row += len(spans)


def heaviest(names: Iterable[str], weights: np.ndarray) -> list[tuple[str, float]]:
    shares = zip(names, (weights / (weights.sum() or 1)).tolist(), strict=True)
    return sorted(shares, key=lambda pair: -pair[1])[:TOP_FEATURES]


def file_name(method: str) -> str:
    return f"sentences-{method}"


def _blank(stream: Stream) -> Labelling:
    size = len(stream.messages)
    return Labelling([()] * size, [np.zeros((0, len(RICH.names)))] * size, {})
