"""Two or more annotators' answers to the same items, side by side."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadwise.agreement.ratings import Ratings, Spot, Topic
from threadwise.domain.stream import Links
from threadwise.metrics.conversations import conversation_numbers, conversation_tallies
from threadwise.metrics.kappa import Coefficient

Decisions = Literal["blind", "assisted", "all"]

ENOUGH_STREAMS = 8
SHORTEST_BLOCK = 5


class Scope(NamedTuple):
    """Which answers to compare.

    "blind" leaves out every answer given with a suggestion on screen. "assisted" keeps the items
    that have such an answer.
    """

    topic: str
    annotators: tuple[str, ...]
    decisions: Decisions = "all"
    collapsed: bool = False


class Blocks(NamedTuple):
    """What an interval resamples."""

    numbers: NDArray[np.int64]  # For each item.
    length: int | None  # In messages. None for whole streams.

    def __str__(self) -> str:
        return f"blocks of {self.length} consecutive messages" if self.length else "whole streams"


@dataclass
class SideBySide:
    topic: Topic
    annotators: tuple[str, ...]
    spots: list[Spot]
    answers: list[list[Any]]  # For each annotator, for each spot. None is a missing rating.
    seed: int
    figures: dict[Hashable, Coefficient] = field(default_factory=dict)  # Those computed so far.

    @classmethod
    def of(cls, ratings: Ratings, scope: Scope, seed: int) -> "SideBySide":
        rows = [ratings.names.index(name) for name in scope.annotators]
        given, assisted = ratings.given[rows], ratings.assisted[rows]
        if scope.decisions == "blind":
            given[assisted] = 0
        shared = np.count_nonzero(given, axis=0) > 1
        if scope.decisions == "assisted":
            shared &= assisted.any(axis=0)
        spots = [ratings.spots[n] for n in np.flatnonzero(shared).tolist()]
        answers = [[ratings.values[n] for n in own] for own in given[:, shared].tolist()]
        return cls(ratings.topic, scope.annotators, spots, answers, seed)

    @property
    def is_pair(self) -> bool:
        return len(self.annotators) == 2

    @cached_property
    def blocks(self) -> Blocks:
        """Whole streams if there are enough of like size, else runs of about √n messages."""
        places = [(spot.place - spot.position, spot.place) for spot in self.spots]
        offset, place = np.array(places, dtype=np.int64).reshape(-1, 2).T
        sizes = np.unique(offset, return_counts=True)[1]
        if sizes.sum() ** 2 >= ENOUGH_STREAMS * (sizes**2).sum():
            return Blocks(offset, None)
        messages, message = np.unique(place, return_inverse=True)
        length = max(SHORTEST_BLOCK, math.isqrt(len(messages)))
        within_stream = message - np.searchsorted(messages, offset)
        return Blocks(offset + within_stream // length, length)

    @cached_property
    def notices(self) -> NDArray[np.bool_]:
        """For each spot, whether its message is a notice."""
        return np.array([spot.message.notice for spot in self.spots], dtype=bool)

    @cached_property
    def differs(self) -> list[bool]:
        return [len(set(answers) - {None}) > 1 for answers in zip(*self.answers, strict=True)]

    @cached_property
    def codes(self) -> list[str]:
        """Those in use, in the order of their scheme."""
        if self.topic.of_links or not self.topic.scheme:
            return []
        used = set().union(*self._distinct) if self.topic.several else self._distinct
        order = [code.name for code in self.topic.scheme.codes]
        return [x for x in order if x in used] + sorted(used - set(order))

    def gave(self, code: str) -> list[list[bool | None]]:
        """`answers`, as whether each holds the code."""
        says = {x: code in x if self.topic.several else x == code for x in self._distinct}
        return [list(map(says.get, own)) for own in self.answers]

    @cached_property
    def _distinct(self) -> set[Any]:
        return set().union(*self.answers) - {None}

    @cached_property
    def confusion(self) -> Counter[tuple[str, str]]:
        """How often the first gave one code and the second another. Empty unless that is so."""
        is_single = self.is_pair and self.codes and not self.topic.several
        return Counter(zip(*self.answers, strict=True) if is_single else ())

    @cached_property
    def links(self) -> list[Links]:
        """Each of a pair's links, by place."""
        return [
            {
                spot.place: tuple([spot.place - distance for distance, _ in links])
                for spot, links in zip(self.spots, answers, strict=True)
            }
            for answers in self.answers
        ]

    @cached_property
    def link_tallies(self) -> NDArray[np.float64]:
        """For each message: links in common, each one's links, and the links it could have.

        Starting a conversation is one link.
        """
        rows = [
            (len({*one} & {*other}) or one == other, len(one) or 1, len(other) or 1, x.position + 1)
            for x, one, other in zip(self.spots, *self.answers, strict=True)
        ]
        return np.array(rows, dtype=float).reshape(-1, 4)

    @cached_property
    def conversation_tallies(self) -> NDArray[np.float64]:
        return conversation_tallies(*self.links)

    @cached_property
    def crossings(self) -> set[int]:
        """The places of messages that one of a pair links across the other's conversations."""
        numbers = map(conversation_numbers, reversed(self.links))
        return {
            child
            for links, other in zip(self.links, numbers, strict=True)
            for child, parents in links.items()
            if any(other.get(parent) != other[child] for parent in parents)
        }
