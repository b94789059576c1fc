"""Excel workbooks: every sheet that holds messages."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time
from itertools import compress
from typing import Any, NamedTuple

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.options import ColumnsError, ReadOptions
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import SURE, gives_structure, header_score, plain
from threadwise.formats.tabular.grid import Grid, Row, header_row, to_grid
from threadwise.formats.tabular.table import read_grid

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # How a workbook spells control characters.
_HIDDEN = re.compile(rb"""<(?:\w+:)?(?:row|col)\b[^<>]*? hidden=["'](?:1|true)["'][^<>]*>""")
_NUMBERS = re.compile(rb""" (r|min|max)=["'](\d+)""")


class _Hidden(NamedTuple):
    rows: set[int]
    columns: list[range]


def recognises(source: Source) -> bool:
    return zipfile.is_zipfile(source.path)  # Other zip files are unpacked by now.


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    for source in sources:
        sheets, hidden, folded = _sheets(source)
        layout = context.report.layout(source)
        layout.sheets = list(sheets)
        if (stated := source.options.sheet) and stated not in sheets:
            problem = f"{source} has no filled sheet {stated!r}."
            raise ColumnsError(problem, f"Its sheets are: {', '.join(sheets)}.")
        private = hidden if not stated and sheets.keys() - hidden else set()
        context.report.private += sum(len(sheets[title]) for title in private)
        if private and not context.options.private:
            context.report.leave_out(
                "hidden sheets", str(source), len(private), "--private reads them."
            )
            sheets = {title: rows for title, rows in sheets.items() if title not in private}
        chosen = [stated] if stated else _likeliest(sheets, source.options)
        for title in (title for title in sheets if title not in chosen):
            context.report.leave_out("other sheets", title, advice="--sheet chooses one.")
        for position, title in enumerate(chosen):
            layout.sheet = title
            name = f"{source.name.stem} {title}" if position else source.name.stem
            grid = _visible(to_grid(sheets[title], source), folded[title], source)
            yield from read_grid(grid, name, source, context)


def _visible(grid: Grid, hidden: _Hidden, source: Source) -> Grid:
    """Hidden ids, parents, streams and times still count, as do columns that the user names."""
    options = source.options
    named = {plain(x) for x in (*options.columns.values(), *(code.name for code in options.codes))}
    columns = {
        name
        for number, (name, cells) in enumerate(grid.columns.items(), 1)
        if any(number in span for span in hidden.columns)
        and any(cells)
        and not (plain(name) in named or gives_structure(name))
    }
    rows = hidden.rows.intersection(grid.numbers)
    source.report.private += len(rows) + len(columns)
    if options.private or not (rows or columns):
        return grid
    for what, found in (("hidden or filtered rows", rows), ("hidden columns", columns)):
        if found:
            source.report.leave_out(what, str(source), len(found), "--private reads them.")
    shown = [number not in rows for number in grid.numbers]
    return Grid(
        {x: list(compress(cells, shown)) for x, cells in grid.columns.items() if x not in columns},
        list(compress(grid.numbers, shown)),
    )


def _likeliest(sheets: dict[str, list[Row]], options: ReadOptions) -> list[str]:
    """The sheets whose headers name the most that we know, or else the one with most text."""
    headers = {
        title: dict(rows).get(header_row(rows, options), ()) for title, rows in sheets.items()
    }
    sizes = {title: sum(len(x) for _, row in rows for x in row) for title, rows in sheets.items()}

    def is_key(title: str) -> bool:
        """Whether it lists another sheet's columns, to explain them."""
        listed = {cells[0] for _, cells in sheets[title][:200]} - {""}
        others = (set(header) for other, header in headers.items() if other != title)
        return any(len(listed & names) * 2 > max(len(names), 2) for names in others)

    def score(title: str) -> int:
        score = header_score(headers[title], options.columns)
        slight = score < SURE and sizes[title] * 3 < max(sizes.values())
        return 0 if slight and not options.columns else score

    scores = {title: score(title) for title in sheets if not is_key(title)} or dict.fromkeys(
        sheets, 0
    )
    if best := max(scores.values(), default=0):
        return [title for title in scores if scores[title] == best]
    return sorted(scores, key=sizes.__getitem__)[-1:]


def _sheets(source: Source) -> tuple[dict[str, list[Row]], set[str], dict[str, _Hidden]]:
    """The rows of each sheet that has any, which sheets are hidden, and what is within each."""
    import openpyxl

    source.check_size()
    sheets: dict[str, list[Row]] = {}
    hidden, folded = set(), {}
    with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # The stated size is often wrong.
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                if filled := [(n, list(map(_cell, row))) for n, row in rows if any(row)]:
                    sheets[sheet.title] = [*filled]
                    folded[sheet.title] = _hidden_in(sheet)
                    hidden |= set() if sheet.sheet_state == "visible" else {sheet.title}
        except (
            zipfile.BadZipFile,
            zlib.error,
            SyntaxError,
            OSError,
            LookupError,
            TypeError,
            ValueError,
        ):
            raise InputError(
                f"{source} is a damaged workbook. Open it and save it again."
            ) from None
    return sheets, hidden, folded


def _hidden_in(sheet: Any) -> _Hidden:
    """openpyxl tells this only of a workbook that is loaded whole, at many times the memory."""
    with sheet._get_source() as file:
        markup = file.read()
    hidden = _Hidden(set(), [])
    for tag in _HIDDEN.findall(markup) if b" hidden=" in markup else ():
        numbers = {name: int(number) for name, number in _NUMBERS.findall(tag)}
        hidden.rows.add(numbers.get(b"r", 0))
        hidden.columns.extend(
            [range(numbers[b"min"], numbers[b"max"] + 1)] if b"min" in numbers else []
        )
    return hidden


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits, so a longer id is no longer the one that was exported.
        return str(int(value)) if abs(value) < 1e15 else f"{value:E}"
    return "" if value is None else str(value)
