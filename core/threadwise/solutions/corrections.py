"""Correcting a card. Each correction is one adjudicated action in the log of decisions."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from threadwise.domain.answers import answers_of
from threadwise.domain.item import Item
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.solutions.card import (
    APPROVED,
    APPROVED_SIZE,
    HIDDEN,
    OUTCOME,
    SUMMARY,
    TITLE,
    Card,
    Outcome,
    Part,
    Quotation,
    part_item,
)
from threadwise.solutions.extract import card_of, quotations_of, shown_part
from threadwise.solutions.posts import PART_LABELS, LabelledPost, LabelledSentence, posts_of
from threadwise.solutions.refresh import indexed, project_encoder, project_index, project_judge
from threadwise.store.card_history import CardAction, Replacement, card_actions, card_client
from threadwise.store.log import Edit, Step, record
from threadwise.store.project import Project
from threadwise.store.streams import load_stream

LONGEST = {TITLE: 200, SUMMARY: 1000}
_CHANGED = "This card has changed since you opened it. Read it as it stands now, and try again."

Setting = tuple[str, Item, Any]  # A message, one of its items, and a value or None.


@dataclass(frozen=True)
class Correction:
    """One thing that a person does to a card. An empty `value` withdraws a field's decision."""

    field: Literal["part", "outcome", "title", "summary", "hidden", "approved", "undo"]
    value: str = ""
    post: str = ""  # With `start` and `end`, the sentence or block of code that a part is for.
    start: int = 0
    end: int = 0
    seen: str = ""  # The `Worksheet.state` on screen. Approving and undoing need it.


class Worksheet:
    """One card as it stands at this moment, with its whole conversation. It runs no model."""

    def __init__(self, project: Project, stream_id: str, message_id: str) -> None:
        self._project, self._labels = project, project.settings.labels
        with project_index(project) as index:
            _, self._exchange = index.find(stream_id, message_id)
            judge = project_judge(index)
        whole = load_stream(project, stream_id)
        if any(post.message not in whole.positions for post in self._exchange.posts):
            raise InputError("This card's stream has been replaced. Reload the page.")
        messages = (whole.messages[whole.positions[x.message]] for x in self._exchange.posts)
        self._stream: Stream = in_layer(
            replace(whole, messages=tuple(messages)), GOLD, self._labels
        )
        self.card: Card = card_of(self._exchange, self._stream, self._labels, judge)
        self.posts = posts_of(self._exchange, self._stream, self._labels)

    def sentences(self, post: LabelledPost) -> list[tuple[Part, Quotation]]:
        return list(quotations_of(post, self.card.outcome))

    @cached_property
    def state(self) -> str:
        """Changes whenever anything does that a person would be approving or undoing."""
        shown = (self.card, list(map(self.sentences, self.posts)), self.last_action)
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    @cached_property
    def last_action(self) -> CardAction | None:
        """What Undo would take back: less whatever has been decided anew, or mended away, since."""
        for action in card_actions(self._project, self.card.stream, self.card.message):
            if live := list(filter(self._stands, action.replacements)):
                return replace(action, replacements=live)
        return None

    def corrected(self, correction: Correction, *, by: str, request: str) -> "Worksheet":
        """Log the correction, and give the card that results. Search has it at once."""
        if correction.field in ("approved", "undo") and correction.seen != self.state:
            raise InputError(_CHANGED)
        if correction.field != "undo":
            client = card_client(self.card.stream, self.card.message, request)
            self._record(list(self._settings(correction)), by, client, "do")
        elif action := self.last_action:
            earlier = [(x.message, x.item, x.previous) for x in action.replacements]
            self._record(earlier, by, action.undoing_client, "undo")
        after = Worksheet(self._project, self.card.stream, self.card.message)
        with project_index(self._project) as index:
            reader = project_encoder(self._project)
            index.replace(indexed(after.card, after._exchange, index, reader))
        return after

    def _stands(self, made: Replacement) -> bool:
        """Whether a decision is in force, on its own sentence or on those that a mend has left."""
        if made.message not in self._stream.positions:
            return False
        message, item = self._stream.messages[self._stream.positions[made.message]], made.item
        heirs = [
            item._replace(start=x.start, end=x.end)
            for x in message.sentences or ()
            if x.start < item.end and item.start < x.end
        ]
        standing = {key: answer.value for key, answer in answers_of(message.adjudicated).items()}
        return all(standing.get(heir) == made.value for heir in heirs or [item])

    def _settings(self, correction: Correction) -> Iterator[Setting]:
        opener, value = self.card.message, " ".join(correction.value.split())
        match correction.field:
            case "part":
                yield from self._move(correction)
            case "approved":
                yield from self._approval() if value else ()
                yield from ((x.message.id, APPROVED, opener if value else None) for x in self.posts)
            case "outcome":
                if value and value not in list(Outcome):
                    raise InputError("An outcome is solved, answered or open.")
                yield opener, OUTCOME, value or None
            case "hidden":
                yield from ((x.message.id, HIDDEN, opener if value else None) for x in self.posts)
            case field:
                item = TITLE if field == "title" else SUMMARY
                if len(value) > LONGEST[item]:
                    raise InputError(f"A {field} may have {LONGEST[item]:,} characters at most.")
                yield opener, item, value or None

    def _move(self, correction: Correction) -> Iterator[Setting]:
        if correction.value not in list(Part):
            raise InputError("A card has no such part.")
        part = Part(correction.value)
        sentences = [
            sentence
            for post in self.posts
            for sentence in post.sentences
            if post.message.id == correction.post
            and correction.start <= sentence.start < sentence.end <= correction.end
        ]
        if not sentences:
            raise InputError(_CHANGED)
        for x in sentences:
            yield correction.post, part_item(x.start, x.end), part.value
            yield correction.post, Item("sentence", x.start, x.end), PART_LABELS[part]

    def _approval(self) -> Iterator[Setting]:
        """Fix every sentence where it stands, so that no later model moves it."""
        yield self.card.message, OUTCOME, self.card.outcome.value
        yield self.card.message, APPROVED_SIZE, str(len(self.posts))
        for post in self.posts:
            for x in post.sentences:
                part = shown_part(post, x, self.card.outcome)
                yield post.message.id, part_item(x.start, x.end), part.value
                if self._gains_label(post, x, part):
                    yield post.message.id, Item("sentence", x.start, x.end), PART_LABELS[part]

    def _gains_label(self, post: LabelledPost, sentence: LabelledSentence, part: Part) -> bool:
        """Whether the part names just one label, and that overrules nobody, in a dispute or not."""
        kind = self._labels.collapse(PART_LABELS[part])
        alike = [label for label in self._labels.offered if label.collapses_to == kind]
        is_exact = len(alike) <= 1 or (
            part not in (Part.PROBLEM, Part.OFF) and PART_LABELS[part] in self._labels.names
        )
        item = Item("sentence", sentence.start, sentence.end)
        has_votes = any(item in answers_of(answers) for answers in post.message.by.values())
        return is_exact and not (sentence.has_gold or has_votes)

    def _record(self, settings: list[Setting], by: str, client: str, step: Step) -> None:
        guesses = {
            (post.message, x.start, x.end): x.label
            for post in self._exchange.posts
            for x in post.labels
        }
        edits = [
            Edit(
                *(self.card.stream, message, item.kind, value, item.start, item.end),
                scheme=item.scheme,
                suggestion=guesses.get((message, item.start, item.end)),
                adjudication=True,
                number=1,
                step=step,
            )
            for message, item, value in settings
        ]
        for _, reason in record(self._project, by, edits, client=client, whole=True).refused:
            raise InputError(reason)
