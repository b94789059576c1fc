"""What every sentence labeller can do."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from threadwise.batching import batched
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import Discussion, discussions
from threadwise.sentences.states import choose

Suggestions = list[tuple[LabelSuggestion, ...]]
"""One tuple a message, one suggestion a sentence."""

STREAMS_AT_ONCE = 64
SENTENCES_AT_ONCE = 4000
TOP_FEATURES = 30


class Labeller(ABC):
    method: str
    leaning: Sequence[float]  # Factors on the three labels' chances, tuned for F1.

    @abstractmethod
    def chances(self, batch: Batch, labels: LabelSet, glossary: Sequence[str]) -> np.ndarray:
        """Each sentence's probability of each label."""

    def decide(
        self, batch: Batch, labels: LabelSet, glossary: Sequence[str]
    ) -> Iterable[tuple[int, float | None]]:
        """Each sentence's label, as an index, and the confidence in it."""
        chances = self.chances(batch, labels, glossary)
        return with_confidence(choose(chances, labels, self.leaning), chances)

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
        pairs = zip(streams, links, strict=True)
        while some := list(islice(pairs, STREAMS_AT_ONCE)):
            parts = [discussions(self.units(stream), graph) for stream, graph in some]
            decisions = (
                decision
                for batch in _batches(d for part in parts for d in part)
                for decision in self.decide(batch, labels, glossary)
            )
            for (stream, _), part in zip(some, parts, strict=True):
                found: list[list[LabelSuggestion]] = [[] for _ in stream.messages]
                for discussion in part:
                    for n, span in discussion.sentences:
                        label, confidence = next(decisions)
                        found[discussion.positions[n]].append(
                            LabelSuggestion(span.start, span.end, labels.names[label], confidence)
                        )
                yield list(map(tuple, found))


def with_confidence(chosen: np.ndarray, chances: np.ndarray) -> Iterable[tuple[int, float]]:
    return zip(chosen.tolist(), chances[np.arange(len(chosen)), chosen].tolist(), strict=True)


def heaviest(names: Iterable[str], weights: np.ndarray) -> list[tuple[str, float]]:
    shares = zip(names, (weights / (weights.sum() or 1)).tolist(), strict=True)
    return sorted(shares, key=lambda pair: -pair[1])[:TOP_FEATURES]


def write_model(folder: Path, name: str, settings: dict[str, Any], **arrays: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model_path(folder, name).write_text(json.dumps(settings), encoding="utf-8")
    np.savez_compressed(model_path(folder, name).with_suffix(".npz"), **arrays)


def read_model(folder: Path, name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with np.load(model_path(folder, name).with_suffix(".npz"), allow_pickle=False) as arrays:
        return json.loads(model_path(folder, name).read_bytes()), dict(arrays)


def model_path(folder: Path, name: str) -> Path:
    return folder / f"sentences-{name}.json"


def _batches(parts: Iterable[Discussion]) -> Iterator[Batch]:
    return map(Batch, batched(parts, lambda part: len(part.sentences), SENTENCES_AT_ONCE))
