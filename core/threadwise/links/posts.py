"""A batch of excerpts as arrays, one row for each message that is not a notice.

The last row is blank, so that -1 can stand for "no such message" wherever a row is looked up.
"""

from collections.abc import Sequence

import numpy as np

from threadwise.links.excerpts import LEAD_IN, Excerpt
from threadwise.links.lexicon import Lexicon, phrasing, topic_vectors
from threadwise.links.overlap import quote_overlaps, word_overlaps
from threadwise.links.people import Said, Timeline, who_said
from threadwise.links.similarity import TERM
from threadwise.links.wording import Parts, Tokens, parts_of
from threadwise.stream import Message

MOST_PARENTS = 4


class Posts:
    def __init__(self, batch: Sequence[Excerpt], lexicon: Lexicon, *, text_only: bool) -> None:
        self.batch = batch
        parts: list[Parts] = []
        said: list[Said] = []
        facts: list[tuple[int, int, bool, bool]] = []
        times: list[float | None] = []
        links: dict[int, list[int]] = {}
        for excerpt in batch:
            messages, root = excerpt.stream.messages, len(parts)
            read = [messages[position] for position in excerpt.read]
            rows = {
                p: root + n for n, p in enumerate(p for p in excerpt.read if not messages[p].notice)
            }
            texts = [parts_of(messages[position].text) for position in rows]
            if text_only:
                read, texts = list(map(_anonymous, read)), [Parts(text.own) for text in texts]
            parts += texts
            said += who_said(read, texts, root - 1, lexicon.common)
            times += [messages[position].timestamp for position in rows]
            first_ranked = excerpt.asked.start - LEAD_IN
            facts += [(p, root, p >= first_ranked, p in excerpt.asked) for p in rows]
            for position in filter(excerpt.links.__contains__, rows):
                parents = excerpt.links[position] or (position,)
                links[rows[position]] = [rows[p] for p in parents if p in rows and p <= position]
        blank = len(parts)
        self.size = blank + 1
        self.rows = np.arange(self.size)
        self.position, self.root, ranked, asked = np.array([*facts, (-1, blank, 0, 0)]).T
        self.ranked, self.asked = np.flatnonzero(ranked), asked.astype(bool)
        self.minute = np.floor(np.array([*times, None], dtype=float) / 60)
        self.links = np.full((self.size, MOST_PARENTS), -1)  # A start links to itself.
        for row, found in links.items():
            self.links[row, : len(found)] = found[:MOST_PARENTS]
        self.labelled = np.flatnonzero(self.asked & (self.links[:, 0] >= 0))
        self._read_people([*said, (blank, -1, -1, -1, 0, False, False)])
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
