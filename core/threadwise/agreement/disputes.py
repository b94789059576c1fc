"""What an adjudicator has to settle: items on which annotators differ, without their names."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from threadwise.agreement.effects import Effect, link_effects, stake_of
from threadwise.domain.gold import gold_of
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Annotation, Links, Message, Span, Stream

Kind = Literal["parents", "sentence", "phrases"]
Subject = tuple[Kind, int, int]

_PARENTS: Subject = ("parents", 0, 0)
_PHRASES: Subject = ("phrases", 0, 0)


@dataclass(frozen=True, slots=True)
class Alternative:
    value: Any  # Parent ids, a label, or all of a message's phrases as a tuple of Spans.
    votes: int
    effect: Effect | None = None  # Of parents only.


@dataclass(frozen=True, slots=True)
class Dispute:
    position: int
    message: str
    kind: Kind
    start: int  # Only a sentence has offsets.
    end: int
    alternatives: tuple[Alternative, ...]  # Shuffled, the same way every time.
    settled: bool
    stake: int = 0  # Pairs of messages that one alternative joins and another keeps apart.


def disputes(stream: Stream, labels: LabelSet = THREE, *, settled: bool = False) -> list[Dispute]:
    """The open disputes, those that merge or split the most first, then in posting order.

    With `settled`, those that have a verdict are listed too.
    """
    found = [
        dispute
        for position, message in enumerate(stream.messages)
        if len(message.by) > 1
        for dispute in _message_disputes(stream, position, labels)
        if settled or not dispute.settled
    ]
    return sorted(_with_effects(stream, found), key=lambda dispute: -dispute.stake)


def _message_disputes(stream: Stream, position: int, labels: LabelSet) -> Iterator[Dispute]:
    message = stream.messages[position]
    votes: dict[Subject, Counter[Hashable]] = {}
    for annotation in message.by.values():
        for subject, value in _answers(annotation, stream, labels):
            votes.setdefault(subject, Counter())[value] += 1
    if not (split := {subject: tally for subject, tally in votes.items() if len(tally) > 1}):
        return
    golden = dict(_answers(gold_of(message, labels), stream, labels))
    sentences: list[Subject] = [
        ("sentence", span.start, span.end) for span in message.sentences or ()
    ]
    for subject in (_PARENTS, *sentences, _PHRASES):
        if subject in split:
            alternatives = _shuffled(split[subject], (stream.id, message.id, subject))
            yield Dispute(position, message.id, *subject, alternatives, subject in golden)


def _answers(
    annotation: Annotation, stream: Stream, labels: LabelSet
) -> Iterator[tuple[Subject, Hashable]]:
    """Each answer in a form that is equal wherever gold takes two answers to agree."""
    if annotation.parents is not None:
        in_order = sorted(set(annotation.parents), key=stream.positions.__getitem__)
        yield _PARENTS, tuple(in_order)
    for span in annotation.sentences:
        if span.label:
            yield ("sentence", span.start, span.end), labels.show(span.label)
    if annotation.phrases:
        shown = {
            (span.start, span.end, labels.show(span.label or "")) for span in annotation.phrases
        }
        yield _PHRASES, tuple(Span(*fields) for fields in sorted(shown))


def _shuffled(votes: Mapping[Hashable, int], place: object) -> tuple[Alternative, ...]:
    """An order that depends on the answers and their place, never on who gave them."""
    order = sorted(votes, key=lambda value: hashlib.sha256(ascii((place, value)).encode()).digest())
    return tuple(Alternative(value, votes[value]) for value in order)


def _with_effects(stream: Stream, found: list[Dispute]) -> Iterator[Dispute]:
    def positions(ids: Iterable[str]) -> tuple[int, ...]:
        return tuple(stream.positions[name] for name in ids)

    options = {
        dispute.position: [positions(option.value) for option in dispute.alternatives]
        for dispute in found
        if dispute.kind == "parents"
    }
    effects: Mapping[int, list[Effect]] = {}
    if options:
        likeliest: Links = {n: positions(_likeliest(m)) for n, m in enumerate(stream.messages)}
        effects = link_effects(likeliest, options)
    for dispute in found:
        if dispute.kind == "parents":
            own = effects[dispute.position]
            pairs = zip(dispute.alternatives, own, strict=True)
            alternatives = tuple(replace(option, effect=effect) for option, effect in pairs)
            dispute = replace(dispute, alternatives=alternatives, stake=stake_of(own))
        yield dispute


def _likeliest(message: Message) -> Iterable[str]:
    """The verdict, else the answer with most votes, else the reference."""
    if message.adjudicated and message.adjudicated.parents is not None:
        return message.adjudicated.parents
    votes = sorted(tuple(sorted(a.parents)) for a in message.by.values() if a.parents is not None)
    return max(votes, key=votes.count) if votes else message.parents or ()
