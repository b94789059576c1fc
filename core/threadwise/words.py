"""Small pieces of English that pages, commands and reports share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    *others, last = words
    between = "; " if any("," in word for word in words) else ", "
    return f"{between.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    return "".join(x if x.isprintable() else " " for x in text)
