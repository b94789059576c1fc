"""Turning a finished ranking into suggestions, with second parents and reasons."""

from functools import cache

import numpy as np

from threadwise.domain.suggestion import Candidate, LinkSuggestion
from threadwise.links.network import softmax
from threadwise.links.ranking import Ranking

SHOWN = 5
UNLIKELY = 0.005  # Past the first three, candidates below this chance are not shown.
# Chosen on Ubuntu dev. Training links have one annotator, who starts more conversations than the
# adjudicated ones do; and a first candidate that is only one of two parents still needs correcting.
START_PENALTY = 0.5
TEMPERATURE = 1.1
SECOND_PARENT_ODDS = -1.5


def suggestions(ranking: Ranking, second_parent: np.ndarray) -> list[LinkSuggestion]:
    """One for each asked row. `second_parent` weighs `runner_up_features`."""
    asked = ranking.posts.asked[ranking.posts.ranked]
    scores = np.mean(ranking.scores, axis=0)
    scores[:, 0] -= START_PENALTY
    chances, order = softmax(scores / TEMPERATURE), np.argsort(-scores, axis=1, kind="stable")
    has_second = _has_second(ranking, order[:, :2], second_parent)
    chosen = np.flatnonzero(asked)[:, None], order[asked, :SHOWN]
    parents = ranking.posts.position[ranking.parent[chosen]]
    shown = (parents >= 0) & ((chances[chosen] > UNLIKELY) | (np.arange(SHOWN) < 3))
    clues = _clues(ranking)
    codes = np.stack(list(clues.values()), axis=2) @ (1 << np.arange(len(clues)))
    kinds, kind = np.unique(codes[chosen][shown], return_inverse=True)
    reasons = np.array([_reason(code, tuple(clues)) for code in kinds.tolist()], dtype=object)
    found = map(
        Candidate,
        np.where(chosen[1] == 0, None, parents)[shown].tolist(),
        chances[chosen][shown].astype(float).round(4).tolist(),
        reasons[kind].tolist(),
    )
    made = []
    for count, second in zip(shown.sum(axis=1).tolist(), has_second[asked].tolist(), strict=True):
        ranked = tuple([next(found) for _ in range(count)])
        picked = [c.parent for c in ranked[: 1 + second] if c.parent is not None]
        made.append(LinkSuggestion(tuple(sorted(picked)), ranked))
    return made


def _has_second(ranking: Ranking, order: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Where the regression expects it, or the message plainly turns to two people."""
    features = runner_up_features(ranking, order)
    chance = np.take_along_axis(ranking.chances, order, 1)[:, 1]
    is_expected = features @ weights > SECOND_PARENT_ODDS if weights.any() else False
    # The regression never saw a runner-up with no chance at all, so it has no say on those.
    is_likely = is_expected & (chance > UNLIKELY)
    return features.any(axis=1) & (is_likely | (_turns_to_both(ranking, order) & (chance > 0.15)))


def _turns_to_both(ranking: Ranking, order: np.ndarray) -> np.ndarray:
    """Whether a message quotes, or names the authors of, two messages by different people."""
    features, both = ranking.features, (np.arange(len(order))[:, None], order)
    is_named = features["addresses its author"] | features["also names its author"]
    is_quoted = features["quote: share of the best match"] > 0.3
    authors = ranking.posts.author[ranking.parent[both]]
    return (is_named[both].all(axis=1) | is_quoted[both].all(axis=1)) & (
        authors[:, 0] != authors[:, 1]
    )


def runner_up_features(ranking: Ranking, order: np.ndarray) -> np.ndarray:
    """What tells whether both candidates in `order` are parents. Zero if they cannot be."""
    both = np.arange(len(order))[:, None], order
    features, parents, chances = ranking.features, ranking.parent[both], ranking.chances[both]
    is_pointed_at = (
        features["addresses its author"]
        | features["also names its author"]
        | (features["quote: share of the best match"] > 0.3)
    )[both]
    authors = ranking.posts.author[parents]
    one_author = authors[:, 0] == authors[:, 1]
    columns = np.column_stack(
        [
            np.ones(len(order)),
            np.log(chances + 1e-3),
            one_author,
            is_pointed_at.all(axis=1) & ~one_author,
            is_pointed_at.all(axis=1) & one_author,
            features["same author"][both],
            features["stems: share of this message"][both],
            features["this author already replied to it"][both],
            features["candidate: question mark"][both],
            features["this message: length"],
        ]
    )
    return columns * ((order > 0) & (parents >= 0)).all(axis=1, keepdims=True)


def _clues(ranking: Ranking) -> dict[str, np.ndarray]:
    """The reasons that can be given, the most telling first."""
    f = ranking.features
    starts, is_own = f["starts a conversation"], f["same author"]
    is_question = f["candidate: question mark"] > 0
    return {
        "is the first message": starts & (f["messages so far"] == 0),
        "asks a new question": starts & is_question,
        "opens a new topic": starts,
        "quotes it": (f["quote: share of the best match"] > 0.3) & (f["quote: amount shared"] > 1),
        "addresses its author": f["addresses its author"] | f["also names its author"],
        "credits its author": f["credits its author with a quote"],
        "repeats its words": f["echo: amount shared"] > 1.3,
        "follows up their own message": is_own,
        "that message addressed this author": f["it addressed this author"],
        "that message answered this author": (f["it replies to this author"] > 0.5) & ~is_own,
        "follows its question": is_question & ~is_own & ~starts,
        "shares rare words": f["rare words: share of this message"] > 0.3,
        "stays in the same conversation": f["same conversation as the author's last"] > 0.6,
        "comes right after it": f["comes just before"],
        "responds to the first post": f["is the first post"],
    }


@cache
def _reason(code: int, names: tuple[str, ...]) -> str:
    given = [name for n, name in enumerate(names) if code >> n & 1]
    starts = "opens a new topic" in given
    return ", ".join(given[: 1 if starts else 2]) or "no direct clue"
