"""From the labels that a model was trained on to those that a project shows."""

from collections.abc import Iterable

import numpy as np

from threadwise.domain.labels import THREE, LabelSet
from threadwise.errors import InputError
from threadwise.sentences.crf import normalised

States = dict[str, str]
"""The ids of a model's own labels, in the order of its columns, each with what it collapses to."""

UNLABELLED = -1


def states_of(labels: LabelSet) -> States:
    return {label.id: label.collapses_to for label in labels.offered}


def states_in(gold: Iterable[str | None], labels: LabelSet) -> States:
    """The labels that occur in the gold, at the detail in which they were given."""
    names = sorted({name for name in gold if name})
    if len(names) < 2:
        raise InputError(
            "Training from scratch needs sentences with at least two different labels."
        )
    return {_id(name, labels): labels.collapse(name) for name in names}


def targets_of(gold: Iterable[str | None], states: States, labels: LabelSet) -> np.ndarray:
    number = {state: n for n, state in enumerate(states)}
    return np.array([number.get(_id(name or "", labels), UNLABELLED) for name in gold])


def shown_as(state: str, labels: LabelSet) -> str:
    """Today's label for a state, even if another label has since taken its old name."""
    return labels.show(labels.by_id[state].name if state in labels.by_id else state)


def translation(states: States, labels: LabelSet) -> np.ndarray:
    """States by labels: a one where the label stands for the state."""
    shown = [
        name if (name := shown_as(state, labels)) in labels.names else labels.show(kind)
        for state, kind in states.items()
    ]
    return np.array([[name == label for label in labels.names] for name in shown], dtype=float)


def translated(chances: np.ndarray, states: States, labels: LabelSet) -> np.ndarray:
    return normalised(chances @ translation(states, labels) + 1e-9)


def kinds_of(states: States) -> np.ndarray:
    """States by the three collapsed labels."""
    return np.array([[kind == x for x in THREE.names] for kind in states.values()], dtype=float)


def _id(name: str, labels: LabelSet) -> str:
    return label.id if (label := labels.find(name)) else name
