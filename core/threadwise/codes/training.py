"""Learning a scheme: ridge regression of every code at once, calibrated on held-out scores.

There are far more features than items, so it is solved over the items. Past `CASES_A_PART`, parts
are solved apart and averaged, which keeps time linear.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import KernelCenterer

from threadwise.codes.cases import Case, CaseSource
from threadwise.codes.features import FeatureRows, Measured, Scaling
from threadwise.codes.model import NO_CODE, Coder, calibration_inputs
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.encoder import STOCK
from threadwise.errors import InputError
from threadwise.progress import Progress
from threadwise.sentences import SHIPPED_CHANGES

PENALTY = 10.0
CONSTANTS = {"spread_power": 0.75, "rare_code_favour": 0.25}
LOWEST_THRESHOLD = 0.15  # Or a code that was not learnt at all would be suggested everywhere.
CASES_A_PART = 5_000
FOLDS = 4
COMMON = 0.02  # A term in more than this share of the cases is multiplied as a dense column.


def trained(
    method: str,
    streams: Iterable[Stream],
    scheme: Scheme,
    encoder: str | None,
    seed: int,
    progress: Progress,
) -> Coder:
    progress(0, "Reading the decisions")
    changes = SHIPPED_CHANGES if encoder == STOCK else None
    cases = [x for s in streams for x in CaseSource(s, scheme, changes).cases(answered_only=True)]
    answers = [_ids(case, scheme) for case in cases]
    if not (codes := tuple(sorted(set().union(*answers)))):
        raise InputError(
            f"There are no codes of {scheme.title} to learn from yet. Code some items."
        )
    wanted = np.array([[code in answer for code in codes] for answer in answers], np.float32)
    shares = (wanted.sum(axis=0) + 0.5) / (len(wanted) + 1)
    measured = Measured(cases, encoder)
    scaling = Scaling.of(measured)
    rows = scaling.rows(measured)

    progress(0.5, "Learning the codes")
    targets = wanted - wanted.mean(axis=0)
    weights, held_out = _regression(rows, targets, _messages(cases), seed)
    weights = weights.astype(np.float16)
    offsets = -rows.times(weights).mean(axis=0)
    inputs = calibration_inputs(held_out, shares, CONSTANTS["spread_power"])
    coder = Coder(
        method,
        encoder,
        changes,
        codes,
        tuple(cases[0].facts),
        scaling,
        weights,
        offsets,
        shares,
        thresholds=np.zeros(0),
        calibration=_calibration(inputs, wanted),
        importance=_importance(rows, weights, scaling),
        constants=dict(CONSTANTS),
    )
    return replace(coder, thresholds=_thresholds(coder.chances(held_out)))


def _ids(case: Case, scheme: Scheme) -> set[str]:
    names = case.own.source.messages[case.position].codes[case.item].value
    ids = {scheme.standing(scheme.code(name)).id for name in names}
    return ids if ids or scheme.several else {NO_CODE}


def _messages(cases: Sequence[Case]) -> np.ndarray:
    """A number for each case's message, whose cases are alike and so are held out together."""
    is_new = (
        a.own.source is not b.own.source or a.position != b.position for a, b in pairwise(cases)
    )
    return np.cumsum([0, *is_new])


def _regression(
    rows: FeatureRows, targets: np.ndarray, messages: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and each case's scores from a regression that did not see its message."""
    order = np.argsort(np.random.default_rng(seed).permutation(messages[-1] + 1)[messages])
    parts = np.array_split(order, -(-len(order) // CASES_A_PART))
    ridge = KernelRidge(alpha=PENALTY / len(parts), kernel="precomputed")
    duals, held_out = np.zeros_like(targets), np.zeros_like(targets)
    for part in parts:
        kernel = KernelCenterer().fit_transform(_products(rows, part))
        dual = ridge.fit(kernel, targets[part]).dual_coef_
        duals[part] = (dual - dual.mean(axis=0)) / len(parts)
        if (folds := min(FOLDS, len(np.unique(messages[part])))) > 1:
            held_out[part] = cross_val_predict(
                ridge, kernel, targets[part], groups=messages[part], cv=GroupKFold(folds)
            )
    return np.vstack([rows.sparse.T @ duals, rows.dense.T @ duals]), held_out


def _products(rows: FeatureRows, part: np.ndarray) -> np.ndarray:
    """The dot product of every two of these rows."""
    terms = rows.sparse[part].tocsc()
    is_common = np.diff(terms.indptr) > COMMON * len(part)
    dense, rare = np.hstack([rows.dense[part], terms[:, is_common].toarray()]), terms[:, ~is_common]
    return dense @ dense.T + (rare @ rare.T).toarray()


def _calibration(inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """One logistic curve for all codes, so that a code with three examples borrows from the rest.

    Four made-up cases keep it rising, and defined even if every answer was the same.
    """
    made_up = [[1, 0, 1], [0, 1, 1], [-1, 0, 1], [0, -1, 1]]
    curve = LogisticRegression(C=10, fit_intercept=False)
    curve.fit(np.vstack([*inputs, made_up]), np.append(wanted, [1, 1, 0, 0]))
    return curve.coef_[0].astype(np.float32)


def _thresholds(chances: np.ndarray) -> np.ndarray:
    """With calibrated chances, a code's F1 is best at a threshold of half that best F1."""
    found = np.sort(chances, axis=0)[::-1].cumsum(axis=0)
    expected_f1 = 2 * found / (np.arange(1, len(found) + 1)[:, None] + found[-1])
    return np.maximum(expected_f1.max(axis=0) / 2, LOWEST_THRESHOLD)


def _importance(rows: FeatureRows, weights: np.ndarray, scaling: Scaling) -> np.ndarray:
    """Each kind of evidence's and each fact's share in how far the scores vary."""
    sample = FeatureRows(*(part[:: len(rows.dense) // 300 + 1] for part in rows))
    edges = np.cumsum([0, *scaling.widths().values()]).tolist()
    moves = []
    for start, stop in pairwise([*edges, *range(edges[-1] + 1, len(weights) + 1)]):
        alone = np.zeros(weights.shape, np.float32)
        alone[start:stop] = weights[start:stop]
        moves.append(sample.times(alone).std(axis=0).sum())
    return np.array(moves) / (sum(moves) or 1)
