"""Gold: the adjudicated answer, else the annotators' unanimous one, else the reference."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Annotation, Message, Span, Stream

T = TypeVar("T")


def with_gold(stream: Stream, labels: LabelSet = THREE) -> Stream:
    """The stream with gold at its top level. An open dispute is left without an answer.

    Labels agree when `labels` shows them alike. Gold is `assisted` only if every decision behind
    it was, and wherever it differs from the reference, `Message.reference` keeps that.
    """
    return replace(stream, messages=tuple(_message_with_gold(m, labels) for m in stream.messages))


def gold_of(message: Message, labels: LabelSet = THREE) -> Annotation:
    reference = message.reference or message.answers
    verdict = message.adjudicated or Annotation()
    votes = list(message.by.values())

    def label_key(span: Span) -> Hashable:
        return span.start, span.end, labels.show(span.label or "")

    def sentence(bounds: Span) -> Span | None:
        def labelled(*annotations: Annotation) -> list[Span]:
            spans = (span for annotation in annotations for span in annotation.sentences)
            return [span for span in spans if (span.start, span.end) == (bounds.start, bounds.end)]

        agreed = _unanimous(labelled(verdict) or labelled(*votes) or labelled(reference), label_key)
        if not agreed:
            return None
        shown_alike_only = len({span.label for span in agreed}) > 1
        label = labels.show(agreed[0].label or "") if shown_alike_only else agreed[0].label
        return replace(bounds, label=label, assisted=all(span.assisted for span in agreed))

    def deciders(has_answer: Callable[[Annotation], object]) -> list[Annotation]:
        tiers = ([verdict], votes, [reference])
        return next(filter(None, ([a for a in tier if has_answer(a)] for tier in tiers)), [])

    linked = _unanimous(
        deciders(lambda a: a.parents is not None), lambda a: frozenset(a.parents or ())
    )
    phrased = _unanimous(
        deciders(lambda a: a.phrases), lambda a: frozenset(map(label_key, a.phrases))
    )
    return Annotation(
        parents=linked[0].parents if linked else None,
        sentences=tuple(filter(None, map(sentence, message.sentences or ()))),
        phrases=phrased[0].phrases if phrased else (),
        assisted=bool(linked) and all(answers.assisted for answers in linked),
    )


def _message_with_gold(message: Message, labels: LabelSet) -> Message:
    if not (message.by or message.adjudicated):
        return message
    reference = message.reference or message.answers
    golden = message.with_answers(gold_of(message, labels))
    return replace(golden, reference=None if golden.answers == reference else reference)


def _unanimous(votes: Sequence[T], key: Callable[[T], Hashable]) -> Sequence[T]:
    """The votes if they all say the same, else none."""
    return votes if len(set(map(key, votes))) == 1 else ()
