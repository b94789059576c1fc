"""The project's own format, which loses nothing."""

from collections.abc import Iterable
from typing import IO

import msgspec

from threadwise.domain.stream import Stream
from threadwise.formats.definitions import DEFINITIONS_KEY, to_definitions
from threadwise.formats.record import to_records

_encode = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode  # NumPy's values.


def write(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    """A stream's first line defines the schemes, unless the stream before it has the same."""
    codebook = None
    defined: dict[str, object] = {}
    for stream in streams:
        records = list(to_records(stream))
        if records and stream.codebook is not codebook:
            codebook, definitions = stream.codebook, to_definitions(stream.codebook)
            if definitions != defined:
                records[0][DEFINITIONS_KEY] = defined = definitions
        file.writelines(map(line_of, records))
    return []


def line_of(value: object) -> bytes:
    line = _encode(value) + b"\n"
    if not line.isascii():  # Some programs end a line at these three.
        for character in "\x85\u2028\u2029":
            line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line
