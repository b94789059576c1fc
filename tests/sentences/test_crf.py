from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.sparse import csc_array, csr_array

from threadwise.progress import silent
from threadwise.sentences.crf import Chain, fit_chain
from threadwise.sentences.induction import (
    PARTNERS,
    VARIANCE,
    best_partners,
    conjoined,
    gains,
    induce,
)


def test_marginals_and_best_path_equal_those_from_listing_every_path():
    random = np.random.default_rng(0)
    chain = Chain(random.normal(size=(2, 3)), random.normal(size=(3, 3)))
    features, sequence = random.normal(size=(8, 2)), np.array([0, 0, 0, 0, 1, 2, 2, 2])
    for number in range(3):
        rows = sequence == number
        scores = features[rows] @ chain.weights
        paths = np.array(list(product(range(3), repeat=len(scores))))
        weights = np.exp(
            [
                scores[range(len(path)), path].sum()
                + sum(chain.transitions[move] for move in pairwise(path))
                for path in paths
            ]
        )
        expected = np.tensordot(weights / weights.sum(), np.eye(3)[paths], 1)
        assert chain.marginals(features, sequence)[rows] == pytest.approx(expected)
        assert list(chain.best_path(features, sequence)[rows]) == list(paths[weights.argmax()])


def test_a_chain_learns_transitions_and_skips_unlabelled_rows():
    targets = np.tile([0, 1, 0, 1, -1], 20)
    features = csr_array(np.tile([[1.0], [0], [0], [0], [0]], (20, 1)))
    sequence = np.repeat(range(20), 5)
    chain = fit_chain(features, sequence, targets, 2, penalty=0.1, iterations=30)
    assert list(chain.best_path(features, sequence)[:5]) == [0, 1, 0, 1, 0]


def test_gain_is_the_best_rise_in_penalised_likelihood():
    targets, chances = np.array([0, 0, 0, 1]), np.tile([0.2, 0.8], (4, 1))

    def loss(weight):
        return weight**2 / (2 * VARIANCE) - 3 * weight + 4 * np.log(0.8 + 0.2 * np.exp(weight))

    found = gains(csc_array(np.ones((4, 1))), targets, chances)
    assert found[0] == pytest.approx(-minimize_scalar(loss).fun, abs=1e-4)


def test_induction_finds_the_conjunction_that_no_single_feature_can_replace():
    atoms = np.random.default_rng(0).integers(2, size=(400, 5))
    targets, present, sequence = atoms[:, 1] ^ atoms[:, 3], csr_array(atoms * 1.0), np.arange(400)

    def marginals(features):
        matrix = conjoined(present, features)
        chain = fit_chain(matrix, sequence, targets, 2, penalty=0.1, iterations=30)
        return chain.marginals(matrix, sequence)

    features = induce(present, targets, marginals, silent)
    assert (1, 3) in features
    assert list(marginals(features).argmax(axis=1)) == list(targets)


def test_a_late_feature_that_gains_much_becomes_a_partner():
    random = np.random.default_rng(0)
    atoms = random.random((400, 3 * PARTNERS)) < 0.3
    targets = (atoms[:, 0] & atoms[:, 1]).astype(int)
    features = [(), *((n,) for n in range(2, atoms.shape[1])), (0, 1)]
    already_learned = np.eye(2)[targets] * 0.98 + 0.01
    partners = best_partners(csr_array(atoms, dtype="f4"), features, targets, already_learned)
    assert (0, 1) in partners and len(partners) == PARTNERS
