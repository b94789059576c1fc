"""What a reply graph says about a discussion. Each function takes the result of `reply_graph`."""

import networkx as nx
import pandas as pd

from threadwise.graph import shapes


def conversation_shapes(graph: nx.DiGraph) -> pd.DataFrame:
    """One row a conversation, largest first, named by its first message. See `shapes.shapes`."""
    messages, links = _tables(graph)
    return shapes.shapes(messages.join(shapes.places(messages, links))).reset_index(drop=True)


def unanswered_questions(graph: nx.DiGraph) -> pd.DataFrame:
    """Questions that nobody else replied to. See `shapes.unanswered`."""
    return shapes.unanswered(*_tables(graph)).reset_index(drop=True)


def who_replies_to_whom(graph: nx.DiGraph) -> pd.DataFrame:
    """How often each author replied to each other author, most often first."""
    return shapes.pairs(shapes.exchanges(*_tables(graph)))


def discussion_starters(graph: nx.DiGraph, count: int = 10) -> pd.DataFrame:
    """The messages with the longest chains of replies below them, and how many replies in all.

    A conversation is listed once, by the message at the top of its longest chain.
    """
    generations = enumerate(nx.topological_generations(graph))
    length = {name: below for below, names in generations for name in names}
    starters: dict[int, str] = {}
    for name in sorted(filter(length.get, graph), key=length.__getitem__, reverse=True):
        starters.setdefault(graph.nodes[name]["conversation"], name)
    rows = [
        (name, node["author"], node["words"], length[name], len(nx.ancestors(graph, name)))
        for name in list(starters.values())[:count]
        for node in [graph.nodes[name]]
    ]
    return pd.DataFrame(rows, columns=["message", "author", "text", "longest_chain", "replies"])


def _tables(graph: nx.DiGraph) -> tuple[pd.DataFrame, pd.DataFrame]:
    nodes = sorted(graph.nodes.items(), key=lambda node: node[1]["position"])
    row = {name: n for n, (name, _) in enumerate(nodes)}
    flags = ["notice", "known", "question", "problem"]
    messages = pd.DataFrame(
        [
            (name, node["author"], text, node["notice"], node["known"], asks, node.get("problem"))
            for name, node in nodes
            for text in [node["words"]]
            for asks in [shapes.asks(text)]
        ],
        columns=["message", "author", "text", *flags],
    )
    links = sorted((row[reply], row[parent]) for reply, parent in graph.edges)
    return (
        messages.fillna({"problem": ""}).astype(dict.fromkeys(flags, bool)),
        pd.DataFrame(links, columns=["reply", "parent"], dtype=int),
    )
