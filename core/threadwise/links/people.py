"""Who wrote each message, whom it names, and when each person spoke."""

import re
import string
from collections.abc import Container, Sequence
from enum import IntEnum
from zlib import crc32

import numpy as np

from threadwise.domain.stream import Message
from threadwise.links.similarity import UNSPACED
from threadwise.links.wording import Parts

SEPARATORS = ":,;/@<>'\"()=?!：，’"
AS_NAMES = str.maketrans(dict.fromkeys(string.punctuation) | dict.fromkeys(SEPARATORS, " "))
NAME_PART = re.compile(r"[^\W\d_]{3,}")
ADDRESS = re.compile(rf"\s*(?:@|[^\s:,]+ ?[:,;>：，]|[{UNSPACED}]+\s)")
ATTRIBUTION_LENGTH = 160
PREFIX = 4  # People shorten and mistype names, but get this many letters right.


class Naming(IntEnum):
    """Where a message names the first person that it names."""

    NOBODY = 0
    AT_THE_START = 1
    AT_THE_END = 2
    IN_PASSING = 3
    A_STRANGER = 4  # It opens like an address, to nobody who has spoken.


Said = tuple[int, int, int, int, Naming, bool, bool]
"""The author, the first two people named, the one quoted (people are numbers, -1 for nobody), how
the first was named, whether a notice has just announced the author, and whether that is a bot."""


def spellings(author: str) -> tuple[str, list[str]]:
    """An author's whole name as it is looked for in text, and its parts."""
    name = author.lower()
    return "".join(name.translate(AS_NAMES).split()), NAME_PART.findall(name)


class Room:
    """The people heard so far in one stream. A name means whoever last spoke under it."""

    def __init__(self, first_number: int, common: Container[int]) -> None:
        self.next_number, self.common = first_number, common
        self.people: dict[str, tuple[int, str, dict[str, int]]] = {}
        self.whole_names: dict[str, int] = {}
        self.names: dict[str, int] = {}
        self.announced: set[str] = set()

    def hear_notice(self, text: str) -> None:
        words = text.lower().translate(AS_NAMES).split()
        self.announced.update(words[:1])

    def hear(self, author: str | None, parts: Parts) -> Said:
        self.next_number += 1
        if not author:
            return self.next_number, -1, -1, -1, Naming.NOBODY, False, False
        if author not in self.people:
            self.people[author] = self._introduce(author, self.next_number)
        me, whole, names = self.people[author]
        words = parts.own.translate(AS_NAMES).split()
        addressee = self._addressee(parts.own, words) if words else -1
        named = [addressee, *(self.names[word] for word in words if word in self.names)]
        first, second, *_ = *dict.fromkeys(n for n in named if n not in (me, -1)), -1, -1
        cited = self._cited(parts.quoted) if parts.quoted else -1
        manner = self._manner(parts.own, words, first, addressee)
        self.names.update(names)
        self.whole_names[whole] = me
        arrived = whole in self.announced
        self.announced.discard(whole)
        return me, first, second, cited, manner, arrived, "bot" in whole

    def _introduce(self, author: str, number: int) -> tuple[int, str, dict[str, int]]:
        whole, parts = spellings(author)
        names = [name for name in (whole, *parts) if len(name) > 1 and not self._is_common(name)]
        return number, whole, dict.fromkeys([*names, whole[:PREFIX] + "*"], number)

    def _addressee(self, text: str, words: list[str]) -> int:
        """Whom the text opens by naming."""
        word = words[0]
        if self._is_common(word):
            return self.whole_names.get(word, -1) if ADDRESS.match(text) else -1
        found = self.whole_names.get(word, self.names.get(word, -1))
        if found < 0 and ADDRESS.match(text):
            return self.names.get(word[:PREFIX] + "*", -1)
        return found

    def _manner(self, text: str, words: list[str], named: int, addressee: int) -> Naming:
        if named < 0:
            is_address = words and ADDRESS.match(text) and not self._is_common(words[0])
            return Naming.A_STRANGER if is_address else Naming.NOBODY
        if named == addressee:
            return Naming.AT_THE_START
        return Naming.AT_THE_END if self.names.get(words[-1]) == named else Naming.IN_PASSING

    def _cited(self, quote: str) -> int:
        words = quote[:ATTRIBUTION_LENGTH].translate(AS_NAMES).split()
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if (found := self.whole_names.get(word + following, self.names.get(word))) is not None:
                return found
        return -1

    def _is_common(self, word: str) -> bool:
        return crc32(word.encode(errors="replace")) in self.common


def who_said(
    messages: Sequence[Message], parts: Sequence[Parts], first_number: int, common: Container[int]
) -> list[Said]:
    """`Room.hear` for each message that is not a notice; `parts` are those messages'."""
    room, texts, said = Room(first_number, common), iter(parts), []
    for message in messages:
        if message.notice:
            room.hear_notice(message.text)
        else:
            said.append(room.hear(message.author, next(texts)))
    return said


class Timeline:
    """The rows that carry each key, such as an author's number. Negative keys match nothing."""

    def __init__(self, keys: np.ndarray) -> None:
        self.size = len(keys)
        codes = np.sort((keys * self.size + np.arange(self.size))[keys >= 0])
        self.codes = np.concatenate([[-(2**62)], codes, [2**62]])

    def before(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The last row before each of `rows` that carries its key, or -1."""
        return self._row(keys, np.searchsorted(self.codes, keys * self.size + rows) - 1)

    def after(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The first row after each of `rows` that carries its key, or -1."""
        return self._row(keys, np.searchsorted(self.codes, keys * self.size + rows, "right"))

    def count(self, keys: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """How many rows in [start, stop) carry the key."""
        first, last = (np.searchsorted(self.codes, keys * self.size + r) for r in (start, stop))
        return last - first

    def _row(self, keys: np.ndarray, found: np.ndarray) -> np.ndarray:
        rows = self.codes[found] - keys * self.size
        return np.where((rows >= 0) & (rows < self.size), rows, -1)
