"""Reading back a table that was exported from here, spans and all."""

from collections.abc import Iterator

import msgspec

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.dates import read_times
from threadwise.formats.draft import ReadContext
from threadwise.formats.readers.jsonl import exact_streams
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.grid import Grid
from threadwise.formats.tabular.rows import TRUE
from threadwise.formats.tabular.spreadsheet import unguarded
from threadwise.formats.writers.tables import MESSAGE_COLUMNS


def is_exported(grid: Grid) -> bool:
    return grid.columns.keys() >= set(MESSAGE_COLUMNS)


def exported_streams(grid: Grid, source: Source, context: ReadContext) -> Iterator[Stream]:
    return exact_streams(_records(grid, source), f"{source}, row", context)


def _records(grid: Grid, source: Source) -> Iterator[tuple[int, Record]]:
    times = read_times(grid.columns["time"], str(source), source.report, source.options.date_order)
    for position, number in enumerate(grid.numbers):
        cells = {key: unguarded(grid.columns[key][position]) for key in MESSAGE_COLUMNS}
        record: Record = {key: cell or None for key, cell in cells.items()}
        record |= {"text": cells["text"], "time": times[position]}
        record["notice"] = cells["notice"].lower() in TRUE
        for key in ("parents", "sentences", "phrases"):
            try:
                record[key] = record[key] and msgspec.json.decode(record[key])
            except msgspec.DecodeError:
                raise InputError(f"{source}, row {number}: {key} is not a JSON list.") from None
        yield number, record
