"""The sets of answers that one person may see on one stream. Nothing is drawn but through here."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from cachetools import LRUCache, cached

from threadwise.domain import layers
from threadwise.domain.answers import annotation_of, answers_of, items_of
from threadwise.domain.excerpt import excerpt, with_context
from threadwise.domain.item import PARENTS
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.errors import NotFoundError
from threadwise.links import PAPER_METHODS, links_of
from threadwise.links.wang import WangMethod
from threadwise.models.prediction import Models, predict
from threadwise.store.access import View
from threadwise.store.rows import stream_row
from threadwise.store.versions import active_models

WORKING, PREDICTION, REFERENCE, GOLD = "working", "prediction", "reference", "gold"
BY = "by:"  # Followed by an annotator's name.
NUMBER = r"(\d{1,9}(?:\.\d+)?)"
PAPER = re.compile(f"paper:({'|'.join(PAPER_METHODS)}):{NUMBER}:{NUMBER}")  # Threshold, window.

PART = 5_000  # A longer stream is drawn this many messages at a time.
CONTEXT = 100  # Earlier messages that a prediction may link to.
CACHED_MESSAGES = 200_000
UNREVIEWED = Annotation()


@dataclass(frozen=True)
class DrawnLayer:
    """One layer of a span of a stream. The messages before the span have no answers."""

    title: str
    stream: Stream  # An excerpt, with this layer's answers at the top level.
    positions: tuple[int, ...]  # Of each of its messages, in the whole stream.
    span: range
    # Only in the layer that can be edited: the messages whose parents this person has decided.
    own: frozenset[str] | None = None

    @cached_property
    def shown(self) -> list[int]:
        """The span's messages and their parents, by place in the excerpt."""
        parents = {parent for parents in self.stream.links.values() for parent in parents}
        return [n for n, at in enumerate(self.positions) if at in self.span or n in parents]

    @property
    def trimmed(self) -> Stream:
        return excerpt(self.stream, self.shown)[0]


