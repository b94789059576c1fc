"""One input file, unpacked and ready to be read as text, lines or JSON."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.json_value import Json
from threadwise.formats.options import ChoiceError, ReadOptions
from threadwise.formats.report import Report

SAMPLE_SIZE = 256 * 1024
_KEY = re.compile(r'"(?<!\\")([\w .-]{1,40})"\s*:')
_JSON_START = re.compile(r'(?://.*\n\s*)*(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')
_BETWEEN_VALUES = re.compile(r"(?:\s+|//.*)*")
_FENCED = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


@dataclass(eq=False)
class Source:
    name: PurePosixPath  # As the user knows it, through any folders and archives.
    path: Path
    named: bool  # Given by the user, and not just found in a folder or an archive.
    options: ReadOptions  # This file's own.
    report: Report

    def __str__(self) -> str:
        return str(self.name)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return _codec(self.options.encoding)
        with self.path.open("rb") as file:
            blocks = iter(lambda: file.read(SAMPLE_SIZE) + file.readline(SAMPLE_SIZE), b"")
            return encoding_of(next((block for block in blocks if not block.isascii()), b""))

    @property
    def head(self) -> str:
        """The start of the text, by which formats are recognised."""
        return _head(self)

    @property
    def first_lines(self) -> list[str]:
        return [line[:500] for line in self.head.split("\n", 200)[:200] if line.strip()]

    @property
    def keys(self) -> frozenset[str]:
        """The JSON keys near the start, at any depth; none unless this is JSON."""
        return _keys(self)

    def open(self, errors: str = "replace", newline: str | None = None) -> TextIO:
        return self.path.open(encoding=self.encoding, errors=errors, newline=newline)

    def check_size(self) -> None:
        if self.path.stat().st_size > limits.FILE_SIZE:
            raise InputError(
                f"{self} is over the limit of {limits.FILE_SIZE // limits.MB:,} MB. Split it."
            )

    def text(self) -> str:
        """The whole text, without the code fence that a copy from a chat brings along."""
        self.check_size()
        with self.open() as file:
            text = file.read()
        if (damaged := text.find("\ufffd")) >= 0:
            self._note_damage(text.count("\n", 0, damaged) + 1)
        fenced = _FENCED.fullmatch(text)
        return fenced[1] if fenced else text

    def raw_lines(self, errors: str = "replace", newline: str | None = None) -> Iterator[str]:
        """The lines with their ends, one at a time. An endless one is refused, not read."""
        with self.open(errors, newline) as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_LENGTH), ""), 1):
                if len(line) == limits.LINE_LENGTH:
                    raise InputError(
                        f"{self}, line {number}: over the limit of "
                        f"{limits.LINE_LENGTH // limits.MB} MB a line."
                    )
                if "\ufffd" in line:
                    self._note_damage(number)
                yield line

    def lines(self) -> Iterator[str]:
        self.check_size()
        return (line.removesuffix("\n") for line in self.raw_lines())

    def values(self) -> Iterator[Any]:
        """The JSON values: one document, one a line, or the pages of an API run together."""
        text, position = self.text(), 0
        while (position := _skip_space(text, position)) < len(text):
            try:
                value, position = _DECODER.raw_decode(text, position)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"{self}, line {error.lineno}: not valid JSON ({error.msg}, at column "
                    f"{error.colno})."
                ) from None
            yield value

    def records(self) -> Iterator[Any]:
        return (item.value for item in self.json())

    def json(self) -> Iterator[Json]:
        """The JSON values, with lists opened up."""
        for value in self.values():
            if type(value) is dict:
                yield Json(value)
            else:
                yield from Json(value)

    def _note_damage(self, line: int) -> None:
        self.report.note(
            "lines with characters that could not be read",
            f"{self}, line {line}",
            advice="Another --encoding may help.",
        )


def encoding_of(data: bytes) -> str:
    """chardet's answer."""
    if data.isascii():
        return "utf-8"
    import chardet

    return chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"] or "utf-8"


def _codec(encoding: str) -> str:
    try:
        b"\0\0\0\0".decode(encoding)  # Also refuses codecs that are not for text.
    except (LookupError, ValueError):
        raise ChoiceError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def _skip_space(text: str, position: int) -> int:
    space = _BETWEEN_VALUES.match(text, position)
    return space.end() if space else position


# Cached here and not on each source, so that a large export's samples do not pile up.
@lru_cache(maxsize=1)
def _head(source: Source) -> str:
    with source.open() as file:
        sample = file.read(SAMPLE_SIZE) + file.readline(8 * limits.MB)  # A whole long record.
    return re.sub(r"\A\s*(```\w*\n)?", "", sample)


@lru_cache(maxsize=1)
def _keys(source: Source) -> frozenset[str]:
    return frozenset(_KEY.findall(source.head) if _JSON_START.match(source.head) else ())
