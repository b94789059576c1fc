"""Annotations as "item: answer", so that logs, gold and studies need know no particular scheme."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import FLAG, LINKS, NOTE, PARENTS, Answer, Item
from threadwise.domain.scheme import Code, Scheme, folded
from threadwise.domain.stream import Annotation, Message, Span, Stream

Answers = Mapping[Item, Answer]
Spelling = Callable[[Item, Any], tuple[Item, Any]]
"""Another spelling of an item and its value, such as `Codebook.named` gives a stored one."""


def answers_of(annotation: Annotation | None) -> dict[Item, Answer]:
    """The answers that an annotation is made of."""
    if annotation is None:
        return {}
    answers = {}
    if annotation.parents is not None:
        answers[PARENTS] = Answer(annotation.parents, annotation.assisted)
    for span in annotation.sentences:
        if span.label:
            answers[Item("sentence", span.start, span.end)] = Answer(span.label, span.assisted)
    for span in annotation.phrases:
        if span.label:
            answers[Item("phrase", span.start, span.end)] = Answer(span.label, span.assisted)
    answers.update(annotation.codes)
    if annotation.note:
        answers[NOTE] = Answer(annotation.note)
    if annotation.flagged:
        answers[FLAG] = Answer(True)
    return answers


def annotation_of(answers: Answers) -> Annotation | None:
    """The inverse of `answers_of`: None where nothing is decided.

    The codes of a link go when the same source chooses other parents.
    """
    parents = answers.get(PARENTS, Answer(None)).value
    fields: dict[str, Any] = {}
    spans: dict[str, list[Span]] = defaultdict(list)
    for item in sorted(answers):
        value, assisted = answer = answers[item]
        if value is None or (item.parent and parents is not None and item.parent not in parents):
            continue
        if item.scheme:
            fields.setdefault("codes", {})[item] = answer
        elif item == PARENTS:
            fields.update(parents=tuple(value), assisted=assisted)
        elif item.end:
            spans[f"{item.kind}s"].append(Span(item.start, item.end, value, assisted))
        else:
            fields["flagged" if item == FLAG else "note"] = value
    fields.update((name, tuple(found)) for name, found in spans.items())
    return Annotation(**fields) if fields else None


def items_of(
    message: Message, task: str, codebook: Codebook, parents: Iterable[str] | None = None
) -> list[Item]:
    """What a task asks about a message. A link scheme asks about each of `parents`.

    A notice has parents, but no codes.
    """
    if task == LINKS:
        return [PARENTS]
    scheme = codebook.scheme(task)
    if scheme.unit == "sentence":
        return [scheme.item(span.start, span.end) for span in message.sentences or ()]
    if message.notice:
        return []
    if scheme.unit == "link":
        return [scheme.item(parent=parent) for parent in parents or ()]
    return [scheme.item()]


def annotations_of(message: Message) -> Iterator[Annotation]:
    """Every source's answers, the top level's first."""
    everyone = (message.answers, message.reference, message.adjudicated, *message.by.values())
    return filter(None, everyone)


def rewritten(message: Message, change: Callable[[dict[Item, Answer]], Answers]) -> Message:
    """The message with `change` made to each source's answers."""

    def changed(annotation: Annotation) -> Annotation:
        return annotation_of(change(answers_of(annotation))) or Annotation()

    return replace(
        message.with_answers(changed(message.answers)),
        by={name: changed(answers) for name, answers in message.by.items()},
        adjudicated=message.adjudicated and changed(message.adjudicated),
        reference=message.reference and changed(message.reference),
    )


def translated(message: Message, spelling: Spelling) -> Message:
    """The message with each source's answers spelt as `spelling` has them."""

    def spelt(answers: Answers) -> Answers:
        found = ((*spelling(item, x.value), x.assisted) for item, x in answers.items())
        return {item: Answer(value, assisted) for item, value, assisted in found}

    return rewritten(message, spelt)


def respelt_as(stream: Stream, codebook: Codebook) -> Stream:
    """The stream with `codebook`'s names for the schemes and codes that it defines too."""
    defined = codebook.respelling(stream.codebook)
    if defined == stream.codebook:
        return stream
    used = codebook_of([stream])

    def spelling(item: Item, value: Any) -> tuple[Item, Any]:
        identified = used.identified(item, value)
        if item.is_coded and identified[0].scheme not in defined.by_id:
            return item, value
        return defined.named(*identified)

    messages = tuple(translated(message, spelling) for message in stream.messages)
    return replace(stream, messages=messages, codebook=defined)


def codebook_of(streams: Iterable[Stream], start: Codebook | None = None) -> Codebook:
    """What the streams define and whatever else they use, added to `start`.

    A scheme that is only used takes several codes an item if any item has more than one.
    """
    book = start
    for stream in streams:
        book = book.joined(stream.codebook) if book else stream.codebook
        for scheme in _schemes_in_use(stream):
            book = book.covering(scheme)
    return book or Codebook()


def _schemes_in_use(stream: Stream) -> Iterator[Scheme]:
    used: dict[tuple[str, Any], dict[tuple[str, ...], None]] = defaultdict(dict)
    for message in stream.messages:
        if message.codes or message.by or message.adjudicated or message.reference:
            for annotation in annotations_of(message):
                for item, answer in annotation.codes.items():
                    if item.is_coded:
                        used[item.scheme, item.kind][answer.value] = None
    for (name, unit), values in used.items():
        names = {folded(code): code for value in reversed(values) for code in value}
        codes = tuple(Code(names[key]) for key in sorted(names))
        yield Scheme(name, codes, unit, several=any(len(value) > 1 for value in values))
