"""A sentence's wording as sparse features, over a vocabulary that holds no names."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array

from threadwise.sentences.batch import Batch
from threadwise.sentences.words import common_words, frequent, incidence, masked, numbered

FEWEST_SENTENCES = 3


@dataclass(frozen=True)
class Vocabulary:
    rarity: dict[str, float]  # The common words, from 0 (in every sentence) to about 1.
    features: list[str]

    @classmethod
    def learn(cls, batch: Batch) -> "Vocabulary":
        common = common_words(batch.discussions)
        rows = masked_sentences(batch, common)
        words = sorted(common)
        counts = incidence(rows, numbered(words)).sum(axis=0)
        rarity = (1 - np.log(counts, dtype=float) / np.log(len(rows) + 1)).round(2)
        features = frequent(map(_ngrams, rows), FEWEST_SENTENCES)
        return cls(dict(zip(words, rarity.tolist(), strict=True)), features)

    @cached_property
    def _index(self) -> dict[str, int]:
        return numbered(self.features)

    @cached_property
    def _letter_index(self) -> dict[str, int]:
        return numbered(gram for word in self.rarity for gram in _letter_grams(word))

    def words(self, batch: Batch) -> csr_array:
        """Sentences by `features`."""
        rows = map(_ngrams, masked_sentences(batch, self.rarity))
        return unit_rows(incidence(rows, self._index))

    def letters(self, batch: Batch) -> csr_array:
        """Sentences by pieces of common words, which also match rare and misspelt ones."""
        tokens = numbered(token for row in batch.tokens for token in row)
        grams = incidence((_letter_grams(token.lower()) for token in tokens), self._letter_index)
        return unit_rows((incidence(batch.tokens, tokens) @ grams).sign())


def unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(np.maximum(matrix.power(2).sum(axis=1), 1e-6) ** -0.5) @ matrix)


def masked_sentences(batch: Batch, common: Container[str]) -> list[list[str]]:
    names = (batch.names[n] for n in batch.discussion[batch.message].tolist())
    return [masked(tokens, common, who) for tokens, who in zip(batch.tokens, names, strict=True)]


def _letter_grams(word: str) -> list[str]:
    padded = f" {word[:20]} "
    return [padded[n : n + size] for size in (3, 4) for n in range(len(padded) - size + 1)]


def _ngrams(words: list[str]) -> Iterator[str]:
    yield from words
    yield from map(" ".join, pairwise(["<start>", *words, "<end>"]))
    yield " ".join(["<start>", *words[:2]])
    yield f"<{min(len(words), 12)} tokens>"
    yield from (f"{word[:4]}…" for word in words if len(word) > 4 and word[0] != "<")
