"""Streams, their messages, and what people have said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item

Links = Mapping[int, tuple[int, ...]]
"""Each message's parents, by position. `()` starts a conversation; a missing key is unknown."""


_getter = cache(attrgetter)


def _by_position(value: Any) -> tuple[type, tuple[Any, ...]]:
    """Pickles a dataclass several times faster than its own way, for workers and large imports."""
    return type(value), _getter(*value.__slots__)(value)


@dataclass(frozen=True, slots=True)
class Span:
    """A sentence or phrase, in code points into its message's text."""

    start: int
    end: int
    label: str | None = None
    assisted: bool = False  # A suggestion was on screen when the label was chosen.

    __reduce__ = _by_position


@dataclass(frozen=True, slots=True)
class Annotation:
    """One source's answers for one message. Whatever is absent is unreviewed."""

    parents: tuple[str, ...] | None = None
    sentences: tuple[Span, ...] = ()
    phrases: tuple[Span, ...] = ()
    assisted: bool = False  # A suggestion was on screen when the parents were chosen.
    note: str = ""
    flagged: bool = False
    codes: Mapping[Item, Answer] = field(default_factory=dict)  # Own schemes, and card fields.

    __reduce__ = _by_position


@dataclass(frozen=True, slots=True)
class Message:
    """One post, mail or chat line.

    `parents`, `phrases`, `codes` and the labels in `sentences` are its *top-level* answers, which
    writers, metrics and models read. To choose whose those are, see `domain.layers`.
    """

    id: str
    text: str
    author: str | None = None
    time: str | None = None  # ISO 8601
    notice: bool = False
    parents: tuple[str, ...] | None = None
    sentences: tuple[Span, ...] | None = None  # None until the text has been split.
    phrases: tuple[Span, ...] = ()
    by: Mapping[str, Annotation] = field(default_factory=dict)
    adjudicated: Annotation | None = None
    reference: Annotation | None = None  # Set only while the top level holds something else.
    extra: Mapping[str, Any] = field(default_factory=dict)
    codes: Mapping[Item, Answer] = field(default_factory=dict)
    # The top-level answers that are a model's, each with its confidence.
    predicted: Mapping[Item, float | None] = field(default_factory=dict, compare=False)

    __reduce__ = _by_position

    @property
    def timestamp(self) -> float | None:
        """Seconds since 1970. A time without a zone counts as UTC, which keeps gaps right."""
        if self.time is None:
            return None
        moment = datetime.fromisoformat(self.time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    @property
    def thread(self) -> str | None:
        """The thread that the source puts it in, as Slack does. No suggested link leaves it."""
        thread = self.extra.get("thread")
        return None if thread in (None, "") else str(thread)

    @property
    def answers(self) -> Annotation:
        """The top-level answers."""
        labelled = tuple(span for span in self.sentences if span.label) if self.sentences else ()
        return Annotation(self.parents, labelled, self.phrases, codes=self.codes)

    def with_answers(self, answers: Annotation) -> "Message":
        """This message with other top-level answers, on the same sentence boundaries."""
        labelled = {(span.start, span.end): span for span in answers.sentences}
        sentences = self.sentences and tuple(
            labelled.get((span.start, span.end)) or Span(span.start, span.end)
            for span in self.sentences
        )
        return replace(
            self,
            parents=answers.parents,
            sentences=sentences or answers.sentences or self.sentences,
            phrases=answers.phrases,
            codes=answers.codes,
            predicted={},
        )


@dataclass(frozen=True)
class Stream:
    """Messages in posting order: a forum thread, a channel or a list archive."""

    id: str
    messages: tuple[Message, ...]
    title: str | None = None
    # The file gave no id, so a renamed copy of it must be recognised by its messages.
    named_after_file: bool = field(default=False, compare=False)
    # Its id in its file, where `id` was numbered to keep it apart from a namesake's.
    origin: str | None = field(default=None, compare=False)
    # The id that the export gives the channel, as "slack:C01", by which a later export is known.
    source_id: str | None = field(default=None, compare=False)
    # By author, a digest of their account, by which they are known there under another name.
    accounts: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    # Its project's, or what its file defined. `domain.answers.codebook_of` adds what is only used.
    codebook: Codebook = field(default=Codebook(), compare=False, repr=False)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {message.id: position for position, message in enumerate(self.messages)}

    @cached_property
    def links(self) -> Links:
        """The top-level parents, by position."""
        return {
            position: tuple(self.positions[parent] for parent in message.parents)
            for position, message in enumerate(self.messages)
            if message.parents is not None
        }

    @cached_property
    def thread_at(self) -> list[str | None]:
        """Each message's stated thread. A root may have been exported before it had one."""
        stated = [message.thread for message in self.messages]
        roots = set(stated)
        pairs = zip(self.messages, stated, strict=True)
        return [thread or (m.id if m.id in roots else None) for m, thread in pairs]

    @cached_property
    def threads(self) -> dict[str | None, list[int]]:
        """The positions in each stated thread, and under None those in no thread."""
        found: dict[str | None, list[int]] = {}
        for position, thread in enumerate(self.thread_at):
            found.setdefault(thread, []).append(position)
        return found

    @cached_property
    def annotators(self) -> list[str]:
        return sorted({name for message in self.messages for name in message.by})

    def answered_by(self, annotator: str) -> "Stream":
        """This stream with one annotator's decisions at the top level, for notebooks."""
        from threadwise.domain.layers import Layer, in_layer  # Which is built on this module.

        return in_layer(self, Layer.of(annotator))
