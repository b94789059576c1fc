"""What an adjudicator has to settle: items on which annotators differ, without their names."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from threadwise.agreement.effects import Effect, link_effects, stake_of
from threadwise.domain.answers import answers_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import PARENTS, Item
from threadwise.domain.layers import ADJUDICATED, GOLD, REFERENCE, answers_in
from threadwise.domain.stream import Annotation, Message, Span, Stream

ALL_PHRASES = Item("phrase")  # People choose where phrases lie, so a message's are one dispute.


@dataclass(frozen=True, slots=True)
class Alternative:
    value: Any  # As in an `Answer`. For ALL_PHRASES, a tuple of Spans.
    votes: int
    effect: Effect | None = None  # Of parents only.


@dataclass(frozen=True, slots=True)
class Dispute:
    position: int
    message: str
    item: Item
    alternatives: tuple[Alternative, ...]  # Shuffled, the same way every time.
    settled: bool
    stake: int = 0  # Pairs of messages that one alternative joins and another keeps apart.


def disputes(
    stream: Stream, codebook: Codebook | None = None, *, settled: bool = False
) -> list[Dispute]:
    """The open disputes, those that merge or split the most first, then in posting order.

    With `settled`, those that have a verdict are listed too.
    """
    found = list(disputes_in_order(stream, codebook, settled=settled))
    return sorted(_with_effects(stream, found), key=lambda dispute: -dispute.stake)


def disputes_in_order(
    stream: Stream, codebook: Codebook | None = None, *, settled: bool = False
) -> Iterator[Dispute]:
    """`disputes` as they come, without their effects: quick for asking whether there is any."""
    for position, message in enumerate(stream.messages):
        if len(message.by) > 1:
            found = disputes_at(stream, position, codebook)
            yield from (dispute for dispute in found if settled or not dispute.settled)


def disputes_at(
    stream: Stream, position: int, codebook: Codebook | None = None
) -> Iterator[Dispute]:
    """One message's disputes, settled or not, without their effects."""
    message, codebook = stream.messages[position], codebook or stream.codebook
    votes: dict[Item, Counter[Hashable]] = defaultdict(Counter)
    for annotation in message.by.values():
        for item, value in _answers(annotation, stream, codebook):
            votes[item][value] += 1
    if not (split := [item for item, tally in votes.items() if len(tally) > 1]):
        return
    verdicts = dict(_answers(answers_in(message, ADJUDICATED), stream, codebook))
    sentences = {(span.start, span.end) for span in message.sentences or ()}
    for item in sorted(split, key=lambda x: (x != PARENTS, x == ALL_PHRASES, x.end, x)):
        if item.follows_sentence and (item.start, item.end) not in sentences:
            continue
        parents = answers_in(message, GOLD, codebook.labels).parents if item.parent else None
        if parents is None or item.parent in parents:  # Else a verdict has removed the link.
            alternatives = _shuffled(votes[item], (stream.id, message.id, item[:4]))
            yield Dispute(position, message.id, item, alternatives, item in verdicts)


def _answers(
    annotation: Annotation, stream: Stream, codebook: Codebook
) -> Iterator[tuple[Item, Hashable]]:
    """Each answer to a present task, in a form that is equal wherever gold takes two to agree."""
    phrases = set()
    for item, (value, _) in answers_of(annotation).items():
        if item == PARENTS:
            yield item, tuple(sorted(set(value), key=stream.positions.__getitem__))
        elif item.task not in codebook.tasks:
            continue
        elif item.kind == "phrase":
            phrases.add((item.start, item.end, codebook.labels.show(value)))
        else:
            yield item, codebook.scheme(item.task).value(value if item.is_coded else [value])
    if phrases:
        yield ALL_PHRASES, tuple(Span(*fields) for fields in sorted(phrases))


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
        if dispute.item == PARENTS
    }
    effects: Mapping[int, list[Effect]] = {}
    if options:
        likeliest = {n: positions(_likeliest(m)) for n, m in enumerate(stream.messages)}
        effects = link_effects(likeliest, options)
    for dispute in found:
        if dispute.item == PARENTS:
            own = effects[dispute.position]
            pairs = zip(dispute.alternatives, own, strict=True)
            alternatives = tuple(replace(option, effect=effect) for option, effect in pairs)
            dispute = replace(dispute, alternatives=alternatives, stake=stake_of(own))
        yield dispute


def _likeliest(message: Message) -> Iterable[str]:
    """The verdict, else the answer with most votes, else the reference."""
    if (verdict := answers_in(message, ADJUDICATED).parents) is not None:
        return verdict
    votes = sorted(tuple(sorted(a.parents)) for a in message.by.values() if a.parents is not None)
    return max(votes, key=votes.count) if votes else answers_in(message, REFERENCE).parents or ()
