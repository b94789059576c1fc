"""The rule by which a new model takes over."""

from collections.abc import Sequence
from itertools import chain
from math import ceil

import numpy as np
from scipy.stats import norm, wilcoxon

from threadwise.evaluation.blocks import BLOCK_SIZE, HELD_OUT_ONE_IN, Block
from threadwise.metrics.counts import Counts
from threadwise.models.records import ANNOTATORS, CURRENT, NEW, UNITS, Scorecard
from threadwise.retraining import scoring
from threadwise.retraining.scoring import FEWEST_BLOCKS, Sheets, answer_count, preferring_blind
from threadwise.retraining.tasks import Answer, Learner, Model
from threadwise.words import counted

CHANCE = 0.025  # How often a model that is no better may pass for better.
_WORTH_ASKING_FOR = 10_000  # More items than this is no useful advice.

Trial = tuple[Model, list[Block]]
"""A new model, and blocks that neither it nor the current model has trained on."""


def scorecard(
    learner: Learner, trials: Sequence[Trial], current: Model, agreement: Sheets
) -> Scorecard:
    """Compare the new model with the current one, the baselines and the annotators."""

    def sheets(rival: Model | None = None) -> Sheets:
        answers = (learner.answers(rival or new, blocks).values() for new, blocks in trials)
        return preferring_blind(learner, list(chain.from_iterable(answers)))

    after, before = sheets(), sheets(current)
    rows = {NEW: after, CURRENT: before}
    rows |= {name: sheets(baseline) for name, baseline in learner.baselines().items()}
    if agreement:
        rows[ANNOTATORS] = preferring_blind(learner, agreement)
    gain = scoring.gain(learner, before, after)
    better, verdict = judge(learner, gain.value, before, after)
    scores = tuple(scoring.score(learner, *row) for row in rows.items())
    blind = all(answer.blind for sheet in after for answer in sheet)
    return Scorecard(scores, gain, blind, better, verdict, folds=len(trials))


def judge(learner: Learner, gain: float | None, before: Sheets, after: Sheets) -> tuple[bool, str]:
    """Whether a gain in F1, from one model's answers to another's, is proven; and why."""
    if not scoring.is_enough(learner, after):
        advice = shortfall(learner, answer_count(after), len(after))
        return False, f"There is too little gold to judge by. {advice}"
    if gain is None:
        return False, "The gold has no label but IGNORE, so there is nothing to judge by."
    points = f"{abs(gain) * 100:.1f} points"
    if gain <= 0:
        return False, f"It scores {points} lower." if gain else "It scores the same."
    # Mistaken labels swell the rare classes, and so F1 rewards a model that over-uses those.
    # Accuracy has no such leaning.
    if _accuracy(before) - _accuracy(after) > gain:
        return False, f"It scores {points} higher, but loses more than that in accuracy."
    if (chance := _chance_of_lead(learner, before, after)) > CHANCE:
        advice = _advice(learner, answer_count(after), chance)
        return False, f"It scores {points} higher, which may be chance.{advice}"
    return True, f"It scores {points} higher, and leads in too many threads for that to be chance."


def _chance_of_lead(learner: Learner, before: Sheets, after: Sheets) -> float:
    """Wilcoxon's signed-rank test by block: unlike pooled F1, one odd thread cannot sway it."""

    def f1(sheet: list[Answer]) -> float:
        score = Counts(*learner.tally(sheet).sum(axis=0)).f1
        return 1.0 if score is None else score  # Nothing to find, and nothing found.

    leads = np.array([f1(new) - f1(old) for old, new in zip(before, after, strict=True)])
    leads = leads[leads != 0]
    return float(wilcoxon(leads, alternative="greater").pvalue) if len(leads) else 1.0


def _advice(learner: Learner, items: int, chance: float) -> str:
    if chance >= 0.5:
        return ""
    # Evidence grows with the square root of the number of items.
    needed = items * max((norm.isf(CHANCE) / norm.isf(chance)) ** 2, 1.5)
    more = _rounded((needed - items) * (HELD_OUT_ONE_IN if needed > learner.plenty else 1))
    if more > _WORTH_ASKING_FOR:
        return ""
    return f" Gold on about {more:,} more {UNITS[learner.task]}s should tell."


def shortfall(learner: Learner, items: int, blocks: int) -> str:
    """What to review before a model can be judged, given this much gold."""
    wanted = []
    if items < learner.fewest:
        wanted.append(f"about {_rounded(learner.fewest - items)} more {UNITS[learner.task]}s")
    if blocks < FEWEST_BLOCKS:
        threads = counted(FEWEST_BLOCKS - blocks, "more thread")
        wanted.append(f"at least {threads} (in a long stream, {BLOCK_SIZE} messages count as one)")
    return f"Review {', in '.join(wanted) or 'a few more threads'}."


def _accuracy(sheets: Sheets) -> float:
    return sum(x.wanted == x.found for sheet in sheets for x in sheet) / answer_count(sheets)


def _rounded(amount: float) -> int:
    step = 10 if amount < 500 else 100
    return ceil(amount / step) * step
