"""Annotators' decisions, as answers to numbered items. Verdicts and the reference play no part."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Annotation, Message, Span, Stream

Topic = Literal["links", "sentences", "phrases"]
TOPICS: tuple[Topic, ...] = ("links", "sentences", "phrases")
UNITS: dict[Topic, str] = {"links": "message", "sentences": "sentence", "phrases": "word"}

NO_PHRASE = "(no phrase)"

# Chinese and Japanese put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")


class Item(NamedTuple):
    """A message, or a sentence or word of one."""

    stream: Stream
    position: int
    start: int
    end: int
    place: int  # The message's position with all streams laid end to end.


class Answer(NamedTuple):
    value: Hashable  # A label, or the parents as ascending backward distances.
    assisted: bool


@dataclass
class Ratings:
    """The items that two or more annotators answered, in posting order."""

    items: list[Item] = field(default_factory=list)
    answers: dict[str, dict[int, Answer]] = field(default_factory=dict)  # By name, then item.


def ratings_of(streams: Iterable[Stream], labels: LabelSet) -> dict[Topic, Ratings]:
    found = {topic: Ratings() for topic in TOPICS}
    offset = 0
    for stream in streams:
        for position, message in enumerate(stream.messages):
            given: dict[tuple[Topic, int, int], dict[str, Answer]] = defaultdict(dict)
            for name, annotation in message.by.items():
                for subject, answer in _answers(stream, position, annotation, labels):
                    given[subject][name] = answer
            for (topic, start, end), answers in sorted(given.items()):
                ratings = found[topic]
                for name, answer in answers.items():
                    own = ratings.answers.setdefault(name, {})
                    if len(answers) > 1:
                        own[len(ratings.items)] = answer
                if len(answers) > 1:
                    ratings.items.append(Item(stream, position, start, end, offset + position))
        offset += len(stream.messages)
    return found


def _answers(
    stream: Stream, position: int, annotation: Annotation, labels: LabelSet
) -> Iterator[tuple[tuple[Topic, int, int], Answer]]:
    message = stream.messages[position]
    if annotation.parents is not None:
        distances = {position - stream.positions[parent] for parent in annotation.parents}
        yield ("links", 0, 0), Answer(tuple(sorted(distances)), annotation.assisted)
    if annotation.sentences:
        # A label on a boundary that has since been mended is about no sentence any more.
        current = {(span.start, span.end) for span in message.sentences or annotation.sentences}
        for span in annotation.sentences:
            if span.label and (span.start, span.end) in current:
                answer = Answer(labels.show(span.label), span.assisted)
                yield ("sentences", span.start, span.end), answer
    if annotation.phrases:
        for (start, end), answer in _word_labels(message, annotation, labels):
            yield ("phrases", start, end), answer


def _word_labels(
    message: Message, annotation: Annotation, labels: LabelSet
) -> Iterator[tuple[tuple[int, int], Answer]]:
    """Annotators choose a phrase's edges, so phrases are compared word by word."""
    marks = [NO_PHRASE] * len(message.text)
    for span in annotation.phrases:
        marks[span.start : span.end] = [labels.show(span.label or NO_PHRASE)] * (
            span.end - span.start
        )
    assisted = any(span.assisted for span in annotation.phrases)
    for sentence in message.sentences or (Span(0, len(message.text)),):
        for word in _WORD.finditer(message.text, sentence.start, sentence.end):
            marked = (mark for mark in marks[word.start() : word.end()] if mark != NO_PHRASE)
            yield word.span(), Answer(next(marked, NO_PHRASE), assisted)
