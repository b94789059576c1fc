"""Scores with intervals, and the rule by which a new model takes over."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import ceil

import numpy as np
from numpy.typing import NDArray

from threadwise.metrics.bootstrap import FEWEST_BLOCKS, interval
from threadwise.stream import Stream
from threadwise.training.blocks import BLOCK_SIZE, HELD_OUT_ONE_IN, Block
from threadwise.training.records import ANNOTATORS, CURRENT, NEW, UNITS, Score, Scorecard
from threadwise.training.tasks import Answer, Learner, Model

Sheets = list[list[Answer]]
"""One model's answers, in one list a block."""


def scorecard(
    learner: Learner, new: Model, current: Model, held_out: Sequence[Block], agreement: Sheets
) -> Scorecard:
    """Compare the new model with the current one, the baselines and the annotators."""
    rivals = {NEW: new, CURRENT: current, **learner.baselines()}
    sheets = {name: answer_sheets(learner, model, held_out) for name, model in rivals.items()}
    scores = [score(learner, name, answers) for name, answers in sheets.items()]
    if agreement:
        scores.append(score(learner, ANNOTATORS, _preferring_blind(learner, agreement)))
    gain, better, verdict = judge(learner, sheets[CURRENT], sheets[NEW])
    blind = all(answer.blind for sheet in sheets[NEW] for answer in sheet)
    return Scorecard(tuple(scores), gain, blind, better, verdict)


def judge(learner: Learner, before: Sheets, after: Sheets) -> tuple[Score, bool, str]:
    """The gain from one model's answers to another's, whether it is proven, and why."""
    gain = _gain(learner, before, after)
    return gain, *_verdict(learner, gain, before, after)


def answer_sheets(learner: Learner, model: Model, held_out: Sequence[Block]) -> Sheets:
    return _preferring_blind(learner, list(learner.answers(model, held_out).values()))


def agreement_sheets(learner: Learner, streams: Iterable[Stream]) -> Iterator[list[Answer]]:
    """Every pair of annotators on whatever both reviewed, disputes included."""
    for stream in streams:
        for start in range(0, len(stream.messages), BLOCK_SIZE):
            if sheet := [
                answer
                for message in stream.messages[start : start + BLOCK_SIZE]
                for pair in combinations(sorted(message.by), 2)
                for answer in learner.between(message, *pair)
            ]:
                yield sheet


def score(learner: Learner, name: str, sheets: Sheets) -> Score:
    if not sheets:
        return Score(name, None, None, None, 0)
    rows = _rows(learner, sheets)
    low, high = interval(rows, _mean_f1) or (None, None)
    return Score(name, _mean_f1(rows.sum(axis=0)), low, high, _count(sheets))


def _gain(learner: Learner, before: Sheets, after: Sheets) -> Score:
    def difference(totals: NDArray[np.float64]) -> float | None:
        old, new = map(_mean_f1, totals.reshape(2, -1))
        return None if old is None or new is None else new - old

    if not after:
        return Score("Gain", None, None, None, 0)
    rows = np.hstack([_rows(learner, before), _rows(learner, after)])
    low, high = interval(rows, difference) or (None, None)
    return Score("Gain", difference(rows.sum(axis=0)), low, high, _count(after))


def _verdict(learner: Learner, gain: Score, before: Sheets, after: Sheets) -> tuple[bool, str]:
    if not _enough(learner, after):
        return False, f"Too little held-out gold to judge. {_shortfall(learner, after)}"
    if gain.value is None or gain.low is None:
        return False, "The held-out gold has no label but IGNORE, so there is nothing to judge by."
    points = f"{abs(gain.value) * 100:.1f} points"
    if gain.value <= 0:
        return False, f"It scores {points} lower." if gain.value else "It scores the same."
    if gain.low <= 0:
        # An interval narrows with the square root of the number of items.
        more = gain.items * (((gain.value - gain.low) / gain.value) ** 2 - 1) * HELD_OUT_ONE_IN
        advice = f" Gold on about {_rounded(more):,} more {UNITS[learner.task]} would tell."
        return False, f"It scores {points} higher, which may be chance." + advice * (more < 20_000)
    # Mistaken labels swell the rare classes, and so reward a model that over-uses them in F1.
    # They favour no model in the number of right answers.
    if _right(after) < _right(before):
        return False, f"It scores {points} higher, but gets fewer {UNITS[learner.task]} right."
    return True, f"It scores {points} higher, and that is unlikely to be chance."


def _shortfall(learner: Learner, sheets: Sheets) -> str:
    """How much more gold a fair comparison takes."""
    items = max(learner.fewest - _count(sheets), 0) * HELD_OUT_ONE_IN
    blocks = max(FEWEST_BLOCKS - len(sheets), 0) * HELD_OUT_ONE_IN
    wanted = [f"{_rounded(items)} more {UNITS[learner.task]}"] * bool(items)
    wanted += [f"{blocks} more threads (or stretches of {BLOCK_SIZE} messages)"] * bool(blocks)
    return f"Review about {', in '.join(wanted)}."


def _preferring_blind(learner: Learner, sheets: Sheets) -> Sheets:
    """Only the answers given with no suggestion on screen, if there are enough of those."""
    blind = list(filter(None, ([answer for answer in sheet if answer.blind] for sheet in sheets)))
    return blind if _enough(learner, blind) else sheets


def _enough(learner: Learner, sheets: Sheets) -> bool:
    return len(sheets) >= FEWEST_BLOCKS and _count(sheets) >= learner.fewest


def _rows(learner: Learner, sheets: Sheets) -> NDArray[np.float64]:
    return np.array([learner.tally(sheet).ravel() for sheet in sheets])


def _mean_f1(totals: NDArray[np.float64]) -> float | None:
    """F1 averaged over the classes that the gold has."""
    correct, gold, predicted = totals.reshape(-1, 3).T
    had = gold > 0
    return float(np.mean(2 * correct[had] / (gold + predicted)[had])) if had.any() else None


def _count(sheets: Sheets) -> int:
    return sum(map(len, sheets))


def _right(sheets: Sheets) -> int:
    return sum(answer.wanted == answer.found for sheet in sheets for answer in sheet)


def _rounded(amount: float) -> int:
    step = 10 if amount < 500 else 100
    return max(ceil(amount / step), 1) * step
