"""A grid to streams: the path that CSV, Excel and JSON records share."""

from collections.abc import Iterator
from dataclasses import replace

from threadwise.domain.stream import Stream
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.options import FIELDS, ColumnsError
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import column_named, guess_columns, sentence_columns
from threadwise.formats.tabular.exported import (
    as_coded_table,
    exported_streams,
    is_exported,
    is_exported_by_sentence,
)
from threadwise.formats.tabular.grid import Grid
from threadwise.formats.tabular.rows import drafts_of

_ADVICE = "Name another with --text-column."


def read_grid(
    grid: Grid, name: str, source: Source, context: ReadContext
) -> Iterator[Draft | Stream]:
    """The streams in a table. `name` is the stream's where no column gives one."""
    if not grid.columns:
        return
    options, header = source.options, tuple(grid.columns)
    if mapped := options.columns or options.codes:
        context.choices[header] = options
    options = context.choices.get(header, options)
    if is_exported_by_sentence(grid):
        grid, options = as_coded_table(grid, source, options)
        header = tuple(grid.columns)
        context.report.note("tables of sentences lack quotes, signatures and notices", str(source))
    layout = context.report.layout(source)
    layout.columns = {x: [cell[:200] for cell in cells[:5]] for x, cells in grid.columns.items()}
    if is_exported(grid) and not mapped:
        yield from exported_streams(grid, source, context)
        return
    codes = [replace(x, name=column_named(x.name, header, source)) for x in options.codes]
    if options.columns.get("coder") and not codes:
        raise ColumnsError(f"{source}: a coder column needs code columns.", "Add --code-column.")
    coded = {column.name for column in codes} - set(options.columns.values())
    uncoded = {x: cells for x, cells in grid.columns.items() if x not in coded}
    usual = {} if codes else {"coder": ""}
    if any(column.unit == "sentence" for column in codes):
        usual = sentence_columns(uncoded, options.columns)
    found = guess_columns(uncoded, {**usual, **options.columns}, source)
    if "parent" not in found and any(column.unit == "link" for column in codes):
        raise ColumnsError(
            f"{source}: codes of links need a parent column.", "Add --parent-column."
        )
    layout.mapping = {field: found[field] for field in FIELDS if field in found}
    if "text" not in found:
        raise ColumnsError(
            f"{source}: no column looks like the messages' text.",
            f"Name it with --text-column. The columns are: {', '.join(header)[:500]}.",
        )
    if grid.numbers and not any(map(str.strip, grid.columns[found["text"]])):
        raise ColumnsError(f"{source}: the text column {found['text']!r} is empty.", _ADVICE)
    if "text" not in options.columns and (rival := _other_texts(grid, found)):
        problem = f"{source}: most rows have no text under {found['text']!r}, but under {rival!r}."
        raise ColumnsError(problem, "Name the one that is meant with --text-column.")
    used = ", ".join(f"{field} = {column}" for field, column in layout.mapping.items())
    context.report.note(f"tables read with {used}", str(source))
    yield from drafts_of(grid, found, replace(options, codes=codes), name, source, context)


def _other_texts(grid: Grid, found: dict[str, str]) -> str | None:
    """An unmapped column with more sentences than the guessed one has texts, in other rows."""
    texts = grid.columns[found["text"]]
    if (filled := sum(map(bool, texts))) * 2 > len(texts):
        return None
    for name, cells in grid.columns.items():
        missed = sum(
            not text and cell.count(" ") > 2 for text, cell in zip(texts, cells, strict=True)
        )
        if missed > filled and name not in found.values():
            return name
    return None
