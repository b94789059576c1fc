"""Feature induction (McCallum 2003): grow a CRF's features by their gain in likelihood."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from threadwise.progress import Progress

Conjunction = tuple[int, ...]
"""Single features that must all be present. With none, it holds for every sentence."""

ROUNDS = 6
SENTENCES_A_FEATURE = 100  # A round adds one feature for this many sentences,
FEWEST_A_ROUND = 20  # but no fewer than this.
PARTNERS = 120  # So many of the best features are paired with one another.
LONGEST = 3
FEWEST_SENTENCES = 3
LEAST_GAIN = 1.0
VARIANCE = 1.0  # Of the Gaussian prior on a candidate's weight.
NEWTON_STEPS = 4
LARGEST_OVERLAP = 0.5


def conjoined(atoms: csr_array, features: Sequence[Conjunction]) -> csr_array:
    """Sentences by features: a one where the sentence has all of the feature's atoms."""
    sizes = np.array([len(feature) for feature in features])
    members = np.array([atom for feature in features for atom in feature or [atoms.shape[1]]])
    starts = np.cumsum([0, *np.maximum(sizes, 1)])
    parts = csc_array(
        (np.ones(len(members), "f4"), members, starts), (atoms.shape[1] + 1, len(sizes))
    )
    found = hstack([atoms, csr_array(np.ones((atoms.shape[0], 1), "f4"))], format="csr") @ parts
    found.data = (found.data >= sizes[found.indices]).astype("f4")
    found.eliminate_zeros()
    return found


def induce(
    atoms: csr_array,
    targets: np.ndarray,
    marginals: Callable[[Sequence[Conjunction]], np.ndarray],
    progress: Progress,
) -> list[Conjunction]:
    """In each round, train on the features so far and add the candidates that would gain most.

    Candidates are all single features, and conjunctions among the best of those and the features
    that the model already has. `marginals` trains a CRF and gives its chances on these sentences.
    """
    known = targets >= 0
    present, targets = csc_array(atoms[known]), targets[known]
    singles: list[Conjunction] = [(atom,) for atom in range(atoms.shape[1])]
    features: list[Conjunction] = [()]
    wanted = max(FEWEST_A_ROUND, len(targets) // SENTENCES_A_FEATURE)
    for done in range(ROUNDS if singles else 0):
        progress(0.9 * done / ROUNDS, f"Inducing features, round {done + 1} of {ROUNDS}")
        chances = marginals(features)[known]
        partners = best_partners(atoms[known], features, targets, chances)
        pairs, paired = _pairs(present, partners)
        candidates, columns = singles + pairs, hstack([present, paired], format="csc")
        chosen = _distinct(columns, gains(columns, targets, chances), wanted)
        new = [candidates[n] for n in chosen if candidates[n] not in features]
        if not new:
            break
        features += new
    return features


def best_partners(
    atoms: csr_array, features: Sequence[Conjunction], targets: np.ndarray, chances: np.ndarray
) -> list[Conjunction]:
    """What to build conjunctions from: half single features and half the model's, each by gain.

    A feature in the model has no gain left, so it is ranked by what it gains over no model.
    """
    best = np.argsort(-gains(csc_array(atoms), targets, chances), kind="stable")[: PARTNERS // 2]
    partners: list[Conjunction] = [(atom,) for atom in best.tolist()]
    if growable := [x for x in features if 0 < len(x) < LONGEST]:
        shares = np.bincount(targets, minlength=chances.shape[1]) / len(targets)
        worth = gains(
            csc_array(conjoined(atoms, growable)), targets, np.broadcast_to(shares, chances.shape)
        )
        partners += [growable[n] for n in np.argsort(-worth, kind="stable")]
    return list(dict.fromkeys(partners))[:PARTNERS]


def gains(columns: csc_array, targets: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """How far each feature alone could raise the log-likelihood, all other weights held fixed.

    The current marginals stand for the rest of the chain. A weight w on the feature and label y
    turns a sentence's chance p of y into p e^w / (1 - p + p e^w); Newton's method finds the best w.
    """
    size = columns.shape[1]
    feature = np.repeat(np.arange(size), np.diff(columns.indptr))
    best = np.zeros(size)
    for label, column in enumerate(chances.T):
        chance, hits = column[columns.indices], columns.T @ (targets == label).astype(float)
        weight = np.zeros(size)
        for _ in range(NEWTON_STEPS):
            raised = chance * np.exp(weight)[feature]
            raised /= 1 - chance + raised
            slope = hits - np.bincount(feature, raised, size) - weight / VARIANCE
            curve = np.bincount(feature, raised * (1 - raised), size) + 1 / VARIANCE
            weight += np.clip(slope / curve, -1.5, 1.5)
        cost = np.bincount(feature, np.log1p(chance * np.expm1(weight)[feature]), size)
        best = np.maximum(best, weight * hits - cost - weight**2 / (2 * VARIANCE))
    return best


def _pairs(present: csc_array, partners: list[Conjunction]) -> tuple[list[Conjunction], csc_array]:
    columns = csc_array(conjoined(csr_array(present), partners))
    together = np.triu((columns.T @ columns).toarray(), 1) >= FEWEST_SENTENCES
    found = {
        joined: (one, other)
        for one, other in np.argwhere(together).tolist()
        if len(joined := tuple(sorted({*partners[one], *partners[other]}))) <= LONGEST
    }
    left, right = np.array(list(found.values()), dtype=int).reshape(-1, 2).T
    return list(found), columns[:, left] * columns[:, right]


def _distinct(columns: csc_array, gain: np.ndarray, wanted: int) -> list[int]:
    """The best candidates, passing over any that mostly repeats a better one's sentences."""
    ranked = np.argsort(-gain, kind="stable")[: 5 * wanted]
    ranked = ranked[gain[ranked] >= LEAST_GAIN]
    shared = (columns[:, ranked].T @ columns[:, ranked]).toarray()
    overlap = shared / (shared.diagonal() + shared.diagonal()[:, None] - shared)
    kept: list[int] = []
    for n in range(len(ranked)):
        if len(kept) < wanted and not (overlap[n, kept] > LARGEST_OVERLAP).any():
            kept.append(n)
    return ranked[kept].tolist()
