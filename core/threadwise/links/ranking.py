"""The passes of the ranker over one batch: a quick one over every candidate, then closer looks
at the shortlist, each of which sees the reply graph that the pass before it found."""

from collections.abc import Sequence

import numpy as np

from threadwise.links.graph import Graph
from threadwise.links.message_features import Features, message_features, setting_features
from threadwise.links.network import Network, softmax
from threadwise.links.pair_features import candidates, close_features, quick_features
from threadwise.links.posts import Posts
from threadwise.links.thread_features import thread_features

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
    """The state between passes: `parent` holds the candidates of each of `posts.ranked`."""

    def __init__(self, posts: Posts, known: np.ndarray | None = None) -> None:
        self.posts = posts
        self.known = np.full_like(posts.links, -1) if known is None else known
        self.child, self.parent = posts.ranked[:, None], candidates(posts)
        self.messages = {n: v.astype(np.float32) for n, v in message_features(posts).items()}
        self.setting = setting_features(posts, self.messages)
        self.features = quick_features(posts, self.child, self.parent)
        self._add_messages(QUICK_OWN, QUICK_THEIRS, QUICK_SETTING)
        self.scores: list[np.ndarray] = []  # Of each network that has seen the shortlist.
        self.passes = 0

    @property
    def chances(self) -> np.ndarray:
        return softmax(np.mean(self.scores, axis=0))

    def inputs(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The features as one array: messages x candidates x features."""
        stacked = np.empty((len(self.features), *self.parent[rows].shape), np.float32)
        for layer, values in zip(stacked, self.features.values(), strict=True):
            layer[:] = values[rows]
        return stacked.transpose(1, 2, 0)

    def score(self, networks: Sequence[Network]) -> None:
        scores = np.empty((len(networks), *self.parent.shape), np.float32)
        step = ROWS_AT_ONCE // self.parent.shape[1]
        for start in range(0, len(self.parent), step):
            rows = slice(start, start + step)
            inputs, valid = self.inputs(rows), self.parent[rows] >= 0
            for number, network in enumerate(networks):
                scores[number, rows] = network.scores(inputs, valid)
        self.scores += list(scores)
        self.passes += 1

    def look_closer(self) -> None:
        """Work out the features of the next pass."""
        chances = self.chances
        graph = Graph(self.posts, self.parent, chances, self.known)
        if self.passes == 1:
            self._shortlist(chances)
        self.features |= thread_features(self.posts, graph, self.child, self.parent)

    def _shortlist(self, chances: np.ndarray) -> None:
        order = np.argsort(-self.scores.pop()[:, 1:], axis=1, kind="stable")[:, : SHORTLIST - 1] + 1
        kept = np.arange(len(order))[:, None], np.pad(order, ((0, 0), (1, 0)))
        self.parent = self.parent[kept]
        self.features = {n: v[kept] if v.shape[1] > 1 else v for n, v in self.features.items()}
        self.features["first impression"] = np.log(chances[kept] + 1e-3)
        self.features |= close_features(self.posts, self.child, self.parent)
        self._add_messages(tuple(self.messages), tuple(self.messages), tuple(self.setting))

    def _add_messages(
        self, own: Sequence[str], theirs: Sequence[str], setting: Sequence[str]
    ) -> None:
        added: Features = {f"this message: {name}": self.messages[name][self.child] for name in own}
        added |= {f"candidate: {name}": self.messages[name][self.parent] for name in theirs}
        self.features |= added | {name: self.setting[name][self.child] for name in setting}
