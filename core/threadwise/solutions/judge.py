"""A conversation's outcome and its best answers, by two small linear models over `evidence`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from threadwise.solutions.card import Outcome, RankedReply
from threadwise.solutions.evidence import Evidence, answer_evidence, outcome_evidence
from threadwise.solutions.posts import CONFIRMATION, LabelledPost

SHIPPED = Path(__file__).with_name("judge.json")

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Judge:
    solved: Weights
    accepted: Weights

    def outcome(self, posts: Sequence[LabelledPost]) -> Outcome:
        confirmations = (x for post in posts[1:] for x in post.labelled(CONFIRMATION))
        if any(sentence.reviewed for sentence in confirmations):
            return Outcome.SOLVED
        if not any(post.steps for post in posts):
            return Outcome.OPEN
        is_solved = _score(self.solved, outcome_evidence(posts)) > 0
        return Outcome.SOLVED if is_solved else Outcome.ANSWERED

    def answers(self, posts: Sequence[LabelledPost]) -> tuple[RankedReply, ...]:
        """The replies with resolution steps, best first; failing any, the unreviewed ones."""
        candidates = {post for post in posts if post.steps} or {
            post for post in posts if not all(sentence.has_gold for sentence in post.sentences)
        }
        odds = {
            post: math.exp(_score(self.accepted, evidence))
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


class JudgedThread(NamedTuple):
    posts: Sequence[LabelledPost]
    outcome: Outcome
    accepted: str | None  # The id of the answer that the forum's users marked.


def fit(examples: Iterable[JudgedThread]) -> Judge:
    endings, solved, contrasts = [], [], []
    for posts, outcome, accepted in examples:
        if evidence := outcome_evidence(posts):
            endings.append(evidence)
            solved.append(outcome is Outcome.SOLVED)
        replies = dict(zip((x.message.id for x in posts[1:]), answer_evidence(posts), strict=True))
        if accepted in replies:
            best = replies.pop(accepted)
            contrasts += [(_minus(best, other), 1 / len(replies)) for other in replies.values()]
    # Each contrast goes in both ways round, which makes ranking a two-class problem.
    rows = [row for contrast, _ in contrasts for row in (contrast, _minus({}, contrast))]
    shares = [share for _, share in contrasts for _ in range(2)]
    return Judge(_weights(endings, solved), _weights(rows, [True, False] * len(contrasts), shares))


def _weights(rows: list[Evidence], truth: list[bool], shares: list[float] | None = None) -> Weights:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    columns = DictVectorizer(sparse=False)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(columns.fit_transform(rows), truth, shares)
    return dict(zip(columns.feature_names_, model.coef_[0].round(3).tolist(), strict=True))


def _minus(first: Evidence, second: Evidence) -> Evidence:
    return {name: first.get(name, 0) - second.get(name, 0) for name in first | second}


def _score(weights: Weights, evidence: Evidence) -> float:
    return sum(weights.get(name, 0) * value for name, value in evidence.items())
