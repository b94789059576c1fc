"""Suggestions for a stretch of a stream, at a cost that does not grow with the stream."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from threadwise.domain.excerpt import excerpt
from threadwise.domain.item import LINKS, PARENTS, Item
from threadwise.domain.stream import Annotation, Links, Stream
from threadwise.errors import InputError
from threadwise.store.access import Visitor
from threadwise.store.versions import active_models, active_version
from threadwise.web.editor.document import Between, Document, Payload, positions_in

STEP = 250
WHOLE_THREAD = 150  # Up to this size, labels and codes come from reading the whole stream.
CONTEXT = 25
MOST_SENTENCES = 1_000  # Of one message: a pasted log must not hold up everyone's suggestions.

# Each running prediction takes turns at the interpreter away from saving, so only one runs.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Wanted(Between):
    work: str = ""  # The ids of the tasks at work, as a JSON list. Left empty, all.


def suggestions(visitor: Visitor, asked: Wanted) -> Payload:
    document = Document(visitor, asked)
    version = active_version(visitor.project)
    span = document.within(asked.start, asked.stop)
    found = list(suggest(document, span, tasks_named(document, asked.work)))
    named = {position for each in found for position in positions_in(each["answers"])}
    named |= {candidate.parent for each in found for candidate in each["candidates"]}
    quotes = document.quotes(named - {None})
    return {"model": version, "suggestions": found, "quotes": quotes}


def tasks_named(document: Document, work: str) -> list[str]:
    """Those of `Wanted.work` that the project still has."""
    book = document.codebook
    try:
        ids = msgspec.json.decode(work, type=list[str]) if work else None
    except msgspec.DecodeError as error:
        raise InputError("The tasks must be a JSON list of their ids.") from error
    return [task for task in book.tasks if ids is None or book.task_id(task) in ids]


def suggest(document: Document, span: range, tasks: Sequence[str]) -> Iterator[Payload]:
    """A payload for each message of the span where this person may be given a suggestion."""
    for start in span[::STEP]:
        step = range(start, min(start + STEP, span.stop))
        if allowed := [position for position in step if not document.view.is_blind(position)]:
            with _one_at_a_time:
                found = _predict(document, allowed, tasks)
            yield from found


def _predict(document: Document, positions: list[int], tasks: Sequence[str]) -> list[Payload]:
    models = active_models(document.visitor.project)
    stream, known = document.stream, document.view.known_links
    coding = [task for task in tasks if task != LINKS and task in models.tasks]
    reach = 0 if not coding else WHOLE_THREAD if document.size <= WHOLE_THREAD else CONTEXT
    span = range(max(0, positions[0] - reach), min(document.size, positions[-1] + 1 + reach))
    links = dict(zip(span, models.links.predict(stream, known, span=span), strict=True))
    guesses: dict[int, dict[Item, tuple[Any, float | None]]] = {
        n: {PARENTS: ([stream.messages[x].id for x in sorted(link.parents)], link.confidence)}
        for n, link in links.items()
    }
    if coding:
        part, moved = _linked_excerpt(
            stream, {n: known.get(n, x.parents) for n, x in links.items()}
        )
        for task in coding:
            [found] = models.suggest(task, [part])
            for position in positions:
                guesses[position].update(found[moved[position]])
    return [
        {"position": n, "candidates": links[n].candidates} | _by_name(document, guesses[n])
        for n in positions
    ]


def _linked_excerpt(stream: Stream, links: Links) -> tuple[Stream, dict[int, int]]:
    """The linked messages and the stream's first, with these links for their only answers."""
    part, moved = excerpt(stream, {0, *links, *(x for parents in links.values() for x in parents)})
    parents = (tuple(stream.messages[x].id for x in links.get(n, ())) for n in moved)
    messages = (
        replace(
            message, sentences=(message.sentences or ())[:MOST_SENTENCES], by={}, adjudicated=None
        ).with_answers(Annotation(ids))
        for message, ids in zip(part.messages, parents, strict=True)
    )
    return replace(part, messages=tuple(messages)), moved


def _by_name(document: Document, guesses: Mapping[Item, tuple[Any, float | None]]) -> Payload:
    entries = [(*document.entry(item, value), sure) for item, (value, sure) in guesses.items()]
    return {
        "answers": {name: value for name, value, _ in entries},
        "confidence": {name: sure for name, _, sure in entries},
    }
