"""Messages as arrays: which are read, who wrote them, whom they name, and their words."""

import re
import string
from collections.abc import Container, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple
from zlib import crc32

import numpy as np

from threadwise.batching import batched
from threadwise.domain.excerpt import with_context
from threadwise.domain.stream import Links, Message, Stream
from threadwise.links.predictor import LinkQuery
from threadwise.links.ranker.timeline import Timeline, only_if
from threadwise.links.ranker.words import (
    LONGEST_TEXT,
    Lexicon,
    TextParts,
    Tokens,
    parts_of,
    phrasing,
    quote_overlaps,
    topic_vectors,
    word_overlaps,
)
from threadwise.links.wang import TERM, UNSPACED

REACH = 1_000  # Earlier messages in which a quoted or mentioned parent can be found...
REACH_CHARACTERS = 600_000  # ...or fewer, where they are long.
BATCH = 5_000  # Messages that are ranked together...
BATCH_CHARACTERS = 3_000_000  # ...or fewer.
LEAD_IN, LEAD_OUT = 100, 30  # Neighbours that are ranked too, because their links are clues.
MOST_PARENTS = 4

SEPARATORS, WIDE_SEPARATORS = b":,;/@<>'\"()=?!", "：，’"
AS_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
LEFT_OUT = string.punctuation.encode().translate(None, SEPARATORS)
NAME_PART = re.compile(r"[^\W\d_]{3,}")
ADDRESS = re.compile(rf"\s*(?:@|[^\s:,]+ ?[:,;>：，]|[{UNSPACED}]+\s)")
ATTRIBUTION_LENGTH = 160
PREFIX = 4  # People shorten and mistype names, but get this many letters right.


class QueryStretch(NamedTuple):
    """A part of a query that is of bounded size, and the positions that are read for its sake."""

    query: LinkQuery
    asked: range
    read: list[int]


def stretches(query: LinkQuery, reach: int = REACH) -> Iterator[QueryStretch]:
    """Stretches that cover the query, in order. The first post is in each. There is always one."""
    stream, start = query.stream, query.asked.start
    while True:
        ahead = range(start, min(start + BATCH, query.asked.stop))
        stop = start + _fitting(stream, ahead, BATCH_CHARACTERS)
        behind = _fitting(stream, range(start - 1, max(start - reach, 0) - 1, -1), REACH_CHARACTERS)
        read = with_context(stream, range(start, stop), before=behind, after=LEAD_OUT)
        yield QueryStretch(query, range(start, stop), read)
        if (start := stop) >= query.asked.stop:
            return


