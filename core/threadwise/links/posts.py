"""A batch of excerpts as arrays, one row for each message that is not a notice.

The last row is blank, so that -1 can stand for "no such message" wherever a row is looked up.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from threadwise.domain.stream import Links, Message
from threadwise.links.excerpts import LEAD_IN, Excerpt
from threadwise.links.lexicon import Lexicon, phrasing, topic_vectors
from threadwise.links.overlap import quote_overlaps, word_overlaps
from threadwise.links.people import Naming, Said, Timeline, who_said
from threadwise.links.similarity import TERM
from threadwise.links.wording import Parts, Tokens, parts_of

MOST_PARENTS = 4


class Posts:
    def __init__(self, batch: Sequence[Excerpt], lexicon: Lexicon, *, text_only: bool) -> None:
        messages: list[Message] = []
        parts: list[Parts] = []
        said: list[Said] = []
        places: list[tuple[int, int, int, bool, bool]] = []
        links: dict[int, list[int]] = {}
        for excerpt in batch:
            stream, root = excerpt.stream.messages, len(messages)
            read = [stream[position] for position in excerpt.read]
            positions = [position for position in excerpt.read if not stream[position].notice]
            texts = [parts_of(stream[position].text) for position in positions]
            if text_only:
                read, texts = list(map(_anonymous, read)), [Parts(text.own) for text in texts]
            messages += (stream[position] for position in positions)
            parts += texts
            said += who_said(read, texts, root - 1, lexicon.common)
            lead_in, asked = excerpt.asked.start - LEAD_IN, excerpt.asked
            places += [(p, root, len(stream), p >= lead_in, p in asked) for p in positions]
            links |= _by_row(excerpt.links, dict(zip(positions, count(root))))

        blank = len(messages)
        self.size, self.rows = blank + 1, np.arange(blank + 1)
        self.ids = [*(message.id for message in messages), ""]
        self.minute = np.floor(np.array([*(m.timestamp for m in messages), None], float) / 60)
        columns = np.array([*places, (-1, blank, 0, False, False)]).T
        self.position, self.root, self.stream_size = columns[:3]
        self.ranked, self.asked = np.flatnonzero(columns[3]), columns[4].astype(bool)
        self.links = np.full((self.size, MOST_PARENTS), -1)
        for row, parents in links.items():
            self.links[row, : len(parents)] = parents[:MOST_PARENTS]
        self.labelled = np.flatnonzero(self.asked & (self.links[:, 0] >= 0))
        self._read_people([*said, (blank, -1, -1, -1, Naming.NOBODY, False, False)])
        self._read_words([*parts, Parts("")], lexicon)

    def _read_people(self, said: list[Said]) -> None:
        columns = np.array(said).T
        self.author, self.to, self.also_to, self.cited = columns[:4]
        self.manner, self.arrived, self.is_bot = columns[4:]
        self.spoke, self.named = Timeline(self.author), Timeline(self.to)
        self.told = Timeline(self.pair(self.author, self.to))
        self.own_last = self.spoke.before(self.author, self.rows)
        self.own_next = self.spoke.after(self.author, self.rows)
        self.last_named = self.named.before(self.author, self.rows)
        self.addressee_last = self.spoke.before(self.to, self.rows)

    def _read_words(self, parts: list[Parts], lexicon: Lexicon) -> None:
        own, quoted, requoted = zip(*parts, strict=True)
        self.tokens = Tokens(own)
        numbers = lexicon.numbers(self.tokens)
        self.rarity = lexicon.rarity[numbers]
        self.is_uncommon = numbers == len(lexicon.words)
        self.phrasing = phrasing(self.tokens, numbers)
        self.cues = self.phrasing @ lexicon.cues
        self.topics = topic_vectors(self.tokens, numbers, lexicon)
        self.words = word_overlaps(self.tokens, self.rarity, self.root)
        quotes = Tokens(quoted, TERM), Tokens(requoted, TERM)
        self.quotes = quote_overlaps(self.tokens, *quotes, self.root)

    def pair(self, speakers: np.ndarray, hearers: np.ndarray) -> np.ndarray:
        """The key in `told` of one person naming another."""
        return np.where((speakers < 0) | (hearers < 0), -1, speakers * self.size + hearers)

    def shifted(self, rows: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        """The rows so many steps later in the same excerpt, or -1."""
        moved = np.clip(rows + steps, -1, self.size - 1)
        return np.where(self.root[moved] == self.root[rows], moved, -1)


def _anonymous(message: Message) -> Message:
    return Message(message.id, message.text, notice=message.notice)


def _by_row(links: Links, rows: dict[int, int]) -> dict[int, list[int]]:
    """The links among the positions that have `rows`. A start links to itself."""
    return {
        row: [rows[p] for p in links[position] or [position] if p in rows and p <= position]
        for position, row in rows.items()
        if position in links
    }
