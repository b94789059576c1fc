"""A trained labeller, corrected by a project's own gold."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack

from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import normalised, softmax
from threadwise.sentences.labeller import Labeller, read_model, write_model
from threadwise.sentences.states import States, kinds_of, states_of, translated
from threadwise.sentences.structure import as_matrix, glossary_terms, structure_columns
from threadwise.sentences.vocabulary import Vocabulary

DENSE_SCALE = 0.5  # With one penalty for all weights, a feature's scale is its freedom.
BIAS_SCALE = 2.0


@dataclass(frozen=True)
class Evidence:
    """What a correction can draw on."""

    states: States
    vocabulary: Vocabulary
    glossary: list[str]

    def read(self, batch: Batch, rich: np.ndarray) -> tuple[np.ndarray, csr_array, list[str]]:
        """The base's log-probabilities of the states, then the features and their names."""
        kinds = kinds_of(states_of(RICH))
        terms = glossary_terms(batch, self.glossary)
        columns = (
            {f"first opinion: {x}": column for x, column in zip(RICH.names, rich.T, strict=True)}
            | {
                f"certainty of {x}": np.log(column + 0.01) / 2 + 1
                for x, column in zip(THREE.names, (rich @ kinds).T, strict=True)
            }
            | structure_columns(batch, terms)
        )
        dense = np.c_[as_matrix(columns) * DENSE_SCALE, np.full(len(rich), BIAS_SCALE)]
        features = hstack([csr_array(dense), terms, self.vocabulary.words(batch)], format="csr")
        names = [
            *columns,
            "how common the label is",
            *(f"glossary: {term}" for term in self.glossary),
            *(f"words: {feature}" for feature in self.vocabulary.features),
        ]
        return np.log(rich @ self._inheritance() + 1e-4), features, names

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
    evidence: Evidence
    weights: np.ndarray
    leaning: Sequence[float]
    importance: list[tuple[str, float]]

    @property
    def method(self) -> str:  # type: ignore[override]
        return self.base.method

    def units(self, stream: Stream) -> Stream:
        return self.base.units(stream)

    def chances(self, batch: Batch, labels: LabelSet, glossary: Sequence[str]) -> np.ndarray:
        states = self.evidence.states
        rich = self.base.chances(batch, RICH, glossary)
        prior, features, _ = self.evidence.read(batch, rich)
        chances = softmax(prior + features @ self.weights)
        if set(labels.names) <= set(states):
            return translated(chances, states, labels)
        # The gold says nothing of these finer labels, so the base shares out each kind's chance.
        finer, kinds = translated(rich, states_of(RICH), labels), kinds_of(states_of(labels))
        factors = (chances @ kinds_of(states) + 1e-9) / (finer @ kinds + 1e-12)
        return normalised(finer * (factors @ kinds.T))

    def top_features(self) -> list[tuple[str, float]]:
        return [(name, share) for name, share in self.importance]

    def save(self, folder: Path) -> None:
        self.base.save(folder)
        settings = asdict(self.evidence) | {"leaning": self.leaning, "importance": self.importance}
        settings["wording"] = settings.pop("vocabulary")
        write_model(folder, f"{self.method}-adapted", settings, weights=self.weights)

    @classmethod
    def load(cls, base: Labeller, folder: Path) -> "Adapted":
        settings, arrays = read_model(folder, f"{base.method}-adapted")
        evidence = Evidence(
            settings["states"], Vocabulary(**settings["wording"]), settings["glossary"]
        )
        return cls(base, evidence, arrays["weights"], settings["leaning"], settings["importance"])
