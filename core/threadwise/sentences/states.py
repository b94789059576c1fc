"""From the labels that a model was trained on to those that a project shows."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from threadwise.domain.labels import COLLAPSED, THREE, LabelSet
from threadwise.errors import InputError
from threadwise.sentences.crf import normalised

States = dict[str, str]
"""A model's own labels, in the order of its columns, each with the label it collapses to."""

UNLABELLED = -1
NO_LEANING = (1.0, 1.0, 1.0)
LEANINGS = (1.0, 1.25, 0.8, 1.6, 2.0)
LEANING_COST = 0.005  # Of two leanings that score about the same, the milder wins.
FEWEST_TO_LEAN = 300


def states_of(labels: LabelSet) -> States:
    return {label.name: label.collapses_to for label in labels.labels}


def states_in(gold: Iterable[str | None], labels: LabelSet) -> States:
    """The labels that occur in the gold, at the detail in which they were given."""
    names = sorted({name for name in gold if name})
    if len(names) < 2:
        raise InputError(
            "Training from scratch needs sentences with at least two different labels."
        )
    return {name: labels.collapse(name) for name in names}


def targets_of(gold: Iterable[str | None], states: States) -> np.ndarray:
    number: dict[str | None, int] = {name: n for n, name in enumerate(states)}
    return np.array([number.get(name, UNLABELLED) for name in gold])


def translation(states: States, labels: LabelSet) -> np.ndarray:
    """States by labels: a one where the label stands for the state."""
    shown = [
        labels.show(name) if labels.show(name) in labels.names else labels.show(kind)
        for name, kind in states.items()
    ]
    return np.array([[name == label for label in labels.names] for name in shown], dtype=float)


def translated(chances: np.ndarray, states: States, labels: LabelSet) -> np.ndarray:
    return normalised(chances @ translation(states, labels) + 1e-9)


def kinds_of(states: States) -> np.ndarray:
    """States by the three collapsed labels."""
    return np.array([[kind == x for x in THREE.names] for kind in states.values()], dtype=float)


def choose(chances: np.ndarray, labels: LabelSet, leaning: Sequence[float]) -> np.ndarray:
    """The collapsed label first, then the best of its kind, so that all label sets agree."""
    kinds = kinds_of(states_of(labels))
    kind = (chances @ kinds * leaning).argmax(axis=1)
    return (chances * kinds.T[kind]).argmax(axis=1)


def best_leaning(
    chances: np.ndarray, targets: np.ndarray, states: States, otherwise: Sequence[float]
) -> tuple[float, ...]:
    """The factors on the three labels' held-out chances that give the best mean F1."""
    from sklearn.metrics import f1_score

    if len(targets) < FEWEST_TO_LEAN:
        return tuple(otherwise)
    kinds = kinds_of(states)
    collapsed, wanted = chances @ kinds, kinds.argmax(axis=1)[targets]
    scored = range(len(COLLAPSED) - 1)

    def merit(leaning: tuple[float, ...]) -> float:
        found = (collapsed * leaning).argmax(axis=1)
        f1 = f1_score(wanted, found, labels=scored, average="macro", zero_division=0)
        return f1 - LEANING_COST * np.abs(np.log(leaning)).sum()

    return max(product(LEANINGS, LEANINGS, [1.0]), key=merit)
