"""The candidate parents of each message, and the clues that tie a message to a candidate.

`child` is a column of rows and `parent` has a row of candidates for each: first the message
itself, which stands for starting a conversation, then earlier rows, padded with -1.
"""

import numpy as np
from scipy.sparse import csr_array

from threadwise.links.message_features import FAR, Features, delay, distance, log
from threadwise.links.overlap import Overlap, cells, strongest
from threadwise.links.posts import Posts

WINDOW = 36


def candidates(posts: Posts) -> np.ndarray:
    """For each ranked row: the latest messages, and any further back that a clue points to."""
    rows, last = posts.rows, posts.own_last
    far = np.column_stack(
        [
            posts.root,
            last,
            last[last],
            posts.addressee_last,
            last[posts.addressee_last],
            last[last[posts.addressee_last]],
            posts.last_named,
            posts.told.before(posts.pair(posts.to, posts.author), rows),
            posts.spoke.before(posts.also_to, rows),
            posts.spoke.before(posts.cited, rows),
            strongest(posts.quotes["quote"].shared, 2, WINDOW),
            strongest(posts.quotes["echo"].shared, 1, WINDOW),
            strongest(posts.words["stems"].shared, 3, WINDOW),
        ]
    )[posts.ranked]
    child = posts.ranked[:, None]
    far = np.sort(np.where(child - far > WINDOW, far, -1))[:, ::-1]
    far[:, 1:][far[:, 1:] == far[:, :-1]] = -1
    far = np.sort(far)[:, ::-1][:, :10]
    return np.hstack([posts.shifted(child, -np.arange(WINDOW + 1)), far])


def quick_features(posts: Posts, child: np.ndarray, parent: np.ndarray) -> Features:
    """The clues that are cheap enough to work out for every candidate."""
    me, them, earlier = posts.author[child], posts.author[parent], parent != child
    to, their_to, their_next = posts.to[child], posts.to[parent], posts.own_next[parent]
    is_their_last = (their_next < 0) | (their_next >= child)
    return {
        "starts a conversation": ~earlier,
        "distance": distance(child, parent),
        "comes just before": child - parent == 1,
        "time gap": delay(posts, child, parent),
        "is the first post": earlier & (parent == posts.root[child]),
        "same author": earlier & (me == them),
        "is the author's last message": parent == posts.own_last[child],
        "comes after the author's last message": parent > posts.own_last[child],
        "is its author's last message": is_their_last,
        "addresses its author": to == them,
        "also names its author": posts.also_to[child] == them,
        "credits its author with a quote": posts.cited[child] == them,
        "it addressed this author": (their_to == me) | (posts.also_to[parent] == me),
        "it was the last to address this author": parent == posts.last_named[child],
        "it addressed someone else": (their_to >= 0) & (their_to != me),
        "both address the same person": earlier & (to >= 0) & (to == their_to),
        "the author's last addressed its author": posts.to[posts.own_last[child]] == them,
        "the author's next addresses its author": posts.to[posts.own_next[child]] == them,
        "its author last addressed this author": posts.author[posts.last_named[child]] == them,
        **_shares("stems", posts.words["stems"], child, parent),
        **_shares("quote", posts.quotes["quote"], child, parent),
        **_shares("echo", posts.quotes["echo"], child, parent),
    }


def close_features(posts: Posts, child: np.ndarray, parent: np.ndarray) -> Features:
    """The dearer clues, for the shortlist."""
    me, them = posts.author[child], posts.author[parent]
    mine, theirs = posts.pair(me, them), posts.pair(them, me)
    i_told, they_told = posts.told.before(mine, child), posts.told.before(theirs, child)
    their_next, their_last = posts.spoke.after(them, child), posts.spoke.before(them, child)
    recent = np.maximum(child - FAR // 2, 0)
    stems, own_last = posts.words["stems"].shared, posts.own_last[child]
    topics = posts.topics[parent]
    features = {
        "its author's messages in between": log(posts.spoke.count(them, parent, child)),
        "this author's messages in between": log(posts.spoke.count(me, parent, child)),
        "its author was addressed in between": log(posts.named.count(them, parent, child)),
        "this author was addressed in between": log(posts.named.count(me, parent, child)),
        "messages since this author addressed its author": distance(child, i_told),
        "messages since its author addressed this author": distance(child, they_told),
        "this author addressed its author in between": i_told > parent,
        "its author addressed this author in between": they_told > parent,
        "how often this author addressed its author": log(posts.told.count(mine, recent, child)),
        "how often its author addressed this author": log(posts.told.count(theirs, recent, child)),
        "messages until this author addresses its author": _soon(
            posts.told.after(mine, child), child
        ),
        "messages until its author addresses this author": _soon(
            posts.told.after(theirs, child), child
        ),
        "messages until its author speaks": _soon(their_next, child),
        "messages since its author spoke": distance(child, their_last),
        "its author next addresses someone else": (posts.to[their_next] >= 0)
        & (posts.to[their_next] != me),
        "it comes just after the author's last": distance(parent, own_last),
        "time from the author's last": delay(posts, parent, own_last),
        "its author addressed the same person before": (posts.to[child] >= 0)
        & (posts.to[posts.own_last[parent]] == posts.to[child]),
        "it addressed whom the author last addressed": (posts.to[parent] >= 0)
        & (posts.to[own_last] == posts.to[parent]),
        "words shared with the author's last": _either_way(stems, parent, own_last),
        "words shared with the author's next": _either_way(stems, parent, posts.own_next[child]),
        "words shared with its author's next": _either_way(stems, child, their_next),
        "words shared with its author's previous": _either_way(
            stems, child, posts.own_last[parent]
        ),
        "words shared with the first post": _either_way(stems, child, posts.root[child]),
        "same topic as the first post": dot(posts.topics[posts.root[child]], posts.topics[child]),
        "same topic": dot(topics, posts.topics[child]),
        "same topic as the author's last": dot(topics, posts.topics[own_last]),
        "same topic as the author's next": dot(topics, posts.topics[posts.own_next[child]]),
    }
    for name in ("words", "rare words"):
        features |= _shares(name, posts.words[name], child, parent)
    for name in ("quote within a quote", "its quotes requoted", "same quote"):
        features |= _shares(name, posts.quotes[name], child, parent)
    copied = sum(
        cells(posts.quotes[name].shared, child, parent)
        for name in ("quote", "echo", "quote within a quote")
    )
    is_copied = copied > np.minimum(8, 0.3 * posts.quotes["quote"].as_parent[parent])
    latest = np.where(is_copied, parent, -2).max(axis=1, keepdims=True)
    return features | {"is the latest message quoted": parent == latest}


def dot(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.einsum("...d,...d->...", vectors, others)


def _shares(name: str, overlap: Overlap, child: np.ndarray, parent: np.ndarray) -> Features:
    shared = cells(overlap.shared, child, parent)
    return {
        f"{name}: amount shared": log(shared),
        f"{name}: share of this message": np.sqrt(shared / (overlap.as_child[child] + 1)),
        f"{name}: share of the candidate": np.sqrt(shared / (overlap.as_parent[parent] + 1)),
        f"{name}: share of the best match": shared / (shared.max(axis=1, keepdims=True) + 0.5),
    }


def _either_way(shared: csr_array, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return log(cells(shared, np.maximum(one, other), np.minimum(one, other)))


def _soon(later: np.ndarray, child: np.ndarray) -> np.ndarray:
    return np.minimum(distance(later, child), np.float32(np.log(25)))
