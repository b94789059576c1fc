"""Training the stacked labeller. Each stage learns from the held-out output of the one before."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier

from threadwise.domain.labels import LabelSet
from threadwise.progress import Progress, part_of, steps
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import fit_chain
from threadwise.sentences.estimate import Estimate, best_leaning
from threadwise.sentences.labeller import heaviest
from threadwise.sentences.stacked.model import (
    CHAIN_SHARE,
    ROLE_WEIGHT,
    Networks,
    Stacked,
    chain_features,
    chained,
    evidence_columns,
)
from threadwise.sentences.stacked.word_scores import Views, WordScorer, views_of
from threadwise.sentences.states import kinds_of, states_in, targets_of
from threadwise.sentences.structure import Columns, as_matrix
from threadwise.sentences.vocabulary import Vocabulary

FOLDS = 5
WORD_FREEDOM = 3.0  # The inverse of the penalty on word weights.
RIDGE_PENALTY = 6.0
NETWORKS_A_FOLD = 2
WIDTH = 96
NETWORK_PENALTY = 1.5
NETWORK_EPOCHS = 10
FEWEST_UPDATES = 150
BATCH_SIZE = 256
CHAIN_PENALTY = 0.005  # For each labelled sentence.
NEVER = -15.0  # The score of a label that a fold's training rows lack.


def fit_stacked(
    batch: Batch, labels: LabelSet, glossary: Sequence[str], seed: int, progress: Progress
) -> Stacked:
    states = states_in(batch.labels, labels)
    targets = targets_of(batch.labels, states, labels)
    known = targets >= 0
    fold = batch.folds(FOLDS, seed)
    vocabulary = Vocabulary.learn(batch)

    views, kinds = views_of(batch, vocabulary, ROLE_WEIGHT), kinds_of(states)
    scorers = []
    for k, report in steps(part_of(progress, 0.05, 0.5), range(FOLDS)):
        report(0, "Weighing words")
        scorers.append(
            _fit_scorer(batch, views, _training_rows(fold != k, targets), targets, kinds)
        )
    scores = np.choose(fold[:, None], [scorer.scores(batch, views) for scorer in scorers])

    columns = evidence_columns(batch, scores, vocabulary, glossary)
    evidence = as_matrix(columns)
    chances = np.zeros((len(targets), len(states)))
    fitted = []
    for k, report in steps(part_of(progress, 0.5, 0.9), range(FOLDS)):
        report(0, "Learning from context")
        rows = _training_rows(fold != k, targets)
        seeds = (seed + k + FOLDS * n for n in range(NETWORKS_A_FOLD))
        fitted.append(
            _joined(_fit_network(evidence[rows], targets[rows], len(states), x) for x in seeds)
        )
        chances[fold == k] = fitted[-1].chances(evidence[fold == k])
    networks = _joined(fitted)

    progress(0.9, "Learning which label follows which")
    inputs, penalty = csr_array(chain_features(chances)), CHAIN_PENALTY * known.sum()
    chain = fit_chain(inputs, batch.turn, targets, len(states), penalty=penalty, iterations=40)
    held_out = Estimate(states, chained(chances, chain, batch, CHAIN_SHARE)[known])
    return Stacked(
        states,
        vocabulary,
        WordScorer(*(np.mean(weights, axis=0) for weights in zip(*scorers, strict=True))),
        networks,
        chain,
        best_leaning(held_out, targets[known], {}),
        _importance(columns, networks),
        list(columns),
    )


def _training_rows(allowed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The allowed rows that have labels; or all that do, if those leave nothing to tell apart."""
    rows = allowed & (targets >= 0)
    return rows if len(np.unique(targets[rows])) > 1 else targets >= 0


def _fit_scorer(
    batch: Batch, views: Views, rows: np.ndarray, targets: np.ndarray, kinds: np.ndarray
) -> WordScorer:
    wanted = kinds[targets, :2] * rows[:, None]
    counts = np.add.reduceat(rows.astype(int), batch.start)
    shares = np.add.reduceat(wanted, batch.start)[counts > 0] / counts[counts > 0, None]
    return WordScorer(
        _fit_words(views.words[rows], targets[rows], len(kinds)),
        _fit_ridge(views.letters[rows], wanted[rows]),
        _fit_ridge(views.exchanges[counts > 0], shares),
    )


def _fit_ridge(features: csr_array, wanted: np.ndarray) -> np.ndarray:
    model = Ridge(RIDGE_PENALTY, fit_intercept=False, solver="lsqr", max_iter=30)
    return model.fit(features, wanted).coef_.T.astype(np.float32)


def _joined(networks: Iterable[Networks]) -> Networks:
    return Networks(*map(np.concatenate, zip(*networks, strict=True)))


def _fit_words(features: csr_array, targets: np.ndarray, states: int) -> np.ndarray:
    model = LogisticRegression(C=WORD_FREEDOM, fit_intercept=False, max_iter=40)
    used = np.flatnonzero(features.count_nonzero(axis=0))
    _fit_briefly(model, features[:, used], targets)
    weights = np.zeros((features.shape[1], states), np.float32)
    weights[-3:, np.setdiff1d(range(states), model.classes_)] = NEVER  # The roles' biases.
    weights[np.ix_(used, model.classes_)] = _by_class(model.coef_.T)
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
