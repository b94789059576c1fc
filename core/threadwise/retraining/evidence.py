"""One task's gold, sorted by what it can be trusted for.

People who change only the wrong suggestions leave gold on which the model is always wrong. Judged
on that, any model beats it; trained on that alone, a model learns to contradict it. So such
corrections never judge, and in training the suggestions around them count as accepted.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from threadwise.domain.answers import answers_of
from threadwise.domain.item import LINKS, Item
from threadwise.domain.layers import ADJUDICATED, REFERENCE, answers_by_item, with_predictions
from threadwise.domain.stream import Message, Stream
from threadwise.evaluation.blocks import (
    HELD_OUT_ONE_IN,
    Block,
    by_stream,
    digest,
    only_answers,
    stable_hash,
)
from threadwise.models.interface import Model
from threadwise.models.tasks import LabelTask, ModelTask

IN_FULL = 0.9  # The share of a stretch's items that a full review decides.
FEWEST_TO_SUSPECT, CHANCE_AGREEMENT = 10, 0.05
LARGEST_FOLD = 0.6


class GoldQuestion(NamedTuple):
    """One item of one message in a block."""

    block: Block
    position: int
    item: Item

    @property
    def message(self) -> Message:
        return self.block.stream.messages[self.position]

    @property
    def key(self) -> str:
        """Recognises it in a later run."""
        return f"{digest(self.message)} {self.item.start} {self.item.end} {self.item.parent}"


Values = dict[GoldQuestion, Any]
Guessed = dict[GoldQuestion, tuple[Any, float | None]]
Shown = Callable[[ModelTask, Sequence[Block]], Guessed]
"""The suggestions that people saw in these blocks."""


@dataclass
class GoldEvidence:
    task: ModelTask
    scored_as: ModelTask  # The task itself, or its three labels if most gold has no others.
    gold: Values
    blind: list[GoldQuestion] = field(default_factory=list)  # The reference, and blind decisions.
    reviewed: list[GoldQuestion] = field(default_factory=list)  # With suggestions, but in full.
    corrections: list[GoldQuestion] = field(default_factory=list)
    left_standing: Values = field(default_factory=dict)  # Suggestions, taken as accepted.

    @cached_property
    def deals_messages(self) -> bool:
        """A new scheme's gold lies in a thread or two, and so is dealt into folds by message."""
        sizes = Counter(x.block.fold for x in [*self.blind, *self.reviewed] or self.gold)
        largest = max(sizes.values(), default=0)
        return self.task.family == "codes" and largest > LARGEST_FOLD * sizes.total()

    def fold(self, question: GoldQuestion) -> int:
        if self.deals_messages:
            return stable_hash(question.block.stream.id, question.message.id) % HELD_OUT_ONE_IN
        return question.block.fold

    @property
    def questions(self) -> list[GoldQuestion]:
        """All that there is to train on."""
        return [*self.gold, *self.left_standing]

    def streams(self, questions: Iterable[GoldQuestion]) -> list[Stream]:
        """Streams to train on. They hold these questions' answers, and no others for the task."""
        chosen: dict[int, list[GoldQuestion]] = defaultdict(list)
        for question in questions:
            chosen[id(question.block.stream)].append(question)
        return list(map(self._stream, chosen.values()))

    def add_likely_accepted(self, untouched: Sequence[Block], shown: Shown) -> None:
        """A stretch with no mistake leaves no trace, so corrected ones overstate the mistakes.

        To make up for that, up to as many untouched stretches are added: those that, by the
        model's own confidence, probably hold none.
        """
        guessed = shown(self.scored_as, untouched)
        sure = [
            questions
            for questions in _by_block(guessed).values()
            if prod(guessed[question][1] or 0 for question in questions) > 0.5
        ]
        for questions in sure[: len(_by_block(self.corrections))]:
            self.left_standing |= {question: guessed[question][0] for question in questions}

    def as_suggested(self, seen: Collection[str], guessed: Guessed) -> "GoldEvidence":
        """Only the gold of the `seen` messages, with any later corrections undone by `guessed`."""
        gold = {x: value for x, value in self.gold.items() if digest(x.message) in seen}
        undone = {x: guessed[x][0] for x in self.corrections if x in guessed and x not in gold}
        return GoldEvidence(
            self.task, self.scored_as, gold, left_standing=self.left_standing | undone
        )

    def _stream(self, questions: list[GoldQuestion]) -> Stream:
        stream = only_answers(
            questions[0].block.stream, self.task.name, {x.position for x in questions}
        )
        messages = list(stream.messages)
        for question in questions:
            if question in self.left_standing:
                accepted = {question.item: (self.left_standing[question], None)}
                messages[question.position] = with_predictions(
                    messages[question.position], accepted
                )
        return replace(stream, messages=tuple(messages))


