"""The first stage: what the wording alone says of each sentence, by three linear models."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from threadwise.sentences.batch import NONE, Batch
from threadwise.sentences.crf import softmax
from threadwise.sentences.vocabulary import Vocabulary, unit_rows


class Views(NamedTuple):
    """The models' features. Each ends in one column for each role, which serves as its bias."""

    words: csr_array  # One row a sentence.
    letters: csr_array  # One row a sentence.
    exchanges: csr_array  # One row a message: its words, and those of the asker's next.


class WordScorer(NamedTuple):
    word_weights: np.ndarray  # For the model's own labels.
    letter_weights: np.ndarray  # For PROBLEM and RESOLUTION.
    exchange_weights: np.ndarray  # For a message's shares of those two.

    def scores(self, batch: Batch, views: Views) -> np.ndarray:
        by_letters = views.letters @ self.letter_weights
        by_exchange = (views.exchanges @ self.exchange_weights)[batch.message]
        by_words = softmax(views.words @ self.word_weights)
        return np.c_[by_words, by_letters, by_exchange].clip(0, 1).astype(np.float32)


def views_of(batch: Batch, vocabulary: Vocabulary, role_weight: float) -> Views:
    opens = batch.number == batch.first
    roles = np.c_[opens, batch.by_asker & ~opens, ~batch.by_asker].astype(np.float32)
    words = vocabulary.words(batch)
    messages = unit_rows(_selecting(batch.message, len(roles)).T @ words)
    answers = _selecting(batch.following(batch.by_asker), len(roles)) @ messages
    return Views(
        _by_role(words, roles[batch.message], role_weight),
        _by_role(hstack([words, vocabulary.letters(batch)]), roles[batch.message], role_weight),
        _by_role(hstack([messages, answers]), roles, role_weight),
    )


def _by_role(features: csr_array, roles: np.ndarray, weight: float) -> csr_array:
    """With a copy for each kind of reply: what "it works" means depends on who says it."""
    copies = [diags_array(weight * role) @ features for role in roles.T[1:]]
    return hstack([features, *copies, csr_array(roles)], format="csr", dtype=np.float32)


def _selecting(chosen: np.ndarray, size: int) -> csr_array:
    rows = np.flatnonzero(chosen != NONE)
    return csr_array((np.ones(len(rows), np.float32), (rows, chosen[rows])), (len(chosen), size))
