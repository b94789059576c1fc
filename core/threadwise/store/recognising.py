"""Telling whether a newly read stream is another export of a stored one, message by message."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest

import msgspec

from threadwise.domain.scheme import unused
from threadwise.domain.stream import Message, Stream

MOST_CANDIDATES = 4
DAY_SECONDS = 24 * 3600
STOCK_LENGTH = 15  # In characters. A line so short may well be said again.

_MADE_ID = re.compile(r"\d+|[0-9a-f]{12}(~\d+)?")  # A row's number, or a reader's digest.


def fingerprint(stream: Stream) -> str:
    """Of the first message, which a renamed or longer copy shares."""
    return hashlib.sha256(msgspec.json.encode(_content(stream.messages[0]))).hexdigest()


class Counterparts:
    """Which stored message each newly read one is.

    An id alone proves nothing: it may be a row number, or be made from a name that has changed.
    """

    def __init__(self, stored: Stream, incoming: Stream) -> None:
        self.stored, self.incoming = stored, incoming
        self.pairs: dict[int, int] = {}  # From a position in `incoming` to one in `stored`.
        self._old, self._new = dict(enumerate(stored.messages)), dict(enumerate(incoming.messages))
        self._old_places, self._new_places = _places(stored.messages, incoming.messages)
        self._pair(_content)
        ids_clash = any(message.id in stored.positions for message in self._new.values())
        moved = self._pair(lambda m: (ids_clash or _is_timed(m)) and (m.author, m.time, m.text))
        renumbered = ids_clash and moved
        self._pair(lambda m: (m.id, m.time, m.text), self._may_be_one_author)
        self._pair(lambda m: _is_timed(m) and (m.time, m.text), self._may_be_one_author)
        self._pair(
            lambda m: m.author and _is_timed(m) and (m.time, m.author if renumbered else m.id),
            self._may_be_one_author,
        )
        self.sure = len(self.pairs)
        if not renumbered:
            self._old_places = self._new_places = {}  # An edit may make a stock line a longer one.
            self._pair(lambda m: (m.id, m.author, m.time), _may_be_edited)

    @property
    def renamed(self) -> dict[str | None, str | None]:
        """The stored name of each author whom the new export calls otherwise."""
        old, new = self.stored.messages, self.incoming.messages
        names = self._names_by_account()
        names |= {new[n].author: old[o].author for n, o in self.pairs.items()}
        return {now: then for now, then in names.items() if now and then and now != then}

    def _names_by_account(self) -> dict[str | None, str | None]:
        """A known account keeps its name, and a new one does not take another's."""
        then, now = self.stored.accounts, self.incoming.accounts
        known, taken = {id: name for name, id in then.items()}, {*then, *now}
        names: dict[str | None, str | None] = {}
        for name, id in now.items():
            if id in known:
                names[name] = known[id]
            elif name in then:
                names[name] = numbered = unused(name, taken)
                taken.add(numbered)
        return names

    def are_one_stream(self, *, renamed_file: bool = False) -> bool:
        """Whether the two share most of the shorter one, or one takes up where the other ends.

        A stray match is not enough: unrelated files share ids such as "1", and lines such as
        "thanks". Transcripts share whole scripts, so without times they must not diverge.
        """
        stored, incoming = self.stored.messages, self.incoming.messages
        firsts = [incoming[0]] * (0 in self.pairs) + [stored[0]] * (0 not in self._old)
        clashes = sum(message.id in self.stored.positions for message in self._new.values())
        if any(map(_is_timed, firsts)) and self.sure >= clashes:
            return True
        shorter = min(len(stored), len(incoming))
        if renamed_file:
            return self.sure == shorter
        if 2 * self.sure > shorter:
            return any(map(_is_timed, incoming)) or 10 * self._diverging() <= self.sure
        # A file's name or a bare number, as of the second ticket in each file, names no channel.
        name = self.incoming.origin or self.incoming.id
        is_nameless = self.incoming.named_after_file or name.isdecimal()
        return not (self.pairs or clashes or is_nameless) and self._are_ranges()

    def _pair(
        self,
        key: Callable[[Message], Hashable],
        fits: Callable[[Message, Message], bool] = lambda old, new: True,
    ) -> int:
        """Pair the messages that are left and have the same key, in order. A false key is none."""
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, message in self._old.items() if self._new else ():
            if found := key(message):
                waiting[found, self._old_places.get(position)].append(position)
        before = len(self.pairs)
        for position, message in list(self._new.items()) if waiting else ():
            queue = waiting.get((key(message), self._new_places.get(position)))
            if queue and fits(self._old[queue[0]], message):
                self.pairs[position] = queue.popleft()
                del self._old[self.pairs[position]], self._new[position]
        return len(self.pairs) - before

    def _may_be_one_author(self, old: Message, new: Message) -> bool:
        then, now = self._authors
        return old.author == new.author or (old.author not in now and new.author not in then)

    @cached_property
    def _authors(self) -> list[set[str | None]]:
        return [{m.author for m in stream.messages} for stream in (self.stored, self.incoming)]

    def _diverging(self) -> int:
        """How many messages stand where the other stream has different ones."""
        new_anchors, old_anchors = sorted(self.pairs), sorted(self.pairs.values())
        old = Counter(bisect_left(old_anchors, position) for position in self._old)
        return (old & Counter(bisect_left(new_anchors, position) for position in self._new)).total()

    def _are_ranges(self) -> bool:
        """Whether they are two periods of one channel: apart in time, with people in common."""
        times = [
            [m.timestamp or 0 for m in x.messages if m.time] for x in (self.stored, self.incoming)
        ]
        then, now = (authors - {None} for authors in self._authors)
        first, last = min(times[1], default=0), max(times[1], default=0)
        if not all(times) or any(first <= time <= last for time in times[0]):
            return False
        return bool(then & now) and (
            self.incoming.source_id is not None or 2 * len(then & now) > min(len(then), len(now))
        )


