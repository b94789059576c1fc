"""Which messages are labelled together, and who is asking in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from threadwise.domain.conversation import conversations
from threadwise.domain.stream import Links, Message, Span, Stream
from threadwise.text import with_sentences

CHAT_LINE = 150  # In a chat, the median message has fewer characters than this.
CONTEXT = 30  # Training reads this many messages on each side of a label.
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
    """The discussions with labels, by the streams' own links, less what is far from any label."""
    for stream in streams:
        for discussion in discussions(stream, stream.links):
            labelled = {n for n, span in discussion.sentences if span.label}
            near = {n + offset for n in labelled for offset in range(-CONTEXT, CONTEXT + 1)}
            if labelled:
                kept = (x for n, x in enumerate(discussion.positions) if n in near or not n)
                yield replace(discussion, positions=tuple(kept))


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
    asker = messages[groups[0][0]].author
    questions = [group for group in groups[1:] if ASKING.search(messages[group[0]].text)]
    # Under a title, short messages and one more question may still be a forum thread.
    if is_chat and len(questions) > (1 if stream.title else 0):
        return groups
    # A helper's question draws the asker's answer, so only an exchange without them is a new one.
    rivals = [
        group
        for group in questions
        if len(group) > 1 and (asker is None or all(messages[n].author != asker for n in group))
    ]
    if len(rivals) > 1:
        return groups
    return [sorted(n for group in groups if group not in rivals for n in group), *rivals]
