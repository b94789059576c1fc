"""The decisions that a file brings, as rows of the log."""

from collections.abc import Iterable, Iterator
from typing import Any

from threadwise.domain.carrying import recut
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item
from threadwise.domain.layers import ADJUDICATED, REFERENCE, Layer, answers_by_item, meaning
from threadwise.domain.stream import Message, Stream
from threadwise.store.boundaries import cut_of
from threadwise.store.decision import Decision, item_of, layer_of
from threadwise.store.rows import decision_row

IMPORTED_ADJUDICATOR = "(imported)"


def imported_rows(
    key: int, stored: Stream, read: Stream, log: Iterable[Decision], codebook: Codebook
) -> tuple[list[dict[str, Any]], int]:
    """Rows for the items that `log` has no answer to, and how many decisions were left out."""

    def said(item: Item, value: Any) -> object:
        return None if value is None else meaning(*codebook.named(item, value), codebook.labels)

    decided = {(made.message, layer_of(made), item_of(made)): made.value for made in log}
    rows, left_out = [], 0
    for message in (m for m in read.messages if m.by or m.adjudicated):
        here = stored.messages[stored.positions[message.id]]
        given = list(_decisions(message))
        if here.text == message.text and cut_of(here) != cut_of(message):
            given, before = list(_decisions(recut(message, cut_of(here)))), given
            left_out += sum(not any(_is_carried(old, new) for new in given) for old in before)
        for layer, item, (value, assisted) in given:
            if (place := (message.id, layer, item)) in decided:
                left_out += said(item, decided[place]) != said(item, value)
            elif _fits(stored, message, item, value):
                name = layer.annotator or IMPORTED_ADJUDICATOR
                how = {"adjudication": layer == ADJUDICATED, "assisted": assisted}
                rows.append(decision_row(key, message.id, name, item, value, **how))
            else:
                left_out += 1
    return rows, left_out


def _decisions(message: Message) -> Iterator[tuple[Layer, Item, Answer]]:
    """Adjudications come last, or they would seem older than what they settled."""
    for item, answers in answers_by_item(message).items():
        yield from ((layer, item, x) for layer, x in answers.items() if layer != REFERENCE)


def _is_carried(old: tuple[Layer, Item, Answer], new: tuple[Layer, Item, Answer]) -> bool:
    (layer, was, _), (same_layer, now, _) = old, new
    overlap = was.start < now.end and now.start < was.end
    is_alike = (was.kind, was.scheme) == (now.kind, now.scheme)
    return layer == same_layer and (was == now or (overlap and is_alike))


def _fits(stream: Stream, read: Message, item: Item, value: Any) -> bool:
    """Whether a decision made on the file's message means the same on the stored one."""
    position = stream.positions[read.id]
    parents = value if item.kind == "parents" else filter(None, [item.parent])
    if any(stream.positions[parent] >= position for parent in parents):
        return False
    return not item.end or stream.messages[position].text == read.text
