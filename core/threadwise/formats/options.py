"""The choices that reading leaves to the user, and the errors that ask for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from threadwise.errors import InputError

DateOrder = Literal["day-first", "month-first", "year-first"]

FIELDS = {
    "text": "the message itself",
    "author": "who wrote it",
    "time": "when it was posted, or only the day",
    "hour": "the time of day, where that stands apart",
    "id": "the message's id",
    "parent": "the id of the message that it answers",
    "stream": "the thread or channel that it belongs to",
    "title": "the title of that thread",
    "coder": "who gave the codes in that row",
}
"""What a table's columns can be mapped to."""

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}


@dataclass(frozen=True)
class CodeColumn:
    """A table's column of codes. Several columns may fill one scheme."""

    name: str
    scheme: str
    coder: str = ""  # Whose codes they are, where each coder has a column.
    unit: Literal["message", "sentence", "link"] = "message"  # With sentences, each row is one.


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is worked out from the file."""

    format: str | None = None  # One of `READERS`.
    columns: Mapping[str, str] = field(default_factory=dict)  # Field to column; "" for none.
    date_order: DateOrder | None = None
    encoding: str | None = None
    pseudonyms: bool = False
    pseudonym_key: bytes | None = None  # The same key gives the same pseudonyms in every read.
    skip_bad: bool = False  # Report a bad stream and go on, where the default is to stop.
    private: bool = False  # Also read the private parts of an export.
    more_names: Sequence[str] = ()  # People to give pseudonyms, though they never post.
    known_names: Mapping[str, str] = field(default_factory=dict)  # From earlier reads' reports.
    sheet: str | None = None  # A workbook's sheet, or the path of a list in JSON.
    header_row: int | None = None  # From 1; 0 where there is no header.
    separator: str | None = None
    codes: Sequence[CodeColumn] = ()
    code_separator: str | None = None  # Between the codes in one cell; "" for none.
    # For single files, by name: other choices of how to read their text, dates and tables.
    by_file: Mapping[str, "ReadOptions"] = field(default_factory=dict)


class ChoiceError(InputError):
    """Another choice would mend it. Only the `advice` names flags, so a page shows `problem`."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem


class DateOrderError(ChoiceError):
    """A file's dates do not tell where the day stands."""


class ColumnsError(ChoiceError):
    """A table's layout has to be given by hand."""


class UnknownFormatError(ChoiceError):
    """No reader recognised a file."""
