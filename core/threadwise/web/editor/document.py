"""One stream as one person's editor receives it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

from threadwise.domain.answers import answers_of
from threadwise.domain.gold import gold_of
from threadwise.domain.item import Item
from threadwise.domain.stream import Annotation, Message
from threadwise.store.access import Visitor, require
from threadwise.web.editor.blocks import blocks_of

Task = Literal["annotate", "adjudicate"]
Payload = dict[str, Any]

QUOTE_LENGTH = 200
MOST_MESSAGES = 500  # In one answer.


class Status(IntEnum):
    """The bits that sum up a message in the overview."""

    ASSIGNED = 1
    NOTICE = 2
    WORDS = 4
    LINKED = 8
    LABELLED = 16
    FLAGGED = 32


@dataclass(frozen=True, kw_only=True)
class About:
    """What every request names."""

    stream: str
    task: Task = "annotate"


@dataclass(frozen=True, kw_only=True)
class Stretch(About):
    start: int
    stop: int


class Document:
    def __init__(self, visitor: Visitor, about: About) -> None:
        self.adjudicating = about.task == "adjudicate"
        require(visitor.adjudicates or not self.adjudicating)
        self.visitor = visitor
        self.view = visitor.view(about.stream)
        self.stream = self.view.unmasked
        self.size = len(self.stream.messages)

    def within(self, start: int, stop: int) -> range:
        return range(self.size)[max(0, start) : max(0, stop)][:MOST_MESSAGES]

    def decided(self, message: Message) -> Annotation | None:
        return message.adjudicated if self.adjudicating else message.by.get(self.visitor.name)

    def given(self, position: int) -> Annotation | None:
        """What holds until the person decides: the reference, or what the annotators agree on."""
        message = self.view.message(position)
        if self.adjudicating:
            return gold_of(replace(message, adjudicated=None), self.visitor.settings.labels)
        return None if self.view.is_blind(position) else message.answers

    def message(self, position: int) -> Payload:
        message = self.stream.messages[position]
        remarks = [a.note for a in message.by.values() if a.note] if self.adjudicating else []
        given, show = self.answers(self.given(position)), self.visitor.settings.labels.show
        return {
            "position": position,
            "id": message.id,
            "author": message.author,
            "time": message.time,
            "text": message.text,
            "blocks": blocks_of(message),
            "decided": self.answers(self.decided(message)),
            "given": {item: show(x) if ":" in item else x for item, x in given.items()},
            "remarks": sorted(remarks),
            "blind": not self.adjudicating and self.view.is_blind(position),
        }

    def answers(self, annotation: Annotation | None) -> Payload:
        """By item name, with parents as positions."""
        return {
            item_name(item): self.by_position(item, answer.value)
            for item, answer in answers_of(annotation).items()
        }

    def by_position(self, item: Item, value: Any) -> Any:
        if item.kind == "parents" and value is not None:
            return [self.stream.positions[parent] for parent in value]
        return value

    def quotes(self, positions: Iterable[int]) -> list[Payload]:
        """The first of each message's own words."""
        return [_quote(position, self.stream.messages[position]) for position in positions]

    @cached_property
    def overview(self) -> list[int]:
        """The `Status` of every message. Without assignments, the whole stream is the work."""
        statuses = [self._status(message) for message in self.stream.messages]
        parts = [] if self.adjudicating else [range(a.start, a.stop) for a in self.view.assigned]
        for part in parts or [range(self.size)]:
            for position in range(part.start, min(part.stop, self.size)):
                statuses[position] |= Status.ASSIGNED
        return statuses

    def _status(self, message: Message) -> int:
        sentences = len(message.sentences or ())
        status = Status.NOTICE * message.notice | (Status.WORDS if sentences else Status.LABELLED)
        if decided := self.decided(message):
            status |= Status.LINKED * (decided.parents is not None)
            status |= Status.LABELLED * (len(decided.sentences) == sentences)
            status |= Status.FLAGGED * decided.flagged
        return status


def messages(visitor: Visitor, asked: Stretch) -> Payload:
    document = Document(visitor, asked)
    found = [document.message(n) for n in document.within(asked.start, asked.stop)]
    answers = (message[source] for message in found for source in ("decided", "given"))
    parents = {parent for each in answers for parent in each.get("parents", ())}
    quotes = document.quotes(parents | {message["position"] for message in found})
    return {"messages": found, "quotes": quotes, "size": document.size}


def item_name(item: Item) -> str:
    """The id by which the browser knows an item: "parents", or "sentence:0-12"."""
    return f"{item.kind}:{item.start}-{item.end}" if item.end else item.kind


def _quote(position: int, message: Message) -> Payload:
    own = " ".join(message.text[s.start : s.end] for s in (message.sentences or ())[:6])
    whole = own or message.text
    text = " ".join(whole[:QUOTE_LENGTH].split()) + "…" * (len(whole) > QUOTE_LENGTH)
    return {"position": position, "id": message.id, "author": message.author, "text": text}
