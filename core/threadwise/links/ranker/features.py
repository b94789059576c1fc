"""Clues in one message, in its surroundings, and in its ties to each candidate parent.

`child` is a column of rows and `parent` has a row of candidates for each: first the message
itself, which stands for starting a conversation, then earlier rows, padded with -1. Model files
know a clue by its name, so one that comes to mean something else needs a new name.
"""

import numpy as np
from scipy.sparse import csr_array

from threadwise.links.ranker.posts import Naming, Posts
from threadwise.links.ranker.words import CUES, Overlap, cells, strongest

Features = dict[str, np.ndarray]

# The discourse clues that Wang et al. taught their annotators, and a few that chat adds.
MARKERS = {
    "response marker": "agree agreed disagree response exactly indeed true right wrong correct",
    "answer marker": "yes yeah yep yup no nope nah ok okay k sure oh ah",
    "addition marker": "also still too besides moreover furthermore then",
    "subtopic phrase": "about regarding btw anyway",
    "question mark": "? ？",
    "thanks": "thanks thank thx ty cheers",
    "greeting": "hi hello hey anyone anybody someone guys",
    "second person": "you your u",
    "first person": "i my me",
    "web link": "http https www",
}
WINDOW = 36  # So many of the latest messages are always candidates.
NEARBY = 40
FAR = 200


def log(values: np.ndarray) -> np.ndarray:
    return np.log1p(values, dtype=np.float32)


