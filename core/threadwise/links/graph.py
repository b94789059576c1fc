"""The reply graph found so far, in which links are probabilities."""

from functools import reduce

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve_triangular

from threadwise.links.message_features import log
from threadwise.links.posts import Posts

LIKELY = 3  # The links of each message that are kept.
SLOTS = 61  # Conversations are told apart by their first message's position, modulo this.


class Graph:
    """Each row's likeliest parents and their chances. Known links are certain."""

    def __init__(
        self, posts: Posts, parent: np.ndarray, chances: np.ndarray, known: np.ndarray
    ) -> None:
        size = posts.size
        best = np.argsort(-chances[:, 1:], axis=1)[:, :LIKELY] + 1
        self.parents = np.full((size, LIKELY), -1)
        self.chances = np.zeros((size, LIKELY), np.float32)
        self.starts = np.zeros(size, np.float32)
        self.parents[posts.ranked] = np.take_along_axis(parent, best, 1)
        self.chances[posts.ranked] = np.take_along_axis(chances, best, 1)
        self.starts[posts.ranked] = chances[:, 0]

        rows = np.flatnonzero(known[:, 0] >= 0)
        given = known[rows, :LIKELY]
        replies = (given >= 0) & (given != rows[:, None])
        self.parents[rows] = np.where(replies, given, -1)
        self.chances[rows] = replies / np.maximum(replies.sum(axis=1, keepdims=True), 1)
        self.starts[rows] = ~replies.any(axis=1)

        places = np.repeat(posts.rows, LIKELY), self.parents.ravel() % size
        self.matrix = csr_array((self.chances.ravel(), places), shape=(size, size))
        self.conversations = self._conversations(posts)

    def _conversations(self, posts: Posts) -> np.ndarray:
        """Each row's chances of belonging to each conversation: C = starts + links @ C."""
        total = self.starts + self.chances.sum(axis=1)
        own = np.zeros((posts.size, SLOTS), np.float32)
        own[posts.rows, posts.position % SLOTS] = np.where(total > 0, self.starts, 1)
        own[-1] = 0
        scale = 1 / np.where(total > 0, total, 1)[:, None]
        system = eye_array(posts.size, dtype=np.float32) - self.matrix * scale
        solved = spsolve_triangular(system.tocsr(), own * scale, unit_diagonal=True)
        return np.ascontiguousarray(solved, np.float32)

    def link(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        return self.expected(np.arange(len(self.starts)), child, parent)

    def expected(self, values: np.ndarray, child: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The chance that the child's parent has the wanted value, such as an author."""
        of_parents = values[self.parents]
        each = (self.chances[child, n] * (of_parents[child, n] == wanted) for n in range(LIKELY))
        return reduce(np.add, each)


class Tally:
    """Counts a graph's links by a key that each has, such as its parent."""

    def __init__(self, graph: Graph, keys: np.ndarray) -> None:
        self.size = len(keys)
        rows, columns = np.nonzero(graph.chances)
        codes = keys[rows, columns] * self.size + rows
        order = np.argsort(codes)
        self.codes = codes[order]
        self.totals = np.append(0, graph.chances[rows, columns][order].cumsum(dtype=float))

    def __call__(self, key: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The log of the expected number of links with that key from rows in [start, stop)."""
        first, last = (np.searchsorted(self.codes, key * self.size + row) for row in (start, stop))
        return log(np.maximum(self.totals[last] - self.totals[first], 0))
