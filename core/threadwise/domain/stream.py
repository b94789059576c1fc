"""Streams, their messages, and what people have said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

Links = Mapping[int, tuple[int, ...]]
"""Each message's parents, by position. `()` starts a conversation; a missing key is unknown."""


@dataclass(frozen=True, slots=True)
class Span:
    """A sentence or phrase, in code points into its message's text."""

    start: int
    end: int
    label: str | None = None
    assisted: bool = False  # A suggestion was on screen when the label was chosen.


@dataclass(frozen=True, slots=True)
class Annotation:
    """One source's answers for one message. Whatever is absent is unreviewed."""

    parents: tuple[str, ...] | None = None
    sentences: tuple[Span, ...] = ()
    phrases: tuple[Span, ...] = ()
    assisted: bool = False  # A suggestion was on screen when the parents were chosen.
    note: str = ""
    flagged: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    """One post, mail or chat line.

    `parents`, `phrases` and the labels in `sentences` are the message's *top-level* answers: the
    reference after reading a file, else whatever `with_answers` put there. Metrics, training and
    writers read only these, so they work alike on reference, gold, an annotator or a prediction.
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

    @property
    def timestamp(self) -> float | None:
        """Seconds since 1970. A time without a zone counts as UTC, which keeps gaps right."""
        if self.time is None:
            return None
        moment = datetime.fromisoformat(self.time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    @property
    def answers(self) -> Annotation:
        """The top-level answers."""
        labelled = tuple(span for span in self.sentences or () if span.label)
        return Annotation(self.parents, labelled, self.phrases)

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
    def annotators(self) -> list[str]:
        return sorted({name for message in self.messages for name in message.by})

    def answered_by(self, annotator: str) -> "Stream":
        """This stream with one annotator's decisions at the top level."""
        unreviewed = Annotation()
        messages = (m.with_answers(m.by.get(annotator, unreviewed)) for m in self.messages)
        return replace(self, messages=tuple(messages))
