"""Which messages are labelled together, and who is asking in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from threadwise.conversation import conversations
from threadwise.stream import Links, Message, Span, Stream
from threadwise.text import with_sentences

CHAT_LINE = 150  # In a chat, the median message has fewer characters than this.
ASKING = re.compile(
    r"[?？]|\b(how|why|any ?(one|body)|help|problem|error|fail\w*|crash\w*"
    r"|(can|won|doesn)['’]?t)\b",
    re.I,
)


@dataclass(frozen=True)
class Discussion:
    """One question and what followed it. Its first message is the asker's."""

    stream: Stream  # Split into sentences.
    positions: tuple[int, ...]
    links: Links

    @cached_property
    def messages(self) -> list[Message]:
        return [self.stream.messages[position] for position in self.positions]

    @cached_property
    def sentences(self) -> list[tuple[int, Span]]:
        """Each sentence, with the index of its message in `messages`."""
        return [(n, span) for n, m in enumerate(self.messages) for span in m.sentences or ()]

    @cached_property
    def texts(self) -> list[str]:
        return [self.messages[n].text[span.start : span.end] for n, span in self.sentences]

    @cached_property
    def people(self) -> list[int]:
        """Each message's writer as a number. The asker is 0; unsigned messages share none."""
        numbers: dict[str | int, int] = {}
        return [
            numbers.setdefault(m.author or n, len(numbers)) for n, m in enumerate(self.messages)
        ]


def discussions(stream: Stream, links: Links) -> list[Discussion]:
    """The stream's discussions, without the messages that have no sentences."""
    stream = with_sentences(stream)
    groups = (
        tuple(n for n in group if stream.messages[n].sentences)
        for group in question_groups(stream, links)
    )
    return [Discussion(stream, group, links) for group in groups if group]


def labelled_discussions(streams: Iterable[Stream]) -> Iterator[Discussion]:
    """The discussions, by the streams' own links, in which some sentence has a label."""
    for stream in streams:
        for discussion in discussions(stream, stream.links):
            if any(span.label for _, span in discussion.sentences):
                yield discussion


def question_groups(stream: Stream, links: Links) -> list[list[int]]:
    """The positions in each conversation, notices aside, with a broken thread made whole.

    One missed link in a forum thread would turn a helper into an asker. So where a stream is
    about one question, the stray conversations that raise no new one join the first.
    """
    messages = stream.messages
    spoken = (
        [n for n in group if not messages[n].notice]
        for group in conversations(links, len(messages))
    )
    groups = sorted(filter(None, spoken))
    if len(groups) < 2:
        return groups
    is_chat = median(len(messages[n].text) for group in groups for n in group) < CHAT_LINE
    is_topic = stream.title is not None and not stream.title.startswith("#")
    rivals = _new_questions(messages, groups, lone_ones=is_chat and not is_topic)
    if len(rivals) > (0 if is_chat else 1):
        return groups
    return [sorted(n for group in groups if group not in rivals for n in group), *rivals]


def _new_questions(
    messages: tuple[Message, ...], groups: list[list[int]], *, lone_ones: bool
) -> list[list[int]]:
    """Conversations that someone else opens with a question, and the first asker keeps out of."""
    asker = messages[groups[0][0]].author
    return [
        group
        for group in groups[1:]
        if (lone_ones or len(group) > 1)
        and ASKING.search(messages[group[0]].text)
        and (asker is None or all(messages[n].author != asker for n in group))
    ]
