"""How long jobs tell a page or a terminal where they are."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done, from 0 to 1, and a few words on what is happening."""


def silent(fraction: float, activity: str) -> None:
    """The progress callback of those who are not watching."""
