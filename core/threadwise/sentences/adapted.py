"""A trained labeller, corrected by a project's own gold."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from threadwise.domain.labels import RICH, THREE
from threadwise.domain.stream import Stream
from threadwise.manifest import Manifest, check_features, read_model, write_model
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import softmax
from threadwise.sentences.estimate import Estimate, Leaning, leaning_from
from threadwise.sentences.labeller import Labeller, file_name
from threadwise.sentences.states import States, kinds_of, states_of
from threadwise.sentences.structure import Columns, as_matrix, glossary_terms, structure_columns
from threadwise.sentences.vocabulary import Vocabulary


@dataclass(frozen=True)
class Scales:
    """With one penalty for all weights, a feature's scale is its freedom. Zero leaves it out."""

    prior: float = 1.0
    opinion: float = 0.5
    structure: float = 0.15
    bias: float = 2.0
    context: float = 0.5
    sentence_vector: float = 0.2
    message_vector: float = 0.1


FORMAT_1_SCALES = Scales(1.0, 0.5, 0.5, 2.0, 0.0, 0.0, 0.0)
FROM_SCRATCH = Scales(prior=0.0, opinion=0.0, structure=0.5, context=0.0)


class Clues(NamedTuple):
    """What an adjustment draws on, one row a sentence. Weights are for `dense`, then `sparse`."""

    prior: np.ndarray  # The base's log-probabilities of the states.
    dense: np.ndarray
    sparse: csr_array

    def rows(self, chosen: np.ndarray) -> "Clues":
        return Clues(self.prior[chosen], self.dense[chosen], self.sparse[chosen])

    def chances(self, weights: np.ndarray) -> np.ndarray:
        dense, sparse = np.split(weights.astype(np.float32), [self.dense.shape[1]])
        return softmax(self.prior + self.dense @ dense + self.sparse @ sparse)


@dataclass(frozen=True)
class Adjustment:
    """How clues are gathered for one adapted model."""

    states: States
    vocabulary: Vocabulary
    glossary: list[str]
    scales: Scales
    centre: np.ndarray | None  # The mean vector of the gold, where the base has vectors.

    def clues(self, batch: Batch, first: Estimate) -> tuple[Clues, dict[str, int]]:
        """The clues, and the name and width of each block of `dense`."""
        rich, terms = first.chances_of(RICH), glossary_terms(batch, self.glossary)
        columns = self._columns(batch, rich, terms, first.vectors)
        clues = Clues(
            np.log(rich @ self._inheritance() + 1e-4) * self.scales.prior,
            as_matrix(columns),
            hstack([terms, self.vocabulary.words(batch)], format="csr", dtype=np.float32),
        )
        return clues, {name: block.size // len(block) for name, block in columns.items()}

    def _columns(
        self, batch: Batch, rich: np.ndarray, terms: csr_array, vectors: np.ndarray | None
    ) -> Columns:
        scales = self.scales
        certainty = np.log(rich @ kinds_of(states_of(RICH)) + 0.01) / 2 + 1
        opinions = {f"first opinion: {x}": y for x, y in zip(RICH.names, rich.T, strict=True)}
        opinions |= {f"certainty of {x}": y for x, y in zip(THREE.names, certainty.T, strict=True)}
        groups = [
            (scales.opinion, opinions),
            (scales.structure, structure_columns(batch, terms)),
            (scales.bias, {"how common the label is": np.ones(len(rich))}),
            (scales.context, {"first opinions of its message": batch.message_means(rich) * 2}),
        ]
        if vectors is not None and self.centre is not None:
            own = vectors - self.centre
            groups.append((scales.sentence_vector, {"the sentence's meaning": own}))
            groups.append((scales.message_vector, {"its message's": batch.message_means(own)}))
        return {name: x * scale for scale, group in groups if scale for name, x in group.items()}

    def _inheritance(self) -> np.ndarray:
        """Rich labels by states. Each goes to its namesake, or else to all states of its kind."""
        is_same = np.array([[name == state for state in self.states] for name in RICH.names])
        is_kin = kinds_of(states_of(RICH)) @ kinds_of(self.states).T
        is_new = np.array([state not in RICH.names for state in self.states])
        has_heir = is_same.any(axis=1, keepdims=True)
        shares = is_same + is_kin * np.where(has_heir, is_new / 2, 1)
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class Adapted(Labeller):
    """A linear layer that is added to the base's log-probabilities. At zero it changes nothing."""

    base: Labeller
    adjustment: Adjustment
    features: Sequence[str]  # Format 1 did not record them.
    weights: np.ndarray
    leaning: Leaning
    importance: list[tuple[str, float]]

    @property
    def method(self) -> str:  # type: ignore[override]
        return self.base.method

    @property
    def states(self) -> States:  # type: ignore[override]
        return self.adjustment.states

    @property
    def labels(self) -> frozenset[str]:
        return self.base.labels | set(self.states)

    def units(self, stream: Stream) -> Stream:
        return self.base.units(stream)

    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        first = self.base.estimate(batch, glossary)
        clues, blocks = self.adjustment.clues(batch, first)
        check_features(self.features or blocks, blocks)
        chances = clues.chances(self.weights)
        return Estimate(self.states, chances, first.chances_of(RICH), first.outcomes)

    def top_features(self) -> list[tuple[str, float]]:
        return [(name, share) for name, share in self.importance]

    def save(self, folder: Path) -> None:
        self.base.save(folder)
        adjustment = self.adjustment
        settings = {
            "states": self.states,
            "wording": asdict(adjustment.vocabulary),
            "glossary": adjustment.glossary,
            "leaning": self.leaning,
            "importance": self.importance,
        }
        manifest = Manifest(settings, tuple(self.features), asdict(adjustment.scales))
        arrays = {} if adjustment.centre is None else {"centre": adjustment.centre}
        write_model(folder, _name(self.base), manifest, weights=self.weights, **arrays)

    @classmethod
    def over(cls, base: Labeller, folder: Path) -> Labeller:
        """`base` with the adjustment that is saved in `folder`, if there is one."""
        if not any(folder.glob(f"{_name(base)}.*")):
            return base
        manifest, arrays = read_model(folder, _name(base))
        saved = manifest.settings
        adjustment = Adjustment(
            saved["states"],
            Vocabulary(**saved["wording"]),
            saved["glossary"],
            FORMAT_1_SCALES if manifest.format == 1 else Scales(**manifest.constants),
            arrays.get("centre"),
        )
        leaning, weights = leaning_from(saved["leaning"]), arrays["weights"]
        return cls(base, adjustment, manifest.features, weights, leaning, saved["importance"])


def _name(base: Labeller) -> str:
    return file_name(f"{base.method}-adapted")
