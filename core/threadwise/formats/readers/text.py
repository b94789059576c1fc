"""Pasted text: "Name: words" lines, a name and time above each message, or paragraphs."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, named_after
from threadwise.formats.readers.logs import DayClock, gathered
from threadwise.formats.source import Source

_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:\s?[APap][Mm])?"
_WHEN = rf"(?:(?P<date>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}),?[T ]|\w+day at )?(?P<clock>{_CLOCK})"
_NAME = r"(?P<author>@?\w[\w.'’|^`#-]{0,30}(?: [^\W\d_][\w.'’-]{0,30}){0,3})"
_LAYOUTS = [
    re.compile(rf"\s*[\[(]?{_WHEN}[\])]?(?: -)?\s{_NAME}:(?:\s|$)(?P<text>.*)"),
    re.compile(rf"\s*{_NAME}\s[\[(]{_WHEN}[\])]:(?:\s|$)(?P<text>.*)"),
    re.compile(rf"\s*{_NAME}(?:,| [—–·-])?\s+\[?{_WHEN}\]?\s*$(?P<text>)"),
    re.compile(rf"\s*(?:\*\*)?{_NAME}(?:\*\*)?:(?:\*\*)?(?:\s|$)(?P<text>.*)"),
]
# What a line of a question starts with, where a chat would have a name.
_NO_NAME = re.compile(
    r"(?i)(?:\w*(?:error|exception|warning)|note|edit|update|example|output|e\.g\.|ps|step \w+)$"
)


def recognises(source: Source) -> bool:
    lines = source.first_lines
    layout = _layout(lines)
    spoken = [start for line in lines if layout and (start := _start(layout, line))]
    # A list of settings looks alike, but nobody in it speaks twice.
    return len(spoken) * 3 >= len(lines) and (
        len({start["author"] for start in spoken}) < len(spoken) or (source.named and bool(spoken))
    )


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        layout = _layout(source.first_lines)
        posts = _spoken(source, layout, context) if layout else _paragraphs(source, context)
        yield named_after(source, posts)


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    """The layout of the first line, or of several lines below a title."""
    for layout in _LAYOUTS:
        starts = [number for number, line in enumerate(lines) if _start(layout, line)]
        if starts and (starts[0] == 0 or (starts[0] < 3 and len(starts) > 2)):
            return layout
    return None


def _start(layout: re.Pattern[str], line: str) -> re.Match[str] | None:
    start = layout.match(line)
    if not start or _NO_NAME.match(start["author"]):
        return None
    # "I tried this:" is a sentence, and "Mary van Dyke:" a name.
    words = start["author"].split()
    return start if len(words) == 1 or not words[-1].islower() else None


def _spoken(source: Source, layout: re.Pattern[str], context: ReadContext) -> list[DraftPost]:
    clock = DayClock(source, context)
    posts = [
        DraftPost(
            "\n".join(line.rstrip() for line in (start["text"], *more)),
            start["author"],
            clock.at(start["clock"], start["date"]) if "clock" in layout.groupindex else None,
        )
        for start, more in gathered(source, lambda line: _start(layout, line), context)
    ]
    context.settle_times(posts, source)
    return posts


def _paragraphs(source: Source, context: ReadContext) -> list[DraftPost]:
    text = source.text().strip()
    for unit, separator in (
        ("section", r"\n\s*-{3,}\s*\n"),
        ("paragraph", r"\n\s*\n"),
        ("line", "\n"),
    ):
        if len(parts := re.split(separator, text)) > 1:
            context.report.note(
                f"no authors were found, so each {unit} became a message", str(source)
            )
            break
    return [DraftPost(part) for part in parts if part.strip()]
