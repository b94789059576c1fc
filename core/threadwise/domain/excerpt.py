"""Cutting part of a stream out with its context, so that cost follows what is asked for."""

from collections.abc import Iterable
from dataclasses import replace

from threadwise.domain.stream import Links, Stream


def with_context(stream: Stream, wanted: range, *, before: int, after: int) -> list[int]:
    """The wanted positions and their neighbours, and the first post, which sets the topic."""
    messages = stream.messages
    first = max(wanted.start - before, 0)
    root = next((n for n in range(first) if not messages[n].notice), None)
    near = range(first, min(wanted.stop + after, len(messages)))
    return [*near] if root is None else [root, *near]


def excerpt(stream: Stream, positions: Iterable[int]) -> tuple[Stream, dict[int, int]]:
    """A stream of these messages alone, and the new place of each.

    A message that has a top-level parent outside it gets unknown parents.
    """
    moved = {old: new for new, old in enumerate(sorted(set(positions)))}
    if len(moved) == len(stream.messages):
        return stream, moved
    kept = [stream.messages[position] for position in moved]
    ids = {message.id for message in kept}
    messages = (m if ids.issuperset(m.parents or ()) else replace(m, parents=None) for m in kept)
    return replace(stream, messages=tuple(messages)), moved


def links_within(links: Links, moved: dict[int, int]) -> Links:
    """The links that lie wholly inside an excerpt, by its positions."""
    return {
        new: tuple(moved[parent] for parent in links[old])
        for old, new in moved.items()
        if old in links and all(parent in moved for parent in links[old])
    }
