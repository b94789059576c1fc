"""One stream as one person's editor receives it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from threadwise.domain.answers import answers_of
from threadwise.domain.item import SENTENCES, Item
from threadwise.domain.layers import GOLD, REFERENCE, answers_in
from threadwise.domain.stream import Annotation, Message
from threadwise.errors import ForbiddenError, InputError
from threadwise.store.access import Visitor, require
from threadwise.web.editor.blocks import blocks_of

Mode = Literal["annotate", "adjudicate"]
Payload = dict[str, Any]

QUOTE_LENGTH = 200
MOST_MESSAGES = 500  # In one answer.


@dataclass(frozen=True, kw_only=True)
class About:
    """What every request names."""

    stream: str
    task: Mode = "annotate"
    unassigned: bool = False  # The person works as if without assignments. Blind ones stay blind.
    # What the tab was opened with. Since then another tab may have signed in, or imported.
    identity: str = ""
    order: str = ""


@dataclass(frozen=True, kw_only=True)
class Between(About):
    start: int
    stop: int


def identity_of(visitor: Visitor) -> str:
    """Names one person in one project. It grants nothing: the sign-in does that."""
    return _stamp(f"{visitor.settings.id} {visitor.first_name}")


class Document:
    def __init__(self, visitor: Visitor, about: About) -> None:
        if about.identity not in ("", identity_of(visitor)):
            raise ForbiddenError("This tab was opened under another name. Reload the page.")
        self.adjudicating = about.task == "adjudicate"
        require(visitor.adjudicates or not self.adjudicating)
        self.visitor = visitor
        self.view = visitor.view(about.stream)
        self.stream = self.view.unmasked
        self.assigned = () if self.adjudicating or about.unassigned else self.view.assigned
        self.codebook = self.stream.codebook
        self.size = len(self.stream.messages)
        # The browser knows messages by position, so it cannot mix answers about two orders.
        self.order = _stamp("\0".join(self.stream.positions))
        if about.order not in ("", self.order):
            raise InputError("An import has changed this stream's messages. Reload the page.")

    def within(self, start: int, stop: int) -> range:
        return range(self.size)[max(0, start) : max(0, stop)][:MOST_MESSAGES]

    def decided(self, message: Message) -> Annotation | None:
        return message.adjudicated if self.adjudicating else message.by.get(self.visitor.name)

    def given(self, position: int) -> Annotation | None:
        """What holds until the person decides: the reference, or what the annotators agree on."""
        message = self.view.message(position)
        if self.adjudicating:
            return answers_in(replace(message, adjudicated=None), GOLD, self.codebook.labels)
        return None if self.view.is_blind(position) else answers_in(message, REFERENCE)

    def remarks(self, message: Message) -> list[Annotation]:
        """The notes and flags on show: the person's own, and for an adjudicator everyone's."""
        others = message.by.values() if self.adjudicating else ()
        return [x for x in (self.decided(message), *others) if x and (x.note or x.flagged)]

    def message(self, position: int) -> Payload:
        message = self.stream.messages[position]
        others = message.by.values() if self.adjudicating else ()
        return {
            "position": position,
            "id": message.id,
            "author": message.author,
            "time": message.time,
            "text": message.text,
            "blocks": blocks_of(message),
            "decided": self.answers(self.decided(message)),
            "given": self.answers(self.given(position), as_shown=True),
            "remarks": sorted(other.note for other in others if other.note),
            "flags": sum(other.flagged for other in others),
            "blind": not self.adjudicating and self.view.is_blind(position),
        }

    def answers(self, annotation: Annotation | None, *, as_shown: bool = False) -> Payload:
        """Those that the editor has a place for. `as_shown` translates other sets' labels."""
        show = self.codebook.labels.show
        return dict(
            self.entry(item, show(value) if as_shown and item.task == SENTENCES else value)
            for item, (value, _) in answers_of(annotation).items()
            if self.offers(item)
        )

    def offers(self, item: Item) -> bool:
        return not item.task or item.task in self.codebook.tasks

    def entry(self, item: Item, value: Any) -> tuple[str, Any]:
        """An answer as the browser holds it: schemes and codes by id, and parents by position."""
        item, value = self.codebook.identified(item, value)
        if item.is_coded and value:
            value = sorted(value)
        return self.item_name(item), self.by_position(item, value)

    def item_name(self, item: Item) -> str:
        """The name that `static/editor/items.js` gives an item whose scheme goes by id."""
        place = f":{item.start}-{item.end}" if item.end else ""
        if item.parent:
            place = f":{self.stream.positions[item.parent]}"
        return f"{item.kind}{place}{'@' if item.scheme else ''}{item.scheme}"

    def by_position(self, item: Item, value: Any) -> Any:
        if item.kind == "parents" and value is not None:
            return [self.stream.positions[parent] for parent in value]
        return value

    def quotes(self, positions: Iterable[int]) -> list[Payload]:
        """The first of each message's own words."""
        return [_quote(position, self.stream.messages[position]) for position in positions]


def messages(visitor: Visitor, asked: Between) -> Payload:
    document = Document(visitor, asked)
    found = [document.message(n) for n in document.within(asked.start, asked.stop)]
    named = (n for message in found for x in ("decided", "given") for n in positions_in(message[x]))
    quotes = document.quotes({*named, *(message["position"] for message in found)})
    return {"messages": found, "quotes": quotes}


def positions_in(answers: Payload) -> list[int]:
    """The messages that these answers point to, whose quotes the browser will need."""
    linked = (name[5:].partition("@")[0] for name in answers if name.startswith("link:"))
    return [*(answers.get("parents") or ()), *map(int, linked)]


def _stamp(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _quote(position: int, message: Message) -> Payload:
    own = " ".join(message.text[s.start : s.end] for s in (message.sentences or ())[:6])
    whole = own or message.text
    text = " ".join(whole[:QUOTE_LENGTH].split()) + "…" * (len(whole) > QUOTE_LENGTH)
    return {"position": position, "id": message.id, "author": message.author, "text": text}
