"""The one-line baselines that any model has to beat."""

from collections.abc import Sequence

import numpy as np

from threadwise.domain.labels import THREE
from threadwise.sentences.batch import Batch
from threadwise.sentences.estimate import Estimate
from threadwise.sentences.labeller import Labeller
from threadwise.sentences.states import states_of


class Rule(Labeller):
    """The first post, or all that its writer says, is the problem. The rest is resolution."""

    gives_confidence = False

    def __init__(self, method: str) -> None:
        self.method, self.states, self.leaning = method, states_of(THREE), {}

    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        is_problem = batch.by_asker if self.method == "opener" else batch.number == batch.first
        return Estimate(self.states, np.eye(3)[np.where(is_problem, 0, 1)[batch.message]])
