"""The decisions that a file brings, as rows of the log."""

from collections.abc import Iterator, Mapping
from typing import Any

from threadwise.domain.carrying import Given, carried, successors
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Item
from threadwise.domain.layers import ADJUDICATED, REFERENCE, Layer, answers_by_item, meaning
from threadwise.domain.stream import Message, Stream
from threadwise.store.boundaries import cut_of
from threadwise.store.rows import decision_row

IMPORTED_ADJUDICATOR = "(imported)"

Logged = Mapping[Item, Mapping[Layer, Any]]
"""One message's latest values in the log, withdrawn ones too."""


def imported_rows(
    key: int, stored: Stream, read: Stream, log: Mapping[str, Logged], codebook: Codebook
) -> tuple[list[dict[str, Any]], int]:
    """Rows for the items that `log` has no answer to, and how many decisions were left out."""

    def said(item: Item, value: Any) -> object:
        return None if value is None else meaning(*codebook.named(item, value), codebook.labels)

    rows, left_out = [], 0
    for message in (m for m in read.messages if m.by or m.adjudicated):
        here, logged = stored.messages[stored.positions[message.id]], log.get(message.id, {})
        given = list(_decisions(message))
        if here.text == message.text and cut_of(here) != cut_of(message):
            given, lost = _on_cut_of(here, given, logged, codebook)
            left_out += lost
        for layer, item, (value, assisted) in given:
            if layer in logged.get(item, ()):
                left_out += said(item, logged[item][layer]) != said(item, value)
            elif _fits(stored, message, item, value):
                name = layer.annotator or IMPORTED_ADJUDICATOR
                how = {"adjudication": layer == ADJUDICATED, "assisted": assisted}
                rows.append(decision_row(key, message.id, name, item, value, **how))
            else:
                left_out += 1
    # Adjudications come last, or they would seem older than what they settled.
    return sorted(rows, key=lambda row: row["adjudication"]), left_out


def _decisions(message: Message) -> Iterator[Given]:
    for item, answers in answers_by_item(message).items():
        yield from ((layer, item, x) for layer, x in answers.items() if layer != REFERENCE)


def _on_cut_of(
    stored: Message, given: list[Given], logged: Logged, codebook: Codebook
) -> tuple[list[Given], int]:
    """The decisions on the stored sentences, and how many find no place there.

    Those that the log has on former sentences stay where the mend put them.
    """
    cut = cut_of(stored)
    placed, moving = [], []
    for layer, item, answer in given:
        if not item.follows_sentence or successors(item, cut) == [item]:
            placed.append((layer, item, answer))
        elif layer not in logged.get(item, ()):
            moving.append((layer, item, answer))
    found = carried(stored.text, cut, moving, codebook)
    placed += ((layer, item, x) for item, by in found.items() for layer, x in by.items())
    lost = sum(all(who not in found[x] for x in successors(item, cut)) for who, item, _ in moving)
    return placed, lost


def _fits(stream: Stream, read: Message, item: Item, value: Any) -> bool:
    """Whether a decision made on the file's message means the same on the stored one."""
    position = stream.positions[read.id]
    parents = value if item.kind == "parents" else filter(None, [item.parent])
    if any(stream.positions[parent] >= position for parent in parents):
        return False
    return not item.end or stream.messages[position].text == read.text
