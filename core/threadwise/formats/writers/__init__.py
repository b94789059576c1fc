"""The formats that streams can be written in. Each writes the top-level answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import IO

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError


@dataclass(frozen=True)
class Writer:
    function: str  # Takes the streams and a binary file, and gives warnings.
    title: str
    suffix: str
    mime: str
    takes_labels: bool = False


_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

WRITERS = {
    "jsonl": Writer("jsonl:write", "JSON Lines", ".jsonl", "application/x-ndjson"),
    "csv": Writer("tables:write_messages", "CSV, one message a row", ".csv", "text/csv"),
    "sentences-csv": Writer(
        "tables:write_sentences", "CSV, one sentence a row", ".csv", "text/csv"
    ),
    "xlsx": Writer("tables:write_workbook", "Excel", ".xlsx", _EXCEL),
    "convokit": Writer("convokit:write", "ConvoKit corpus", ".zip", "application/zip"),
    "kummerfeld": Writer("kummerfeld:write", "Kummerfeld's links", ".txt", "text/plain"),
    "graphml": Writer("graphml:write", "GraphML", ".graphml", "application/xml", takes_labels=True),
    "mallet": Writer("mallet:write", "MALLET SimpleTagger", ".txt", "text/plain"),
}


def write(
    streams: Iterable[Stream],
    file: IO[bytes],
    format: str = "jsonl",
    *,
    labels: LabelSet | None = None,
) -> list[str]:
    """Write the streams, and give a warning for each kind of thing that the format loses.

    `labels` stands in for the streams' own label set.
    """
    if format not in WRITERS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(WRITERS)}.")
    writer = WRITERS[format]
    function = resolve_name(f"{__name__}.{writer.function}")
    return function(streams, file, labels) if writer.takes_labels else function(streams, file)
