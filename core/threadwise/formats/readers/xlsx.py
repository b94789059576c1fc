"""Excel workbooks: every sheet that holds messages."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import header_score
from threadwise.formats.tabular.table import HEADER_WITHIN, Row, read_rows

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # How a workbook spells control characters.


def recognises(source: Source) -> bool:
    return zipfile.is_zipfile(source.path)  # Other zip files are unpacked by now.


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    for source in sources:
        sheets = _sheets(source)
        scores = {
            title: max(
                header_score(cells, context.options.columns) for _, cells in rows[:HEADER_WITHIN]
            )
            for title, rows in sheets.items()
        }
        best = max(scores.values(), default=0)
        for position, title in enumerate(x for x in sheets if scores[x] == best):
            name = f"{source.name.stem} {title}" if position else source.name.stem
            yield from read_rows(source, name, sheets[title], context)
        for title in sheets:
            if scores[title] < best:
                context.report.leave_out("sheets that look less like messages than another", title)


def _sheets(source: Source) -> dict[str, list[Row]]:
    import openpyxl

    source.check_size()
    sheets: dict[str, list[Row]] = {}
    with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # The stated size is often wrong.
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                sheets[sheet.title] = [(n, list(map(_cell, row))) for n, row in rows if any(row)]
        except (zipfile.BadZipFile, SyntaxError, OSError, KeyError, ValueError) as error:
            raise InputError(f"{source} is a damaged workbook: {error}") from None
    return {title: rows for title, rows in sheets.items() if rows}


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits, so a longer id is no longer the one that was exported.
        return str(int(value)) if abs(value) < 1e15 else f"{value:E}"
    return "" if value is None else str(value)
