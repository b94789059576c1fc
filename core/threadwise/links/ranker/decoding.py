"""From a batch of posts to suggestions: the passes, the decision rule and the reasons.

A quick pass scores every candidate. Closer ones look at the shortlist, and each of those sees the
reply graph that the pass before it found.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from threadwise.domain.suggestion import Candidate, LinkSuggestion
from threadwise.garbage import rare_collections
from threadwise.links.ranker.features import (
    Features,
    candidates,
    close_features,
    message_features,
    quick_features,
    setting_features,
)
from threadwise.links.ranker.network import Network, product, softmax
from threadwise.links.ranker.posts import Posts
from threadwise.links.ranker.reply_graph import ChanceGraph, graph_features

SHOWN = 5
UNLIKELY = 0.005  # Past the first three, candidates below this chance are not shown.
SHORTLIST = 10
QUICK_OWN = (
    "sounds like an opening",
    "sounds like a follow-up to one's own message",
    "length",
    "names someone",
    "author is new",
    "author is a bot",
    "length of quotes",
)
QUICK_THEIRS = (
    "sounds like something that others answer",
    "sounds like an opening",
    "length",
    "question mark",
    "opens with a command sign",
    "author is new",
)
QUICK_SETTING = (
    "messages in the stream",
    "usual pause",
    "usual length",
    "share by new authors",
    "messages so far",
)
ROWS_AT_ONCE = 4_000  # Candidates. Their features then stay in the processor's cache.


class Ranking:
    """The state between passes: `parent` holds the candidates of each of `posts.ranked`.

    If `informed`, the reply graph takes the known links as certain.

    A feature's shape says what it depends on. It is shaped like `parent` if on both messages, is
    one column if only on the reply, and has a value for each of `posts.rows` if only on the parent.
    """

    def __init__(self, posts: Posts, *, informed: bool) -> None:
        self.posts = posts
        self.known = posts.known if informed else np.full_like(posts.known, -1)
        self.child, self.parent = posts.ranked[:, None], candidates(posts)
        self.messages = {n: v.astype(np.float32) for n, v in message_features(posts).items()}
        self.setting = setting_features(posts, self.messages)
        self.features = quick_features(posts, self.child, self.parent)
        self._add_messages(QUICK_OWN, QUICK_THEIRS, QUICK_SETTING)
        self.scores: list[np.ndarray] = []  # Of each network that has seen the shortlist.
        self.passes = 0

    @property
    def chances(self) -> np.ndarray:
        return softmax(self.mean_scores)

    @property
    def mean_scores(self) -> np.ndarray:
        return reduce(np.add, self.scores) / len(self.scores)

    def inputs(self, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """The named features as one array, to train on: messages x candidates x features."""
        parent, features = self.parent[rows], (self.features[name] for name in names)
        layers = [x[parent] if x.ndim == 1 else x[rows] for x in features]
        return _stacked(layers, parent.shape)

    def score(self, networks: Sequence[Network], names: Sequence[str]) -> None:
        """Run one pass. Its networks read the first of `names`, as many as they have inputs."""
        features = [self.features[name] for name in names[: len(networks[0].mean)]]
        scores = [np.empty_like(self.parent, np.float32) for _ in networks]
        for number, rows, sums in _first_sums(networks, features, self.parent):
            scores[number][rows] = networks[number].forward(sums, self.parent[rows] >= 0)[-1]
        self.scores += scores
        self.passes += 1

    def look_closer(self) -> None:
        """Work out the features of the next pass."""
        chances = self.chances
        graph = ChanceGraph(self.posts, self.parent, chances, self.known)
        if self.passes == 1:
            self._shortlist(chances)
        self.features |= graph_features(self.posts, graph, self.child, self.parent)

    def _shortlist(self, chances: np.ndarray) -> None:
        order = np.argsort(-self.scores.pop()[:, 1:], axis=1, kind="stable")[:, : SHORTLIST - 1] + 1
        places = np.pad(order, ((0, 0), (1, 0))).T * len(order) + np.arange(len(order))

        def kept(values: np.ndarray) -> np.ndarray:
            return values.T.take(places).T if values.shape == chances.shape else values

        self.parent = kept(self.parent)
        self.features = {name: kept(values) for name, values in self.features.items()}
        self.features["first impression"] = np.log(kept(chances) + 1e-3)
        self.features |= close_features(self.posts, self.child, self.parent)
        self._add_messages(tuple(self.messages), tuple(self.messages), tuple(self.setting))

    def _add_messages(
        self, own: Sequence[str], theirs: Sequence[str], setting: Sequence[str]
    ) -> None:
        added: Features = {f"this message: {name}": self.messages[name][self.child] for name in own}
        added |= {f"candidate: {name}": self.messages[name] for name in theirs}
        self.features |= added | {name: self.setting[name][self.child] for name in setting}


def _first_sums(
    networks: Sequence[Network], features: Sequence[np.ndarray], parent: np.ndarray
) -> Iterator[tuple[int, slice, np.ndarray]]:
    """A network's number, some rows of `parent`, and their sums for `Network.forward`.

    Half of the features depend on one message alone, and are weighed once, not once a pair. Those
    that never hold, as the clues from quotes in a chat, are not weighed at all.
    """
    of_parent = [n for n, x in enumerate(features) if x.ndim == 1]
    of_child = [n for n, x in enumerate(features) if x.shape == (len(parent), 1)]
    of_pair = [n for n, x in enumerate(features) if x.shape == parent.shape and x.any()]
    parents = np.array([features[n] for n in of_parent], np.float32).T
    children = np.array([features[n][:, 0] for n in of_child], np.float32).T
    layers = [
        (weights[of_pair], children @ weights[of_child] + bias, parents @ weights[of_parent])
        for weights, bias in map(Network.first_layer, networks)
    ]
    step = ROWS_AT_ONCE // parent.shape[1]
    for start in range(0, len(parent), step):
        rows = slice(start, start + step)
        pairs = _stacked([features[n][rows].T for n in of_pair], parent[rows].T.shape)
        for number, (weights, from_child, from_parent) in enumerate(layers):
            sums = product(pairs, weights)
            sums += from_child[rows]
            sums += from_parent.take(parent[rows].T, axis=0)
            yield number, rows, sums


def _stacked(features: Sequence[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """The features, broadcast to `shape`, along a new last axis."""
    stacked = np.empty((len(features), *shape), np.float32)
    for layer, values in zip(stacked, features, strict=True):
        layer[:] = values
    return stacked.transpose(1, 2, 0)


class DecisionRule(NamedTuple):
    """How scores become suggestions. The defaults, which format 1 files imply, suit Ubuntu dev.

    Its training links have one annotator, who starts more conversations than the adjudicated ones
    do; and a first candidate that is only one of two parents still needs correcting.
    """

    second_parent: np.ndarray = np.zeros(0)  # Weighs `runner_up_features`. Empty if not learnt.
    second_parent_odds: float = -1.5  # The log odds from which a second parent is suggested.
    start_penalty: float = 0.5  # Taken from the score for starting a conversation.
    temperature: float = 1.1


@rare_collections()
def suggestions(ranking: Ranking, rule: DecisionRule) -> list[LinkSuggestion]:
    """One for each asked row: its best candidate, and perhaps the runner-up, with reasons."""
    asked = ranking.posts.is_asked[ranking.posts.ranked]
    scores = ranking.mean_scores
    scores[:, 0] -= rule.start_penalty
    chances, order = softmax(scores / rule.temperature), np.argsort(-scores, axis=1, kind="stable")
    has_second = _has_second(ranking, order[:, :2], rule)
    chosen = np.flatnonzero(asked)[:, None], order[asked, :SHOWN]
    parents = ranking.posts.position[ranking.parent[chosen]]
    shown = (parents >= 0) & ((chances[chosen] > UNLIKELY) | (np.arange(SHOWN) < 3))
    clues = _clues(ranking)
    codes = reduce(np.add, (holds * np.int32(1 << n) for n, holds in enumerate(clues.values())))
    kinds, kind = np.unique(codes[chosen][shown], return_inverse=True)
    reasons = np.array([_reason(code, tuple(clues)) for code in kinds.tolist()], dtype=object)
    named = parents.astype(object)
    named[chosen[1] == 0] = None  # Starts a conversation.
    found = tuple(
        map(
            Candidate,
            named[shown].tolist(),
            chances[chosen][shown].astype(float).round(4).tolist(),
            reasons[kind].tolist(),
        )
    )
    bounds = pairwise([0, *shown.sum(axis=1).cumsum().tolist()])
    picked = [() if best is None else (best,) for best in named[:, 0].tolist()]
    for row in np.flatnonzero(has_second[asked]):
        picked[row] = tuple(sorted(parents[row, :2].tolist()))
    return list(map(LinkSuggestion, picked, (found[start:stop] for start, stop in bounds)))


def _has_second(ranking: Ranking, order: np.ndarray, rule: DecisionRule) -> np.ndarray:
    """Where the regression expects it, or the message plainly turns to two people."""
    features, weights = runner_up_features(ranking, order), rule.second_parent
    chance = np.take_along_axis(ranking.chances, order, 1)[:, 1]
    is_expected = features @ weights > rule.second_parent_odds if weights.any() else False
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
            features["candidate: question mark"][parents],
            features["this message: length"],
        ]
    )
    return columns * ((order > 0) & (parents >= 0)).all(axis=1, keepdims=True)


def _clues(ranking: Ranking) -> dict[str, np.ndarray]:
    """The reasons that can be given, the most telling first."""
    f = ranking.features
    starts, is_own = f["starts a conversation"], f["same author"]
    is_question = f["candidate: question mark"][ranking.parent] > 0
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
