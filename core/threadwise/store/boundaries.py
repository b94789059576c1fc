"""Mending a message's sentence boundaries for everyone.

Answers are always carried from what people chose, never from an earlier mend, so mending back
restores every one of them. `domain.carrying` has the rule.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from threadwise.domain.answers import annotation_of, answers_of
from threadwise.domain.carrying import Bounds, Given, carried, successors
from threadwise.domain.item import Answer, Item
from threadwise.domain.layers import REFERENCE, Layer
from threadwise.domain.stream import Annotation, Message, Span
from threadwise.errors import InputError
from threadwise.store.decision import by_id, item_of, layer_of
from threadwise.store.rows import decision_row, new_stamp, stored_record
from threadwise.store.schema import decisions, messages, streams
from threadwise.store.settings import read_codebook

Log = Sequence[sa.Row[Any]]  # A message's applied rows, oldest first.

CARRIED = "mend"  # The `step` of the log rows that a mend writes on people's behalf.


def cut_of(message: Message) -> list[Bounds]:
    return [(span.start, span.end) for span in message.sentences or ()]


def with_reference(message: Message) -> list[list[Any]]:
    """Each sentence as [start, end, label, codes], as the log keeps them from before a mend."""
    spans: dict[Bounds, list[Any]] = {
        (span.start, span.end): [span.start, span.end, span.label, {}]
        for span in message.sentences or ()
    }
    for item, answer in message.codes.items():
        if item.kind == "sentence":
            spans[item.start, item.end][-1][item.scheme] = answer.value
    return list(spans.values())


def former_sentences(log: Log) -> set[Bounds]:
    return {(span[0], span[1]) for row in log if row.kind == "boundaries" for span in row.previous}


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
    if _letters(message.text, spans) != _letters(message.text, cut_of(message)):
        raise InputError("Mending can split and join sentences, but not add or drop words.")


def mend(connection: sa.Connection, stream: int, position: int, message: Message, log: Log) -> None:
    """Give a message the boundaries of the log's last row, and carry every answer over."""
    old, new = set(cut_of(message)), [(start, end) for start, end in log[-1].value]
    fresh = [bounds for bounds in new if bounds not in old]
    found = carried(message.text, fresh, _chosen(log), read_codebook(connection))
    _settle(connection, log, found, {*fresh, *(old - {*new})}, set(map(layer_of, log)))

    reference, unchanged = answers_of(message.answers), old.intersection(new)
    kept = {i: x for i, x in reference.items() if not i.follows_sentence or i[1:3] in unchanged}
    kept |= {item: by[REFERENCE] for item, by in found.items() if REFERENCE in by}
    recut = replace(message, sentences=tuple(Span(*bounds) for bounds in new))
    mended = {"record": stored_record(recut.with_answers(annotation_of(kept) or Annotation()))}
    connection.execute(messages.update().filter_by(stream=stream, position=position).values(mended))
    count = streams.c.sentences + len(new) - len(old)
    connection.execute(
        streams.update().filter_by(pk=stream).values(edition=new_stamp(), sentences=count)
    )


def catch_up(
    connection: sa.Connection, message: Message, log: Log, layer: Layer, late: Collection[Item]
) -> set[Item]:
    """Carry decisions that were made on former sentences. Gives those that found no new one."""
    sentences = cut_of(message)
    cut = sorted({(new.start, new.end) for item in late for new in successors(item, sentences)})
    found = carried(message.text, cut, _chosen(log), read_codebook(connection))
    _settle(connection, log, found, {*cut, *(item[1:3] for item in late)}, {layer})
    return {item for item in late if any(layer not in found[x] for x in successors(item, cut))}


def chosen_value(message: Message, log: Log, layer: Layer, item: Item) -> Any:
    """What one person's decisions come to on a former sentence."""
    own = (given for given in _chosen(log) if given[0] == layer)
    answer = carried(message.text, [(item.start, item.end)], own).get(item, {}).get(layer)
    return answer and answer.value


def _chosen(log: Log) -> Iterator[Given]:
    """The reference as it was before each mend, and what people decided themselves."""
    for row in log:
        if row.kind == "boundaries":
            for start, end, label, *codes in row.previous:  # Format 1 kept no codes.
                for scheme, value in {"": label, **dict(*codes)}.items():
                    item, value = by_id(Item("sentence", start, end, scheme=scheme), value)
                    if value is not None:
                        yield REFERENCE, item, Answer(value)
        elif item_of(row).follows_sentence and row.step != CARRIED:
            item, value = by_id(item_of(row), row.value)
            yield layer_of(row), item, Answer(value, row.assisted)


def _settle(
    connection: sa.Connection,
    log: Log,
    found: dict[Item, dict[Layer, Answer]],
    places: Collection[Bounds],
    layers: Collection[Layer],
) -> None:
    """Append the rows that leave these layers with the `found` answers alone at these places."""
    sentence_rows = [
        row for row in log if item_of(row).follows_sentence and layer_of(row) in layers
    ]
    standing = {(layer_of(row), item_of(row)): row.value for row in sentence_rows}
    last_choice = {layer_of(row): row for row in sentence_rows if row.step != CARRIED}
    wanted = {key: Answer(None) for key, value in standing.items() if key[1][1:3] in places} | {
        (layer, item): x
        for item, by in found.items()
        for layer, x in by.items()
        if layer in last_choice
    }
    rows = [
        decision_row(
            *(last.stream, last.message, last.annotator, item, answer.value),
            adjudication=last.adjudication,
            assisted=answer.assisted,
            step=CARRIED,
        )
        # In their old order, or an adjudication would seem older than what it settled.
        for (layer, item), answer in sorted(wanted.items(), key=lambda x: last_choice[x[0][0]].seq)
        if by_id(item, standing.get((layer, item)))[1] != answer.value
        for last in [last_choice[layer]]
    ]
    if rows:
        connection.execute(decisions.insert(), rows)


def _letters(text: str, spans: Sequence[Sequence[int]]) -> set[int]:
    return {at for start, end in spans for at in range(start, end) if not text[at].isspace()}
