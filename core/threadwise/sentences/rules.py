"""The one-line baselines that any model has to beat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from threadwise.domain.labels import THREE, LabelSet
from threadwise.sentences.batch import Batch
from threadwise.sentences.labeller import Labeller
from threadwise.sentences.states import NO_LEANING, states_of, translated


@dataclass(frozen=True)
class Rule(Labeller):
    """The first post, or all that its writer says, is the problem. The rest is resolution."""

    method: str  # "first-post" or "opener"
    leaning = NO_LEANING

    def chances(self, batch: Batch, labels: LabelSet, glossary: Sequence[str]) -> np.ndarray:
        is_problem = batch.by_asker if self.method == "opener" else batch.number == batch.first
        chances = np.eye(3)[np.where(is_problem, 0, 1)[batch.message]]
        return translated(chances, states_of(THREE), labels)

    def decide(
        self, batch: Batch, labels: LabelSet, glossary: Sequence[str]
    ) -> Iterable[tuple[int, None]]:
        return ((label, None) for label, _ in super().decide(batch, labels, glossary))
