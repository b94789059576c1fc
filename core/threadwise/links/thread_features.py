"""Clues from the reply graph found so far.

No clue for a message depends on that message's own link, so a known link never votes for itself.
"""

import numpy as np

from threadwise.links.graph import Graph, Tally
from threadwise.links.lexicon import unit_rows
from threadwise.links.message_features import NEARBY, Features, log
from threadwise.links.pair_features import dot
from threadwise.links.posts import Posts

RECENT = 12


def thread_features(posts: Posts, graph: Graph, child: np.ndarray, parent: np.ndarray) -> Features:
    author, size = posts.author, posts.size
    me, them = author[child], author[parent]
    earlier = parent != child
    before = np.where(earlier, parent, -1)  # Looking up a start would show the child's own link.
    own_last, own_next = posts.own_last[child], posts.own_next[child]
    their_next = posts.spoke.after(them, child)
    after, soon = child + 1, np.minimum(child + 25, size)
    recent = np.maximum(child - 60, 0)
    to_parent = Tally(graph, graph.parents)
    by_author = Tally(graph, author[:, None] * size + graph.parents % size)
    between_authors = Tally(graph, author[:, None] * size + author[graph.parents])
    features = {
        "it starts a conversation": graph.starts[before],
        "the author's last started a conversation": graph.starts[own_last],
        "it replies to the author's last": graph.link(before, own_last),
        "it replies to this author": graph.expected(author, before, me),
        "it replies to its own author": graph.expected(author, before, them),
        "it replies to the addressee": graph.expected(author, before, posts.to[child]),
        "it replies to the first post": graph.link(before, posts.root[child]),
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
    habits = _habit_features(posts, graph, child)
    return features | habits | _conversation_features(posts, graph, child, before)


def _habit_features(posts: Posts, graph: Graph, child: np.ndarray) -> Features:
    """How the latest messages, and this author's, have been linked."""
    rows, last = posts.rows, posts.own_last
    start = np.minimum(np.maximum(child - NEARBY, posts.root[child] + 2), child)
    habits = {
        "start conversations": graph.starts,
        "reply to the first post": graph.link(rows, posts.root),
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
    posts: Posts, graph: Graph, child: np.ndarray, parent: np.ndarray
) -> Features:
    member = graph.conversations
    theirs = member[parent]
    own_last, rows = posts.own_last[child[:, 0]], child[:, 0]
    stems = posts.words["stems"]
    latest = posts.shifted(child, -np.arange(1, RECENT + 1))
    pulls = {
        "same conversation as the author's last": member[own_last],
        "same conversation as the author's last but one": member[posts.own_last[own_last]],
        "same conversation as the addressee's last": member[posts.addressee_last[rows]],
        "same conversation as the last to name this author": member[posts.last_named[rows]],
        "same conversation as the previous message": member[latest[:, 0]],
        "its conversation's share of recent messages": member[latest].mean(axis=1),
        "words shared with its conversation": log(stems.shared[rows] @ member),
        "rare words shared with its conversation": log(
            posts.words["rare words"].shared[rows] @ member
        ),
    }
    together = theirs @ np.stack(list(pulls.values()), axis=2)
    features = {name: together[..., n] for n, name in enumerate(pulls)}
    rivals = theirs @ theirs.transpose(0, 2, 1)
    is_later = parent[:, None, :] > parent[:, :, None]
    context = posts.topics
    for _ in range(3):
        context = posts.topics + 0.8 * (graph.matrix @ context)
    context = unit_rows(context)
    return features | {
        "later candidates in its conversation": log(dot(rivals, is_later.astype(np.float32))),
        "same topic as its conversation": dot(context[parent], posts.topics[child]),
        "its conversation's topic is the author's": dot(
            context[parent], context[own_last][:, None]
        ),
    }
