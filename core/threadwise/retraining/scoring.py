"""Held-out scores with intervals."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from threadwise.domain.stream import Stream
from threadwise.evaluation.blocks import BLOCK_SIZE, Block
from threadwise.metrics.bootstrap import interval
from threadwise.models.records import Estimate
from threadwise.retraining.tasks import Answer, Learner, Model

FEWEST_BLOCKS = 6  # With fewer, not even a clean sweep is beyond chance.

Sheets = list[list[Answer]]
"""One model's answers, in one list a block."""


def answer_sheets(learner: Learner, model: Model, held_out: Sequence[Block]) -> Sheets:
    return preferring_blind(learner, list(learner.answers(model, held_out).values()))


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


def score(learner: Learner, name: str, sheets: Sheets) -> Estimate:
    if not sheets:
        return Estimate(name, None, None, None, 0)
    rows = _rows(learner, sheets)
    low, high = interval(rows, _mean_f1) or (None, None)
    return Estimate(name, _mean_f1(rows.sum(axis=0)), low, high, answer_count(sheets))


def gain(learner: Learner, before: Sheets, after: Sheets) -> Estimate:
    """F1 after less F1 before, with both resampled on the same blocks."""

    def difference(totals: NDArray[np.float64]) -> float | None:
        old, new = map(_mean_f1, totals.reshape(2, -1))
        return None if old is None or new is None else new - old

    if not after:
        return Estimate("Gain", None, None, None, 0)
    rows = np.hstack([_rows(learner, before), _rows(learner, after)])
    low, high = interval(rows, difference) or (None, None)
    return Estimate("Gain", difference(rows.sum(axis=0)), low, high, answer_count(after))


def preferring_blind(learner: Learner, sheets: Sheets) -> Sheets:
    """Only the answers given with no suggestion on screen, if there are enough of those."""
    blind = list(filter(None, ([answer for answer in sheet if answer.blind] for sheet in sheets)))
    return blind if is_enough(learner, blind) else sheets


def is_enough(learner: Learner, sheets: Sheets) -> bool:
    return len(sheets) >= FEWEST_BLOCKS and answer_count(sheets) >= learner.fewest


def _rows(learner: Learner, sheets: Sheets) -> NDArray[np.float64]:
    return np.array([learner.tally(sheet).ravel() for sheet in sheets])


def _mean_f1(totals: NDArray[np.float64]) -> float | None:
    """F1 averaged over the classes that the gold has."""
    correct, gold, predicted = totals.reshape(-1, 3).T
    had = gold > 0
    return float(np.mean(2 * correct[had] / (gold + predicted)[had])) if had.any() else None


def answer_count(sheets: Sheets) -> int:
    return sum(map(len, sheets))
