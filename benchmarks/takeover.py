"""How often does the takeover rule take a real gain, and how often a real loss, on 300 decisions?

Two real methods answer a whole corpus. To get a pair with a given true gain, they exchange their
answers on random messages, which keeps how often they disagree. Where that cannot widen the gap
enough, the better one is set right on random messages. Each run then draws threads until it has 300
decisions, and asks the rule.
"""

import random
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from benchmarks.common import corpora_folder, corpus
from threadwise.domain.labels import THREE
from threadwise.domain.stream import Stream
from threadwise.evaluation.blocks import Block, gold_blocks
from threadwise.models.methods import find_method
from threadwise.models.tasks import LabelTask, LinkTask, ModelTask
from threadwise.retraining.evidence import GoldQuestion, Values, guesses, sift
from threadwise.retraining.gold import readable
from threadwise.retraining.scoring import Sheet
from threadwise.retraining.verdict import judge

# The weaker method, then the better.
CORPORA = [
    (LinkTask(), "forums/help-threads.dev", "text-only", "learned"),
    (LinkTask(), "ubuntu-irc/dev", "text-only", "learned"),
    (LabelTask(THREE), "support-threads/dev", "stacked", "encoder"),
    (LabelTask(THREE), "support-threads/wider.dev", "stacked", "encoder"),
]
GAINS = (-2, -1.1, 5)
DECISIONS, PAIRS, RUNS = 300, 5, 20


def main() -> None:
    corpora = corpora_folder(__doc__)
    print("Share of runs in which the new model takes over, at true gains of", *GAINS)
    for task, name, *methods in CORPORA:
        gold, weaker, better = answers(task, corpus(corpora, name), methods)
        shares = []
        for gain in GAINS:
            taken = 0
            for chance in map(random.Random, range(PAIRS)):
                current, new = with_gain(task, gold, weaker, better, gain / 100, chance)
                taken += sum(takes_over(task, gold, current, new, chance) for _ in range(RUNS))
            shares.append(f"{taken / PAIRS / RUNS:.0%}")
        differ = sum(weaker[x] != better[x] for x in gold) / len(gold)
        print(f"{name} (they differ on {differ:.0%}):", *shares, flush=True)


def answers(task: ModelTask, streams: list[Stream], methods: list[str]) -> list[Values]:
    """The gold, then each method's answers."""
    streams = [replace(s, messages=tuple(replace(m, by={}) for m in s.messages)) for s in streams]
    blocks = readable(task, gold_blocks(streams, [task.name])[task.name])
    models = (find_method(task.family, name).load() for name in methods)
    found = ({x: guess[0] for x, guess in guesses(task, m, blocks).items()} for m in models)
    return [sift(task, blocks, lambda *_: {}).gold, *found]


def with_gain(
    task: ModelTask,
    gold: Values,
    weaker: Values,
    better: Values,
    gain: float,
    chance: random.Random,
) -> tuple[Values, Values]:
    """A current and a new model's answers, with this true gain between them."""
    messages = [list(some) for _, some in groupby(gold, lambda x: (x.block, x.position))]
    chance.shuffle(messages)

    def f1(found: Values) -> float:
        scores = Sheet(task, [[(gold[x], found[x]) for x in gold]]).scores
        return scores.f1(task.average, codes=task.codes) or 0

    widens = f1(better) - f1(weaker) < abs(gain)

    def pair(count: int) -> tuple[Values, Values]:
        some = [x for message in messages[:count] for x in message]
        if widens:
            return weaker, better | {x: gold[x] for x in some}
        return weaker | {x: better[x] for x in some}, better | {x: weaker[x] for x in some}

    def is_reached(count: int) -> bool:
        worse, other = pair(count)
        return (f1(other) - f1(worse) >= abs(gain)) == widens

    worse, other = pair(bisect_left(range(len(messages)), True, key=is_reached) - (not widens))
    return (worse, other) if gain > 0 else (other, worse)


def takes_over(
    task: ModelTask, gold: Values, current: Values, new: Values, chance: random.Random
) -> bool:
    by_block: dict[Block, list[GoldQuestion]] = defaultdict(list)
    for question in gold:
        by_block[question.block].append(question)
    blocks = chance.sample(list(by_block.values()), len(by_block))
    drawn = [question for block in blocks for question in block][:DECISIONS]
    return judge(*(Sheet.of(task, drawn, gold, found) for found in (current, new)))[1]


if __name__ == "__main__":
    main()
