"""A table with a row a sentence: the rows of one message are joined, and keep their bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from threadwise.domain.answers import Answers
from threadwise.domain.stream import Annotation, Span
from threadwise.formats.assemble import clean_text
from threadwise.formats.draft import DraftPost
from threadwise.formats.report import Report

_LONGEST_GAP = 10_000  # Characters between two sentences, where a quote stood.


def join_sentences(
    posts: list[DraftPost],
    streams: Sequence[str | None],
    starts: Sequence[str],
    skipped: set[int],
    report: Report,
) -> set[int]:
    """Make each message's first row the whole message, and tell which rows went into another.

    A message is the rows with one id, or else a run of rows with one author and time.
    """
    messages: dict[object, list[int]] = {}
    run, previous = 0, None
    for row, post in enumerate(posts):
        if row not in skipped and post.text.strip():
            posted = streams[row], post.author, post.time
            run += posted != previous or not (post.author or post.time)
            previous = posted
            messages.setdefault((streams[row], post.id) if post.id else run, []).append(row)
    for rows in messages.values():
        offsets = {row: int(x) for row in rows if (x := starts[row]).isdecimal() and len(x) < 8}
        if len(set(offsets.values())) < len(rows):
            offsets = {}
        ordered = sorted(rows, key=lambda row: offsets.get(row, 0))
        posts[rows[0]] = _message([(posts[x], offsets.get(x)) for x in ordered], report)
    return {row for rows in messages.values() for row in rows[1:]}


def _message(sentences: list[tuple[DraftPost, int | None]], report: Report) -> DraftPost:
    first = sentences[0][0]
    whole = replace(first, text="", by={}, codes={}, extra={}, sentences=())
    parts, spans, end = [], [], 0
    for post, start in sentences:
        words = clean_text(post.text, report)
        if start is None or not 0 <= start - end <= _LONGEST_GAP:
            start = end + bool(end)
        gap = "\n\n" if start - end > 1 and end else ""
        parts.append(gap.rjust(start - end) + words)
        span = Span(start, end := start + len(words))
        if words:
            label = next(
                (x.value[0] for i, x in post.codes.items() if not i.scheme and x.value), None
            )
            spans.append(replace(span, label=label))
            whole.codes = _placed(whole.codes, post.codes, span)
            for coder, answers in post.by.items():
                known = whole.by.get(coder, Annotation())
                codes = _placed(known.codes, answers.codes, span)
                whole.by[coder] = Annotation(known.parents or answers.parents, codes=codes)
        whole.parents = whole.parents if whole.parents is not None else post.parents
        whole.private |= post.private
        _add_cells(whole, post.extra)
    whole.text, whole.sentences = "".join(parts), tuple(spans)
    return whole


def _placed(known: Answers, given: Answers, span: Span) -> Answers:
    """A row's codes beside those of earlier rows, which may have coded the message too."""
    codes = dict(known)
    for item, answer in given.items():
        if item.scheme and item.kind == "sentence":
            codes[item._replace(start=span.start, end=span.end)] = answer
        elif item.scheme:
            earlier = codes[item].value if item in codes else ()
            codes[item] = answer._replace(value=tuple(dict.fromkeys((*earlier, *answer.value))))
    return codes


def _add_cells(message: DraftPost, cells: Mapping[str, str]) -> None:
    """An own column that differs from row to row keeps a line for each value."""
    for name, cell in cells.items():
        known = message.extra.setdefault(name, cell)
        if f"\n{cell}\n" not in f"\n{known}\n":
            message.extra[name] = f"{known}\n{cell}"
