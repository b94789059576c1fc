"""What choosing a message's parents does to the conversations around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threadwise.domain.stream import Links
from threadwise.words import listed


class Conversation(NamedTuple):
    first: int  # The position of its first message.
    size: int


@dataclass(frozen=True, slots=True)
class Effect:
    carries: int  # The message itself and the later ones that are linked to it.
    joins: tuple[Conversation, ...]  # As they stood just before the message. Empty for a start.

    def __str__(self) -> str:
        carried = "this message" + (f" and {self.carries - 1:,} later" if self.carries > 1 else "")
        if not self.joins:
            return f"Starts a conversation with {carried}"
        sizes = listed([f"{conversation.size:,}" for conversation in self.joins])
        if len(self.joins) > 1:
            return f"Merges conversations of {sizes} with {carried}"
        return f"Adds {carried} to a conversation of {sizes}"


def link_effects(
    links: Links, options: Mapping[int, Sequence[tuple[int, ...]]]
) -> dict[int, list[Effect]]:
    """The effect of each option for the parents of some messages. `links` covers every message.

    One sweep in each direction, so the cost does not grow with the number of options.
    """
    size = len(links)
    later = _Groups(size)
    replies: list[list[int]] = [[] for _ in range(size)]
    carries = {}
    for position in reversed(range(size)):
        later.merge(position, replies[position])
        if position in options:
            carries[position] = later.of(position).size
        for parent in links[position]:
            replies[parent].append(position)

    earlier, effects = _Groups(size), {}
    for position in range(size):
        if position in options:
            joined = (sorted(set(map(earlier.of, parents))) for parents in options[position])
            effects[position] = [Effect(carries[position], tuple(joins)) for joins in joined]
        earlier.merge(position, links[position])
    return effects


def stake_of(effects: Sequence[Effect]) -> int:
    """How many pairs of messages are together under one effect and apart under another."""
    joined = [set(effect.joins) for effect in effects]
    contested = set.union(*joined) - set.intersection(*joined)
    return effects[0].carries * sum(conversation.size for conversation in contested)


class _Groups:
    """Union-find in which a group goes by its first message."""

    def __init__(self, size: int) -> None:
        self._leader = list(range(size))
        self._size = [1] * size

    def of(self, position: int) -> Conversation:
        leader = self._leader
        while leader[position] != position:
            leader[position] = position = leader[leader[position]]
        return Conversation(position, self._size[position])

    def merge(self, position: int, others: Sequence[int]) -> None:
        for other in others:
            kept, absorbed = sorted((self.of(position), self.of(other)))
            if kept != absorbed:
                self._leader[absorbed.first] = kept.first
                self._size[kept.first] += absorbed.size
