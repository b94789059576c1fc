"""The sets of answers that one person may see on one stream. Nothing is drawn but through here."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from cachetools import LRUCache, cached

from threadwise.domain.gold import with_gold
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.errors import NotFoundError
from threadwise.links import PAPER_METHODS, links_of
from threadwise.links.wang import WangMethod
from threadwise.models.prediction import Models, predict, with_parents
from threadwise.store.access import View
from threadwise.store.rows import stream_row
from threadwise.store.versions import active_models

WORKING, PREDICTION, REFERENCE, GOLD = "working", "prediction", "reference", "gold"
BY = "by:"  # Followed by an annotator's name.
NUMBER = r"(\d{1,9}(?:\.\d+)?)"
PAPER = re.compile(f"paper:({'|'.join(PAPER_METHODS)}):{NUMBER}:{NUMBER}")  # Threshold, window.

CACHED_MESSAGES = 200_000
UNREVIEWED = Annotation()


@dataclass(frozen=True)
class Layer:
    title: str
    stream: Stream  # With this layer's answers at the top level.
    suggested: frozenset[int] = frozenset()  # Positions whose parents are a model's.
    # Only in the layer that can be edited: the positions whose parents this person has decided.
    own: frozenset[int] | None = None
    # Where a model has labelled sentences: for each message, the labels that people gave.
    settled: tuple[tuple[Span, ...], ...] | None = None


@dataclass(frozen=True)
class Layers:
    view: View

    @cached_property
    def blind(self) -> frozenset[int]:
        """Where this person sees nothing but their own decisions."""
        positions = range(len(self.view.stream.messages) if self.view.assigned else 0)
        return frozenset(filter(self.view.is_blind, positions))

    @cached_property
    def titles(self) -> dict[str, str]:
        """The layers on offer, by name."""
        stream, me = self.view.stream, self.view.visitor
        if len(self.blind) == len(stream.messages):
            return {WORKING: "My work"}
        titles = {WORKING: "My work, with suggestions", PREDICTION: "Prediction"}
        if stream.links or any(s.label for m in stream.messages for s in m.sentences or ()):
            titles[REFERENCE] = "Reference"
        if me.sees_everything and any(m.by or m.adjudicated for m in stream.messages):
            titles[GOLD] = "Gold"
        return titles | {BY + name: f"Annotator {name}" for name in stream.annotators}

    def __getitem__(self, name: str) -> Layer:
        if self.view.visitor.is_owner and (paper := PAPER.fullmatch(name)):
            return self._paper(paper[1], float(paper[2]), float(paper[3]))
        if name not in self.titles:
            raise NotFoundError("This stream has no such layer, or it is closed to you.")
        title, stream, me = self.titles[name], self.view.stream, self.view.visitor
        if name == WORKING:
            return self._working(title)
        if name == PREDICTION:
            predicted = self._blinded(_with_answers(stream, self._predictions))
            settled = ((),) * len(stream.messages)
            return Layer(title, predicted, frozenset(predicted.links), settled=settled)
        if name == GOLD:
            stream = with_gold(stream, me.settings.labels)
        elif name != REFERENCE:
            stream = stream.answered_by(name.removeprefix(BY))
        return Layer(title, stream if name == BY + me.name else self._blinded(stream))

    def _paper(self, method: str, threshold: float, window: float) -> Layer:
        """One of the paper's methods with parameters of the owner's choosing."""
        stream = self.view.stream
        links = links_of(WangMethod(method, threshold, window).predict(stream))
        linked = self._blinded(with_parents(stream, links))
        return Layer(method, linked, frozenset(linked.links))

    def _working(self, title: str) -> Layer:
        """As in the editor: own decisions, else the reference, else the prediction."""
        given = self._blinded(self.view.stream)
        answers, settled, own, suggested = [], [], set(), set()
        for position, message in enumerate(given.messages):
            mine = message.by.get(self.view.visitor.name, UNREVIEWED)
            tiers = [mine, message.answers]
            if position not in self.blind and not _is_complete(message):
                tiers.append(self._predictions[position])
            parents = next((tier.parents for tier in tiers if tier.parents is not None), None)
            # Of several labels for one sentence, the last counts.
            spans = tuple(span for tier in reversed(tiers) for span in tier.sentences)
            answers.append(Annotation(parents, spans))
            settled.append(message.answers.sentences + mine.sentences)
            if mine.parents is not None:
                own.add(position)
            elif message.parents is None and parents is not None:
                suggested.add(position)
        stream = _with_answers(given, answers)
        return Layer(title, stream, frozenset(suggested), frozenset(own), tuple(settled))

    def _blinded(self, stream: Stream) -> Stream:
        if not self.blind:
            return stream
        messages = enumerate(stream.messages)
        return _with_answers(
            stream, (UNREVIEWED if n in self.blind else m.answers for n, m in messages)
        )

    @cached_property
    def _predictions(self) -> tuple[Annotation, ...]:
        me, stream = self.view.visitor, self.view.stream
        with me.project.database.reading() as connection:
            edition = stream_row(connection, stream.id).edition
        return _predict(stream, active_models(me.project), (edition, me.sees_everything))


@cached(
    LRUCache(CACHED_MESSAGES, getsizeof=lambda answers: min(len(answers), CACHED_MESSAGES)),
    key=lambda stream, models, version: (models, version),
    condition=threading.Condition(),
)
def _predict(stream: Stream, models: Models, version: object) -> tuple[Annotation, ...]:
    return tuple(message.answers for message in predict(stream, models).messages)


def _is_complete(message: Message) -> bool:
    return message.parents is not None and all(span.label for span in message.sentences or ())


def _with_answers(stream: Stream, answers: Iterable[Annotation]) -> Stream:
    return replace(stream, messages=tuple(map(Message.with_answers, stream.messages, answers)))
