"""Altered copies of the training streams, which stand in for the kinds that the corpora lack:
short, quiet and slow chats, whole mail archives, and streams without authors, times or quotes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from random import Random
from typing import Any

from threadwise.domain.conversation import conversations
from threadwise.domain.stream import Message, Stream
from threadwise.text import regions

ADDRESS = re.compile(r"(\S+?)[:,] +(?=\S)")


def without_quotes(stream: Stream) -> Stream:
    def own_words(text: str) -> str:
        for region in reversed(regions(text)):
            if region.kind == "quote":
                text = text[: region.start] + text[region.end :]
        return text

    return _of(replace(message, text=own_words(message.text)) for message in stream.messages)


def without(stream: Stream, field: str) -> Stream:
    """With no "author", or no "time"."""
    missing: dict[str, Any] = {field: None}
    return _of(replace(message, **missing) for message in stream.messages)


def sometimes_bare(stream: Stream, random: Random, chance: float) -> Stream:
    for field in ("author", "time"):
        if random.random() < chance:
            stream = without(stream, field)
    return stream


def quieter_chats(log: Stream, random: Random) -> Iterator[Stream]:
    """Some of a log's conversations, as short streams that begin with their first messages."""
    whole = [c for c in conversations(log.links, len(log.messages)) if log.links.get(c[0]) == ()]
    whole = [c for c in whole if all(position in log.links for position in c)]
    while whole:
        count = random.choice([2, 4, 8, 16, 40, 80])
        share = random.choice([0.4, 0.7, 1])
        kept = [c for c in whole[:count] if random.random() < share]
        whole = whole[count:]
        chat = _of(log.messages[position] for position in sorted(p for c in kept for p in c))
        if random.random() < 0.35:
            chat = _slower(chat, random.choice([2, 5, 15, 40]), random)
        if random.random() < 0.4:
            chat = _fewer_names(chat, random.choice([0.4, 0.7, 1]), random)
        yield sometimes_bare(chat, random, 0.12)


def archives(threads: Sequence[Stream], random: Random) -> Iterator[Stream]:
    """Threads that were open at about the same time, merged as in a list's archive."""
    waiting = sorted(threads, key=lambda thread: thread.messages[0].timestamp or 0)
    while waiting:
        count = random.choice([10, 20, 40, 80])
        timed = []
        for thread in waiting[:count]:
            latest = 0.0
            for message in thread.messages:  # A wrong clock must not put a reply first.
                latest = max(latest, message.timestamp or 0)
                timed.append((latest, message))
        waiting = waiting[count:]
        yield _of(message for _, message in sorted(timed, key=lambda pair: pair[0]))


def _slower(chat: Stream, factor: int, random: Random) -> Stream:
    messages, clock, last = [], 0.0, None
    for message in chat.messages:
        now = message.timestamp or 0
        clock += factor * (abs(now - (last or now)) + 20) * random.lognormvariate(-0.5, 1)
        last = now
        messages.append(replace(message, time=datetime.fromtimestamp(clock, UTC).isoformat()))
    return _of(messages)


def _fewer_names(chat: Stream, share: float, random: Random) -> Stream:
    authors = {message.author for message in chat.messages}

    def unaddressed(message: Message) -> Message:
        address = ADDRESS.match(message.text)
        if address and address[1] in authors and random.random() < share:
            return replace(message, text=message.text[address.end() :])
        return message

    return _of(map(unaddressed, chat.messages))


def _of(messages: Iterable[Message]) -> Stream:
    return Stream("variant", tuple(messages))
