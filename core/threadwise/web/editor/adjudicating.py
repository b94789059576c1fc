"""Disputes, as the editor shows them: without anyone's name."""

from collections.abc import Iterator

from threadwise.agreement.disputes import (
    ALL_PHRASES,
    Alternative,
    Dispute,
    disputes,
    disputes_in_order,
)
from threadwise.domain.answers import answers_of
from threadwise.domain.item import Item
from threadwise.domain.stream import Annotation
from threadwise.store.access import Visitor
from threadwise.store.activity import late_changes
from threadwise.store.streams import load_streams
from threadwise.web.editor.document import Document, Payload

PHRASES = "phrases"  # All of a message's phrases are one dispute.


def dispute_payloads(document: Document) -> list[Payload]:
    """Every dispute, settled or not. First come the verdicts that an annotator has since upset."""
    found = {
        (dispute.position, _subject(document, dispute.item)): {
            "alternatives": [_alternative(document, dispute, x) for x in dispute.alternatives],
            "settled": dispute.settled,
        }
        for dispute in disputes(document.stream, settled=True)
    }
    changed = {place: {"alternatives": agreed} for place, agreed in _changed_verdicts(document)}
    return [
        {"position": place[0], "item": place[1], "changed": place in changed}
        | dispute
        | {"settled": place not in changed and dispute["settled"]}
        for place, dispute in (changed | found).items()
    ]


def disputed_stream(visitor: Visitor, *, other_than: str | None = None) -> str | None:
    """The first stream that waits for a verdict."""
    for change in late_changes(visitor.project):
        if change.stream != other_than:
            return change.stream
    for stream in load_streams(visitor.project, min_annotators=2):
        if stream.id != other_than and any(disputes_in_order(stream)):
            return stream.id
    return None


def _subject(document: Document, item: Item) -> str:
    return PHRASES if item.kind == "phrase" else document.entry(item, None)[0]


def _alternative(document: Document, dispute: Dispute, option: Alternative) -> Payload:
    if dispute.item == ALL_PHRASES:
        answers = document.answers(Annotation(phrases=option.value))
    else:
        answers = dict([document.entry(dispute.item, option.value)])
    return {"answers": answers, "preview": str(option.effect or "")}


def _changed_verdicts(document: Document) -> Iterator[tuple[tuple[int, str], list[Payload]]]:
    """Each such verdict, with the annotators' answer in case they now agree."""
    for change in late_changes(document.visitor.project):
        if change.stream == document.stream.id:
            position = document.stream.positions[change.message]
            subject = _subject(document, change.item)
            agreed = dict(
                document.entry(item, answer.value)
                for item, answer in answers_of(document.given(position)).items()
                if document.offers(item) and _subject(document, item) == subject
            )
            yield (position, subject), [{"answers": agreed, "preview": ""}] if agreed else []
