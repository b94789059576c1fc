"""Fitting the judge: from nothing for a release, and further on a project's own corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from threadwise.solutions.card import Outcome
from threadwise.solutions.evidence import Evidence, answer_evidence, outcome_evidence
from threadwise.solutions.exchanges import Chances
from threadwise.solutions.judge import Judge, OutcomeWeights, leanings
from threadwise.solutions.posts import LabelledPost

Floats = NDArray[np.float64]

FOLDS = 5
RIGHT_FOR_EACH_WRONG = 3  # About how often the shipped judge is right.
CAUTION = 3.0  # The L2 penalty on what a project's corrections change.


@dataclass(frozen=True)
class Lesson:
    """A conversation as the models labelled it, and what is true of it."""

    posts: Sequence[LabelledPost]
    ending: Chances | None = None
    outcome: Outcome | None = None
    accepted: str | None = None  # The id of the answer that the forum's users marked.


def fit(lessons: Sequence[Lesson]) -> Judge:
    columns = DictVectorizer(sparse=False)
    signs = columns.fit_transform([outcome_evidence(lesson.posts) for lesson in lessons])
    truth = np.array([[lesson.outcome is outcome for outcome in Outcome] for lesson in lessons])
    weights = _regression(signs, np.zeros(truth.shape), truth.astype(float), penalty=1.0)
    return Judge(_named(columns, weights), _answer_weights(lessons))


def taught(judge: Judge, lessons: Sequence[Lesson]) -> Judge:
    """The judge with what these outcomes teach, if that helps in cross-validation.

    People mostly set the outcomes that are wrong, and those alone would teach it to say the
    opposite. So the lessons without an outcome stand in for the cards that they read and left be.
    """
    judge = replace(judge, learned={})
    evidence = [outcome_evidence(lesson.posts) for lesson in lessons]
    odds = np.array(
        [judge.log_odds(*x) for x in zip(evidence, (x.ending for x in lessons), strict=True)]
    )
    given = np.array([[lesson.outcome is outcome for outcome in Outcome] for lesson in lessons])
    is_set = np.array([lesson.outcome is not None for lesson in lessons])
    lean = np.log([leanings(lesson.ending) for lesson in lessons])
    guessed = _chosen(odds + lean)
    right = (guessed * given).sum()
    left_be = max(0, RIGHT_FOR_EACH_WRONG * (is_set.sum() - right) - right)
    truth = given + guessed * ~is_set[:, None] * min(1, left_be / max(1, (~is_set).sum()))

    columns = DictVectorizer(sparse=False)
    signs = columns.fit_transform(evidence)
    held_out = odds.copy()
    for fold in range(FOLDS):
        out = np.arange(len(lessons)) % FOLDS == fold
        held_out[out] += signs[out] @ _regression(signs[~out], odds[~out], truth[~out], CAUTION)
    if (_chosen(held_out + lean) * truth).sum() <= (guessed * truth).sum():
        return judge
    return replace(judge, learned=_named(columns, _regression(signs, odds, truth, CAUTION)))


def _chosen(odds: Floats) -> Floats:
    return np.eye(len(Outcome))[odds.argmax(axis=1)]


def _regression(signs: Floats, odds: Floats, truth: Floats, penalty: float) -> Floats:
    """Multinomial logistic regression on top of given log odds, which scikit-learn's cannot take.

    A row of `truth` holds its lesson's weight under the true outcome.
    """

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, len(Outcome))
        logs = log_softmax(odds + signs @ weights, axis=1)
        errors = np.exp(logs) * truth.sum(axis=1, keepdims=True) - truth
        value = penalty / 2 * flat @ flat - (truth * logs).sum()
        return value, (signs.T @ errors + penalty * weights).ravel()

    start = np.zeros(signs.shape[1] * len(Outcome))
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(Outcome))


def _named(columns: DictVectorizer, weights: Floats) -> OutcomeWeights:
    return dict(zip(columns.feature_names_, map(tuple, weights.round(3).tolist()), strict=True))


def _answer_weights(lessons: Sequence[Lesson]) -> dict[str, float]:
    """Each accepted answer is set against each other reply, both ways round: two classes."""
    rows, shares = [], []
    for lesson in lessons:
        ids = (post.message.id for post in lesson.posts[1:])
        replies = dict(zip(ids, answer_evidence(lesson.posts), strict=True))
        if lesson.accepted in replies:
            best = replies.pop(lesson.accepted)
            for other in replies.values():
                rows += [_minus(best, other), _minus(other, best)]
                shares += [1 / len(replies)] * 2
    columns = DictVectorizer(sparse=False)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(columns.fit_transform(rows), [True, False] * (len(rows) // 2), shares)
    return dict(zip(columns.feature_names_, model.coef_[0].round(3).tolist(), strict=True))


def _minus(first: Evidence, second: Evidence) -> Evidence:
    return {name: first.get(name, 0) - second.get(name, 0) for name in first | second}
