"""Suggestions for a stretch of a stream, at a cost that does not grow with the stream."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from threadwise.domain.item import Item
from threadwise.domain.stream import Links
from threadwise.domain.suggestion import LabelSuggestion, LinkSuggestion
from threadwise.store.access import Visitor
from threadwise.store.versions import active_models, active_version
from threadwise.web.editor.document import Document, Payload, Stretch, item_name

Work = Literal["both", "links", "sentences"]

STEP = 500
WHOLE_THREAD = 150  # Up to this size, the labeller reads the whole stream.
CONTEXT = 25

# Each running prediction takes turns at the interpreter away from saving, so only one runs.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Wanted(Stretch):
    work: Work = "both"


def suggestions(visitor: Visitor, asked: Wanted) -> Payload:
    document = Document(visitor, asked)
    version = active_version(visitor.project)
    found = list(suggest(document, document.within(asked.start, asked.stop), asked.work))
    named = {parent for each in found for parent in each["answers"]["parents"]}
    named |= {candidate.parent for each in found for candidate in each["candidates"]}
    quotes = document.quotes(named - {None})
    return {"model": version, "suggestions": found, "quotes": quotes, "size": document.size}


def suggest(document: Document, span: range, work: Work) -> Iterator[Payload]:
    """A payload for each message of the span where this person may be given a suggestion."""
    for start in span[::STEP]:
        step = range(start, min(start + STEP, span.stop))
        if allowed := [position for position in step if not document.view.is_blind(position)]:
            with _one_at_a_time:
                links, labels = _predict(document, step, work)
            yield from (_payload(n, links[n], labels.get(n, ())) for n in allowed)


def _predict(
    document: Document, span: range, work: Work
) -> tuple[dict[int, LinkSuggestion], dict[int, tuple[LabelSuggestion, ...]]]:
    models = active_models(document.visitor.project)
    stream, known = document.stream, document.view.known_links
    if work != "links":
        reach = WHOLE_THREAD if document.size <= WHOLE_THREAD else CONTEXT
        span = range(max(0, span.start - reach), min(document.size, span.stop + reach))
    links = dict(zip(span, models.links.predict(stream, known, span=span), strict=True))
    if work == "links":
        return links, {}
    in_play = {n: known.get(n, suggestion.parents) for n, suggestion in links.items()}
    kept, kept_links = _excerpt(in_play)
    excerpt = replace(stream, messages=tuple(stream.messages[n] for n in kept))
    labels = models.sentences.predict(
        excerpt, kept_links, labels=models.labels, glossary=models.glossary
    )
    return links, dict(zip(kept, labels, strict=True))


def _excerpt(links: Links) -> tuple[list[int], Links]:
    """The linked positions with the stream's first, and their links within that excerpt."""
    kept = sorted({0, *links, *(parent for parents in links.values() for parent in parents)})
    index = {position: n for n, position in enumerate(kept)}
    return kept, {index[n]: tuple(index[parent] for parent in links.get(n, ())) for n in kept}


def _payload(position: int, link: LinkSuggestion, labels: tuple[LabelSuggestion, ...]) -> Payload:
    by_item = {item_name(Item("sentence", x.start, x.end)): x for x in labels}
    return {
        "position": position,
        "answers": {"parents": sorted(link.parents)} | {i: x.label for i, x in by_item.items()},
        "confidence": {"parents": link.confidence} | {i: x.confidence for i, x in by_item.items()},
        "candidates": link.candidates,
    }
