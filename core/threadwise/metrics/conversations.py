"""How alike two divisions into conversations are: the three scores of Kummerfeld et al. (2019)."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

from threadwise.domain.conversation import conversations
from threadwise.domain.stream import Links
from threadwise.metrics.counts import Counts, ratio

_MESSAGES_A_BATCH = 2000


@dataclass(frozen=True, slots=True)
class ConversationCounts:
    """Pool streams with `sum(counts, ConversationCounts())`. Scores run from 0 to 1."""

    messages: int = 0
    bits: float = 0.0  # Variation of information, times the number of messages.
    matched: int = 0
    exact: Counts = field(default_factory=Counts)  # Conversations of two messages or more.

    def __add__(self, other: "ConversationCounts") -> "ConversationCounts":
        return ConversationCounts(
            self.messages + other.messages,
            self.bits + other.bits,
            self.matched + other.matched,
            self.exact + other.exact,
        )

    @classmethod
    def from_tally(cls, tally: NDArray[np.float64]) -> "ConversationCounts":
        """From a sum of rows of `conversation_tallies`."""
        messages, bits, matched, correct, gold, predicted = tally.tolist()
        exact = Counts(round(correct), round(gold), round(predicted))
        return cls(round(messages), bits, round(matched), exact)

    @property
    def vi(self) -> float | None:
        """1 - VI / log2(messages), so that higher is better. Undefined below two messages."""
        if self.messages < 2:
            return None
        return 1 - self.bits / self.messages / math.log2(self.messages)

    @property
    def one_to_one(self) -> float | None:
        """The share of messages that the best pairing of conversations keeps together."""
        return ratio(self.matched, self.messages)

    @property
    def exact_match(self) -> float | None:
        """F1 over conversations that hold exactly the same messages; lone messages are left out."""
        return self.exact.f1


def conversation_counts(gold: Links, predicted: Links) -> ConversationCounts:
    """Compare the conversations of one stream, cut down to the messages in `gold`."""
    return ConversationCounts.from_tally(conversation_tallies(gold, predicted).sum(axis=0))


def conversation_tallies(gold: Links, predicted: Links) -> NDArray[np.float64]:
    """Each gold message's part in the counts, one row each, so that blocks can be resampled."""
    if not gold:
        return np.zeros((0, 6))
    cut_down = {position: predicted.get(position, ()) for position in gold}
    left, right = (
        _renumbered([numbers[position] for position in gold])
        for numbers in map(conversation_numbers, (gold, cut_down))
    )
    _, cell, sizes = np.unique(left * len(gold) + right, return_inverse=True, return_counts=True)
    shared, left_size, right_size = sizes[cell], np.bincount(left)[left], np.bincount(right)[right]
    identical = (shared == left_size) & (shared == right_size)
    # Each of a conversation's n messages carries 1/n of it.
    return np.column_stack(
        [
            np.ones(len(gold)),
            np.log2(left_size / shared * right_size / shared),
            _in_best_pairing(left, right),
            identical * (shared > 1) / shared,
            (left_size > 1) / left_size,
            (right_size > 1) / right_size,
        ]
    )


def conversation_numbers(links: Links) -> dict[int, int]:
    """The conversation of each message in `links` and of its parents, however sparse they are."""
    positions = list(set(links).union(*links.values()))
    index = {position: n for n, position in enumerate(positions)}
    packed = {index[child]: tuple(map(index.__getitem__, links[child])) for child in links}
    groups = enumerate(conversations(packed, len(positions)))
    return {positions[n]: number for number, members in groups for n in members}


def _in_best_pairing(left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each message's two conversations are partners in the pairing with most overlap.

    The solver is quadratic, so it gets the independent parts of the problem in small batches.
    """
    size = len(left)
    graph = coo_array((np.ones(size), (left, right + size)), shape=(2 * size, 2 * size))
    part = connected_components(graph, directed=False)[1][left]
    batch = (np.cumsum(np.bincount(part)) // _MESSAGES_A_BATCH)[part]
    order = np.argsort(batch)
    paired = np.zeros(size, dtype=bool)
    for members in np.split(order, np.flatnonzero(np.diff(batch[order])) + 1):
        rows, columns = _renumbered(left[members]), _renumbered(right[members])
        overlaps = coo_array((np.ones(len(members)), (rows, columns))).tocsr()
        overlaps.data += 1  # Every row must be paired, so each gets a spare partner worth 1.
        padded = hstack([overlaps, eye_array(overlaps.shape[0])], format="csr")
        partners = min_weight_full_bipartite_matching(padded, maximize=True)[1]
        paired[members] = partners[rows] == columns
    return paired


def _renumbered(numbers: ArrayLike) -> NDArray[np.int64]:
    return np.unique(numbers, return_inverse=True)[1]
