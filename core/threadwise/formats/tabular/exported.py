"""Reading back a table that was exported from here, spans and all."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import msgspec

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.dates import read_times
from threadwise.formats.draft import ReadContext
from threadwise.formats.options import CodeColumn, ReadOptions
from threadwise.formats.readers.jsonl import exact_streams
from threadwise.formats.record import KNOWN_KEYS, Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.grid import Grid
from threadwise.formats.tabular.rows import TRUE
from threadwise.formats.tabular.spreadsheet import unguarded
from threadwise.formats.writers.cells import (
    BETWEEN_CODES,
    BETWEEN_LINKS,
    CONFIDENCE,
    OF_LINK,
    OF_SENTENCES,
    SOURCE,
    from_text,
)
from threadwise.formats.writers.tables import MESSAGE_COLUMNS, SENTENCE_COLUMNS

_DESCRIPTIONS = ("parent", "notes", "flagged by", "codes", "link_codes")
_MODEL = "model"
_STATED_PARENT = "stated parent"  # Under this name, an empty cell is an unknown parent.


def is_exported(grid: Grid) -> bool:
    return grid.columns.keys() >= set(MESSAGE_COLUMNS)


def is_exported_by_sentence(grid: Grid) -> bool:
    return grid.columns.keys() >= set(SENTENCE_COLUMNS)


def as_coded_table(grid: Grid, source: Source, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    """The table of sentences as any coded one, with the user's choices on top."""
    names = list(grid.columns)
    of_messages = names.index("time") if "time" in names else len(names)
    codes = {"label": CodeColumn("label", "", unit="sentence")}
    for position, name in enumerate(names):
        if name + SOURCE in grid.columns and name not in ("label", "parent"):
            scheme = name.removesuffix(OF_LINK)
            unit: Any = "sentence" if position < of_messages else "message"
            codes[name] = CodeColumn(name, scheme, unit="link" if scheme != name else unit)
    codes |= {column.name: column for column in options.codes}
    columns = {
        _STATED_PARENT if name == "parent" else name: list(map(unguarded, cells))
        for name, cells in _without_predictions(grid, source).items()
        if not name.endswith((SOURCE, CONFIDENCE))
    }
    fields = {
        "text": "sentence",
        "id": "message",
        "parent": _STATED_PARENT,
        "title": "",
        "coder": "",
    }
    mapped = {field: x for field, x in fields.items() if not x or x in columns} | dict(
        options.columns
    )
    separator = options.code_separator if options.codes else BETWEEN_CODES.strip()
    options = replace(options, columns=mapped, codes=[*codes.values()], code_separator=separator)
    return Grid(columns, grid.numbers), options


def _without_predictions(grid: Grid, source: Source) -> dict[str, list[str]]:
    """The columns. A coded table's answers all become reference, which a model's must not."""
    columns = dict(grid.columns)
    for name, sources in _sources(grid).items():
        if name in columns and (guesses := sum(_MODEL in cell for cell in sources)):
            pairs = zip(columns[name], sources, strict=True)
            columns[name] = ["" if _MODEL in origin else cell for cell, origin in pairs]
            what = 'answers whose source is "model" (clear that cell where you have checked one)'
            source.report.leave_out(what, str(source), guesses)
    return columns


def exported_streams(grid: Grid, source: Source, context: ReadContext) -> Iterator[Stream]:
    return exact_streams(_records(grid, source), f"{source}, row", context)


def _records(grid: Grid, source: Source) -> Iterator[tuple[int, Record]]:
    times = read_times(grid.columns["time"], str(source), source.report, source.options.date_order)
    others = {name: x for name, x in grid.columns.items() if name and name not in KNOWN_KEYS}
    sourced = _sources(grid)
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
        try:
            record |= _added_keys(others, position, record["parents"])
        except msgspec.DecodeError:
            raise InputError(f"{source}, row {number}: a list of codes is not closed.") from None
        if guessed := {name for name, sources in sourced.items() if _MODEL in sources[position]}:
            record["reference"] = _reference(record, guessed)
        yield number, record


def _sources(grid: Grid) -> dict[str, list[str]]:
    """For each column of answers, where each one comes from."""
    return {
        x.removesuffix(SOURCE): cells for x, cells in grid.columns.items() if x.endswith(SOURCE)
    }


def _reference(record: Record, guessed: set[str]) -> Record:
    """A copy of a row's answers, less those in the columns that a model filled."""
    kept = {"codes": {x: y for x, y in record.get("codes", {}).items() if x not in guessed}}
    if "parent" not in guessed:
        kept["parents"] = record["parents"]
        if "link_codes" in record and not any(name.endswith(OF_LINK) for name in guessed):
            kept["link_codes"] = record["link_codes"]
    if not any(name.endswith(OF_SENTENCES) for name in guessed):
        kept |= {key: record[key] for key in ("sentences", "phrases")}
    return deepcopy(kept)


def _added_keys(columns: Mapping[str, Sequence[str]], position: int, parents: Any) -> Record:
    """Codes and the user's own columns. The other columns only repeat or describe answers."""
    keys: Record = {}
    for name, column in columns.items():
        cell = unguarded(column[position])
        if not cell or name in _DESCRIPTIONS or name.endswith((SOURCE, CONFIDENCE, OF_SENTENCES)):
            continue
        if name + SOURCE not in columns:
            keys[name] = {"true": True, "false": False}.get(cell.lower(), cell)
        elif not name.endswith(OF_LINK):
            keys.setdefault("codes", {})[name] = from_text(cell)
        elif isinstance(parents, list):
            for parent, codes in zip(parents, cell.split(BETWEEN_LINKS.strip()), strict=False):
                of_link = keys.setdefault("link_codes", {}).setdefault(str(parent), {})
                of_link[name.removesuffix(OF_LINK)] = from_text(codes)
    return keys
