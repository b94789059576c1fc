"""Annotators' decisions, as tables of who said what. Verdicts and the reference play no part."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadwise.domain.answers import answers_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, PARENTS, SENTENCES, Answer, Item
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Annotation, Message, Span, Stream

PHRASES = "phrases"
NO_PHRASE, NO_CODE = "(no phrase)", "(no code)"

# Chinese and Japanese put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")


@dataclass(frozen=True)
class Topic:
    """What one set of figures is about."""

    key: str
    title: str
    unit: str
    task: str
    scheme: Scheme | None = None
    of_links: bool = False  # An answer is a tuple of links, each as (distance back, its codes).

    @property
    def is_own(self) -> bool:
        return self.task not in (LINKS, SENTENCES)

    @property
    def several(self) -> bool:
        """Whether an answer is a tuple of codes, and not one."""
        return bool(self.scheme and self.scheme.several) and not self.of_links


class Spot(NamedTuple):
    """An item, or one word, and where it lies."""

    stream: Stream
    position: int
    item: Item
    place: int  # The message's position with all streams laid end to end.

    @property
    def message(self) -> Message:
        return self.stream.messages[self.position]


@dataclass(frozen=True)
class Ratings:
    """The items that two or more annotators answered, in posting order."""

    topic: Topic
    names: list[str]  # Of everyone who answered on the topic, even alone.
    spots: list[Spot]
    values: list[Any]  # The distinct answers. The first is None, for a missing rating.
    given: NDArray[np.int32]  # Annotators by spots, as indexes into `values`.
    assisted: NDArray[np.bool_]  # Likewise.

    def mapped(self, change: Callable[[Any], Hashable]) -> "Ratings":
        return replace(self, values=[None, *map(change, self.values[1:])])


def topics_of(codebook: Codebook) -> Iterator[Topic]:
    yield Topic(LINKS, codebook.title(LINKS), "message", LINKS, of_links=True)
    for scheme in codebook.schemes:
        if scheme.task == SENTENCES:
            yield Topic(SENTENCES, scheme.title, "sentence", SENTENCES, scheme)
            yield Topic(PHRASES, "Phrase labels", "word", SENTENCES, scheme)
            continue
        yield Topic(_key(scheme), scheme.title, scheme.unit, scheme.task, scheme)
        if scheme.unit == "link":
            title = f"{scheme.title}, with the link"
            yield Topic(joint_key(scheme), title, "message", scheme.task, scheme, of_links=True)


def joint_key(scheme: Scheme) -> str:
    """Of the topic that compares a message's links and their codes together."""
    return f"{scheme.name} + links"


def ratings_of(
    streams: Iterable[Stream], codebook: Codebook, names: Collection[str] | None = None
) -> dict[str, Ratings]:
    """Everyone's, or these annotators'. Built-in labels stay as they were chosen."""
    found: dict[str, list[tuple[Spot, dict[str, Answer]]]] = defaultdict(list)
    raters: dict[str, set[str]] = defaultdict(set)
    offset = 0
    for stream in streams:
        typed = _link_schemes(stream, codebook)
        for position, message in enumerate(stream.messages):
            given: dict[tuple[str, Item], dict[str, Answer]] = defaultdict(dict)
            for name, annotation in message.by.items():
                if names is None or name in names:
                    own = _answers(stream, position, annotation, codebook, typed[name])
                    for key, item, answer in own:
                        given[key, item][name] = answer
            for (key, item), answers in sorted(given.items()):
                raters[key].update(answers)
                # A stream's first message can only start a conversation.
                if len(answers) > 1 and (position or item != PARENTS):
                    found[key].append((Spot(stream, position, item, offset + position), answers))
        offset += len(stream.messages)
    return {x.key: _table(x, sorted(raters[x.key]), found[x.key]) for x in topics_of(codebook)}


def _table(topic: Topic, names: list[str], rated: list[tuple[Spot, dict[str, Answer]]]) -> Ratings:
    rows = {name: row for row, name in enumerate(names)}
    numbers: dict[Hashable, int] = {None: 0}
    given = np.zeros((len(names), len(rated)), dtype=np.int32)
    assisted = np.zeros(given.shape, dtype=bool)
    for column, (_, answers) in enumerate(rated):
        for name, (value, was_assisted) in answers.items():
            given[rows[name], column] = numbers.setdefault(value, len(numbers))
            if was_assisted:
                assisted[rows[name], column] = True
    return Ratings(topic, names, [spot for spot, _ in rated], list(numbers), given, assisted)


def _key(scheme: Scheme) -> str:
    return f"{PHRASES} (scheme)" if scheme.name == PHRASES else scheme.name


def _link_schemes(stream: Stream, codebook: Codebook) -> dict[str, dict[str, Scheme]]:
    """Those that each annotator used here. Elsewhere, only their starts would seem fully coded."""
    used: dict[str, dict[str, Scheme]] = defaultdict(dict)
    for message in stream.messages:
        for name, annotation in message.by.items():
            for item in annotation.codes:
                if item.kind == "link":
                    scheme = codebook.scheme(item.scheme)
                    used[name][scheme.name] = scheme
    return used


def _answers(
    stream: Stream, position: int, annotation: Annotation, book: Codebook, typed: dict[str, Scheme]
) -> Iterator[tuple[str, Item, Answer]]:
    """Each answer with its topic's key, in a form that is equal wherever two people agree."""
    message, answers = stream.messages[position], {}
    # An answer on a boundary that has since been mended is about no sentence any more.
    current = message.sentences and {(span.start, span.end) for span in message.sentences}
    for item, answer in answers_of(annotation).items():
        if current and item.follows_sentence and (item.start, item.end) not in current:
            continue
        if item.is_coded:
            scheme = book.scheme(item.scheme)
            item, codes = item._replace(scheme=scheme.name), scheme.value(answer.value)
            answers[item] = answer._replace(value=codes)
            value = codes if scheme.several else ", ".join(codes) or NO_CODE
            yield _key(scheme), item, answer._replace(value=value)
        elif item.kind == "sentence":
            yield SENTENCES, item, answer
    if annotation.parents is not None:
        back = {parent: position - stream.positions[parent] for parent in annotation.parents}
        links = tuple(sorted((distance, ()) for distance in back.values()))
        yield LINKS, PARENTS, Answer(links, annotation.assisted)
        for scheme in typed.values():
            coded = {n: x for p, n in back.items() if (x := answers.get(scheme.item(parent=p)))}
            if len(coded) == len(back) and not message.notice:
                links = tuple(sorted((distance, x.value) for distance, x in coded.items()))
                assisted = annotation.assisted or any(x.assisted for x in coded.values())
                yield joint_key(scheme), PARENTS, Answer(links, assisted)
    if annotation.phrases:
        yield from _word_labels(message, annotation)


def _word_labels(message: Message, annotation: Annotation) -> Iterator[tuple[str, Item, Answer]]:
    """Annotators choose a phrase's edges, so phrases are compared word by word."""
    marks = [NO_PHRASE] * len(message.text)
    for span in annotation.phrases:
        marks[span.start : span.end] = [span.label or NO_PHRASE] * (span.end - span.start)
    assisted = any(span.assisted for span in annotation.phrases)
    for sentence in message.sentences or (Span(0, len(message.text)),):
        for word in _WORD.finditer(message.text, sentence.start, sentence.end):
            marked = (mark for mark in marks[word.start() : word.end()] if mark != NO_PHRASE)
            yield PHRASES, Item("phrase", *word.span()), Answer(next(marked, NO_PHRASE), assisted)
