"""A batch of discussions as arrays: which sentence is in which message, and who answers whom."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from threadwise.sentences.discussions import Discussion
from threadwise.sentences.words import names_in, tokens_of, unaddressed

NONE = -1  # As an index, it picks the row of zeros that `pick` adds.


class Batch:
    """Sentences and messages are numbered across the whole batch, in order."""

    def __init__(self, discussions: Sequence[Discussion]) -> None:
        self.discussions = discussions
        self.messages = [message for d in discussions for message in d.messages]
        self.texts = [text for d in discussions for text in d.texts]
        self.labels = [span.label for d in discussions for _, span in d.sentences]
        self.names = [names_in(d) for d in discussions]
        self.tokens = [
            tokens_of(unaddressed(text, names))
            for d, names in zip(discussions, self.names, strict=True)
            for text in d.texts
        ]

        # For each message:
        lengths = np.array([len(d.messages) for d in discussions])
        self.discussion = np.repeat(np.arange(len(discussions)), lengths)
        self.first = (np.cumsum(lengths) - lengths)[self.discussion]
        self.last = self.first + lengths[self.discussion] - 1
        self.person = np.array([person for d in discussions for person in d.people])
        self.by_asker = self.person == 0
        self.size = np.array([len(message.sentences or ()) for message in self.messages])
        self.start = np.cumsum(self.size) - self.size
        self.number = np.arange(len(self.messages))

        # For each sentence:
        self.message = np.repeat(self.number, self.size)
        self.place = np.arange(len(self.texts)) - self.start[self.message]

    @cached_property
    def parent(self) -> np.ndarray:
        """Each message's latest parent in its discussion."""
        parents: list[int] = []
        for d in self.discussions:
            number = {position: len(parents) + n for n, position in enumerate(d.positions)}
            parents += [
                max(
                    (number.get(parent, NONE) for parent in d.links.get(position, ())), default=NONE
                )
                for position in d.positions
            ]
        return np.array(parents)

    @cached_property
    def turn(self) -> np.ndarray:
        """For each sentence, the number of its run of messages by one writer."""
        changes = (np.diff(self.person, prepend=NONE) != 0) | (self.number == self.first)
        return np.cumsum(changes)[self.message]

    def message_means(self, values: np.ndarray) -> np.ndarray:
        """For each sentence, the mean of the rows of its message."""
        return (np.add.reduceat(values, self.start) / self.size[:, None])[self.message]

    def folds(self, count: int, seed: int) -> np.ndarray:
        """Each sentence's fold. Discussions stay whole, unless there are too few of them."""
        is_few = len(self.discussions) < 2 * count
        unit = self.message if is_few else self.discussion[self.message]
        return np.random.default_rng(seed).permutation(unit[-1] + 1)[unit] % count

    def following(self, wanted: np.ndarray) -> np.ndarray:
        """For each message, the next wanted one in its discussion."""
        nearest = np.minimum.accumulate(np.where(wanted, self.number, len(wanted))[::-1])[::-1]
        after = np.append(nearest[1:], len(wanted))
        return np.where(after <= self.last, after, NONE)

    def preceding(self, wanted: np.ndarray) -> np.ndarray:
        before = np.append(NONE, np.maximum.accumulate(np.where(wanted, self.number, NONE))[:-1])
        return np.where(before >= self.first, before, NONE)

    def replies(self, wanted: np.ndarray) -> csr_array:
        """A matrix that sums, for each message, over the wanted replies to it."""
        children = np.flatnonzero(wanted & (self.parent != NONE))
        shape = (len(wanted), len(wanted))
        return csr_array((np.ones(len(children)), (self.parent[children], children)), shape)

    def before_and_after(self, values: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each row, the sums of the earlier and of the later rows in its group."""
        order = np.argsort(group, kind="stable")
        totals = np.cumsum(np.vstack([np.zeros_like(values[:1]), values[order]]), 0, np.float64)
        rank = np.argsort(order)
        start, end = (np.searchsorted(group[order], group, side) for side in ("left", "right"))
        return totals[rank] - totals[start], totals[end] - totals[rank + 1]


def pick(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.zeros_like(values[:1])])[chosen]
