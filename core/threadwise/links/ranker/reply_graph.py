"""The reply graph found so far, in which links are probabilities, and the clues that it gives.

No clue for a message depends on that message's own link, so a known link never votes for itself.
"""

from functools import reduce

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve_triangular

from threadwise.links.ranker.features import NEARBY, Features, dot, log
from threadwise.links.ranker.posts import Posts
from threadwise.links.ranker.timeline import Timeline
from threadwise.links.ranker.words import unit_rows

LATEST = 12  # Messages that show which conversations are going on.
LIKELY = 3  # The links of each message that are kept.
SLOTS = 61  # Conversations are told apart by their first message's position, modulo this.


class ChanceGraph:
    """Each row's likeliest parents and their chances. Known links are certain."""

    def __init__(
        self, posts: Posts, parent: np.ndarray, chances: np.ndarray, known: np.ndarray
    ) -> None:
        size = posts.size
        best = np.argsort(-chances[:, 1:], axis=1)[:, :LIKELY] + 1
        self.parents = np.full((size, LIKELY), -1)
        self.chances = np.zeros((size, LIKELY), np.float32)
        self.starts = np.zeros(size, np.float32)
        self.parents[posts.ranked] = np.take_along_axis(parent, best, 1)
        self.chances[posts.ranked] = np.take_along_axis(chances, best, 1)
        self.starts[posts.ranked] = chances[:, 0]

        rows = np.flatnonzero(known[:, 0] >= 0)
        given = known[rows, :LIKELY]
        replies = (given >= 0) & (given != rows[:, None])
        self.parents[rows] = np.where(replies, given, -1)
        self.chances[rows] = replies / np.maximum(replies.sum(axis=1, keepdims=True), 1)
        self.starts[rows] = ~replies.any(axis=1)

        places = np.repeat(posts.rows, LIKELY), self.parents.ravel() % size
        self.matrix = csr_array((self.chances.ravel(), places), shape=(size, size))
        self.conversations = self._conversations(posts)

    def _conversations(self, posts: Posts) -> np.ndarray:
        """Each row's chances of belonging to each conversation: C = starts + links @ C."""
        total = self.starts + self.chances.sum(axis=1)
        own = np.zeros((posts.size, SLOTS), np.float32)
        own[posts.rows, posts.position % SLOTS] = np.where(total > 0, self.starts, 1)
        own[-1] = 0
        scale = 1 / np.where(total > 0, total, 1)[:, None]
        system = eye_array(posts.size, dtype=np.float32) - self.matrix * scale
        # SciPy solves a system that is stored by column in under half the time.
        solved = spsolve_triangular(system.tocsc(), own * scale, unit_diagonal=True)
        return np.ascontiguousarray(solved, np.float32)

    def link(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        return self.expected(np.arange(len(self.starts)), child, parent)

    def expected(self, values: np.ndarray, child: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The chance that the child's parent has the wanted value, such as an author."""
        links = zip(self.chances.T, values[self.parents.T], strict=True)
        each = (chance[child] * (value[child] == wanted) for chance, value in links)
        return reduce(np.add, each)


class LinkCounter:
    """Counts a graph's links by a key that each has, such as its parent."""

    def __init__(self, graph: ChanceGraph, keys: np.ndarray) -> None:
        is_link = (graph.chances > 0) & (keys >= 0)
        keys, rows = keys[is_link], np.nonzero(is_link)[0]
        self.links = Timeline(keys, rows)
        (places,) = self.links.places(keys, rows)
        self.totals = np.append(0, np.bincount(places, graph.chances[is_link]).cumsum())

    def __call__(self, key: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The log of the expected number of links with that key from rows in [start, stop)."""
        first, last = self.links.places(key, start, stop)
        return log(np.maximum(self.totals[last] - self.totals[first], 0))


def graph_features(
    posts: Posts, graph: ChanceGraph, child: np.ndarray, parent: np.ndarray
) -> Features:
    author, size = posts.author, posts.size
    me, them = author[child], author[parent]
    earlier = parent != child
    before = np.where(earlier, parent, -1)  # Looking up a start would show the child's own link.
    own_last, own_next = posts.own_last[child], posts.own_next[child]
    their_next = posts.by_author.after(them, child)
    after, soon = child + 1, np.minimum(child + 25, size)
    recent = np.maximum(child - 60, 0)
    to_parent = LinkCounter(graph, graph.parents)
    by_author = LinkCounter(graph, author[:, None] * size + graph.parents % size)
    between_authors = LinkCounter(graph, author[:, None] * size + author[graph.parents])
    features = {
        "it starts a conversation": graph.starts[before],
        "the author's last started a conversation": graph.starts[own_last],
        "it replies to the author's last": graph.link(before, own_last),
        "it replies to this author": graph.expected(author, before, me),
        "it replies to its own author": graph.expected(author, before, them),
        "it replies to the addressee": graph.expected(author, before, posts.addressee[child]),
        "it replies to the first post": graph.link(before, posts.first_post[child]),
        "the author's last replies to it": graph.link(own_last, before),
        "the author's last replies to its author": graph.expected(author, own_last, them),
        "the author's next replies to it": graph.link(own_next, parent),
        "the author's next replies to this": graph.link(own_next, child),
        "the author's next replies to its author": graph.expected(author, own_next, them),
        "its author's next replies to this": graph.link(their_next, child),
        "its author's next replies to it": graph.link(their_next, parent),
        "the previous message replies to it": graph.link(posts.shifted(child, -1), before),
        "the next message replies to it": graph.link(posts.shifted(child, 1), parent),
        "its replies so far": to_parent(parent, parent, child),
        "its later replies": to_parent(parent, after, soon),
        "replies to this": to_parent(child, after, soon),
        "this author already replied to it": by_author(me * size + parent, parent, child),
        "its author already followed it up": by_author(them * size + parent, parent, child),
        "its author replies to this": by_author(them * size + child, after, soon),
        "this author's replies to its author": between_authors(me * size + them, recent, child),
        "its author's replies to this author": between_authors(them * size + me, recent, child),
    }
    features |= _habit_features(posts, graph, child)
    features |= _conversation_features(posts, graph, child, before)
    return features | _topic_features(posts, graph, child, before)


def _habit_features(posts: Posts, graph: ChanceGraph, child: np.ndarray) -> Features:
    """How the latest messages, and this author's, have been linked."""
    rows, last = posts.rows, posts.own_last
    start = np.minimum(np.maximum(child - NEARBY, posts.first_post[child] + 2), child)
    habits = {
        "start conversations": graph.starts,
        "reply to the first post": graph.link(rows, posts.first_post),
        "reply to the previous message": graph.link(rows, rows - 1),
        "follow up their own message": graph.expected(posts.author, rows, posts.author),
    }
    features = {}
    for name, habit in habits.items():
        totals = np.append(0, habit.cumsum(dtype=float))
        features[f"share that {name}"] = (totals[child] - totals[start]) / (child - start + 2)
        own = habit[last[child]] + habit[last[last[child]]] + habit[last[last[last[child]]]]
        features[f"the author's last three {name}"] = own
    return features


def _conversation_features(
    posts: Posts, graph: ChanceGraph, child: np.ndarray, parent: np.ndarray
) -> Features:
    member, rows = graph.conversations, child[:, 0]
    own_last, previous = posts.own_last[rows], posts.shifted(rows, -1)
    stems, rare_words = (posts.shared_words[name].shared for name in ("stems", "rare words"))
    pulls = {
        "same conversation as the author's last": member[own_last],
        "same conversation as the author's last but one": member[posts.own_last[own_last]],
        "same conversation as the addressee's last": member[posts.addressee_last[rows]],
        "same conversation as the last to name this author": member[posts.last_to_author[rows]],
        "same conversation as the previous message": member[previous],
        "its conversation's share of recent messages": _latest(posts, child) @ member,
        "words shared with its conversation": log((stems @ member)[rows]),
        "rare words shared with its conversation": log((rare_words @ member)[rows]),
    }
    theirs = member.take(parent, axis=0)
    together = theirs @ np.stack(list(pulls.values()), axis=1).transpose(0, 2, 1)
    features = {name: together[..., n] for n, name in enumerate(pulls)}
    rivals = theirs @ theirs.transpose(0, 2, 1)
    is_later = parent[:, None, :] > parent[:, :, None]
    later = dot(rivals, is_later.astype(np.float32))
    return features | {"later candidates in its conversation": log(later)}


def _topic_features(
    posts: Posts, graph: ChanceGraph, child: np.ndarray, parent: np.ndarray
) -> Features:
    context, rows = posts.topics, child[:, 0]
    for _ in range(3):
        context = posts.topics + 0.8 * (graph.matrix @ context)
    context = unit_rows(context)
    theirs, mine = context.take(parent, axis=0), context[posts.own_last[rows]]
    return {
        "same topic as its conversation": np.matvec(theirs, posts.topics[rows]),
        "its conversation's topic is the author's": np.matvec(theirs, mine),
    }


def _latest(posts: Posts, child: np.ndarray) -> csr_array:
    """The matrix that averages the LATEST rows before each child."""
    latest = posts.shifted(child, -np.arange(1, LATEST + 1)).ravel() % posts.size
    weights = np.full(len(latest), 1 / LATEST, np.float32)
    return csr_array(
        (weights, latest, LATEST * np.arange(len(child) + 1)), (len(child), posts.size)
    )
