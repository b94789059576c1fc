"""Sentence and phrase boundaries, in code points."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from threadwise.domain.stream import Message, Span, Stream
from threadwise.text.full_stops import sentence_starts
from threadwise.text.layout import regions

WRAP_WIDTHS = range(50, 101)  # Lines of this length may have been broken by a mail program.
NARROWEST_WRAP = 62
LIST_ITEM = re.compile(r"\s*([-*•]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
POSSIBLE_END = re.compile(r"[.!?]\W{0,3}\s|[^\x00-\x7f]")
PHRASE_BREAK = re.compile(
    r"(?<=[,;:])\s|\s(?=[-–—]\s|(?:but|because|when|while|which|if|unless|so that|and then)\s)"
)
PHRASE_WORDS = 3


def split_sentences(text: str) -> tuple[Span, ...]:
    """The writer's own sentences. A code block is one sentence; quotes and signatures are none."""
    spans: list[Span] = []
    start = 0
    for region in regions(text):
        spans += _split_prose(text, start, region.start)
        if region.kind == "code":
            spans.append(_trimmed(text, region.start, region.end))
        start = region.end
    return (*spans, *_split_prose(text, start, len(text)))


def split_phrases(text: str, sentence: Span) -> tuple[Span, ...]:
    """A sentence cut at commas and conjunctions into chunks of a few words, with its label."""
    words = text[sentence.start : sentence.end]
    cuts = [0]
    previous = gaps = 0
    if not any(region.kind == "code" for region in regions(words)):
        for match in PHRASE_BREAK.finditer(words):
            gaps += len(words[previous : match.start()].split())
            previous = match.start()
            if gaps >= PHRASE_WORDS and words[previous : previous + 80].strip().count(" "):
                cuts.append(previous)
                gaps = 0
    return tuple(
        replace(_trimmed(text, sentence.start + start, sentence.start + end), label=sentence.label)
        for start, end in zip(cuts, [*cuts[1:], len(words)], strict=True)
    )


def with_sentences(stream: Stream) -> Stream:
    """The stream with every message split. Boundaries that it already has are kept."""
    if all(message.sentences is not None for message in stream.messages):
        return stream
    return replace(stream, messages=tuple(map(_split_message, stream.messages)))


def _split_message(message: Message) -> Message:
    if message.sentences is not None:
        return message
    return replace(message, sentences=() if message.notice else split_sentences(message.text))


def _split_prose(text: str, start: int, end: int) -> Iterator[Span]:
    for offset, passage in _passages(text[start:end], start):
        left = offset
        for cut in sentence_starts(passage) if POSSIBLE_END.search(passage) else ():
            yield _trimmed(text, left, offset + cut)
            left = offset + cut
        yield _trimmed(text, left, offset + len(passage))


def _passages(prose: str, offset: int) -> Iterator[tuple[int, str]]:
    """Lines with their offsets, joined again where they were only wrapped. Rules are left out."""
    lines = prose.replace("\r", " ").split("\n")
    if len(lines) == 1:
        yield from [(offset, lines[0])] if prose.strip() else ()
        return
    held: list[str] = []
    for line, following in pairwise([*lines, ""]):
        held.append(line)
        if not _is_wrapped(line.rstrip(), following):
            passage = " ".join(held)
            if passage.strip() and passage.strip(" \t-=_*~#+|"):
                yield offset, passage
            offset += len(passage) + 1
            held = []


def _is_wrapped(line: str, following: str) -> bool:
    words = following.split(maxsplit=1)
    if not line or not words or LIST_ITEM.match(following) or line.endswith(":"):
        return False
    if len(line) in WRAP_WIDTHS and any(map(str.isalpha, following)):
        is_full = len(line) + len(words[0]) >= NARROWEST_WRAP
        return words[0][0].islower() or (line[-1] not in ".?!" and is_full)
    return words[0].islower() and words[0][0].isalpha() and line[-1].isalpha() and " " in line


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip()))
