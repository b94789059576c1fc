"""Writing CSV and Excel files whose cells never become formulas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from threadwise.errors import InputError

Rows = Iterable[Sequence[Any]]

EXCEL_ROWS = 1_048_576
EXCEL_CELL = 32_767
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+@\uff1d\uff0b\uff0d\uff20-])")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def guarded(cell: Any) -> Any:
    """Text that a spreadsheet would run gets an apostrophe in front, which keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """UTF-8 with a byte-order mark, which Excel needs.

    All text is quoted, so that a semicolon in it starts no new cell where that is the separator.
    """
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    try:
        text.write("\ufeff")
        csv.writer(text).writerow(map(guarded, header))
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(guarded, x) for x in rows)
    finally:
        text.detach()


def write_xlsx(file: IO[bytes], sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> list[str]:
    """One sheet for each title, header and rows. Gives warnings for whatever did not fit."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    shortened = 0

    def cell_of(sheet: Any, value: Any) -> Any:
        nonlocal shortened
        if not isinstance(value, str):
            return value
        value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        shortened += len(value) > EXCEL_CELL
        cell = WriteOnlyCell(sheet, value[:EXCEL_CELL])
        cell.data_type = "s"
        return cell

    for title, (header, rows) in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.append([cell_of(sheet, name) for name in header])
        for number, row in enumerate(rows, 2):
            if number > EXCEL_ROWS:
                raise InputError(f"Excel holds at most {EXCEL_ROWS:,} rows a sheet. Use CSV.")
            sheet.append([cell_of(sheet, value) for value in row])
    workbook.save(file)
    warning = (
        f"Cells cut to Excel's {EXCEL_CELL:,} characters: {shortened:,}. CSV keeps them whole."
    )
    return [warning] if shortened else []
