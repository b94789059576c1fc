"""Mending a message's sentence boundaries for everyone.

A label belongs to the text that it was given to. A new sentence keeps a person's label if they
gave that label to all of its text, and is otherwise unreviewed for them. Labels are always carried
from what people chose, never from an earlier mend, so mending back restores every one of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from threadwise.domain.stream import Message, Span
from threadwise.errors import InputError
from threadwise.store.decision import Item
from threadwise.store.rows import decision_row, message_row, new_stamp
from threadwise.store.schema import decisions, messages, streams

Bounds = tuple[int, int]

CARRIED = "mend"  # The `step` of the log rows that a mend writes on people's behalf.


def with_labels(message: Message) -> list[list[Any]]:
    """The boundaries and their reference labels, as the log keeps them from before a mend."""
    return [[span.start, span.end, span.label] for span in message.sentences or ()]


def check(message: Message, spans: Any) -> None:
    """Refuse anything but a new cut of the same sentences."""
    pairs = isinstance(spans, list) and all(
        isinstance(span, list) and [type(offset) for offset in span] == [int, int] for span in spans
    )
    if not (
        pairs
        and all(0 <= start < end <= len(message.text) for start, end in spans)
        and all(first[1] <= second[0] for first, second in pairwise(spans))
    ):
        raise InputError("Sentences must lie within the message, in order and without overlap.")
    old = [(span.start, span.end) for span in message.sentences or ()]
    if _letters(message.text, spans) != _letters(message.text, old):
        raise InputError("Mending can split and join sentences, but not add or drop words.")


def mend(
    connection: sa.Connection, stream: int, position: int, message: Message, spans: list[list[int]]
) -> None:
    """Give a message new boundaries, once the mend is in the log, and carry every label over."""
    query = decisions.select().filter_by(stream=stream, message=message.id, stale=False)
    log = connection.execute(query.order_by(decisions.c.seq)).all()
    old = {(span.start, span.end) for span in message.sentences or ()}
    new = [(start, end) for start, end in spans]
    if rows := list(_carried_rows(message, log, gone=old - {*new}, fresh={*new} - old)):
        connection.execute(decisions.insert(), rows)

    earlier = (span for row in log if row.kind == "boundaries" for span in row.previous)
    reference = [Span(*span) for span in earlier if span[2]]
    sentences = (Span(*bounds, _carried(message.text, bounds, reference).label) for bounds in new)
    mended = message_row(stream, position, replace(message, sentences=tuple(sentences)))
    connection.execute(messages.update().filter_by(stream=stream, position=position).values(mended))
    count = streams.c.sentences + len(new) - len(old)
    connection.execute(
        streams.update().filter_by(pk=stream).values(edition=new_stamp(), sentences=count)
    )


def _carried_rows(
    message: Message, log: Sequence[sa.Row[Any]], *, gone: set[Bounds], fresh: set[Bounds]
) -> Iterator[dict[str, Any]]:
    """Rows that withdraw labels from the sentences that go, and give them to those that come."""
    chosen: dict[str | None, list[sa.Row[Any]]] = defaultdict(list)
    for row in log:
        if row.kind == "sentence" and row.step != CARRIED:
            chosen[None if row.adjudication else row.annotator].append(row)
    # In their old order, or an adjudication would seem older than the decisions that it settled.
    for rows in sorted(chosen.values(), key=lambda rows: rows[-1].seq):
        last = rows[-1]
        labelled = [Span(row.start, row.end, row.value, row.assisted) for row in rows]
        for bounds in (*sorted(gone), *sorted(fresh)):
            if (span := _carried(message.text, bounds, labelled)).label:
                yield decision_row(
                    *(last.stream, message.id, last.annotator, Item("sentence", *bounds)),
                    span.label if bounds in fresh else None,
                    adjudication=last.adjudication,
                    assisted=span.assisted,
                    step=CARRIED,
                )


def _carried(text: str, bounds: Bounds, spans: Sequence[Span]) -> Span:
    """The sentence at `bounds`, labelled if the latest spans over all of its letters agree."""
    left, covering = _letters(text, [bounds]), []
    for span in reversed(spans):
        shared = range(max(span.start, bounds[0]), min(span.end, bounds[1]))
        if covered := left.intersection(shared):
            covering.append(span)
            left -= covered
    if left or len({span.label for span in covering}) != 1:
        return Span(*bounds)
    return Span(*bounds, covering[0].label, any(span.assisted for span in covering))


def _letters(text: str, spans: Iterable[Sequence[int]]) -> set[int]:
    return {at for start, end in spans for at in range(start, end) if not text[at].isspace()}
