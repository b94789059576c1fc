"""A conversation's outcome and its best answers, by two small linear models over `evidence`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from threadwise.solutions.card import Outcome, Part, RankedReply
from threadwise.solutions.evidence import Evidence, answer_evidence, outcome_evidence
from threadwise.solutions.exchanges import Chances
from threadwise.solutions.posts import LabelledPost

SHIPPED = Path(__file__).with_name("judge.json")
HEAD_SHARE = 0.5  # Of the log odds, where the sentence model has an outcome head.

OutcomeWeights = Mapping[str, Chances]  # What each sign adds to the log odds of each outcome.


@dataclass(frozen=True)
class Judge:
    outcomes: OutcomeWeights
    accepted: Mapping[str, float]
    learned: OutcomeWeights = field(default_factory=dict)  # From a project's own corrections.

    def log_odds(self, evidence: Evidence, ending: Chances | None) -> NDArray[np.float64]:
        odds = _summed(self.outcomes, evidence)
        if ending:
            odds = (1 - HEAD_SHARE) * odds + HEAD_SHARE * np.log(np.add(ending, 1e-4))
        return odds + _summed(self.learned, evidence)

    def outcome(
        self, posts: Sequence[LabelledPost], ending: Chances | None
    ) -> tuple[Outcome, float]:
        """The outcome, and the chance that it is right. That is never quite 1."""
        odds = self.log_odds(outcome_evidence(posts), ending)
        chances, possible = np.exp(odds - odds.max()), _possible(posts)
        allowed = chances * [outcome in possible for outcome in Outcome]
        best = int(np.argmax(allowed * leanings(ending)))
        # Where a model's labels are what rules the others out, they may yet be true.
        is_gold = all(sentence.has_gold for post in posts for sentence in post.sentences)
        total = (allowed if is_gold or possible == {Outcome.SOLVED} else chances).sum()
        return list(Outcome)[best], min(0.99, round(float(chances[best] / total), 2))

    def answers(self, posts: Sequence[LabelledPost]) -> tuple[RankedReply, ...]:
        """The replies with resolution steps, best first; failing any, the unreviewed ones."""
        candidates = {post for post in posts if post.steps} or {
            post for post in posts if not all(sentence.has_gold for sentence in post.sentences)
        }
        odds = {
            post: math.exp(sum(self.accepted.get(name, 0) * x for name, x in evidence.items()))
            for post, evidence in zip(posts[1:], answer_evidence(posts), strict=True)
            if post in candidates
        }
        total = sum(odds.values())
        return tuple(
            RankedReply(post.message.id, post.message.author, round(odds[post] / total, 3))
            for post in sorted(odds, key=lambda post: -odds[post])
        )

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


@cache
def shipped_judge() -> Judge:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Judge)


def leanings(ending: Chances | None) -> Chances:
    """What each outcome's chance is multiplied by before the largest is taken.

    A wrong Solved misleads most, and without an outcome head open conversations are easily missed.
    """
    return (0.8, 1.0, 1.0) if ending else (0.7, 1.0, 1.5)


def _possible(posts: Sequence[LabelledPost]) -> set[Outcome]:
    """What the card's own sentences leave open, whatever the odds."""
    steps = [step for post in posts for step in post.steps]
    confirmations = [x for post in posts[1:] for x in post.sentences if x.part is Part.CONFIRMATION]
    if any(sentence.reviewed for sentence in confirmations):
        return {Outcome.SOLVED}
    if not steps:
        return {Outcome.OPEN}
    possible = {Outcome.ANSWERED}
    if not any(step.reviewed for step in steps):
        possible.add(Outcome.OPEN)
    if confirmations or any(post.by_asker for post in posts[1:]):
        possible.add(Outcome.SOLVED)
    return possible


def _summed(weights: OutcomeWeights, evidence: Evidence) -> NDArray[np.float64]:
    known = [name for name in evidence if name in weights]
    rows = np.array([weights[name] for name in known]).reshape(-1, len(Outcome))
    return np.array([evidence[name] for name in known], dtype=float) @ rows
