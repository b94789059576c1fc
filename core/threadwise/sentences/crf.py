"""Linear-chain CRFs: trained by CRFsuite, then kept and applied as two arrays."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class Chain(NamedTuple):
    weights: np.ndarray  # Features x states.
    transitions: np.ndarray  # From x to.

    def marginals(self, features: np.ndarray | csr_array, sequence: np.ndarray) -> np.ndarray:
        """Each row's chance of each state. Neighbours with one `sequence` number form a chain."""
        return self._sweep(features, sequence, np.sum)

    def best_path(self, features: np.ndarray | csr_array, sequence: np.ndarray) -> np.ndarray:
        """Viterbi decoding: the states of the likeliest labelling of each chain."""
        return self._sweep(features, sequence, np.max).argmax(axis=1)

    def _sweep(
        self, features: np.ndarray | csr_array, sequence: np.ndarray, combine: Callable
    ) -> np.ndarray:
        """Forward-backward over all chains at once, one step along them at a time."""
        evidence, moves = softmax(features @ self.weights), np.exp(self.transitions)
        starts = np.flatnonzero(np.diff(sequence, prepend=-1))
        lengths = np.diff(starts, append=len(sequence))
        steps = [starts[lengths > step] + step for step in range(1, lengths.max())]
        forward, backward = evidence.copy(), np.ones_like(evidence)
        for rows in steps:
            arriving = combine(forward[rows - 1][:, :, None] * moves, axis=1)
            forward[rows] = normalised(arriving * evidence[rows])
        for rows in reversed(steps):
            ahead = evidence[rows] * backward[rows]
            backward[rows - 1] = normalised(combine(moves * ahead[:, None], axis=2))
        return normalised(forward * backward)


def fit_chain(
    features: csr_array,
    sequence: np.ndarray,
    targets: np.ndarray,
    states: int,
    *,
    penalty: float,
    iterations: int,
) -> Chain:
    """Train by L-BFGS. A row whose target is negative is unlabelled, and breaks its chain."""
    from sklearn_crfsuite import CRF

    keys = np.where(targets < 0, -1, sequence).tolist()
    runs = [list(run) for key, run in groupby(range(len(keys)), keys.__getitem__) if key >= 0]
    names, values = features.indices.astype(str).tolist(), features.data.tolist()

    def items(rows: Sequence[int]) -> list[dict[str, float]]:
        stretches = (slice(*features.indptr[row : row + 2]) for row in rows)
        return [dict(zip(names[part], values[part], strict=True)) for part in stretches]

    crf = CRF(c2=penalty, max_iterations=iterations, min_freq=-1e30, all_possible_transitions=True)
    crf.fit(map(items, runs), [targets[rows].astype(str).tolist() for rows in runs])
    chain = Chain(np.zeros((features.shape[1], states)), np.zeros((states, states)))
    for array, learned in zip(chain, (crf.state_features_, crf.transition_features_), strict=True):
        for (row, column), weight in learned.items():
            array[int(row), int(column)] = weight
    return chain


def normalised(chances: np.ndarray) -> np.ndarray:
    return chances / chances.sum(axis=1, keepdims=True)


def softmax(scores: np.ndarray) -> np.ndarray:
    return normalised(np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30)))
