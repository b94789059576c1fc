"""A message's text, cut into the stretches that the editor draws."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from threadwise.domain.stream import Message
from threadwise.text import Region, regions


@dataclass(frozen=True, slots=True)
class TextBlock:
    start: int
    end: int
    kind: str  # "sentence", "quote", "signature" or "other".
    code: bool
    gap: str  # The white space before it, as one space or up to two line breaks.


def blocks_of(message: Message) -> list[TextBlock]:
    """Blocks in order, which together hold everything but white space."""
    text, found = message.text, regions(message.text)
    code = [region for region in found if region.kind == "code"]
    blocks: list[TextBlock] = []
    for kind, start, end in _stretches(message, found):
        gap = text[blocks[-1].end : start] if blocks else ""
        in_code = sum(
            max(0, min(end, r.end) - max(start, r.start)) for r in _over(code, start, end)
        )
        breaks = "\n" * min(gap.count("\n"), 2)
        blocks.append(
            TextBlock(start, end, kind, 2 * in_code > end - start, breaks or " " * bool(gap))
        )
    return blocks


def _stretches(message: Message, found: tuple[Region, ...]) -> Iterator[tuple[str, int, int]]:
    done = 0
    for sentence in message.sentences or ():
        yield from _between(message.text, found, done, sentence.start)
        yield "sentence", sentence.start, sentence.end
        done = sentence.end
    yield from _between(message.text, found, done, len(message.text))


def _between(
    text: str, found: tuple[Region, ...], start: int, end: int
) -> Iterator[tuple[str, int, int]]:
    """The quotes, signatures and other text between two sentences."""
    if not text[start:end].strip():
        return
    for region in _over(found, start, end):
        if region.kind != "code":
            yield from _trimmed("other", text, start, region.start)
            yield from _trimmed(region.kind, text, max(start, region.start), min(end, region.end))
            start = min(end, region.end)
    yield from _trimmed("other", text, start, end)


def _over(found: Sequence[Region], start: int, end: int) -> Sequence[Region]:
    """The regions that overlap a stretch."""
    first = bisect_right(found, start, key=lambda region: region.end)
    return found[first : bisect_left(found, end, key=lambda region: region.start)]


def _trimmed(kind: str, text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    stretch = text[start:end]
    if stretch.strip():
        yield kind, end - len(stretch.lstrip()), start + len(stretch.rstrip())
