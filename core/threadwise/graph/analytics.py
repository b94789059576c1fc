"""What a reply graph says about a discussion. Each function takes the result of `reply_graph`."""

import re
from collections import Counter
from heapq import nlargest

import networkx as nx
import pandas as pd

QUESTION_MARK = re.compile(r"[?？؟](?![\w=&])")  # Not the one inside an address.


def conversation_shapes(graph: nx.DiGraph) -> pd.DataFrame:
    """One row a conversation, largest first, named by its first message.

    `depth` counts the links in its longest chain. `branching` is the mean number of replies to
    those of its messages that got any. Lone notices and lone unreviewed messages are left out.
    """
    depth = _longest_chains(graph.reverse(copy=False))
    rows = [
        (name, node["author"], node["words"], node["conversation"], depth[name], replies or None)
        for (name, node), (_, replies) in zip(graph.nodes.items(), graph.in_degree, strict=True)
        if replies or depth[name] or (node["known"] and not node["notice"])
    ]
    columns = ["message", "author", "text", "conversation", "depth", "replies"]
    messages = pd.DataFrame(rows, columns=columns).astype({"replies": float})
    messages["person"] = messages["author"].where(messages["author"] != "")
    shapes = messages.groupby("conversation").agg(
        message=("message", "first"),
        author=("author", "first"),
        text=("text", "first"),
        messages=("message", "size"),
        people=("person", "nunique"),
        depth=("depth", "max"),
        branching=("replies", "mean"),
    )
    return shapes.sort_values("messages", ascending=False, kind="stable", ignore_index=True)


def unanswered_questions(graph: nx.DiGraph) -> pd.DataFrame:
    """Questions that nobody else replied to, directly or through the asker's own follow-ups.

    A question has a question mark in its own words, or opens a conversation with a problem.
    Those that open one come first. Unreviewed messages are left out.
    """
    nodes = graph.nodes
    answered = set()
    for reply, node in reversed(list(nodes.items())):
        for parent in graph.successors(reply):
            if reply in answered or not node["author"] or node["author"] != nodes[parent]["author"]:
                answered.add(parent)
    rows = [
        (name, node["author"], node["words"], not graph.out_degree[name])
        for name, node in nodes.items()
        if name not in answered and node["known"] and not node["notice"]
        if QUESTION_MARK.search(node["words"]) or (node["problem"] and not graph.out_degree[name])
    ]
    questions = pd.DataFrame(rows, columns=["message", "author", "text", "opens_conversation"])
    return questions.sort_values(
        "opens_conversation", ascending=False, kind="stable", ignore_index=True
    )


def discussion_starters(graph: nx.DiGraph, count: int = 10) -> pd.DataFrame:
    """The messages with the longest chains of replies below them, and how many replies in all.

    A message's only reply merely carries its discussion on, and is left out.
    """
    length = _longest_chains(graph)
    starters = (
        name
        for name in graph
        if length[name] and all(graph.in_degree[parent] > 1 for parent in graph.successors(name))
    )
    rows = [
        (name, node["author"], node["words"], length[name], len(nx.ancestors(graph, name)))
        for name in nlargest(count, starters, key=length.__getitem__)
        for node in [graph.nodes[name]]
    ]
    return pd.DataFrame(rows, columns=["message", "author", "text", "longest_chain", "replies"])


def who_replies_to_whom(graph: nx.DiGraph) -> pd.DataFrame:
    """How often each author replied to each other author, most often first."""
    authors = dict(graph.nodes(data="author"))
    pairs = Counter((authors[reply], authors[parent]) for reply, parent in graph.edges)
    rows = [(a, b, replies) for (a, b), replies in pairs.most_common() if a and b and a != b]
    return pd.DataFrame(rows, columns=["author", "replies_to", "replies"])


def _longest_chains(graph: nx.DiGraph) -> dict[str, int]:
    """For each node, the number of edges in the longest path that ends there."""
    generations = enumerate(nx.topological_generations(graph))
    return {name: length for length, names in generations for name in names}