def batches(parts: Iterable[QueryStretch]) -> Iterator[list[QueryStretch]]:
    """Stretches in groups of about one batch, so that short streams share the fixed costs."""

    def work(part: QueryStretch) -> int:
        characters = int(_sizes(part.query.stream, part.read).sum())
        return max(len(part.read) + 1, characters * BATCH // BATCH_CHARACTERS)

    return batched(parts, work, BATCH)


def _fitting(stream: Stream, positions: range, characters: int) -> int:
    """How many of `positions` fit in so many characters."""
    return int(_sizes(stream, positions).cumsum().searchsorted(characters, "right"))


def _sizes(stream: Stream, positions: Iterable[int]) -> np.ndarray:
    messages = stream.messages
    return np.minimum([len(messages[position].text) for position in positions], LONGEST_TEXT)


class Naming(IntEnum):
    """Where a message names the first person that it names."""

    NOBODY = 0
    AT_THE_START = 1
    AT_THE_END = 2
    IN_PASSING = 3
    A_STRANGER = 4  # It opens like an address, to nobody who has spoken.


class Said(NamedTuple):
    """Who is involved in one message. People are numbers, and -1 is nobody."""

    author: int
    addressee: int = -1  # The first person whom it names.
    also_named: int = -1  # The second.
    credited: int = -1  # Whose words it says that it quotes, as in "Ann wrote:".
    naming: Naming = Naming.NOBODY
    has_arrived: bool = False  # A notice has announced the author since they last spoke.
    is_bot: bool = False


def as_names(text: str) -> list[str]:
    """Its words as names are compared: some punctuation parts them, and the rest is left out."""
    for separator in WIDE_SEPARATORS:
        text = text.replace(separator, " ")
    # Bytes are translated five times as fast as strings.
    plain = text.encode("utf-8", "surrogatepass").translate(AS_SPACES, LEFT_OUT)
    return plain.decode("utf-8", "surrogatepass").split()


def spellings(author: str) -> tuple[str, list[str]]:
    """An author's whole name as it is looked for in text, and its parts."""
    name = author.lower()
    return "".join(as_names(name)), NAME_PART.findall(name)


class Room:
    """The people heard so far in one stream. A name means whoever last spoke under it."""

    def __init__(self, numbers: Iterator[int], common: Container[int]) -> None:
        self.numbers, self.common = numbers, common
        self.people: dict[str, tuple[int, str, dict[str, int]]] = {}
        self.whole_names: dict[str, int] = {}
        self.names: dict[str, int] = {}
        self.announced: set[str] = set()

    def hear_notice(self, text: str) -> None:
        self.announced.update(as_names(text.lower())[:1])

    def hear(self, author: str | None, parts: TextParts) -> Said:
        if not author:
            return Said(next(self.numbers))
        if author not in self.people:
            self.people[author] = self._introduce(author, next(self.numbers))
        me, whole, names = self.people[author]
        words = as_names(parts.own)
        addressee = self._addressee(parts.own, words) if words else -1
        first, second = self._named(words, me, addressee)
        credited = self._credited(parts.quoted) if parts.quoted else -1
        naming = self._naming(parts.own, words, first, addressee)
        self.names.update(names)
        self.whole_names[whole] = me
        arrived = whole in self.announced
        self.announced.discard(whole)
        return Said(me, first, second, credited, naming, arrived, "bot" in whole)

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

    def _named(self, words: list[str], me: int, addressee: int) -> tuple[int, int]:
        """The first two people who are named, other than the author."""
        first = -1 if addressee == me else addressee
        for word in filter(self.names.__contains__, words):
            if (person := self.names[word]) not in (me, first):
                if first >= 0:
                    return first, person
                first = person
        return first, -1

    def _naming(self, text: str, words: list[str], named: int, addressee: int) -> Naming:
        if named < 0:
            is_address = words and ADDRESS.match(text) and not self._is_common(words[0])
            return Naming.A_STRANGER if is_address else Naming.NOBODY
        if named == addressee:
            return Naming.AT_THE_START
        return Naming.AT_THE_END if self.names.get(words[-1]) == named else Naming.IN_PASSING

    def _credited(self, quote: str) -> int:
        words = as_names(quote[:ATTRIBUTION_LENGTH])
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if (found := self.whole_names.get(word + following, self.names.get(word))) is not None:
                return found
        return -1

    def _is_common(self, word: str) -> bool:
        return crc32(word.encode("utf-8", "replace")) in self.common


class Posts:
    """A batch of stretches as arrays, with one row for each message that is not a notice.

    The last row is blank, so that -1 can stand for "no such message" wherever a row is looked up.
    """

    def __init__(self, batch: Sequence[QueryStretch], lexicon: Lexicon, *, text_only: bool) -> None:
        messages: list[Message] = []
        # Records are laid end to end, as thousands of tuples would keep the garbage collector busy.
        parts: list[str] = []
        said: list[int] = []
        places: list[int] = []
        links: dict[int, list[int]] = {}
        people = count()
        for (stream, _, known), asked, read in batch:
            first, size = len(messages), len(stream.messages)
            room, lead_in = Room(people, lexicon.common), asked.start - LEAD_IN
            rows: dict[int, int] = {}
            for position in read:
                if (message := stream.messages[position]).notice:
                    room.hear_notice(message.text)
                    continue
                text = parts_of(message.text)
                rows[position] = len(messages)
                messages.append(message)
                parts += TextParts(text.own) if text_only else text
                said += room.hear(None if text_only else message.author, text)
                places += position, first, size, position >= lead_in, position in asked
            links |= _by_row(known, rows)

        blank = len(messages)
        self.size, self.rows = blank + 1, np.arange(blank + 1)
        self.ids = [*(message.id for message in messages), ""]
        times = np.array([*(message.timestamp for message in messages), None], float)
        self.minute = np.floor(times / 60)  # NaN without a time.
        columns = self._columns([*places, -1, blank, 0, False, False])
        self.position = columns[0]  # In its stream.
        self.first_post = columns[1]  # The row of its stream's first post.
        self.stream_size = columns[2]
        self.ranked = np.flatnonzero(columns[3])  # The rows whose candidates are scored.
        self.is_asked = columns[4].astype(bool)  # The others are only context.
        self.known = np.full((self.size, MOST_PARENTS), -1)  # Parents' rows; its own for a start.
        for row, parents in links.items():
            self.known[row, : len(parents)] = parents[:MOST_PARENTS]
        self.labelled = np.flatnonzero(self.is_asked & (self.known[:, 0] >= 0))  # To train on.
        self._read_people([*said, *Said(next(people))])
        self._read_words([*parts, *TextParts("")], lexicon)

    def _columns(self, records: list[int]) -> np.ndarray:
        return np.fromiter(records, np.int64).reshape(self.size, -1).T.copy()

    def _read_people(self, said: list[int]) -> None:
        columns = self._columns(said)  # One array for each field of `Said`.
        self.author, self.addressee, self.also_named, self.credited = columns[:4]
        self.naming, self.has_arrived, self.is_bot = columns[4:]
        self.by_author, self.by_addressee = Timeline(self.author), Timeline(self.addressee)
        self.by_pair = Timeline(self.pair(self.author, self.addressee))
        # Rows: the author's previous and next message, the last that addressed the author, and
        # the addressee's last.
        self.own_last = self.by_author.before(self.author, self.rows)
        self.own_next = self.by_author.after(self.author, self.rows)
        self.last_to_author = self.by_addressee.before(self.author, self.rows)
        self.addressee_last = self.by_author.before(self.addressee, self.rows)

    def _read_words(self, parts: list[str], lexicon: Lexicon) -> None:
        own, quoted, requoted = parts[0::3], parts[1::3], parts[2::3]
        self.tokens = Tokens(own)  # Of the authors' own words.
        numbers = lexicon.numbers(self.tokens)
        self.is_uncommon = numbers == len(lexicon.words)  # For each token.
        self.phrasing = phrasing(self.tokens, numbers)
        self.cues = self.phrasing @ lexicon.cues  # How much it sounds like each of CUES.
        self.topics = topic_vectors(self.tokens, numbers, lexicon)
        # An `Overlap` for each way in which two messages can have words in common.
        self.shared_words = word_overlaps(self.tokens, lexicon.rarity[numbers], self.first_post)
        quotes = Tokens(quoted, TERM), Tokens(requoted, TERM)
        self.shared_quotes = quote_overlaps(self.tokens, *quotes, self.first_post)

    def pair(self, speakers: np.ndarray, hearers: np.ndarray) -> np.ndarray:
        """The key in `by_pair` of one person naming another."""
        return only_if((speakers >= 0) & (hearers >= 0), speakers * self.size + hearers)

    def shifted(self, rows: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        """The rows so many steps later in the same stretch, or -1."""
        moved = np.clip(rows + steps, -1, self.size - 1)
        return np.where(self.first_post[moved] == self.first_post[rows], moved, -1)


def _by_row(links: Links, rows: dict[int, int]) -> dict[int, list[int]]:
    """The links among the positions that have `rows`. A start links to itself."""
    return {
        row: [rows[p] for p in links[position] or [position] if p in rows and p <= position]
        for position, row in rows.items()
        if position in links
    }
