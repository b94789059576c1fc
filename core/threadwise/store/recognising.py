"""Finding the stored stream that a newly read one is another copy of."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest

import msgspec

from threadwise.domain.stream import Message, Stream

MOST_CANDIDATES = 4
DAY_SECONDS = 24 * 3600


def fingerprint(stream: Stream) -> str:
    """Of the first message, which a renamed or longer copy shares."""
    return hashlib.sha256(msgspec.json.encode(_content(stream.messages[0]))).hexdigest()


def is_same_stream(stored: Stream, incoming: Stream, *, renamed: bool = False) -> bool:
    """Whether the two share most of the shorter one, or one takes up where the other leaves off.

    A stray match is not enough: unrelated files share ids such as "1", and lines such as "thanks".
    Transcripts share whole scripts, so with neither name nor times to go by, all must match.
    """
    matches = {
        message.id: _is_same_message(stored.messages[stored.positions[message.id]], message)
        for message in incoming.messages
        if message.id in stored.positions
    }
    same = sum(matches.values())
    firsts = (stored.messages[0], incoming.messages[0])
    overlap_in_time = any(matches.get(first.id) and _is_timed(first) for first in firsts)
    if overlap_in_time and 2 * same >= len(matches):
        return True
    shorter = min(len(stored.messages), len(incoming.messages))
    return same == shorter if renamed else 2 * same > shorter


def _is_same_message(old: Message, new: Message) -> bool:
    """With its author and time to go by, a message is recognised even after an edit."""
    posted_alike = (old.author, old.time) == (new.author, new.time)
    return posted_alike and (old.text == new.text or (old.author is not None and _is_timed(old)))


def _is_timed(message: Message) -> bool:
    """A bare date does not single out a message."""
    return bool((message.timestamp or 0) % DAY_SECONDS)


def _content(message: Message) -> tuple[str | None, ...]:
    return message.id, message.author, message.time, message.text


class Namesakes:
    """The stored streams that go by one id or fingerprint, by their keys.

    There may be thousands, as with a `chat.txt` in every folder. They are then indexed by their
    messages, so that a new one is compared with the likeliest few and not with all.
    """

    def __init__(self) -> None:
        self._unread: dict[int, None] = {}
        self._read: dict[int, Stream] = {}
        self._holders: dict[int, list[int]] = defaultdict(list)

    def add(self, key: int) -> None:
        """Take in a stream that is new, or has changed."""
        self._unread[key] = None

    def likeliest(
        self, incoming: Stream, load: Callable[[int], Stream]
    ) -> Iterable[tuple[int, Stream]]:
        if len(self._unread) + len(self._read) <= MOST_CANDIDATES:
            return ((key, load(key)) for key in self._unread)
        for key in self._unread:
            self._read[key] = load(key)
            for mark in _marks(self._read[key]):
                self._holders[mark].append(key)
        self._unread.clear()
        votes: dict[int, float] = defaultdict(float)
        for mark in _marks(incoming):
            holders = self._holders.get(mark, [])
            for key in holders[:MOST_CANDIDATES]:
                votes[key] += 1 / len(holders)  # A rare message says more.
        return (
            (key, self._read[key]) for key in nlargest(MOST_CANDIDATES, votes, votes.__getitem__)
        )


def _marks(stream: Stream) -> Iterator[int]:
    """One for each message, and one for the whole, in case every message is a common one."""
    marks = tuple(hash(_content(message)) for message in stream.messages)
    yield from marks
    yield hash(marks)
