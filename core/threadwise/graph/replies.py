"""A stream as a networkx graph."""

import networkx as nx

from threadwise.domain.conversation import conversations
from threadwise.domain.labels import PROBLEM, RESOLUTION, THREE, LabelSet
from threadwise.domain.stream import Message, Stream


def reply_graph(stream: Stream, labels: LabelSet = THREE) -> nx.DiGraph:
    """One node a message, named by its id, and an edge from each reply to each of its parents.

    Nodes carry `position`, `author`, `time`, `text`, `notice`, `conversation` (from 0), `known`
    (whether its parents are), `words` (its sentences, without quotes and signature) and those of
    them that are `problem` and `resolution`. What a message lacks is "" and never None, so that
    every networkx writer accepts the graph.
    """
    members = conversations(stream.links, len(stream.messages))
    conversation = {position: n for n, positions in enumerate(members) for position in positions}
    graph = nx.DiGraph(name=stream.title or stream.id)
    for position, message in enumerate(stream.messages):
        graph.add_node(
            message.id,
            position=position,
            author=message.author or "",
            time=message.time or "",
            text=message.text,
            notice=message.notice,
            conversation=conversation[position],
            known=message.parents is not None,
            words=_own_words(message),
            problem=content(message, PROBLEM, labels),
            resolution=content(message, RESOLUTION, labels),
        )
    graph.add_edges_from((m.id, parent) for m in stream.messages for parent in m.parents or ())
    return graph


def content(message: Message, kind: str, labels: LabelSet = THREE) -> str:
    """The sentences of a message whose labels collapse to `kind`, joined."""
    return " ".join(
        message.text[span.start : span.end]
        for span in message.sentences or ()
        if span.label and labels.collapse(span.label) == kind
    )


def _own_words(message: Message) -> str:
    if message.sentences is None:
        return message.text
    return " ".join(message.text[span.start : span.end] for span in message.sentences)
