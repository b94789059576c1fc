"""Conversations, unanswered questions and pairs of people, from two tables.

`messages` has a row a message, numbered from 0 in posting order, with `message` (its id), `author`
("" for none), `text`, `notice`, `known` (whether its parents are), `question` and `problem`.
`links` has the row numbers `reply` and `parent`, in order of reply. The tables may hold one stream
or a million messages of many.
"""

import re

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_QUESTION_MARK = re.compile(r"[?？؟](?![\w=&])")  # Not the one inside an address.


def asks(words: str) -> bool:
    return _QUESTION_MARK.search(words) is not None


def places(messages: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """Where each message stands in its conversation.

    `conversation` is the row of that conversation's first message, `depth` the number of links in
    the longest chain up from it, and `replies` how many reply to it.
    """
    size = len(messages)
    graph = coo_array((np.ones(len(links)), (links["reply"], links["parent"])), shape=(size, size))
    component = connected_components(graph, directed=False)[1]
    depth = [0] * size
    for reply, parent in zip(links["reply"].tolist(), links["parent"].tolist(), strict=True):
        depth[reply] = max(depth[reply], depth[parent] + 1)
    return pd.DataFrame(
        {
            "conversation": np.unique(component, return_index=True)[1][component],
            "depth": np.array(depth, dtype=int),
            "replies": np.bincount(links["parent"], minlength=size),
        }
    )


def shapes(messages: pd.DataFrame) -> pd.DataFrame:
    """One row a conversation, largest first, for messages that are joined with their `places`.

    The index is the row of the first message. `depth` counts the links in the longest chain.
    `branching` is the mean number of replies to those messages that got any. Lone notices and lone
    unreviewed messages are left out.
    """
    linked = (messages["replies"] > 0) | (messages["depth"] > 0)
    members = messages.loc[
        linked | (messages["known"] & ~messages["notice"]),
        ["conversation", "author", "depth", "replies"],
    ]
    measures = (
        members.replace({"author": {"": None}, "replies": {0: np.nan}})
        .groupby("conversation")
        .agg(
            messages=("depth", "size"),
            people=("author", "nunique"),
            depth=("depth", "max"),
            branching=("replies", "mean"),
        )
    )
    openings = messages.loc[measures.index, ["message", "author", "text"]]
    return openings.join(measures).sort_values("messages", ascending=False, kind="stable")


def unanswered(messages: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """Questions that nobody else replied to, directly or through the asker's own follow-ups.

    A question has a question mark in its own words, or opens a conversation with a problem.
    Those that open one come first. Unreviewed messages are left out.
    """
    authors, answered = messages["author"].tolist(), [False] * len(messages)
    for reply, parent in zip(*links[["reply", "parent"]].to_numpy()[::-1].T.tolist(), strict=True):
        if answered[reply] or not authors[reply] or authors[reply] != authors[parent]:
            answered[parent] = True
    opens = pd.Series(~messages.index.isin(links["reply"]))
    asks = messages["question"] | (messages["problem"] & opens)
    waiting = asks & messages["known"] & ~messages["notice"] & ~np.array(answered, dtype=bool)
    questions = messages[["message", "author", "text"]].assign(opens_conversation=opens)[waiting]
    return questions.sort_values("opens_conversation", ascending=False, kind="stable")


def exchanges(messages: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """The links between two different people, with their names as `author` and `replies_to`."""
    authors = messages["author"].array
    named = links.assign(
        author=authors.take(links["reply"].to_numpy()),
        replies_to=authors.take(links["parent"].to_numpy()),
    )
    one, other = named["author"], named["replies_to"]
    return named[(one != other) & (one != "") & (other != "")]


def pairs(exchanges: pd.DataFrame) -> pd.DataFrame:
    """How often each author replied to each other author, most often first."""
    counts = exchanges.groupby(["author", "replies_to"], sort=False).size()
    return counts.sort_values(ascending=False, kind="stable").reset_index(name="replies")
