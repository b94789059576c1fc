"""CSV and TSV with any separator, which covers Moodle's, Canvas's and Discord's exports."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice

from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.columns import header_score
from threadwise.formats.draft import Draft, Job
from threadwise.formats.source import Source
from threadwise.formats.table import HEADER_WITHIN, Row, read_rows
from threadwise.stream import Stream

_SEPARATORS = ",;\t|"


def recognises(source: Source) -> bool:
    return _best_separator(source.head, {})[0] > 2


def read(sources: list[Source], job: Job) -> Iterator[Draft | Stream]:
    csv.field_size_limit(limits.LINE_LENGTH)
    for source in sources:
        separator = _best_separator(source.head, job.options.columns)[2]
        yield from read_rows(source, source.name.stem, _rows(source, separator), job)


def _best_separator(head: str, chosen: Mapping[str, str]) -> tuple[int, int, str]:
    """The separator under which the top rows hold the best header, after its scores."""

    def scored(separator: str) -> tuple[int, int, str]:
        lines = io.StringIO(head[:100_000])
        rows = list(islice(csv.reader(lines, delimiter=separator), HEADER_WITHIN)) or [[]]
        widths = sorted(map(len, rows))
        best = max(rows, key=lambda row: header_score(row, chosen))
        score = header_score(best, chosen)
        return score, len(best) if score else widths[len(widths) // 4], separator

    return max(map(scored, _SEPARATORS), key=lambda scores: scores[:2])


def _rows(source: Source, separator: str) -> list[Row]:
    text = source.text(newline="")
    try:
        return _parsed(text, separator, source, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        return _parsed(text, separator, source, quoted=False)  # Most TSV has no quoting.


def _parsed(text: str, separator: str, source: Source, *, quoted: bool) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            rows.append((len(rows) + 1, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "a cell is over the length limit"
            if "limit" in str(error)
            else "a quotation mark is not closed, or not doubled inside its cell"
        )
        raise InputError(f"{source}, line {line}: {cause}.") from None
    return rows
