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
from threadwise.domain.stream import Annotation
from threadwise.store.access import Visitor
from threadwise.store.activity import late_changes
from threadwise.store.streams import load_streams
from threadwise.web.editor.document import Document, Payload, item_name

PHRASES = "phrases"  # All of a message's phrases are one dispute.


def dispute_payloads(document: Document) -> list[Payload]:
    """Every dispute, settled or not. First come the verdicts that an annotator has since upset."""
    found = {
        (dispute.position, _subject(dispute)): {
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


def _subject(dispute: Dispute) -> str:
    if dispute.item == ALL_PHRASES:
        return PHRASES
    return item_name(dispute.item)


def _alternative(document: Document, dispute: Dispute, option: Alternative) -> Payload:
    if dispute.item == ALL_PHRASES:
        answers = document.answers(Annotation(phrases=option.value))
    else:
        answers = {_subject(dispute): document.by_position(dispute.item, option.value)}
    return {"answers": answers, "preview": str(option.effect or "")}


def _changed_verdicts(document: Document) -> Iterator[tuple[tuple[int, str], list[Payload]]]:
    """Each such verdict, with the annotators' answer in case they now agree."""
    for change in late_changes(document.visitor.project):
        if change.stream != document.stream.id:
            continue
        position = document.stream.positions[change.message]
        agreed = document.answers(document.given(position))
        for item in answers_of(document.stream.messages[position].adjudicated):
            if item.kind == change.item.kind:
                subject, prefix = (
                    (PHRASES, "phrase") if item.kind == "phrase" else (item_name(item), None)
                )
                answers = {
                    name: answer
                    for name, answer in agreed.items()
                    if name == subject or name.partition(":")[0] == prefix
                }
                yield (position, subject), [{"answers": answers, "preview": ""}] if answers else []
