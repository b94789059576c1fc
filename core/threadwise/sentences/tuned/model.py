"""The `encoder` labeller: a head over the fine-tuned encoder's vectors, averaged with `stacked`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from threadwise import encoder
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Stream
from threadwise.encoder import runtime
from threadwise.manifest import DamagedModelError, Manifest, check_features, read_model, write_model
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import softmax
from threadwise.sentences.discussions import Discussion
from threadwise.sentences.estimate import Estimate, Leaning
from threadwise.sentences.labeller import SHIPPED, Labeller, file_name
from threadwise.sentences.stacked.model import Stacked
from threadwise.sentences.states import states_of
from threadwise.sentences.structure import as_matrix, glossary_terms, structure_columns
from threadwise.sentences.tuned.passages import passages
from threadwise.sentences.tuned.surroundings import surroundings
from threadwise.text import with_sentences

CHANGES, HEAD = "encoder-changes.npz", "encoder-head.onnx"


@dataclass(frozen=True)
class Tuned(Labeller):
    """Its weights are too large to copy into each of a project's versions, which only name them."""

    weights: str  # Names the shipped CHANGES that it was made with.
    features: Sequence[str]
    leaning: Leaning
    stacked_share: float
    method = "encoder"
    states = states_of(RICH)

    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        columns = structure_columns(batch, glossary_terms(batch, glossary))
        stretches = surroundings(batch)
        check_features(self.features, [*columns, *stretches])
        inputs = {
            "vectors": self.vectors(batch.discussions),
            "structure": as_matrix(columns),
            "stretches": np.stack(list(stretches.values()), axis=1).astype(np.int64),
        }
        ends = np.cumsum([len(discussion.sentences) for discussion in batch.discussions])
        results = [
            self._head.run(
                ["labels", "outcome"], {x: rows[start:end] for x, rows in inputs.items()}
            )
            for start, end in zip([0, *ends], ends, strict=False)
        ]
        own = softmax(np.concatenate([labels for labels, _ in results]))
        other = self._stacked.estimate(batch, glossary).chances_of(RICH)
        return Estimate(
            self.states,
            own + self.stacked_share * (other - own),
            outcomes=softmax(np.array([outcome for _, outcome in results])),
            vectors=inputs["vectors"],
        )

    def vectors(self, discussions: Iterable[Discussion]) -> np.ndarray:
        """One row a sentence."""
        reader = tuned_encoder()
        return reader.read([part for each in discussions for part in passages(each, reader)])

    def stream_vectors(self, streams: Iterable[Stream]) -> Iterator[np.ndarray]:
        """Each stream is read in posting order, so that correcting a link changes no vector."""
        for stream in map(with_sentences, streams):
            spoken = tuple(n for n, message in enumerate(stream.messages) if message.sentences)
            yield self.vectors([Discussion(stream, spoken, {})] if spoken else [])

    def top_features(self) -> list[tuple[str, float]]:
        share = self.stacked_share
        rest = [(name, weight * share) for name, weight in self._stacked.top_features()]
        return [("the encoder's reading of the discussion", 1 - share), *rest]

    def save(self, folder: Path) -> None:
        settings = {"weights": self.weights, "leaning": self.leaning}
        constants = {"stacked_share": self.stacked_share}
        write_model(
            folder, file_name(self.method), Manifest(settings, tuple(self.features), constants)
        )

    @classmethod
    def load(cls, folder: Path) -> "Tuned":
        saved, shipped = (read_model(x, file_name(cls.method))[0] for x in (folder, SHIPPED))
        if saved.settings["weights"] != shipped.settings["weights"]:
            raise DamagedModelError("This model adapts another release's encoder. Retrain it.")
        share = saved.constants["stacked_share"]
        return cls(features=saved.features, stacked_share=share, **saved.settings)

    @cached_property
    def _head(self) -> Any:
        return runtime.session(SHIPPED / HEAD)

    @cached_property
    def _stacked(self) -> Stacked:
        return Stacked.load(SHIPPED)


def tuned_encoder() -> encoder.Encoder:
    return encoder.load(changes=SHIPPED / CHANGES)
