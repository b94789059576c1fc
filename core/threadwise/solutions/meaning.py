"""What a card or a query is about, as a vector from the sentence encoder."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from threadwise.encoder import Encoder
from threadwise.solutions.card import Card

Vectors = NDArray[np.float32]

# In characters. The encoder reads about 1,000.
GIST_LENGTH, PROBLEM_LENGTH, SENTENCE_LENGTH, QUERY_LENGTH = 1100, 600, 260, 520
PROBLEM_SENTENCES, FIX_SENTENCES = 8, 5
NEIGHBOURS, MOST_NEIGHBOURS_TRIED = 10, 2000


def gist_of(card: Card) -> list[str]:
    """The texts behind a card's vector: its opening, its story, and then its main sentences."""
    problem = [x.plain for x in card.problem if not x.code]
    fix = [x.plain for x in card.best_steps if not x.code]
    heading = f"{card.title} {card.summary}"
    opening = " ".join(card.opening[: 4 * GIST_LENGTH].split())
    story = " ".join([heading, (" ".join(problem) or opening)[:PROBLEM_LENGTH], *fix])
    sentences = (card.title, card.summary, *problem[:PROBLEM_SENTENCES], *fix[:FIX_SENTENCES])
    wholes = [text[:GIST_LENGTH] for text in (f"{heading} {opening}", story)]
    return wholes + [text[:SENTENCE_LENGTH] for text in sentences if text]


def digest_of(gist: Sequence[str], encoder: Encoder) -> bytes:
    return hashlib.sha256(repr((encoder.fingerprint, gist)).encode()).digest()[:16]


def card_vector(gist: Sequence[str], encoder: Encoder) -> Vectors:
    """A third each from the opening, the story and the mean of the sentences, at length 1."""
    vectors = encoder.embed(gist)
    return _unit(vectors[0] + vectors[1] + _unit(vectors[2:].sum(axis=0)))


def query_vector(spellings: Sequence[str], encoder: Encoder) -> Vectors:
    texts = [" ".join(text.split())[:QUERY_LENGTH] for text in spellings]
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
