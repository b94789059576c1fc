"""Two or more annotators' answers to the same items, side by side."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadwise.agreement.ratings import NO_PHRASE, Item, Ratings, Topic
from threadwise.domain.labels import COLLAPSED, LabelSet
from threadwise.domain.stream import Links
from threadwise.metrics.conversations import conversation_numbers, conversation_tallies
from threadwise.metrics.kappa import Figure, cohen_kappa
from threadwise.metrics.links import parent_counts

Decisions = Literal["blind", "assisted", "all"]

ENOUGH_STREAMS = 8
SHORTEST_BLOCK = 5


class Scope(NamedTuple):
    """Which answers to compare.

    "blind" leaves out every answer given with a suggestion on screen. "assisted" keeps the items
    that have such an answer.
    """

    topic: Topic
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
class Comparison:
    topic: Topic
    annotators: tuple[str, ...]
    items: list[Item]
    answers: list[list[Any]]  # For each annotator, for each item. None is a missing rating.
    label_order: Sequence[str]
    seed: int
    figures: dict[Hashable, Figure] = field(default_factory=dict)  # Those computed so far.

    @property
    def is_pair(self) -> bool:
        return len(self.annotators) == 2

    @cached_property
    def blocks(self) -> Blocks:
        """Whole streams if there are enough of like size, else runs of about √n messages."""
        places = [(item.place - item.position, item.place) for item in self.items]
        offset, place = np.array(places, dtype=np.int64).reshape(-1, 2).T
        sizes = np.unique(offset, return_counts=True)[1]
        if sizes.sum() ** 2 >= ENOUGH_STREAMS * (sizes**2).sum():
            return Blocks(offset, None)
        messages, message = np.unique(place, return_inverse=True)
        length = max(SHORTEST_BLOCK, math.isqrt(len(messages)))
        within_stream = message - np.searchsorted(messages, offset)
        return Blocks(offset + within_stream // length, length)

    @cached_property
    def kappa(self) -> Figure:
        """Without an interval, which is quick enough for a heat map of many pairs."""
        return cohen_kappa(*self.answers)

    @cached_property
    def notices(self) -> NDArray[np.bool_]:
        """For each item, whether its message is a notice."""
        return np.array([x.stream.messages[x.position].notice for x in self.items], dtype=bool)

    @cached_property
    def differs(self) -> list[bool]:
        return [len(set(answers) - {None}) > 1 for answers in zip(*self.answers, strict=True)]

    @cached_property
    def labels(self) -> list[str]:
        """The labels in use, in the order of their set."""
        used = set().union(*self.answers) - {None}
        return [x for x in self.label_order if x in used] + sorted(used - set(self.label_order))

    @cached_property
    def links(self) -> list[Links]:
        """Each annotator's links, by place."""
        return [
            {
                item.place: tuple(item.place - distance for distance in distances)
                for item, distances in zip(self.items, answers, strict=True)
                if distances is not None
            }
            for answers in self.answers
        ]

    @cached_property
    def link_tallies(self) -> NDArray[np.float64]:
        """For each message: links in common, each one's links, and the links it could have."""
        counts = map(parent_counts, *self.answers)
        rows = [
            (x.correct, x.gold, x.predicted, item.position + 1)
            for x, item in zip(counts, self.items, strict=True)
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


def comparison_of(ratings: Ratings, scope: Scope, labels: LabelSet, seed: int) -> Comparison:
    given = [ratings.answers.get(name, {}) for name in scope.annotators]
    if scope.decisions == "blind":
        given = [{n: answer for n, answer in own.items() if not answer.assisted} for own in given]
    shared = {n for n, raters in Counter(n for own in given for n in own).items() if raters > 1}
    if scope.decisions == "assisted":
        shared &= {n for own in given for n, answer in own.items() if answer.assisted}
    numbers = sorted(shared)
    answers: list[list[Any]] = [
        [own[n].value if n in own else None for n in numbers] for own in given
    ]
    if scope.collapsed:
        kept = (None, NO_PHRASE)
        answers = [[x if x in kept else labels.collapse(x) for x in own] for own in answers]
    items = [ratings.items[n] for n in numbers]
    order = COLLAPSED if scope.collapsed else labels.names
    return Comparison(scope.topic, scope.annotators, items, answers, order, seed)
