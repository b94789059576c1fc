"""Rows to streams: the path that CSV, Excel and JSON records share."""

from collections.abc import Iterator, Sequence

import msgspec

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.dates import read_times
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.options import FIELDS, ColumnsError
from threadwise.formats.readers.jsonl import exact_streams
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import guess_columns, header_score, plain
from threadwise.formats.tabular.rows import TRUE, drafts_of
from threadwise.formats.tabular.spreadsheet import unguarded
from threadwise.formats.writers.tables import MESSAGE_COLUMNS

Row = tuple[int, Sequence[str]]
"""A row's number in its file, and its cells."""

HEADER_WITHIN = 30  # Rows of titles and export details that may stand above the header.


def read_rows(
    source: Source, name: str, rows: list[Row], context: ReadContext, *, separated: bool = False
) -> Iterator[Draft | Stream]:
    """The streams in a table. `name` is the stream's where no column gives one."""
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    if not rows:
        return
    start = _header_position([cells for _, cells in rows[:HEADER_WITHIN]], context)
    if start:
        context.report.leave_out(
            "rows above the header", f"{source}: {rows[0][1][0][:40]!r}", start
        )
    header = [cell.strip() for cell in rows[start][1]]
    body = [row for row in rows[start + 1 :] if row[1] != rows[start][1]]
    numbers = [number for number, _ in body]
    found = _mapped(header, source, context)
    for number, cells in body:
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            if separated:
                raise InputError(
                    f"{source}, row {number}: {len(cells)} cells under {len(header)} column "
                    "names. A text that holds the separator needs quotation marks around it."
                )
            context.report.leave_out("rows' cells to the right of the table", f"row {number}")
    columns = [
        [cells[position] if position < len(cells) else "" for _, cells in body]
        for position in range(len(header))
    ]
    if set(header) >= set(MESSAGE_COLUMNS) and not context.options.columns:
        records = _exact_records(dict(zip(header, columns, strict=True)), numbers, source, context)
        yield from exact_streams(records, f"{source}, row", context)
        return
    if body and not any(map(str.strip, columns[found["text"]])):
        problem = f"{source}: the text column {header[found['text']]!r} is empty."
        raise ColumnsError(problem, "Name another with --text-column.")
    used = ", ".join(f"{field} = {header[found[field]]}" for field in FIELDS if field in found)
    context.report.note(f"tables read with {used}", str(source))
    if unused := [x for position, x in enumerate(header) if x and position not in found.values()]:
        context.report.leave_out("other columns", ", ".join(unused), len(unused))
    others = {plain(x): column for x, column in zip(header, columns, strict=True)}
    fields = {field: columns[position] for field, position in found.items()}
    yield from drafts_of(fields, others, numbers, name, source, context)


def _header_position(top: list[Sequence[str]], context: ReadContext) -> int:
    filled = [min(sum(map(bool, cells)), 3) for cells in top]
    scores = [header_score(cells, context.options.columns) for cells in top]
    # One cell of a later row that happens to say "text" or "comment" is no header.
    scores = [0 if x < 3 and max(filled[:at], default=0) == 3 else x for at, x in enumerate(scores)]
    scores = scores if any(scores) else filled
    return scores.index(max(scores))


def _mapped(header: list[str], source: Source, context: ReadContext) -> dict[str, int]:
    """The columns' positions. The report keeps the first table's, for the page to offer."""
    report, first = context.report, not context.report.columns
    if first:
        report.columns = list(dict.fromkeys(name for name in header if name))
    found = guess_columns(header, context.options.columns, source)
    if first:
        report.mapping = {field: header[found[field]] for field in FIELDS if field in found}
    return found


def _exact_records(
    columns: dict[str, list[str]], numbers: list[int], source: Source, context: ReadContext
) -> Iterator[tuple[int, Record]]:
    """The messages of a table that was exported from here, spans and all."""
    times = read_times(columns["time"], str(source), context.report, context.options.date_order)
    for position, number in enumerate(numbers):
        cells = {key: unguarded(columns[key][position]) for key in MESSAGE_COLUMNS}
        record: Record = {key: cell or None for key, cell in cells.items()}
        record |= {"text": cells["text"], "time": times[position]}
        record["notice"] = cells["notice"].lower() in TRUE
        for key in ("parents", "sentences", "phrases"):
            try:
                record[key] = record[key] and msgspec.json.decode(record[key])
            except msgspec.DecodeError:
                raise InputError(f"{source}, row {number}: {key} is not a JSON list.") from None
        yield number, record
