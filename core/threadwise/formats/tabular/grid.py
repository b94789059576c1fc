"""Finding the header among a sheet's rows, which gives a grid of named columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from threadwise.formats.dates import is_clock, is_date
from threadwise.formats.draft import numbered
from threadwise.formats.options import ColumnsError, ReadOptions
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import SURE, header_score

Row = tuple[int, Sequence[str]]
"""A row's number in its file, and its cells."""

HEADER_WITHIN = 30  # Rows of titles and export details that may stand above the header.

_NUMBER_OR_SENTENCE = re.compile(r"[-\d., ]+$|\S+ \S.*[^\W\d]{3}[.!]$|.{120}")
_HOLDS_DATE = re.compile(r"\d[/.-]\d\d?[/.-]\d")


@dataclass
class Grid:
    columns: dict[str, list[str]]  # The cells, by their column's name.
    numbers: list[int]  # Of the rows, in their file.


def to_grid(rows: list[Row], source: Source, *, separated: bool = False) -> Grid:
    """Columns without a name are "Column 1" and so on. If `separated`, no row may be too wide."""
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    stated = source.options.header_row
    number = header_row(rows, source.options) if stated is None else stated
    source.report.layout(source).header_row = number
    header = next((cells for n, cells in rows if n == number), ())
    if number and not header:
        raise ColumnsError(f"{source}: row {number} is empty.", "Name another with --header-row.")
    if above := [cells for n, cells in rows if n < number]:
        source.report.leave_out(
            "rows above the header", f"{source}: {above[0][0][:40]!r}", len(above)
        )
    body = [(n, cells) for n, cells in rows if n > number and cells != header]
    width = len(header) or max((len(cells) for _, cells in body), default=0)
    names = _distinct([*header, *[""] * (width - len(header))])
    source.report.layout(source).columns = {name: [] for name in names}
    for n, cells in body:
        if len(cells) > width and any(map(str.strip, cells[width:])):
            if separated:
                raise ColumnsError(
                    f"{source}, row {n}: {len(cells)} cells under {width} column names. A text "
                    "that holds the separator needs quotation marks around it."
                )
            source.report.leave_out("rows' cells to the right of the table", f"row {n}")
    columns = {
        name: [cells[position] if position < len(cells) else "" for _, cells in body]
        for position, name in enumerate(names)
    }
    return Grid(columns, [n for n, _ in body])


def header_row(rows: list[Row], options: ReadOptions) -> int:
    """The number of the row that names the columns; 0 if all of them look like messages."""
    top = rows[:HEADER_WITHIN]
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    ranks = {}
    below_data = below_labels = False
    for (number, cells), size in zip(top, filled, strict=True):
        score = header_score(cells, options.columns)
        labels, wide = not any(map(_is_data, cells)), size * 3 >= 2 * max(filled)
        # A later row's cell that happens to say "text" or "comment" makes no header.
        is_first = not (below_data or (below_labels and (size > 2 or not labels)))
        named = score and (is_first or (labels and (score >= SURE or "text" in options.columns)))
        if named or (labels and wide and not below_data):
            is_title = any(map(_HOLDS_DATE.search, cells))
            ranks[number] = score if named else 0, not is_title, size, -number
        below_data |= wide and not labels
        below_labels |= wide and number in ranks and ranks[number][1]
    return max(ranks, key=ranks.__getitem__, default=0)


def _is_data(cell: str) -> bool:
    cell = cell.strip()[:120]
    return bool(_NUMBER_OR_SENTENCE.match(cell)) or is_date(cell) or is_clock(cell)


def _distinct(header: Sequence[str]) -> list[str]:
    uses: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        uses[name := cell.strip() or f"Column {position}"] += 1
        names.append(numbered(name, uses[name]))
    return names
