"""What a model makes of a batch, and how that becomes one label a sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from threadwise.domain.labels import COLLAPSED, RICH, LabelSet
from threadwise.sentences.crf import normalised
from threadwise.sentences.states import States, kinds_of, shown_as, states_of, translated

OUTCOMES = ("solved", "answered", "open")

Leaning = Mapping[str, float]
"""Factors on chances, tuned for F1: on a label, on a whole kind ("kind:PROBLEM"), and on a label
once its kind has been chosen ("within:GREETING")."""

FACTORS = (1.0, 1.25, 0.8, 1.6, 2.0)
LEANING_COST = 0.005  # Of two leanings that score about the same, the milder wins.
FEWEST_TO_LEAN = 300


@dataclass(frozen=True)
class Estimate:
    """The arrays have a row for each sentence of the batch; `outcomes`, for each discussion."""

    states: States
    chances: np.ndarray  # Of each state.
    rich: np.ndarray | None = None  # A second opinion, on the rich labels that the states lack.
    outcomes: np.ndarray | None = None  # The chance of each of OUTCOMES.
    vectors: np.ndarray | None = None  # The encoder's, for an adapted model to draw on.
    path: np.ndarray | None = None  # The states, where the model chooses them as a sequence.

    def chances_of(self, labels: LabelSet) -> np.ndarray:
        unlearned = set(labels.names) - {shown_as(state, labels) for state in self.states}
        if self.rich is None or unlearned.isdisjoint(RICH.names):
            return translated(self.chances, self.states, labels)
        # The states say nothing of these finer labels, so `rich` shares out each kind's chance.
        finer, kinds = translated(self.rich, states_of(RICH), labels), kinds_of(states_of(labels))
        factors = (self.chances @ kinds_of(self.states) + 1e-9) / (finer @ kinds + 1e-12)
        return normalised(finer * (factors @ kinds.T))

    def choose(self, labels: LabelSet, leaning: Leaning) -> np.ndarray:
        """The collapsed label first, then the best of its kind, so that all label sets agree."""
        if self.path is not None:
            return translated(np.eye(len(self.states)), self.states, labels).argmax(1)[self.path]
        chances, kinds = self.leaned(leaning).chances_of(labels), kinds_of(states_of(labels))
        kind = (chances @ kinds * _on_kinds(leaning)).argmax(axis=1)
        within = [leaning.get(f"within:{name}", 1.0) for name in labels.names]
        return (chances * kinds.T[kind] * within).argmax(axis=1)

    def leaned(self, leaning: Leaning) -> "Estimate":
        """With the factors on single labels applied."""
        on_states, on_rich = ([leaning.get(x, 1.0) for x in y] for y in (self.states, RICH.names))
        rich = None if self.rich is None else self.rich * on_rich
        return replace(self, chances=self.chances * on_states, rich=rich)


def leaning_from(saved: Leaning | Sequence[float]) -> Leaning:
    """Format 1 has a bare list, with a factor for each kind."""
    if isinstance(saved, Mapping):
        return saved
    return {f"kind:{kind}": factor for kind, factor in zip(COLLAPSED, saved, strict=True)}


def best_leaning(held_out: Estimate, targets: np.ndarray, otherwise: Leaning) -> Leaning:
    """`otherwise`, with the factors on kinds that give the best PROBLEM and RESOLUTION F1."""
    from sklearn.metrics import f1_score

    if len(targets) < FEWEST_TO_LEAN:
        return otherwise
    kinds = kinds_of(held_out.states)
    collapsed, wanted = held_out.leaned(otherwise).chances @ kinds, kinds.argmax(axis=1)[targets]

    def merit(factors: tuple[float, ...]) -> float:
        found = (collapsed * factors).argmax(axis=1)
        f1 = f1_score(wanted, found, labels=[0, 1], average="macro", zero_division=0)
        return f1 - LEANING_COST * np.abs(np.log(factors)).sum()

    return {**otherwise, **leaning_from(max(product(FACTORS, FACTORS, [1.0]), key=merit))}


def _on_kinds(leaning: Leaning) -> list[float]:
    return [leaning.get(f"kind:{kind}", 1.0) for kind in COLLAPSED]
