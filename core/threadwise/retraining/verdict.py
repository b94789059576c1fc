"""The rule by which a new model takes over. The interval that the page shows is its one test."""

from collections.abc import Sequence
from math import ceil
from typing import Literal, NamedTuple

from threadwise.evaluation.blocks import BLOCK_SIZE
from threadwise.models.methods import Family
from threadwise.models.records import F1Estimate
from threadwise.models.tasks import ModelTask
from threadwise.retraining.evidence import GoldQuestion, blocks_of
from threadwise.retraining.scoring import Sheet
from threadwise.words import counted

MARGIN = 0.01  # The loss that must be ruled out.
# More gold nearly always helps a scheme's learner. And its stand-ins have only three quarters of
# the gold, while a forerunner answers new items with all of its own.
SLACK = 0.02
_WORTH_ASKING_FOR = 10_000  # More items than this is no useful advice.

Rival = Literal["model", "guessing", "forerunner"]
"""A forerunner is the same learner, trained on a clearly smaller part of the same gold."""


class Needs(NamedTuple):
    items: int  # To judge at all.
    blocks: int
    plenty: int  # With fewer, the next fold is scored too.


NEEDS: dict[Family, Needs] = {
    "links": Needs(100, 4, 600),
    "sentences": Needs(200, 4, 1500),
    "codes": Needs(20, 1, 1000),
}


def is_enough(task: ModelTask, questions: Sequence[GoldQuestion]) -> bool:
    needs = NEEDS[task.family]
    return len(questions) >= needs.items and len(blocks_of(questions)) >= needs.blocks


def judge(before: Sheet, after: Sheet, rival: Rival = "model") -> tuple[F1Estimate, bool, str]:
    """The gain in F1 from one model's answers to another's, whether it is enough, and why."""
    gain, task = after.gain_over(before), after.task
    if gain.value is None:
        return gain, False, "The gold has nothing to find, so there is nothing to judge by."
    points = f"{abs(gain.value) * 100:.1f} points"
    is_proven = gain.low is not None and gain.low > 0
    if rival == "forerunner" and not is_proven and gain.value > -SLACK and (gain.high or 0) >= 0:
        return gain, True, "It has learned from more of the same gold, and is not measurably worse."
    if gain.value <= 0:
        than = " than guessing" if rival == "guessing" else ""
        return (
            gain,
            False,
            f"It scores {points} lower{than}." if gain.value else "It scores the same.",
        )
    higher = f"It scores {points} higher{' than guessing' if rival == 'guessing' else ''}"
    # Mistaken labels swell the rare classes, and so F1 rewards a model that over-uses those.
    # Accuracy has no such leaning. But a guess can be accurate by finding nothing.
    lost = (before.scores.accuracy or 0) - (after.scores.accuracy or 0)
    if lost > gain.value and rival == "model":
        return gain, False, f"{higher}, but loses more than that in accuracy."
    if is_proven:
        return gain, True, f"{higher}, which is too much to be chance."
    if gain.low is not None and gain.low > -MARGIN and rival == "model":
        return gain, True, f"{higher}, and is very unlikely to be even a point worse."
    return gain, False, f"{higher}, which may be chance.{_advice(task, gain)}"


def shortfall(task: ModelTask, questions: Sequence[GoldQuestion]) -> str:
    """What to review before a model can be judged, given this much gold."""
    needs, wanted = NEEDS[task.family], []
    if len(questions) < needs.items:
        wanted.append(f"about {_rounded(needs.items - len(questions))} more {task.unit}s")
    if needs.blocks > 1 and (missing := needs.blocks - len(blocks_of(questions))) > 0:
        threads = counted(missing, "more thread")
        wanted.append(f"at least {threads} (in a long stream, {BLOCK_SIZE} messages count as one)")
    return f"Review {', in '.join(wanted) or 'a few more threads'}."


def _advice(task: ModelTask, gain: F1Estimate) -> str:
    if gain.value is None or gain.low is None:
        return ""
    # The interval narrows with the square root of the number of items.
    growth = max(((gain.value - gain.low) / (gain.value + MARGIN)) ** 2, 1.5)
    more = _rounded(gain.items * (growth - 1))
    return f" Gold on about {more:,} more {task.unit}s should tell." * (more <= _WORTH_ASKING_FOR)


def _rounded(amount: float) -> int:
    step = 10 if amount < 500 else 100
    return ceil(amount / step) * step
