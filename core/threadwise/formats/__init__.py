"""Reading and writing streams."""

import gzip
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import orjson

from threadwise.formats.record import to_message
from threadwise.stream import Stream


def read(path: Path) -> Iterator[Stream]:
    """The streams in a JSON Lines file."""
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rb") as lines:
        for name, group in groupby(map(orjson.loads, lines), key=lambda record: record["stream"]):
            records = list(group)
            yield Stream(name, tuple(map(to_message, records)), records[0].get("title"))