def distance(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The log of the number of rows between two, as if FAR apart where one is missing."""
    return log(np.minimum(abs(later - earlier) + FAR * ((later < 0) | (earlier < 0)), FAR))


def delay(posts: Posts, later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The log of the minutes between two rows, or -1 where either has no time."""
    minutes = log(abs(posts.minute[later] - posts.minute[earlier]))
    return np.where(np.isnan(minutes), np.float32(-1), minutes)


def message_features(posts: Posts) -> Features:
    """What a message is like, which matters both as a reply and as a parent."""
    tokens, rows = posts.tokens, posts.rows
    is_first, is_last = tokens.places == 0, tokens.places == tokens.lengths[tokens.rows] - 1
    words = tokens.total(tokens.is_word)
    recent = np.maximum(rows - NEARBY, posts.first_post)
    return {
        "length": log(words),
        "share of uncommon words": tokens.total(posts.is_uncommon) / (words + 1),
        "opens with a command sign": tokens.total(is_first & tokens.among("!")),
        "opens with punctuation": tokens.total(is_first & ~tokens.is_word),
        "ends with a question mark": tokens.total(is_last & tokens.among("? ？")),
        "ends with a word": tokens.total(is_last & tokens.is_word),
        **{name: log(tokens.total(tokens.among(words))) for name, words in MARKERS.items()},
        **{f"sounds like {cue}": posts.cues[:, n] for n, cue in enumerate(CUES)},
        "length of quotes": log(posts.shared_quotes["quote"].as_child),
        "names someone": posts.addressee >= 0,
        "opens with a name": posts.naming == Naming.AT_THE_START,
        "ends with a name": posts.naming == Naming.AT_THE_END,
        "opens with a stranger's name": posts.naming == Naming.A_STRANGER,
        "names two people": posts.also_named >= 0,
        "author has just arrived": posts.has_arrived,
        "author is a bot": posts.is_bot,
        "author is new": posts.own_last < 0,
        "author wrote the first post": posts.author == posts.author[posts.first_post],
        "author's recent messages": log(posts.by_author.count(posts.author, recent, rows)),
        "author was recently named": log(posts.by_addressee.count(posts.author, recent, rows)),
        "messages since the author's last": distance(rows, posts.own_last),
        "time since the author's last": delay(posts, rows, posts.own_last),
        "messages until the author's next": distance(posts.own_next, rows),
        "messages since the author was named": distance(rows, posts.last_to_author),
        "messages until the author is named": distance(
            posts.by_addressee.after(posts.author, rows), rows
        ),
        "pause before": delay(posts, rows, posts.shifted(rows, -1)),
        "pause after": delay(posts, posts.shifted(rows, 1), rows),
    }


def setting_features(posts: Posts, messages: Features) -> Features:
    """What the stream is like around a message. This is how a model tells chat from forum."""
    rows = posts.rows
    start = np.maximum(rows - NEARBY, posts.first_post)
    stop = np.minimum(rows + 10, np.searchsorted(posts.first_post, posts.first_post, "right"))

    def nearby(values: np.ndarray) -> np.ndarray:
        totals = np.append(0, np.cumsum(values, dtype=float))
        return (totals[stop] - totals[start]) / (stop - start)

    pauses = messages["pause before"]
    return {
        "messages so far": log(np.minimum(rows - posts.first_post, 100)),
        "messages in the stream": log(np.minimum(posts.stream_size, 400)),
        "usual pause": nearby(np.maximum(pauses, 0)),
        "share with times": nearby(~np.isnan(posts.minute)),
        "usual length": nearby(messages["length"]),
        "share that quote": nearby(messages["length of quotes"] > 0),
        "share that open with a name": nearby(messages["opens with a name"]),
        "share by new authors": nearby(messages["author is new"]),
        "usual wait between turns": nearby(messages["messages since the author's last"]),
        "usual share of uncommon words": nearby(messages["share of uncommon words"]),
        "messages since the addressee's last": distance(rows, posts.addressee_last),
        "named since the author's last": posts.last_to_author > posts.own_last,
        "author's last named someone": posts.addressee[posts.own_last] >= 0,
        "author's last named the same person": (posts.addressee[posts.own_last] == posts.addressee)
        & (posts.addressee >= 0),
        "author's next names someone": posts.addressee[posts.own_next] >= 0,
        "has an attribution line": posts.credited >= 0,
    }


def candidates(posts: Posts) -> np.ndarray:
    """For each ranked row: the latest messages, and any further back that a clue points to."""
    rows, last = posts.rows, posts.own_last
    far = np.column_stack(
        [
            posts.first_post,
            last,
            last[last],
            posts.addressee_last,
            last[posts.addressee_last],
            last[last[posts.addressee_last]],
            posts.last_to_author,
            posts.by_pair.before(posts.pair(posts.addressee, posts.author), rows),
            posts.by_author.before(posts.also_named, rows),
            posts.by_author.before(posts.credited, rows),
            strongest(posts.shared_quotes["quote"].shared, 2, WINDOW),
            strongest(posts.shared_quotes["echo"].shared, 1, WINDOW),
            strongest(posts.shared_words["stems"].shared, 3, WINDOW),
        ]
    )[posts.ranked]
    child = posts.ranked[:, None]
    far = np.sort(np.where(child - far > WINDOW, far, -1))[:, ::-1]
    far[:, 1:][far[:, 1:] == far[:, :-1]] = -1
    far = np.sort(far)[:, ::-1][:, :10]
    # Stored by column, as the features then are: NumPy is slow along rows as short as these.
    return np.asfortranarray(np.hstack([posts.shifted(child, -np.arange(WINDOW + 1)), far]))


def quick_features(posts: Posts, child: np.ndarray, parent: np.ndarray) -> Features:
    """The clues that are cheap enough to work out for every candidate."""
    me, them, earlier = posts.author[child], posts.author[parent], parent != child
    to, their_to, their_next = (
        posts.addressee[child],
        posts.addressee[parent],
        posts.own_next[parent],
    )
    is_their_last = (their_next < 0) | (their_next >= child)
    return {
        "starts a conversation": ~earlier,
        "distance": distance(child, parent),
        "comes just before": child - parent == 1,
        "time gap": delay(posts, child, parent),
        "is the first post": earlier & (parent == posts.first_post[child]),
        "same author": earlier & (me == them),
        "is the author's last message": parent == posts.own_last[child],
        "comes after the author's last message": parent > posts.own_last[child],
        "is its author's last message": is_their_last,
        "addresses its author": to == them,
        "also names its author": posts.also_named[child] == them,
        "credits its author with a quote": posts.credited[child] == them,
        "it addressed this author": (their_to == me) | (posts.also_named[parent] == me),
        "it was the last to address this author": parent == posts.last_to_author[child],
        "it addressed someone else": (their_to >= 0) & (their_to != me),
        "both address the same person": earlier & (to >= 0) & (to == their_to),
        "the author's last addressed its author": posts.addressee[posts.own_last[child]] == them,
        "the author's next addresses its author": posts.addressee[posts.own_next[child]] == them,
        "its author last addressed this author": posts.author[posts.last_to_author[child]] == them,
        **_shares("stems", posts.shared_words["stems"], child, parent),
        **_shares("quote", posts.shared_quotes["quote"], child, parent),
        **_shares("echo", posts.shared_quotes["echo"], child, parent),
    }


def close_features(posts: Posts, child: np.ndarray, parent: np.ndarray) -> Features:
    """The dearer clues, for the shortlist."""
    me, them = posts.author[child], posts.author[parent]
    mine, theirs = posts.pair(me, them), posts.pair(them, me)
    i_told, they_told = posts.by_pair.before(mine, child), posts.by_pair.before(theirs, child)
    their_next, their_last = posts.by_author.after(them, child), posts.by_author.before(them, child)
    recent = np.maximum(child - FAR // 2, 0)
    stems, own_last = posts.shared_words["stems"].shared, posts.own_last[child]
    topics, rows = posts.topics.take(parent, axis=0), child[:, 0]
    features = {
        "its author's messages in between": log(posts.by_author.count(them, parent, child)),
        "this author's messages in between": log(posts.by_author.count(me, parent, child)),
        "its author was addressed in between": log(posts.by_addressee.count(them, parent, child)),
        "this author was addressed in between": log(posts.by_addressee.count(me, parent, child)),
        "messages since this author addressed its author": distance(child, i_told),
        "messages since its author addressed this author": distance(child, they_told),
        "this author addressed its author in between": i_told > parent,
        "its author addressed this author in between": they_told > parent,
        "how often this author addressed its author": log(posts.by_pair.count(mine, recent, child)),
        "how often its author addressed this author": log(
            posts.by_pair.count(theirs, recent, child)
        ),
        "messages until this author addresses its author": _soon(
            posts.by_pair.after(mine, child), child
        ),
        "messages until its author addresses this author": _soon(
            posts.by_pair.after(theirs, child), child
        ),
        "messages until its author speaks": _soon(their_next, child),
        "messages since its author spoke": distance(child, their_last),
        "its author next addresses someone else": (posts.addressee[their_next] >= 0)
        & (posts.addressee[their_next] != me),
        "it comes just after the author's last": distance(parent, own_last),
        "time from the author's last": delay(posts, parent, own_last),
        "its author addressed the same person before": (posts.addressee[child] >= 0)
        & (posts.addressee[posts.own_last[parent]] == posts.addressee[child]),
        "it addressed whom the author last addressed": (posts.addressee[parent] >= 0)
        & (posts.addressee[own_last] == posts.addressee[parent]),
        "words shared with the author's last": _either_way(stems, parent, own_last),
        "words shared with the author's next": _either_way(stems, parent, posts.own_next[child]),
        "words shared with its author's next": _either_way(stems, child, their_next),
        "words shared with its author's previous": _either_way(
            stems, child, posts.own_last[parent]
        ),
        "words shared with the first post": _either_way(stems, child, posts.first_post[child]),
        "same topic as the first post": dot(
            posts.topics[posts.first_post[child]], posts.topics[child]
        ),
        "same topic": np.matvec(topics, posts.topics[rows]),
        "same topic as the author's last": np.matvec(topics, posts.topics[posts.own_last[rows]]),
        "same topic as the author's next": np.matvec(topics, posts.topics[posts.own_next[rows]]),
    }
    for name in ("words", "rare words"):
        features |= _shares(name, posts.shared_words[name], child, parent)
    for name in ("quote within a quote", "its quotes requoted", "same quote"):
        features |= _shares(name, posts.shared_quotes[name], child, parent)
    copied = sum(
        cells(posts.shared_quotes[name].shared, child, parent)
        for name in ("quote", "echo", "quote within a quote")
    )
    is_copied = copied > np.minimum(8, 0.3 * posts.shared_quotes["quote"].as_parent[parent])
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
