"""The phrase level: any labeller and any score work on phrases that take the sentences' place."""

from collections.abc import Iterable
from dataclasses import replace

from threadwise.domain.labels import IGNORE
from threadwise.domain.stream import Message, Span, Stream
from threadwise.text import split_phrases, with_sentences


def as_phrases(stream: Stream) -> Stream:
    """The stream with its sentences cut into phrases, labelled from `Message.phrases`.

    As in the paper, only the main parts of a sentence are marked, and its rest is IGNORE. In a
    sentence with no marked phrase, the sentence's own label stands in.
    """
    messages = tuple(
        replace(m, sentences=tuple(x for span in m.sentences or () for x in _phrases(m, span)))
        for m in with_sentences(stream).messages
    )
    return replace(stream, messages=messages)


def stand_in_share(streams: Iterable[Stream]) -> float | None:
    """Of the labels that `as_phrases` gives, the share that are really sentence labels."""
    standing_in = [
        not _marked(message, span)
        for stream in streams
        for message in with_sentences(stream).messages
        for span in message.sentences or ()
        for phrase in _phrases(message, span)
        if phrase.label
    ]
    return sum(standing_in) / len(standing_in) if standing_in else None


def _phrases(message: Message, sentence: Span) -> Iterable[Span]:
    phrases = split_phrases(message.text, sentence)
    if marked := _marked(message, sentence):
        return (replace(phrase, label=_label_over(phrase, marked)) for phrase in phrases)
    return phrases


def _marked(message: Message, sentence: Span) -> list[Span]:
    return [span for span in message.phrases if span.label and _overlap(span, sentence) > 0]


def _label_over(phrase: Span, marked: list[Span]) -> str | None:
    """The label of the mark that shares most with the phrase, if that is half of either."""
    best = max(marked, key=lambda span: _overlap(span, phrase))
    shorter = min(span.end - span.start for span in (best, phrase))
    return best.label if 2 * _overlap(best, phrase) >= shorter else IGNORE


def _overlap(one: Span, other: Span) -> int:
    return min(one.end, other.end) - max(one.start, other.start)
