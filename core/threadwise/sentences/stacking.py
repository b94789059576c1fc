"""Training the stacked labeller. Each stage learns from the held-out output of the one before."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from threadwise.labels import LabelSet
from threadwise.progress import Progress, part_of, steps
from threadwise.sentences.batch import Batch
from threadwise.sentences.chain import fit_chain, softmax
from threadwise.sentences.labeller import heaviest
from threadwise.sentences.stacked import (
    Networks,
    Stacked,
    chain_features,
    evidence_columns,
    word_features,
)
from threadwise.sentences.states import NO_LEANING, best_leaning, states_in, targets_of
from threadwise.sentences.structure import Columns, as_matrix
from threadwise.sentences.wording import Wording

FOLDS = 5
WORD_FREEDOM = 3.0  # The inverse of the penalty on word weights.
WIDTH = 96
NETWORK_PENALTY = 0.5
NETWORK_EPOCHS = 10
FEWEST_UPDATES = 200
BATCH_SIZE = 256
NEVER = -15.0  # The score of a label that a fold's training rows lack.


def fit_stacked(
    batch: Batch, labels: LabelSet, glossary: Sequence[str], seed: int, progress: Progress
) -> Stacked:
    states = states_in(batch.labels, labels)
    targets = targets_of(batch.labels, states)
    known = targets >= 0
    fold = batch.folds(FOLDS, seed)
    wording = Wording.learn(batch)

    features = word_features(batch, wording)
    scores = np.zeros((len(targets), len(states)), np.float32)
    word_weights = []
    for k, report in steps(part_of(progress, 0.05, 0.5), range(FOLDS)):
        report(0, "Weighing words")
        rows = _training_rows(fold != k, targets)
        word_weights.append(_fit_words(features[rows], targets[rows], len(states)))
        scores[fold == k] = softmax(features[fold == k] @ word_weights[-1])

    columns = evidence_columns(batch, scores, wording, glossary)
    evidence = as_matrix(columns)
    chances = np.zeros_like(scores)
    fitted = []
    for k, report in steps(part_of(progress, 0.5, 0.9), range(FOLDS)):
        report(0, "Learning from context")
        rows = _training_rows(fold != k, targets)
        fitted.append(_fit_network(evidence[rows], targets[rows], len(states), seed + k))
        chances[fold == k] = fitted[-1].chances(evidence[fold == k])
    networks = Networks(*map(np.concatenate, zip(*fitted, strict=True)))

    progress(0.9, "Learning which label follows which")
    inputs = chain_features(chances)
    chain = fit_chain(csr_array(inputs), batch.turn, targets, len(states), penalty=1, iterations=40)
    held_out = chain.marginals(inputs, batch.turn)
    return Stacked(
        states,
        wording,
        np.mean(word_weights, axis=0).astype(np.float16).astype(np.float32),  # As it is saved.
        networks,
        chain,
        best_leaning(held_out[known], targets[known], states, NO_LEANING),
        _importance(columns, networks),
    )


def _training_rows(allowed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The allowed rows that have labels; or all that do, if those leave nothing to tell apart."""
    rows = allowed & (targets >= 0)
    return rows if len(np.unique(targets[rows])) > 1 else targets >= 0


def _fit_words(features: csr_array, targets: np.ndarray, states: int) -> np.ndarray:
    model = LogisticRegression(C=WORD_FREEDOM, fit_intercept=False, max_iter=40)
    used = np.flatnonzero(features.count_nonzero(axis=0))
    _fit_briefly(model, features[:, used], targets)
    weights = np.zeros((features.shape[1], states), np.float32)
    weights[-3:] = NEVER  # Every sentence has one of the three roles, so they act as biases.
    weights[np.ix_(used, model.classes_)] = _by_class(model.coef_.T)
    weights[np.ix_(np.setdiff1d(np.arange(len(weights)), used), model.classes_)] = 0
    return weights


def _fit_network(evidence: np.ndarray, targets: np.ndarray, states: int, seed: int) -> Networks:
    mean = evidence.mean(axis=0)
    scale = np.maximum(evidence.std(axis=0), 0.15)  # Rare clues must not become huge.
    size = min(BATCH_SIZE, len(targets))
    epochs = max(NETWORK_EPOCHS, FEWEST_UPDATES * size // len(targets))
    model = MLPClassifier(
        (WIDTH,), alpha=NETWORK_PENALTY, batch_size=size, max_iter=epochs, random_state=seed
    )
    _fit_briefly(model, (evidence - mean) / scale, targets)
    hidden = model.coefs_[0] / scale[:, None]
    output, output_bias = np.zeros((WIDTH, states)), np.full(states, NEVER)
    output[:, model.classes_] = _by_class(model.coefs_[1])
    output_bias[model.classes_] = _by_class(model.intercepts_[1][None])[0]
    arrays = hidden, model.intercepts_[0] - mean @ hidden, output, output_bias
    return Networks(*(array[None].astype(np.float32) for array in arrays))


def _fit_briefly(
    model: LogisticRegression | MLPClassifier, features: np.ndarray | csr_array, targets: np.ndarray
) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Stopping early is the intent.
        model.fit(features, targets)


def _by_class(weights: np.ndarray) -> np.ndarray:
    """With two classes, scikit-learn keeps one column: the second's lead over the first."""
    return weights if weights.shape[1] > 1 else np.c_[-weights, weights] / 2


def _importance(columns: Columns, networks: Networks) -> list[tuple[str, float]]:
    """How much each block of evidence moves the networks' output, their gates all open."""
    effect = (networks.hidden @ networks.output).mean(axis=0)
    blocks = [block.reshape(len(block), -1) for block in columns.values()]
    effects = np.split(effect, np.cumsum([block.shape[1] for block in blocks])[:-1])
    spread = [(x @ weights).std(axis=0).mean() for x, weights in zip(blocks, effects, strict=True)]
    return heaviest(columns, np.array(spread))
