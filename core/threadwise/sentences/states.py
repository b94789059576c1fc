"""From the labels that a model was trained on to those that a project shows."""

from collections.abc import Iterable

import numpy as np

from threadwise.domain.labels import THREE, LabelSet
from threadwise.errors import InputError
from threadwise.sentences.crf import normalised

States = dict[str, str]
"""A model's own labels, in the order of its columns, each with the label it collapses to."""

UNLABELLED = -1


def states_of(labels: LabelSet) -> States:
    return {label.name: label.collapses_to for label in labels.offered}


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
