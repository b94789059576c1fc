"""Two sets of answers for one stream, laid over each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Message, Stream

Side = Literal["shared", "first", "second", "uncompared"]


@dataclass(frozen=True, slots=True)
class Difference:
    """One question that both have answered, and not alike."""

    position: int
    sentence: str | None  # Its text, or None where the parents differ.
    first: tuple[int, ...] | str  # Parents by position, or a label.
    second: tuple[int, ...] | str


def differences(first: Stream, second: Stream, labels: LabelSet = THREE) -> list[Difference]:
    """Where the top-level answers differ. What either has left unreviewed is no difference."""
    found = []
    for position, (one, other) in enumerate(zip(first.messages, second.messages, strict=True)):
        a, b = first.links.get(position), second.links.get(position)
        if a is not None and b is not None and set(a) != set(b):
            found.append(Difference(position, None, a, b))
        if one.sentences != other.sentences:
            found += _label_differences(position, one, other, labels)
    return found


def overlaid_links(first: Stream, second: Stream) -> Iterator[tuple[int, int, Side]]:
    """Every (reply, parent, side) of either. It is "uncompared" if only one reviewed the reply."""
    for reply in sorted(first.links.keys() | second.links.keys()):
        a, b = first.links.get(reply), second.links.get(reply)
        for parent in sorted({*(a or ()), *(b or ())}):
            if a is None or b is None:
                yield reply, parent, "uncompared"
            elif parent in a and parent in b:
                yield reply, parent, "shared"
            else:
                yield reply, parent, "first" if parent in a else "second"


def _label_differences(
    position: int, one: Message, other: Message, labels: LabelSet
) -> Iterator[Difference]:
    theirs = {(span.start, span.end): span.label for span in other.sentences or ()}
    for span in one.sentences or ():
        if span.label and (label := theirs.get((span.start, span.end))):
            a, b = labels.show(span.label), labels.show(label)
            if a != b:
                yield Difference(position, one.text[span.start : span.end], a, b)
