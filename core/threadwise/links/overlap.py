"""What messages share with earlier ones: words, stems and quoted runs of words.

A word counts for more the fewer recent messages use it. That needs no statistics of the whole
stream, and works in any language.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from threadwise.links.wording import Tokens, hashes

RECENT = 300  # Messages in which words are counted and matched.
MOST_MATCHES = 10  # A word is matched with only its latest uses, which keeps time linear.
STEM = 5


class Overlap(NamedTuple):
    """`shared[child, parent]`, and the most that each message could share in either role."""

    shared: csr_array
    as_child: np.ndarray
    as_parent: np.ndarray


def cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`matrix[rows, columns]` as a dense array, with broadcasting."""
    shape = np.broadcast_shapes(rows.shape, columns.shape)
    if not matrix.nnz:
        return np.zeros(shape, np.float32)
    rows, columns = (np.broadcast_to(a.astype(np.int32), shape).ravel() for a in (rows, columns))
    return matrix[rows, columns].reshape(shape)


def word_overlaps(tokens: Tokens, rarity: np.ndarray, roots: np.ndarray) -> dict[str, Overlap]:
    """Shared words, weighted by how rare they are lately and by their general `rarity`."""
    size, words = tokens.size, tokens.is_word
    floors = np.maximum(roots, np.arange(size) - RECENT)
    stems = hashes([word[:STEM] for word in tokens.types])[tokens.kinds]
    overlaps = {}
    for name, keys in (("words", tokens.hashes), ("stems", stems)):
        codes, first = np.unique((keys * size + tokens.rows)[words], return_index=True)
        rows = codes % size
        entries, parents, uses = _matches(codes, codes, floors)
        lately = np.log((rows - floors[rows] + 2) / (uses + 1))
        weights = {name: lately * rarity[words][first] / 10}
        if name == "words":
            weights["rare words"] = 1 / np.maximum(uses, 1)
        for label, weight in weights.items():
            total = np.bincount(rows, weight, size).astype(np.float32)
            overlaps[label] = Overlap(
                _sum(weight[entries], rows[entries], parents, size), total, total
            )
    return overlaps


def quote_overlaps(
    own: Tokens, quoted: Tokens, requoted: Tokens, roots: np.ndarray
) -> dict[str, Overlap]:
    """Shared runs of three words, by where the child has them and where the parent does."""
    size = own.size
    said, quotes, requotes = map(_runs, (own, quoted, requoted))
    everything = _distinct(np.concatenate([said, quotes, requotes]))
    fresh = said[_window(said, everything, roots)[1] == 0]  # Said here for the first time.
    overlaps = {}
    for name, children, parents in (
        ("quote", quotes, fresh),
        ("echo", said, fresh),
        ("quote within a quote", requotes, fresh),
        ("its quotes requoted", requotes, quotes),
        ("same quote", quotes, quotes),
    ):
        entries, found, _ = _matches(children, parents, roots)
        shared = _sum(np.ones(len(found)), children[entries] % size, found, size)
        totals = (
            np.bincount(c % size, minlength=size).astype(np.float32) for c in (children, parents)
        )
        overlaps[name] = Overlap(shared, *totals)
    return overlaps


def strongest(matrix: csr_array, count: int, beyond: int) -> np.ndarray:
    """Each row's `count` heaviest columns more than `beyond` before it, padded with -1."""
    entries = matrix.tocoo()
    far = entries.row - entries.col > beyond
    rows, columns, weights = entries.row[far], entries.col[far], entries.data[far]
    order = np.argsort(rows + 1 / (2 + weights.astype(float)), kind="stable")
    rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
    best = np.full((matrix.shape[0], count), -1)
    best[rows[rank < count], rank[rank < count]] = columns[order][rank < count]
    return best


def _runs(tokens: Tokens) -> np.ndarray:
    """Sorted codes, key * size + row, of each text's runs of three words."""
    words, rows = tokens.hashes[tokens.is_word], tokens.rows[tokens.is_word]
    keys = (words[:-2] * 1_000_003 + words[1:-1] * 10_007 + words[2:]) % 2**40
    return _distinct((keys * tokens.size + rows[2:])[rows[:-2] == rows[2:]])


def _distinct(codes: np.ndarray) -> np.ndarray:
    codes = np.sort(codes)  # Several times faster than np.unique, which hashes.
    return codes[np.diff(codes, prepend=-1) != 0]


def _window(
    children: np.ndarray, parents: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Where each child code's earlier uses end in `parents`, and how many there are."""
    rows = children % len(floors)
    stop = np.searchsorted(parents, children)
    return stop, stop - np.searchsorted(parents, children - rows + floors[rows])


def _matches(
    children: np.ndarray, parents: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For each match, the child's entry and the parent's row; and each entry's earlier uses."""
    stop, uses = _window(children, parents, floors)
    taken = np.minimum(uses, MOST_MATCHES)
    entries = np.repeat(np.arange(len(children)), taken)
    found = (stop - taken.cumsum())[entries] + np.arange(len(entries))
    return entries, (parents % len(floors))[found], uses


def _sum(weights: np.ndarray, rows: np.ndarray, columns: np.ndarray, size: int) -> csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((weights.astype(np.float32), places), shape=(size, size))
