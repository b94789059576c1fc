"""Betweenness and communities on sparse matrices, where networkx would take minutes."""

from importlib.util import find_spec

import networkx as nx
import numpy as np
from scipy.sparse import csr_array, csr_matrix

_CELLS_A_BATCH = 2_000_000


def betweenness(ties: csr_array, sources: np.ndarray) -> np.ndarray:
    """For each node, the share of the shortest paths between others that pass through it.

    `ties[a, b]` is 1 for an edge from a to b. Only paths that start at `sources` are followed, so
    all nodes give the exact value, and a random sample gives an unbiased estimate. This is Brandes'
    algorithm, run from many sources at once and normalised as networkx does.
    """
    size = ties.shape[0]
    through = np.zeros(size)
    for batch in np.array_split(sources, 1 + len(sources) * size // _CELLS_A_BATCH):
        through += _dependencies(ties, batch).sum(axis=0)
    other_sources = len(sources) - np.isin(np.arange(size), sources)
    return through / np.maximum(1, other_sources * (size - 2))


def communities(weights: csr_array) -> np.ndarray:
    """Each node's Louvain community, ignoring direction. Numbered from 0, largest first."""
    if not weights.nnz:
        return np.arange(weights.shape[0])
    if not find_spec("sknetwork"):  # It has no wheels for Python 3.14. networkx is 30 times slower.
        found = nx.community.louvain_communities(nx.Graph(weights + weights.T), seed=0)
        numbers = np.zeros(weights.shape[0], dtype=int)
        for number, members in enumerate(sorted(found, key=len, reverse=True)):
            numbers[list(members)] = number
        return numbers
    from sknetwork.clustering import Louvain

    louvain = Louvain(modularity="newman", return_probs=False, return_aggregate=False)
    return louvain.fit_predict(csr_matrix(weights + weights.T))


def _dependencies(ties: csr_array, sources: np.ndarray) -> np.ndarray:
    """A row a source: how much its shortest paths to all targets depend on each node."""
    shape = (len(sources), ties.shape[0])
    paths, distance, dependency = np.zeros(shape), np.full(shape, -1), np.zeros(shape)
    levels: list[tuple[np.ndarray, np.ndarray]] = []
    cells, counts = (np.arange(len(sources)), sources), np.ones(len(sources))
    while len(counts):
        paths[cells], distance[cells] = counts, len(levels)
        levels.append(cells)
        reached = (csr_array((counts, cells), shape) @ ties).tocoo()
        new = distance[reached.coords] < 0
        cells, counts = (reached.row[new], reached.col[new]), reached.data[new]
    backwards = ties.T.tocsr()
    for level in range(len(levels) - 1, 1, -1):
        cells = levels[level]
        owed = csr_array(((1 + dependency[cells]) / paths[cells], cells), shape)
        passed = (owed @ backwards).tocoo()
        nearer = distance[passed.coords] == level - 1
        cells = passed.row[nearer], passed.col[nearer]
        dependency[cells] = paths[cells] * passed.data[nearer]
    return dependency
