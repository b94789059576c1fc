"""The project's own format, read lazily: only unfinished streams are held in memory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from threadwise.domain.codebook import Codebook
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats.draft import ReadContext
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.validate import stream_name, valid_stream

_STREAM = re.compile(r'"stream"\s*:\s*"([^"\\]*)"')
_NOT_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)
_FENCE_OR_COMMENT = ("```", "//")


def recognises(source: Source) -> bool:
    ours = "id" in source.keys or not source.keys.isdisjoint(("parents", "sentences", "by"))
    foreign = not source.keys.isdisjoint(("post_stream", "reply-to"))
    return ours and {"stream", "text"} <= source.keys and not foreign


def read(sources: list[Source], context: ReadContext) -> Iterator[Stream]:
    for source in sources:
        if re.match(r'\[|\{\s*\n\s*"', source.head):  # One array, or indented objects.
            yield from exact_streams(enumerate(source.records(), 1), f"{source}, record", context)
        else:
            yield from _lazy_streams(source, context)


def exact_streams(
    records: Iterable[tuple[int, Record]], where: str, context: ReadContext
) -> Iterator[Stream]:
    """The streams of numbered records in this format, wherever they came from."""
    streams = defaultdict(list)
    for number, record in records:
        streams[stream_name(record)].append((number, record))
    checker = _Checker(where, context)
    for numbered in streams.values():
        yield from checker.streams(numbered)


def _lazy_streams(source: Source, context: ReadContext) -> Iterator[Stream]:
    """A first pass finds where each stream ends, so interleaved ones come out whole."""
    last_lines: dict[str, int] = {}
    broken = set()
    number = 0
    for number, line in _lines(source):
        try:
            last_lines[stream_name(msgspec.json.decode(line))] = number
        except _NOT_JSON as error:
            context.fail(InputError(f"{source}, line {number}: not valid JSON ({_cause(error)})."))
            broken.update(_STREAM.findall(line)[:1])
    total = number
    order = iter(name for name in last_lines if name not in broken)
    due, checker = next(order, None), _Checker(f"{source}, line", context)
    held: defaultdict[str, list[tuple[int, Any]]] = defaultdict(list)
    for number, line in _lines(source):
        try:
            record = msgspec.json.decode(line)
        except _NOT_JSON:
            continue
        if (name := stream_name(record)) not in broken:
            held[name].append((number, record))
        while due is not None and last_lines[due] <= number:
            context.progress(number / total, f"Reading {source}")
            yield from checker.streams(held.pop(due))
            due = next(order, None)


def _cause(error: Exception) -> str:
    if isinstance(error, msgspec.DecodeError):
        return str(error).removeprefix("JSON is malformed: ")
    return "bytes that are not text" if isinstance(error, UnicodeError) else "it nests too deeply"


class _Checker:
    """Checks one file's streams in turn. Definitions hold until the file gives others."""

    def __init__(self, where: str, context: ReadContext) -> None:
        self.where, self.context, self.codebook = where, context, Codebook()

    def streams(self, records: list[tuple[int, Record]]) -> Iterator[Stream]:
        try:
            stream = valid_stream(records, self.where, self.context.report, self.codebook)
        except InputError as error:
            self.context.fail(error)
        else:
            records.clear()
            self.codebook = stream.codebook
            yield stream


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    # Bytes that do not decode become lone surrogates, which the parser refuses with their line.
    for number, line in enumerate(source.raw_lines(errors="surrogateescape"), 1):
        if not line.isspace() and not line.startswith(_FENCE_OR_COMMENT):
            yield number, line.removeprefix("\ufeff")
