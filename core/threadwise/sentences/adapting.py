"""Fitting an adjustment to a project's gold, as bold as cross-validation allows."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from threadwise.domain.labels import COLLAPSED, RICH, LabelSet
from threadwise.errors import InputError
from threadwise.progress import Progress, part_of, steps
from threadwise.sentences.adapted import Adapted, Adjustment, Clues, Scales
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import normalised
from threadwise.sentences.estimate import Estimate, best_leaning
from threadwise.sentences.labeller import Labeller, heaviest
from threadwise.sentences.states import states_of
from threadwise.sentences.vocabulary import Vocabulary

FOLDS = 3
PENALTIES = (100.0, 10.0, 2.0, 0.5)
SLIPS = 0.05  # The share of gold that is taken to be wrong, so that no one label pulls hard.


def adapt(
    base: Labeller,
    batch: Batch,
    labels: LabelSet,
    glossary: Sequence[str],
    scales: Scales,
    seed: int,
    progress: Progress,
) -> Adapted:
    """`base` with an adjustment. One that `base` already has is replaced."""
    base = base.base if isinstance(base, Adapted) else base
    allowed = _allowed(batch, labels)
    known = np.flatnonzero(allowed.any(axis=1))
    if not len(known):
        raise InputError("No sentence has a label from the project's label set.")
    first = base.estimate(batch, glossary)
    centre = None if first.vectors is None else first.vectors.mean(axis=0)
    adjustment = Adjustment(
        states_of(labels), Vocabulary.learn(batch), list(glossary), scales, centre
    )
    clues, blocks = adjustment.clues(batch, first)
    clues, allowed, fold = clues.rows(known), allowed[known], batch.folds(FOLDS, seed)[known]

    untrained = np.zeros((clues.dense.shape[1] + clues.sparse.shape[1], len(labels.names)))
    held_out = np.zeros((len(PENALTIES), *allowed.shape))
    for k, report in steps(part_of(progress, 0.2, 0.9), range(FOLDS)):
        report(0, "Finding how far to trust the gold")
        rows, weights = fold != k, untrained
        given, rest = clues.rows(rows), clues.rows(~rows)
        for n, penalty in enumerate(PENALTIES):
            weights = _fit(given, allowed[rows], penalty, weights)
            held_out[n, ~rows] = rest.chances(weights)
    best = int(np.log((held_out * _fitting(allowed)).sum(axis=2)).sum(axis=1).argmax())

    progress(0.9, "Adapting the sentence model")
    weights = _fit(clues, allowed, PENALTIES[best], untrained).astype(np.float32)
    estimate = Estimate(adjustment.states, held_out[best])
    leaning = best_leaning(estimate, allowed.argmax(axis=1), base.leaning)
    importance = _importance(adjustment, clues, blocks, weights)
    return Adapted(base, adjustment, list(blocks), weights, leaning, importance)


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
                for x in labels.offered
            ]
            for label in gold
        ]
    return np.array(rows)


def _fitting(allowed: np.ndarray) -> np.ndarray:
    return allowed * (1 - SLIPS) + SLIPS / allowed.shape[1]


def _fit(clues: Clues, allowed: np.ndarray, penalty: float, start: np.ndarray) -> np.ndarray:
    """Softmax regression with an offset and set-valued targets, which scikit-learn lacks."""
    fitting = _fitting(allowed)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        chances = clues.chances(flat.reshape(start.shape))
        value = -np.log((chances * fitting).sum(axis=1)).sum() + penalty * flat @ flat / 2
        errors = (chances - normalised(chances * fitting)).astype(np.float32)
        gradient = np.vstack([clues.dense.T @ errors, clues.sparse.T @ errors])
        return value, gradient.ravel() + penalty * flat

    options = {"maxiter": 40, "maxcor": 5}
    best = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(start.shape)


def _importance(
    adjustment: Adjustment, clues: Clues, blocks: dict[str, int], weights: np.ndarray
) -> list[tuple[str, float]]:
    """How far each block, term and word moves the labels' scores from sentence to sentence."""
    ends = np.cumsum(list(blocks.values()))
    *dense, sparse = np.split(weights, ends)
    columns = np.split(clues.dense, ends[:-1], axis=1)
    moves = [(x @ part).std(axis=0).mean() for x, part in zip(columns, dense, strict=True)]
    variance = clues.sparse.power(2).mean(axis=0) - clues.sparse.mean(axis=0) ** 2
    names = [
        *blocks,
        *(f"glossary: {term}" for term in adjustment.glossary),
        *(f"words: {feature}" for feature in adjustment.vocabulary.features),
    ]
    return heaviest(names, np.r_[moves, np.sqrt(variance.clip(0)) * sparse.std(axis=1)])
