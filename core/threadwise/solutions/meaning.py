"""What a card or a query is about, as a vector from the sentence encoder."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from threadwise.encoder import Encoder
from threadwise.solutions.card import Card

Vectors = NDArray[np.float32]

GIST_LENGTH = 520  # Characters, or about 128 tokens. More did not help.
SENTENCE_LENGTH = 260
PROBLEM_SENTENCES, FIX_SENTENCES = 8, 5
NEIGHBOURS, MOST_NEIGHBOURS_TRIED = 10, 2000


def gist_of(card: Card) -> list[str]:
    """The texts behind a card's vector: how it opens, and then its main sentences."""
    problem = [x.plain for x in card.problem if not x.code][:PROBLEM_SENTENCES]
    fix = [x.plain for x in card.best_steps if not x.code][:FIX_SENTENCES]
    opening = " ".join(f"{card.title} {card.summary} {card.opening[: 4 * GIST_LENGTH]}".split())
    sentences = filter(None, (card.title, card.summary, *problem, *fix))
    return [opening[:GIST_LENGTH], *(text[:SENTENCE_LENGTH] for text in sentences)]


def digest_of(gist: Sequence[str], encoder: Encoder) -> bytes:
    return hashlib.sha256(repr((encoder.fingerprint, gist)).encode()).digest()[:16]


def card_vector(gist: Sequence[str], encoder: Encoder) -> Vectors:
    """Half the opening's vector and half the mean of the sentences', at length 1."""
    vectors = encoder.embed(gist)
    return _unit(vectors[0] + _unit(vectors[1:].sum(axis=0)))


def query_vector(spellings: Sequence[str], encoder: Encoder) -> Vectors:
    texts = [" ".join(text.split())[:GIST_LENGTH] for text in spellings]
    return _unit(encoder.embed(texts).sum(axis=0))


def crowding(chosen: Vectors, everyone: Vectors) -> Vectors:
    """Each chosen card's mean cosine with its nearest neighbours.

    A vague card lies near many others, and near every query. This is what CSLS subtracts.
    """
    sample = everyone[:: -(-len(everyone) // MOST_NEIGHBOURS_TRIED)]
    if len(sample) <= NEIGHBOURS:
        return np.zeros(len(chosen), np.float32)
    nearest = np.partition(chosen @ sample.T, -NEIGHBOURS - 1)[:, -NEIGHBOURS - 1 :]
    return (nearest.sum(axis=1) - nearest.max(axis=1)) / NEIGHBOURS


def _unit(vector: Vectors) -> Vectors:
    return vector / (np.linalg.norm(vector) or np.float32(1))
