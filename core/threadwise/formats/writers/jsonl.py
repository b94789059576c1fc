"""The project's own format, which loses nothing."""

from collections.abc import Iterable
from typing import IO

import orjson

from threadwise.domain.stream import Stream
from threadwise.formats.record import to_records


def write(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    for stream in streams:
        file.writelines(map(line_of, to_records(stream)))
    return []


def line_of(value: object) -> bytes:
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
    if not line.isascii():  # Some programs end a line at these three.
        for character in "\x85\u2028\u2029":
            line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line
