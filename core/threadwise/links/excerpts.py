"""Cutting streams into excerpts of bounded size, so that cost follows what is asked for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from threadwise.domain.stream import Links, Message, Stream

REACH = 1_000  # Earlier messages in which a quoted or mentioned parent can be found...
REACH_CHARACTERS = 600_000  # ...or fewer, where they are long.
BATCH = 5_000  # Messages that are ranked together...
BATCH_CHARACTERS = 3_000_000  # ...or fewer.
LONGEST_TEXT = 20_000
LEAD_IN, LEAD_OUT = 100, 30  # Neighbours that are ranked too, because their links are clues.


@dataclass(frozen=True)
class Excerpt:
    """The `asked` positions of a stream, among the positions that are read for their sake."""

    stream: Stream
    asked: range
    read: list[int]
    links: Links  # What is known for sure.

    @property
    def characters(self) -> int:
        return sum(_size(self.stream.messages[position]) for position in self.read)


def excerpts(stream: Stream, asked: range, links: Links, reach: int = REACH) -> Iterator[Excerpt]:
    """Excerpts that cover `asked`, in order. The first post is in each. There is always one."""
    messages, start = stream.messages, asked.start
    root = next((n for n, message in enumerate(messages) if not message.notice), 0)
    while True:
        ahead = range(start, min(start + BATCH, asked.stop))
        stop = start + _fitting(stream, ahead, BATCH_CHARACTERS)
        behind = range(start - 1, max(start - reach, 0) - 1, -1)
        first = start - _fitting(stream, behind, REACH_CHARACTERS)
        read = [root] * (root < first) + list(range(first, min(stop + LEAD_OUT, len(messages))))
        yield Excerpt(stream, range(start, stop), read, links)
        if (start := stop) >= asked.stop:
            return


def batches(parts: Iterable[Excerpt]) -> Iterator[list[Excerpt]]:
    """Excerpts in groups of about one batch, so that short streams share the fixed costs."""
    batch, messages, characters = [], 0, 0
    for part in parts:
        batch.append(part)
        messages, characters = messages + len(part.read) + 1, characters + part.characters
        if messages >= BATCH or characters >= BATCH_CHARACTERS:
            yield batch
            batch, messages, characters = [], 0, 0
    if batch:
        yield batch


def _fitting(stream: Stream, positions: range, characters: int) -> int:
    """How many of `positions` fit in so many characters."""
    for count, position in enumerate(positions):
        characters -= _size(stream.messages[position])
        if characters < 0:
            return count
    return len(positions)


def _size(message: Message) -> int:
    return min(len(message.text), LONGEST_TEXT)
