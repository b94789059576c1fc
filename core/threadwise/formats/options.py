"""The choices that reading leaves to the user, and the errors that ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from threadwise.errors import InputError

DateOrder = Literal["day-first", "month-first", "year-first"]

FIELDS = {
    "text": "the message itself",
    "author": "who wrote it",
    "time": "when it was posted",
    "id": "the message's id",
    "parent": "the id of the message that it answers",
    "stream": "the thread or channel that it belongs to",
    "title": "the title of that thread",
}
"""What a table's columns can be mapped to."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # One of `READERS`; recognised by content if None.
    columns: Mapping[str, str] = field(default_factory=dict)  # Field to column; "" for none.
    date_order: DateOrder | None = None
    encoding: str | None = None
    pseudonyms: bool = False
    pseudonym_key: bytes | None = None  # The same key gives the same pseudonyms in every read.
    skip_bad: bool = False  # Report a bad stream and go on, where the default is to stop.


class DateOrderError(InputError):
    """Every date in a file reads both as day/month and as month/day."""

    def __init__(self, where: str, example: str) -> None:
        super().__init__(
            f"{where}: the date {example!r} may have the day or the month first, and no other "
            "date tells. Say which with --date-order day-first or --date-order month-first."
        )
        self.example = example


class ColumnsError(InputError):
    """A table's columns have to be mapped by hand."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem


class UnknownFormatError(InputError):
    """No reader recognised a file."""
