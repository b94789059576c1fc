"""A message's own words and quotes, and many messages' tokens as arrays."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple
from zlib import crc32

import numpy as np

from threadwise.links.excerpts import LONGEST_TEXT
from threadwise.links.similarity import TERM
from threadwise.text import regions

TOKEN = re.compile(rf"{TERM.pattern}|[^\w\s]")
QUOTE_MARK = re.compile(r"\|>|[>|:]|\w{1,4}>")
QUOTED_LINE = re.compile(rf"^((?:[ \t]*(?:{QUOTE_MARK.pattern}))*)(.*)", re.MULTILINE)


class Parts(NamedTuple):
    """A text in lower case, without its signature."""

    own: str
    quoted: str = ""
    requoted: str = ""  # What the quoted message had itself quoted.


def parts_of(text: str) -> Parts:
    text = text[:LONGEST_TEXT]
    own, quoted, requoted, end = list[str](), list[str](), list[str](), 0
    for region in regions(text):
        if region.kind != "code":
            own.append(text[end : region.start])
            end = region.end
        if region.kind == "quote":
            for marks, line in QUOTED_LINE.findall(text[region.start : region.end]):
                (requoted if len(QUOTE_MARK.findall(marks)) > 1 else quoted).append(line)
    if not end:
        return Parts(text.lower())
    return Parts(*("\n".join(p).strip().lower() for p in ([*own, text[end:]], quoted, requoted)))


def hashes(words: Sequence[str]) -> np.ndarray:
    """Models know words only by these numbers."""
    return np.array([crc32(word.encode(errors="replace")) for word in words], dtype=np.int64)


class Tokens:
    """The tokens of many texts, end to end: `types[kinds[n]]` is a token of text `rows[n]`."""

    def __init__(self, texts: Sequence[str], pattern: re.Pattern[str] = TOKEN) -> None:
        found = list(map(pattern.findall, texts))
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.size = len(texts)
        self.lengths = np.fromiter(map(len, found), np.int64)
        self.kinds = np.fromiter(map(numbers.__getitem__, chain.from_iterable(found)), np.int64)
        self.rows = np.repeat(np.arange(self.size), self.lengths)
        self.places = np.arange(len(self.rows)) - (self.lengths.cumsum() - self.lengths)[self.rows]
        self.types = list(numbers)
        self.hashes = hashes(self.types)[self.kinds]
        self.is_word = np.array([t.isalnum() or len(t) > 1 for t in self.types], bool)[self.kinds]

    def among(self, words: str) -> np.ndarray:
        """Which tokens are one of these space-separated words."""
        return np.isin(self.hashes, hashes(words.split()), kind="sort")

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each text's sum of a value per token."""
        return np.bincount(self.rows, values, self.size)
