"""The message vectors and the connectivity matrix of Wang, Joshi, Cohen and Rosé (2008)."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

# Chinese and Japanese are written without spaces, so each of their characters is a term.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
TERM = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
CELLS_AT_ONCE = 2_000_000

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Children, their earlier messages, and a weight for each pair."""


@lru_cache(maxsize=1)  # The editor asks for one span after another of the same stream.
def term_vectors(texts: Sequence[str]) -> csr_array:
    """A unit vector for each text, of unstemmed terms weighted by the paper's Okapi TF.IDF:

    tf / (tf + 0.5 + 1.5 * length / mean length) * log(N / df), with N and df from these texts.
    """
    columns: dict[str, int] = {}
    terms = [[columns.setdefault(t, len(columns)) for t in TERM.findall(x.lower())] for x in texts]
    lengths = np.array([len(message) for message in terms])
    places = np.repeat(np.arange(len(texts)), lengths), [t for message in terms for t in message]
    vectors = csr_array((np.ones(lengths.sum()), places), shape=(len(texts), len(columns)))
    rows = np.repeat(np.arange(len(texts)), np.diff(vectors.indptr))
    tf, df = vectors.data, np.bincount(vectors.indices)[vectors.indices]
    weights = tf / (tf + 0.5 + 1.5 * lengths[rows] / lengths.mean()) * np.log(len(texts) / df)
    norms = np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors.data = np.divide(weights, norms, out=np.zeros(len(rows)), where=norms > 0)
    return vectors


def cosines(vectors: csr_array, rows: range, reach: int) -> Iterator[Pairs]:
    """The non-zero entries of W within `reach` of the diagonal, a block of `rows` at a time.

    The root, row 0, stays out of the matrix. Blocks keep memory linear in the stream's length.
    """
    step = max(1, CELLS_AT_ONCE // (min(reach, rows.stop) + 1000))
    for start in range(max(rows.start, 2), rows.stop, step):
        stop, first = min(start + step, rows.stop), max(1, start - reach)
        block = (vectors[start:stop] @ vectors[first:stop].T).tocoo()
        children, parents = block.row + start, block.col + first
        near = (parents < children) & (children - parents <= reach)
        # Rounded, so that a cosine of exactly the threshold does not pass it by float error.
        yield children[near], parents[near], block.data[near].round(12)
