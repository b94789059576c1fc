"""Fitting a correction to a project's gold, as bold as cross-validation allows."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from threadwise.domain.labels import COLLAPSED, RICH, LabelSet
from threadwise.errors import InputError
from threadwise.progress import Progress, part_of, steps
from threadwise.sentences.adapted import Adapted, Evidence
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import normalised, softmax
from threadwise.sentences.labeller import Labeller, heaviest
from threadwise.sentences.states import best_leaning, states_of
from threadwise.sentences.vocabulary import Vocabulary

FOLDS = 3
PENALTIES = (100.0, 10.0, 2.0, 0.5)
SLIPS = 0.05  # The share of gold that is taken to be wrong, so that no one label pulls hard.


def adapt(
    base: Labeller,
    batch: Batch,
    labels: LabelSet,
    glossary: Sequence[str],
    seed: int,
    progress: Progress,
) -> Adapted:
    """`base` with a correction. One that `base` already has is replaced."""
    base = base.base if isinstance(base, Adapted) else base
    allowed = _allowed(batch, labels)
    known = np.flatnonzero(allowed.any(axis=1))
    if not len(known):
        raise InputError("No sentence has a label from the project's label set.")
    evidence = Evidence(states_of(labels), Vocabulary.learn(batch), list(glossary))
    prior, features, names = evidence.read(batch, base.chances(batch, RICH, glossary))
    prior, features, allowed = prior[known], features[known], allowed[known]
    fold = batch.folds(FOLDS, seed)[known]

    held_out = np.zeros((len(PENALTIES), *prior.shape))
    for k, report in steps(part_of(progress, 0.2, 0.9), range(FOLDS)):
        report(0, "Finding how far to trust the gold")
        rows, weights = fold != k, np.zeros((len(names), len(labels.names)))
        for n, penalty in enumerate(PENALTIES):
            weights = _fit(prior[rows], features[rows], allowed[rows], penalty, weights)
            held_out[n, ~rows] = softmax(prior[~rows] + features[~rows] @ weights)
    best = int(np.log((held_out * _fitting(allowed)).sum(axis=2)).sum(axis=1).argmax())

    progress(0.9, "Adapting the sentence model")
    weights = _fit(prior, features, allowed, PENALTIES[best], weights)
    leaning = best_leaning(held_out[best], allowed.argmax(axis=1), evidence.states, base.leaning)
    spread = np.sqrt(np.maximum(features.power(2).mean(axis=0) - features.mean(axis=0) ** 2, 0))
    importance = heaviest(names, spread * weights.std(axis=1))
    return Adapted(base, evidence, weights.astype(np.float32), leaning, importance)


def _allowed(batch: Batch, labels: LabelSet) -> np.ndarray:
    """Sentences by labels: which the gold allows.

    In a discussion that was labelled with three labels alone, PROBLEM is any kind of problem.
    """
    rows = []
    for discussion in batch.discussions:
        gold = [span.label for _, span in discussion.sentences]
        is_coarse = set(gold) <= {*COLLAPSED, None} and set(labels.names) <= set(RICH.names)
        rows += [
            [
                label is not None
                and (x.collapses_to == label if is_coarse else x.name == labels.show(label))
                for x in labels.labels
            ]
            for label in gold
        ]
    return np.array(rows)


def _fitting(allowed: np.ndarray) -> np.ndarray:
    return allowed * (1 - SLIPS) + SLIPS / allowed.shape[1]


def _fit(
    prior: np.ndarray, features: csr_array, allowed: np.ndarray, penalty: float, start: np.ndarray
) -> np.ndarray:
    """Softmax regression with an offset and set-valued targets, which scikit-learn lacks."""
    fitting = _fitting(allowed)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(prior + features @ flat.reshape(start.shape))
        value = -np.log((chances * fitting).sum(axis=1)).sum() + penalty * flat @ flat / 2
        gradient = features.T @ (chances - normalised(chances * fitting))
        return value, gradient.ravel() + penalty * flat

    options = {"maxiter": 40, "maxcor": 5}
    return minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(
        start.shape
    )
