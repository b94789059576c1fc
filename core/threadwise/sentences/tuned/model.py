"""The `encoder` labeller: a head over the fine-tuned encoder's vectors, averaged with `stacked`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from threadwise import encoder
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Stream
from threadwise.encoder import runtime
from threadwise.manifest import Manifest, check_features, read_model, write_model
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
SHIPPED_CHANGES = SHIPPED / CHANGES


@dataclass(frozen=True)
class Tuned(Labeller):
    folder: Path  # Holds CHANGES and HEAD.
    stacked: Stacked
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
            "vectors": _vectors(batch.discussions, self.folder / CHANGES),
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
        other = self.stacked.estimate(batch, glossary).chances_of(RICH)
        return Estimate(
            self.states,
            own + self.stacked_share * (other - own),
            outcomes=softmax(np.array([outcome for _, outcome in results])),
            vectors=inputs["vectors"],
        )

    def top_features(self) -> list[tuple[str, float]]:
        share = self.stacked_share
        rest = [(name, weight * share) for name, weight in self.stacked.top_features()]
        return [("the encoder's reading of the discussion", 1 - share), *rest]

    def save(self, folder: Path) -> None:
        self.stacked.save(folder)
        constants = {"stacked_share": self.stacked_share}
        manifest = Manifest({"leaning": self.leaning}, tuple(self.features), constants)
        parts = self.folder / CHANGES, self.folder / HEAD
        write_model(folder, file_name(self.method), manifest, *parts)

    @classmethod
    def load(cls, folder: Path) -> "Tuned":
        saved = read_model(folder, file_name(cls.method))[0]
        leaning, share = saved.settings["leaning"], saved.constants["stacked_share"]
        return cls(folder, Stacked.load(folder), saved.features, leaning, share)

    @cached_property
    def _head(self) -> Any:
        return runtime.session((self.folder / HEAD).read_bytes())


def sentence_vectors(stream: Stream, changes: Path = SHIPPED_CHANGES) -> np.ndarray:
    """The fine-tuned encoder's vector of each sentence of `with_sentences(stream)`, in context.

    The stream is read in posting order, so that correcting a link changes no vector. Rows are not
    of unit length.
    """
    stream = with_sentences(stream)
    spoken = tuple(n for n, message in enumerate(stream.messages) if message.sentences)
    return _vectors([Discussion(stream, spoken, {})] if spoken else [], changes)


def _vectors(discussions: Iterable[Discussion], changes: Path) -> np.ndarray:
    reader = encoder.load(changes=changes)
    return reader.read([part for each in discussions for part in passages(each, reader)])
