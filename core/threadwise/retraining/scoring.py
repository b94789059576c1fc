"""Held-out scores with intervals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from threadwise.domain.answers import answers_of
from threadwise.domain.stream import Stream
from threadwise.evaluation.blocks import BLOCK_SIZE
from threadwise.metrics.bootstrap import interval
from threadwise.metrics.scores import Scores, f1_of, score
from threadwise.models.records import F1Estimate
from threadwise.models.tasks import ModelTask
from threadwise.retraining.evidence import GoldQuestion

LEVEL = 0.9  # Each end is then passed one time in twenty.
ITEMS_A_CLUSTER, FEWEST_CLUSTERS = 20, 12

Pair = tuple[Any, Any]
"""What was wanted for one item, and what was found."""


@dataclass(frozen=True)
class Sheet:
    """One model's answers beside the gold, in clusters of neighbours, which err together."""

    task: ModelTask
    clusters: Sequence[Sequence[Pair]]

    @classmethod
    def of(
        cls,
        task: ModelTask,
        questions: Sequence[GoldQuestion],
        wanted: Mapping[GoldQuestion, Any],
        found: Mapping[GoldQuestion, Any],
    ) -> "Sheet":
        return cls(task, [[(wanted[x], found.get(x)) for x in run] for run in _clusters(questions)])

    @property
    def items(self) -> int:
        return sum(map(len, self.clusters))

    @cached_property
    def scores(self) -> Scores:
        return self._score([pair for cluster in self.clusters for pair in cluster])

    @cached_property
    def rows(self) -> NDArray[np.float64]:
        return np.array([self._score(cluster).row(self.task.codes) for cluster in self.clusters])

    def f1(self, totals: NDArray[np.float64]) -> float | None:
        return f1_of(totals, self.task.average)

    def estimate(self, name: str) -> F1Estimate:
        if not self.clusters:
            return F1Estimate(name, None, None, None, 0)
        low, high = interval(self.rows, self.f1, level=LEVEL) or (None, None)
        return F1Estimate(name, self.f1(self.rows.sum(axis=0)), low, high, self.items)

    def gain_over(self, before: "Sheet") -> F1Estimate:
        """F1 here less F1 before, with both resampled on the same clusters."""

        def difference(totals: NDArray[np.float64]) -> float | None:
            old, new = map(self.f1, totals.reshape(2, -1))
            return None if old is None or new is None else new - old

        if not self.clusters:
            return F1Estimate("Gain", None, None, None, 0)
        rows = np.hstack([before.rows, self.rows])
        low, high = interval(rows, difference, level=LEVEL) or (None, None)
        return F1Estimate("Gain", difference(rows.sum(axis=0)), low, high, self.items)

    def _score(self, pairs: Sequence[Pair]) -> Scores:
        same = self.task.comparable
        found = (() if x is None else same(x) or () for _, x in pairs)
        return score((same(wanted) for wanted, _ in pairs), found)


def agreement_sheet(task: ModelTask, streams: Iterable[Stream]) -> Sheet:
    """Every pair of annotators on whatever both reviewed, disputes included."""

    def pairs(stream: Stream, start: int) -> Iterator[Pair]:
        for message in stream.messages[start : start + BLOCK_SIZE]:
            if len(message.by) > 1 and (
                message is not stream.messages[0] or task.codes is not None
            ):
                given = [answers_of(message.by[name]) for name in sorted(message.by)]
                for one, other in combinations(given, 2):
                    both = (x for x in one if x.task == task.name and x in other)
                    yield from ((one[x].value, other[x].value) for x in both if x.kind != "phrase")

    found = (list(pairs(s, n)) for s in streams for n in range(0, len(s.messages), BLOCK_SIZE))
    return Sheet(task, list(filter(None, found)))


def _clusters(questions: Sequence[GoldQuestion]) -> Iterator[list[GoldQuestion]]:
    """Runs of whole messages within a block. Little gold makes short runs, to have enough."""
    size = min(ITEMS_A_CLUSTER, len(questions) // FEWEST_CLUSTERS)
    run: list[GoldQuestion] = []
    for question in questions:
        if run and (
            question.block is not run[-1].block
            or (len(run) >= size and question.position != run[-1].position)
        ):
            yield run
            run = []
        run.append(question)
    if run:
        yield run
