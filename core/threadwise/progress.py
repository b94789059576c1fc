"""How long jobs tell a page or a terminal where they are."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[float, str], None]
"""Takes the fraction done, from 0 to 1, and a few words on what is happening."""


def silent(fraction: float, activity: str) -> None:
    """The progress callback of those who are not watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that fills the stretch from `start` to `end` of a longer job."""
    return lambda fraction, activity: progress(start + (end - start) * fraction, activity)


def steps(progress: Progress, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
    """Each item, with the callback for its equal share of the job."""
    for n, item in enumerate(items):
        yield item, part_of(progress, n / len(items), (n + 1) / len(items))