@dataclass(frozen=True)
class Layers:
    """The layers of the messages from `start`. Their cost does not grow with the stream."""

    view: View
    start: int = 0
    length: int = PART

    @cached_property
    def span(self) -> range:
        return range(len(self.view.unmasked.messages))[max(0, self.start) :][: self.length]

    @cached_property
    def blind(self) -> frozenset[int]:
        """Where this person sees nothing but their own decisions."""
        return frozenset(filter(self.view.is_blind, self.span if self.view.assigned else ()))

    @cached_property
    def titles(self) -> dict[str, str]:
        """The layers on offer, by name."""
        stream, me = self.view.unmasked, self.view.visitor
        if all(map(self.view.is_blind, range(len(stream.messages)))):
            return {WORKING: "My work"}
        titles = {WORKING: "My work, with suggestions", PREDICTION: "Prediction"}
        if me.sees_everything:
            if any(map(_has_answers, stream.messages)):
                titles[REFERENCE] = "Reference"
            if stream.annotators or any(m.adjudicated for m in stream.messages):
                titles[GOLD] = "Gold"
        names = (name for name in stream.annotators if me.sees_everything or name == me.name)
        return titles | {BY + name: f"Annotator {name}" for name in names}

    def __getitem__(self, name: str) -> DrawnLayer:
        me = self.view.visitor
        if me.is_owner and (paper := PAPER.fullmatch(name)):
            return self._paper(WangMethod(paper[1], float(paper[2]), float(paper[3])))
        if name not in self.titles:
            raise NotFoundError("This stream has no such layer, or it is closed to you.")
        title = self.titles[name]
        if name == WORKING:
            return self._working(title)
        if name == PREDICTION:
            return self._drawn(title, self._masked(self._predicted.messages))
        asked = {GOLD: layers.GOLD, REFERENCE: layers.REFERENCE}.get(name)
        stream = layers.in_layer(self._excerpt, asked or layers.Layer.of(name.removeprefix(BY)))
        is_own = name == BY + me.name
        return self._drawn(title, stream.messages if is_own else self._masked(stream.messages))

    def _paper(self, method: WangMethod) -> DrawnLayer:
        """One of the paper's methods with parameters of the owner's choosing."""
        messages, links = self._excerpt.messages, links_of(method.predict(self._excerpt))
        linked = (
            layers.with_predictions(m, {PARENTS: (tuple(messages[p].id for p in links[n]), None)})
            for n, m in enumerate(messages)
        )
        return self._drawn(method.method, self._masked(linked))

    def _working(self, title: str) -> DrawnLayer:
        """As in the editor: own decisions, else the reference, else the prediction."""
        mine = layers.Layer.of(self.view.visitor.name)
        messages, own = [], set()
        for n, message in enumerate(self._masked(self._excerpt.messages)):
            decided = answers_of(layers.answers_in(message, mine))
            given = annotation_of(answers_of(message.answers) | decided) or UNREVIEWED
            message = message.with_answers(given)
            if PARENTS in decided:
                own.add(message.id)
            is_open = self._is_open(self._positions[n])
            messages.append(self._completed(message, n) if is_open else message)
        return replace(self._drawn(title, messages), own=frozenset(own))

    def _completed(self, message: Message, place: int) -> Message:
        """Nothing is predicted until a message needs it."""
        given, book = answers_of(message.answers), self._excerpt.codebook
        asked = (items_of(message, task, book, message.parents) for task in self._models.tasks)
        if all(item in given for items in asked for item in items):
            return message
        guesses = answers_of(self._predicted.messages[place].answers).items()
        missing = {item: (guess.value, None) for item, guess in guesses if item not in given}
        return layers.with_predictions(message, missing)

    def _drawn(self, title: str, messages: Iterable[Message]) -> DrawnLayer:
        stream = replace(self._excerpt, messages=tuple(messages))
        return DrawnLayer(title, stream, self._positions, self.span)

    def _is_open(self, position: int) -> bool:
        return position in self.span and position not in self.blind

    def _masked(self, messages: Iterable[Message]) -> list[Message]:
        return [
            message if self._is_open(position) else message.with_answers(UNREVIEWED)
            for position, message in zip(self._positions, messages, strict=True)
        ]

    @cached_property
    def _context(self) -> list[int]:
        return with_context(self.view.unmasked, self.span, before=CONTEXT, after=0)

    @cached_property
    def _positions(self) -> tuple[int, ...]:
        """The span, what comes just before it, and whatever anyone has linked it to."""
        if self.span.start <= CONTEXT:
            return tuple(self._context)
        messages = map(self.view.message, self.span)
        answers = (x for m in messages for x in (m, m.adjudicated, *m.by.values()) if x)
        parents = {self.view.unmasked.positions[id] for x in answers for id in x.parents or ()}
        return tuple(sorted(parents.union(self._context)))

    @cached_property
    def _excerpt(self) -> Stream:
        def message(position: int) -> Message:
            whole = self.view.message(position)
            if position in self.span:
                return whole
            return replace(whole.with_answers(UNREVIEWED), by={}, adjudicated=None)

        return replace(self.view.unmasked, messages=tuple(map(message, self._positions)))

    @cached_property
    def _models(self) -> Models:
        return active_models(self.view.visitor.project)

    @cached_property
    def _predicted(self) -> Stream:
        """The excerpt as the models answer it. They are given nobody's decisions."""
        me, whole = self.view.visitor, self.view.unmasked
        with me.project.database.reading() as connection:
            edition = stream_row(connection, whole.id).edition
        context = set(self._context)
        given = zip(self._positions, self._excerpt.messages, strict=True)
        bare = (m.with_answers(UNREVIEWED) for position, m in given if position in context)
        found = _predict(whole, bare, self._models, (edition, self.span, me.sees_everything))
        return replace(whole, messages=tuple(found.get(m.id, m) for m in self._excerpt.messages))


@cached(
    LRUCache(CACHED_MESSAGES, getsizeof=len),
    key=lambda stream, messages, models, version: (models, version),
    condition=threading.Condition(),
)
def _predict(
    stream: Stream, messages: Iterable[Message], models: Models, version: object
) -> dict[str, Message]:
    bare = (replace(message, by={}, adjudicated=None) for message in messages)
    return {m.id: m for m in predict(replace(stream, messages=tuple(bare)), models).messages}


def _has_answers(message: Message) -> bool:
    spans = message.sentences or ()
    return message.parents is not None or bool(message.codes) or any(x.label for x in spans)
