"""Single decisions, and how they add up to each person's answers for a message."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from threadwise.domain.answers import Spelling, annotation_of
from threadwise.domain.item import Answer, Item, Kind
from threadwise.domain.layers import ADJUDICATED, Layer
from threadwise.domain.stream import Message


class Decision(NamedTuple):
    """The columns of the log that say how things stand."""

    stream: int
    message: str
    annotator: str
    adjudication: bool
    kind: Kind
    start: int
    end: int
    parent: str
    scheme: str
    value: Any
    assisted: bool
    seq: int


def item_of(row: Any) -> Item:
    """What a row of the log is about."""
    return Item(row.kind, row.start, row.end, row.parent, row.scheme)


def layer_of(row: Any) -> Layer:
    """Whose a row of the log is. Adjudicators share one layer."""
    return ADJUDICATED if row.adjudication else Layer.of(row.annotator)


def by_id(item: Item, value: Any) -> tuple[Item, Any]:
    """The `Spelling` that leaves ids as they are."""
    return item, tuple(value) if isinstance(value, list) else value


def replayed(message: Message, decisions: Iterable[Decision], spelling: Spelling) -> Message:
    """The message with the outcome of all its decisions, which come oldest first."""
    latest: dict[Layer, dict[Item, Answer]] = defaultdict(dict)
    for made in decisions:
        item, value = spelling(item_of(made), made.value)
        latest[layer_of(made)][item] = Answer(value, made.assisted)
    verdict = annotation_of(latest.pop(ADJUDICATED, {}))
    by = {x.annotator: found for x in sorted(latest) if (found := annotation_of(latest[x]))}
    return replace(message, by=by, adjudicated=verdict)
