"""The decisions that a file brings, as rows of the log."""

from collections.abc import Iterable
from typing import Any

from threadwise.domain.answers import answers_of
from threadwise.domain.item import Item
from threadwise.domain.stream import Message, Stream
from threadwise.store.decision import Decision, item_of
from threadwise.store.rows import decision_row

IMPORTED_ADJUDICATOR = "(imported)"


def imported_rows(
    key: int, stored: Stream, read: Stream, log: Iterable[Decision]
) -> tuple[list[dict[str, Any]], int]:
    """Rows for the items that `log` has no answer to, and how many decisions were left out."""
    decided = {
        (d.message, None if d.adjudication else d.annotator, item_of(d)): d.value for d in log
    }
    rows, left_out = [], 0
    for message in read.messages:
        for who, annotation in (*message.by.items(), (None, message.adjudicated)):
            for item, (value, assisted) in answers_of(annotation).items():
                if (message.id, who, item) in decided:
                    left_out += _differ(decided[message.id, who, item], value)
                elif _fits(stored, message, item, value):
                    row = decision_row(key, message.id, who or IMPORTED_ADJUDICATOR, item, value)
                    rows.append(row | {"adjudication": who is None, "assisted": assisted})
                else:
                    left_out += 1
    return rows, left_out


def _differ(here: Any, there: Any) -> bool:
    """The order of parents means nothing."""
    return (
        set(here) != set(there)
        if here and isinstance(there, tuple)
        else (here or ()) != (there or ())
    )


def _fits(stream: Stream, read: Message, item: Item, value: Any) -> bool:
    """Whether a decision made on the file's message means the same on the stored one."""
    position = stream.positions[read.id]
    stored = stream.messages[position]
    if item.kind == "parents":
        return all(stream.positions[parent] < position for parent in value)
    if item.kind == "link":
        return stream.positions[item.parent] < position
    if item.follows_sentence and item[1:3] not in {
        (s.start, s.end) for s in stored.sentences or ()
    }:
        return False
    return item.end == 0 or stored.text == read.text