def _places(old: Sequence[Message], new: Sequence[Message]) -> list[dict[int, Hashable]]:
    """For each stream, where its stock lines stand among the distinctive ones that both have.

    One "ok" is like another, unless it has a time or an id that the source gave it.
    """
    if _is_timed(new[0]) or not _MADE_ID.fullmatch(new[0].id):
        return [{}, {}]
    then, now = (Counter(message.text for message in x) for x in (old, new))
    shared = {x for x in now if then[x] == now[x] == 1 and len(x) > STOCK_LENGTH}
    orders = [[m.text for m in x if m.text in shared] for x in (old, new)]
    if not shared or orders[0] != orders[1]:
        return [{}, {}]

    def places(messages: Sequence[Message]) -> dict[int, Hashable]:
        gaps: list[list[int]] = [[]]
        for position, message in enumerate(messages):
            if message.text in shared:
                gaps.append([])
            elif (
                len(message.text) <= STOCK_LENGTH or max(then[message.text], now[message.text]) > 1
            ):
                gaps[-1].append(position)
        gaps[0].reverse()  # Either may start earlier, so these count back from the first shared.
        found: dict[int, Hashable] = {}
        for gap, positions in enumerate(gaps):
            seen: Counter[Hashable] = Counter()
            for position in positions:
                seen[line := _content(messages[position])[1:]] += 1
                found[position] = gap, seen[line]
        return found

    return [places(old), places(new)]


def _may_be_edited(old: Message, new: Message) -> bool:
    """A number may be a row's, so then the words must bear it out."""
    words = [set(message.text.casefold().split()) for message in (old, new)]
    is_borne_out = 2 * len(words[0] & words[1]) >= min(map(len, words))
    return old.text != new.text and (is_borne_out or not old.id.isdecimal())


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
