"""Clues in one message and its surroundings, whatever it may reply to."""

import numpy as np

from threadwise.links.lexicon import CUES
from threadwise.links.people import Naming
from threadwise.links.posts import Posts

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
NEARBY = 40
FAR = 200


def log(values: np.ndarray) -> np.ndarray:
    return np.log1p(values, dtype=np.float32)


def distance(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The log of the number of rows between two, as if FAR apart where one is missing."""
    return log(np.where((later < 0) | (earlier < 0), FAR, np.minimum(abs(later - earlier), FAR)))


def delay(posts: Posts, later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The log of the minutes between two rows, or -1 where either has no time."""
    minutes = log(abs(posts.minute[later] - posts.minute[earlier]))
    return np.where(np.isnan(minutes), np.float32(-1), minutes)


def message_features(posts: Posts) -> Features:
    """What a message is like, which matters both as a reply and as a parent."""
    tokens, rows = posts.tokens, posts.rows
    is_first, is_last = tokens.places == 0, tokens.places == tokens.lengths[tokens.rows] - 1
    words = tokens.total(tokens.is_word)
    recent = np.maximum(rows - NEARBY, posts.root)
    return {
        "length": log(words),
        "share of uncommon words": tokens.total(posts.is_uncommon) / (words + 1),
        "opens with a command sign": tokens.total(is_first & tokens.among("!")),
        "opens with punctuation": tokens.total(is_first & ~tokens.is_word),
        "ends with a question mark": tokens.total(is_last & tokens.among("? ？")),
        "ends with a word": tokens.total(is_last & tokens.is_word),
        **{name: log(tokens.total(tokens.among(words))) for name, words in MARKERS.items()},
        **{f"sounds like {cue}": posts.cues[:, n] for n, cue in enumerate(CUES)},
        "length of quotes": log(posts.quotes["quote"].as_child),
        "names someone": posts.to >= 0,
        "opens with a name": posts.manner == Naming.AT_THE_START,
        "ends with a name": posts.manner == Naming.AT_THE_END,
        "opens with a stranger's name": posts.manner == Naming.A_STRANGER,
        "names two people": posts.also_to >= 0,
        "author has just arrived": posts.arrived,
        "author is a bot": posts.is_bot,
        "author is new": posts.own_last < 0,
        "author wrote the first post": posts.author == posts.author[posts.root],
        "author's recent messages": log(posts.spoke.count(posts.author, recent, rows)),
        "author was recently named": log(posts.named.count(posts.author, recent, rows)),
        "messages since the author's last": distance(rows, posts.own_last),
        "time since the author's last": delay(posts, rows, posts.own_last),
        "messages until the author's next": distance(posts.own_next, rows),
        "messages since the author was named": distance(rows, posts.last_named),
        "messages until the author is named": distance(posts.named.after(posts.author, rows), rows),
        "pause before": delay(posts, rows, posts.shifted(rows, -1)),
        "pause after": delay(posts, posts.shifted(rows, 1), rows),
    }


def setting_features(posts: Posts, messages: Features) -> Features:
    """What the stream is like around a message. This is how a model tells chat from forum."""
    rows = posts.rows
    start = np.maximum(rows - NEARBY, posts.root)
    stop = np.minimum(rows + 10, np.searchsorted(posts.root, posts.root, "right"))

    def nearby(values: np.ndarray) -> np.ndarray:
        totals = np.append(0, np.cumsum(values, dtype=float))
        return (totals[stop] - totals[start]) / (stop - start)

    pauses = messages["pause before"]
    return {
        "messages so far": log(np.minimum(rows - posts.root, 100)),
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
        "named since the author's last": posts.last_named > posts.own_last,
        "author's last named someone": posts.to[posts.own_last] >= 0,
        "author's last named the same person": (posts.to[posts.own_last] == posts.to)
        & (posts.to >= 0),
        "author's next names someone": posts.to[posts.own_next] >= 0,
        "has an attribution line": posts.cited >= 0,
    }
