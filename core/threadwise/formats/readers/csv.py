"""CSV and TSV with any separator, which covers Moodle's, Canvas's and Discord's exports."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import header_score
from threadwise.formats.tabular.table import HEADER_WITHIN, Row, read_rows

_SEPARATORS = ",;\t|"


def recognises(source: Source) -> bool:
    return _best_separator(source.head, {})[0] > 2


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    csv.field_size_limit(4 * limits.MESSAGE_LENGTH)  # Markup may double or treble a text.
    for source in sources:
        separator = _best_separator(source.head, context.options.columns)[2]
        yield from read_rows(
            source, source.name.stem, _rows(source, separator), context, separated=True
        )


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
