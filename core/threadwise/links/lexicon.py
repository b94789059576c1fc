"""What a model has learnt about words. It holds their hashes, never the words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from threadwise.links.wording import Tokens

BUCKETS = 2**16
CUES = (
    "an opening",
    "a follow-up to one's own message",
    "a reply to the message just before",
    "a late reply",
    "a reply to an opening",
    "a reply to a question",
    "a reply to an answer",
    "a reply to a short message",
    "something that others answer",
    "something that its author adds to",
    "something that is answered at once",
    "something with several replies",
)


@dataclass(frozen=True)
class Lexicon:
    """Common words. Each array has one more row than `words`, for all the others."""

    words: np.ndarray  # Sorted hashes.
    rarity: np.ndarray  # Inverse document frequency.
    topics: np.ndarray  # Words that are used together have similar rows.
    cues: np.ndarray  # How much each bucket of words and word pairs sounds like each of CUES.

    @cached_property
    def common(self) -> frozenset[int]:
        return frozenset(self.words.tolist())

    def numbers(self, tokens: Tokens) -> np.ndarray:
        """Each token's row in the arrays."""
        found = np.searchsorted(self.words, tokens.hashes)
        return np.where(np.append(self.words, -1)[found] == tokens.hashes, found, len(self.words))


def phrasing(tokens: Tokens, numbers: np.ndarray) -> csr_array:
    """Each text's words, word pairs, and opening and closing words, hashed into buckets."""
    before = np.where(tokens.places == 0, -1, np.roll(numbers, 1))
    lengths = tokens.lengths[tokens.rows]
    is_last = tokens.places == lengths - 1
    place = np.where(is_last, 5, np.minimum(tokens.places, 4))
    keys = np.column_stack([numbers, (before + 8) << 20 | numbers, (place + 1) << 20 | numbers])
    buckets = (keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)).astype(
        np.int32
    )
    weights = np.repeat(lengths[:, None] ** -0.5, 3, axis=1).astype(np.float32)
    weights[:, 2] = np.where(place == 4, 0, 0.5)
    starts = np.append(0, 3 * tokens.lengths.cumsum()).astype(np.int32)
    return csr_array((weights.ravel(), buckets.ravel(), starts), shape=(tokens.size, BUCKETS))


def topic_vectors(tokens: Tokens, numbers: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Each text's topic, as a unit vector or zero."""
    bags = csr_array(
        (lexicon.rarity[numbers], numbers, np.append(0, tokens.lengths.cumsum())),
        shape=(tokens.size, len(lexicon.rarity)),
    )
    return unit_rows(bags @ lexicon.topics)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