def sift(task: ModelTask, blocks: Sequence[Block], shown: Shown) -> GoldEvidence:
    """Sort the blocks' gold. `shown` is asked only about blocks that people worked on."""
    gold = {
        GoldQuestion(block, n, item): answer.value
        for block in blocks
        for n in block.positions
        for item, answer in answers_of(block.stream.messages[n].answers).items()
        if item.task == task.name
        and item.kind != "phrase"
        and task.comparable(answer.value) is not None
    }
    scored_as, coarse = _level(task, gold)
    evidence = GoldEvidence(task, scored_as, gold)
    given = {question: _source(question) for question in gold}
    worked = _by_block(question for question in gold if given[question] != "file")
    gaps = {block: list(_undecided(task, block)) for block in worked}
    whole = _by_block(gold)
    partial = {b for b in worked if len(gaps[b]) > (1 - IN_FULL) * (len(gaps[b]) + len(whole[b]))}
    doubtful = [b for b in worked if b in partial or "assisted" in map(given.get, worked[b])]
    guessed = shown(scored_as, doubtful)
    same = scored_as.comparable
    accepted = {x for x in gold if x in guessed and same(guessed[x][0]) == same(gold[x])}

    # A file can hold corrections that do not say so: they are what no suggestion agrees with.
    scattered = [x for b in partial for x in worked[b] if given[x] == "blind" and x in guessed]
    if len(scattered) >= FEWEST_TO_SUSPECT and _share(scattered, accepted) < CHANCE_AGREEMENT:
        given |= {question: "assisted" for questions in worked.values() for question in questions}
        guessed |= shown(scored_as, [block for block in worked if block not in doubtful])
        accepted = {x for x in gold if x in guessed and same(guessed[x][0]) == same(gold[x])}

    assisted = _by_block(question for question in gold if given[question] == "assisted")
    in_full = _reviewed_in_full(assisted, partial, accepted)
    for question in gold:
        if given[question] == "assisted" and question.block not in in_full:
            evidence.corrections.append(question)
        elif question not in coarse:
            (evidence.reviewed if given[question] == "assisted" else evidence.blind).append(
                question
            )
    undecided = (question for block in assisted for question in gaps[block])
    evidence.left_standing = {
        question: guessed[question][0] for question in undecided if question in guessed
    }
    return evidence


def guesses(task: ModelTask, model: Model, blocks: Iterable[Block]) -> Guessed:
    """The model's answer to everything in the blocks' stretches."""
    groups = by_stream(blocks)
    found = task.suggest(model, [group[0].stream for group in groups]) if groups else ()
    return {
        GoldQuestion(block, n, item): guess
        for group, messages in zip(groups, found, strict=True)
        for block in group
        for n in block.stretch
        if n or task.name != LINKS  # A first message can only start a conversation.
        for item, guess in messages[n].items()
    }


def blocks_of(questions: Iterable[GoldQuestion]) -> list[Block]:
    return list(dict.fromkeys(question.block for question in questions))


def _by_block(questions: Iterable[GoldQuestion]) -> dict[Block, list[GoldQuestion]]:
    groups: dict[Block, list[GoldQuestion]] = {}
    for question in questions:
        groups.setdefault(question.block, []).append(question)
    return groups


def _source(question: GoldQuestion) -> str:
    """Who chose this item: the "file", someone "blind", or someone "assisted" by a suggestion."""
    if not (question.message.by or question.message.adjudicated):
        return "file"
    given = answers_by_item(question.message)[question.item]
    if REFERENCE in given:
        return "file"
    is_blind = any(layer != ADJUDICATED and not x.assisted for layer, x in given.items())
    return "blind" if is_blind else "assisted"


def _undecided(task: ModelTask, block: Block) -> Iterator[GoldQuestion]:
    """An open dispute has no gold, but nor was it passed over."""
    for n in block.stretch:
        message = block.stream.messages[n]
        if not message.notice and (n or task.name != LINKS):
            decided = answers_by_item(message)
            yield from (GoldQuestion(block, n, x) for x in task.items(message) if x not in decided)


def _reviewed_in_full(
    assisted: Mapping[Block, list[GoldQuestion]],
    partial: Collection[Block],
    accepted: Collection[GoldQuestion],
) -> set[Block]:
    """A short stretch can be complete because every message in it needed correcting.

    So it counts if someone confirmed a message that needed nothing, or if that is the habit here.
    """
    complete = {block for block in assisted if block not in partial}
    confirmed = {
        block
        for block in complete
        if {x.position for x in assisted[block]}
        > {x.position for x in assisted[block] if x not in accepted}
    }
    return complete if len(confirmed) > len(assisted) - len(complete) else confirmed


def _level(task: ModelTask, gold: Values) -> tuple[ModelTask, set[GoldQuestion]]:
    """How to score gold that was given in another label set, and the questions that cannot be."""
    if not isinstance(task, LabelTask):
        return task, set()
    streams: dict[int, list[GoldQuestion]] = defaultdict(list)
    for question in gold:
        streams[id(question.block.stream)].append(question)
    coarse = {
        x for some in streams.values() if task.is_coarse({gold[x] for x in some}) for x in some
    }
    return (task.collapsed(), set()) if 2 * len(coarse) > len(gold) else (task, coarse)


def _share(questions: Sequence[GoldQuestion], among: Collection[GoldQuestion]) -> float:
    return sum(question in among for question in questions) / len(questions)
