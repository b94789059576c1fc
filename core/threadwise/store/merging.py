"""Joining a newly read stream with the copy that a project already holds."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from threadwise.domain.answers import annotations_of, answers_of
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.formats.record import joined_extra
from threadwise.text import split_sentences


@dataclass(frozen=True)
class Merged:
    messages: tuple[Message, ...]  # With the reference at the top level, and no decisions.
    added: int
    updated: int
    kept_text: list[str]  # Ids of messages whose new text was not taken, as it has decisions.


def merged(stored: Stream, incoming: Stream, decided: Collection[str]) -> Merged:
    """Stored messages keep their order. Each new one goes where the file has it among them."""
    ahead_of: dict[str | None, list[Message]] = defaultdict(list)
    next_known = None
    for message in reversed(incoming.messages):
        if message.id in stored.positions:
            next_known = message.id
        else:
            ahead_of[next_known].append(as_stored(message))
    messages, updated, kept_text = [], 0, []
    for old in map(as_stored, stored.messages):
        new = old
        if old.id in incoming.positions:
            arrived = incoming.messages[incoming.positions[old.id]]
            if arrived.text != old.text and old.id in decided:
                kept_text.append(old.id)
            else:
                new = _refreshed(old, arrived)
        updated += new != old
        messages += [*reversed(ahead_of[old.id]), new]
    messages += reversed(ahead_of[None])
    added = len(messages) - len(stored.messages)
    return Merged(_with_earlier_parents_only(messages), added, updated, kept_text)


def as_stored(message: Message) -> Message:
    """The message split into sentences, with its reference on top and nobody's decisions."""
    if message.sentences is None:
        message = replace(message, sentences=_boundaries(message))
    if message.reference is not None:
        message = message.with_answers(message.reference)
    if message.by or message.adjudicated or message.reference:
        message = replace(message, by={}, adjudicated=None, reference=None)
    return message


def _boundaries(message: Message) -> tuple[Span, ...]:
    """The spans that anyone labelled, and the splitter's wherever they leave room."""
    split = () if message.notice else split_sentences(message.text)
    items = (item for answers in annotations_of(message) for item in answers_of(answers))
    labelled = [Span(item.start, item.end) for item in items if item.follows_sentence]
    if not labelled:
        return split
    taken: list[Span] = []
    for span in (*labelled, *split):
        if all(span.end <= other.start or other.end <= span.start for other in taken):
            taken.append(Span(span.start, span.end))
    return tuple(sorted(taken, key=lambda span: span.start))


def _refreshed(old: Message, arrived: Message) -> Message:
    """The file's version, keeping the boundaries and any reference that the file lacks."""
    reference = arrived.reference or arrived.answers
    parents = old.parents if reference.parents is None else reference.parents
    if arrived.text != old.text:
        return replace(as_stored(arrived), parents=parents)
    sentences = (*old.answers.sentences, *reference.sentences)
    cut = {(span.start, span.end) for span in old.sentences or ()}
    codes = {
        item: answer
        for item, answer in {**old.codes, **reference.codes}.items()
        if (item.kind != "sentence" or item[1:3] in cut)
        and (item.kind != "link" or parents is None or item.parent in parents)
    }
    answers = Annotation(parents, sentences, reference.phrases or old.phrases, codes=codes)
    return replace(old.with_answers(answers), extra=joined_extra(old.extra, arrived.extra))


def _with_earlier_parents_only(messages: list[Message]) -> tuple[Message, ...]:
    """Two exports may order messages differently; a link that now points ahead becomes unknown."""
    seen: set[str] = set()
    ordered = []
    for message in messages:
        points_ahead = not seen.issuperset(message.parents or ())
        ordered.append(replace(message, parents=None) if points_ahead else message)
        seen.add(message.id)
    return tuple(ordered)
