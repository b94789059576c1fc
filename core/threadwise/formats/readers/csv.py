"""CSV and TSV with any separator, which covers Moodle's, Canvas's and Discord's exports."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.options import SEPARATORS, ColumnsError
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import SURE, header_score
from threadwise.formats.tabular.grid import HEADER_WITHIN, Grid, Row, to_grid
from threadwise.formats.tabular.table import read_grid


def recognises(source: Source) -> bool:
    return _best_separator(source)[0] >= SURE


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    for source in sources:
        yield from read_grid(read_csv(source), source.name.stem, source, context)


def read_csv(source: Source) -> Grid:
    csv.field_size_limit(4 * limits.MESSAGE_LENGTH)  # Markup may double or treble a text.
    separator = source.options.separator or _best_separator(source)[1]
    if len(separator) != 1 or separator in '"\r\n':
        raise ColumnsError(f"A separator is one character, such as ;, and not {separator!r}.")
    source.report.layout(source).separator = separator
    return to_grid(_rows(source, separator), source, separated=True)


def _best_separator(source: Source) -> tuple[int, str]:
    """The best header's score and its separator, which cuts the top rows to one width."""

    def rank(separator: str) -> tuple[int, int, int]:
        lines = io.StringIO(source.head[:100_000])
        rows = list(islice(csv.reader(lines, delimiter=separator), HEADER_WITHIN)) or [[]]
        score, header = max((header_score(row, source.options.columns), len(row)) for row in rows)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, even_rows = max(widths.items(), key=lambda x: x[::-1], default=(1, 0))
        return (score, header, even_rows) if score else (0, even_rows, width)

    best = max(SEPARATORS, key=rank)
    return rank(best)[0], best


def _rows(source: Source, separator: str) -> list[Row]:
    source.check_size()
    try:
        return _parsed(source, separator, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        return _parsed(source, separator, quoted=False)  # Most TSV has no quoting.


def _parsed(source: Source, separator: str, *, quoted: bool) -> list[Row]:
    reader = csv.reader(
        source.raw_lines(newline=""),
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
            f"a cell is over the limit of {limits.MESSAGE_LENGTH:,} characters"
            if "limit" in str(error)
            else "a quotation mark is not closed, or not doubled inside its cell"
        )
        raise InputError(f"{source}, line {line}: {cause}.") from None
    if rows and rows[0][1][:1] in (["```"], ["```csv"]):  # Copied from a chat with its fence.
        return [row for row in rows[1:] if row[1] != ["```"]]
    return rows
