"""Two sets of answers for one stream, laid over each other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from threadwise.domain.answers import codebook_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Message, Stream
from threadwise.graph.replies import coded_items

Side = Literal["shared", "first", "second", "uncompared"]


@dataclass(frozen=True, slots=True)
class Difference:
    """One question that both have answered, and not alike."""

    position: int
    sentence: str | None  # Its text, or None where the whole message is meant.
    first: tuple[int, ...] | str  # Parents by position, or codes in words.
    second: tuple[int, ...] | str


def differences(first: Stream, second: Stream, labels: LabelSet | None = None) -> list[Difference]:
    """Where the top-level answers differ. What either has left unreviewed is no difference."""
    codebook, found = codebook_of([first, second]), []
    codebook = replace(codebook, labels=labels or codebook.labels)
    for position, (one, other) in enumerate(zip(first.messages, second.messages, strict=True)):
        a, b = first.links.get(position), second.links.get(position)
        if a is not None and b is not None and set(a) != set(b):
            found.append(Difference(position, None, a, b))
        if (one.sentences, one.codes) != (other.sentences, other.codes):
            found += _code_differences(position, one, other, codebook)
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


def _code_differences(
    position: int, one: Message, other: Message, codebook: Codebook
) -> Iterator[Difference]:
    theirs = dict(coded_items(other, codebook))
    for item, names in coded_items(one, codebook):
        if theirs.get(item, names) != names:
            scheme = f"{item.scheme}: " if item.scheme else ""
            a, b = (scheme + (", ".join(codes) or "none") for codes in (names, theirs[item]))
            yield Difference(position, one.text[item.start : item.end] or None, a, b)
