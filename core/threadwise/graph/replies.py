"""A stream as a networkx graph."""

from collections.abc import Iterator

import networkx as nx

from threadwise.domain.codebook import Codebook
from threadwise.domain.conversation import conversations
from threadwise.domain.item import Item
from threadwise.domain.labels import PROBLEM, RESOLUTION, THREE, LabelSet
from threadwise.domain.stream import Message, Stream


def reply_graph(stream: Stream, labels: LabelSet | None = None) -> nx.DiGraph:
    """One node a message, named by its id, and an edge from each reply to each of its parents.

    Nodes carry `position`, `author`, `time`, `text`, `notice`, `conversation` (from 0), `known`
    (whether its parents are), `words` (its sentences, without quotes and signature) and those of
    them that are `problem` and `resolution`. What a message lacks is "" and never None, so that
    every networkx writer accepts the graph.
    """
    labels, labelled = labels or stream.codebook.labels, stream.codebook.labels_on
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
            words=own_words(message),
            problem=content(message, PROBLEM, labels) if labelled else "",
            resolution=content(message, RESOLUTION, labels) if labelled else "",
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


def own_words(message: Message) -> str:
    """Its sentences, without quotes and signature."""
    if message.sentences is None:
        return message.text
    return " ".join(message.text[span.start : span.end] for span in message.sentences)


def coded_items(message: Message, codebook: Codebook) -> Iterator[tuple[Item, tuple[str, ...]]]:
    """The top-level answers of the schemes in use, each with today's names for its codes.

    The codes of a link that is not there do not count.
    """
    for item, answer in message.codes.items():
        scheme = codebook.find(item.scheme) if item.is_coded else None
        is_there = not item.parent or item.parent in (message.parents or ())
        if scheme and not scheme.retired and is_there:
            names = answer.value
            names = (scheme.show(*names),) if len(names) == 1 else scheme.value(names)
            yield item if item.scheme == scheme.name else item._replace(scheme=scheme.name), names
    if codebook.labels_on:
        for span in message.sentences or ():
            if span.label:
                yield Item("sentence", span.start, span.end), (codebook.labels.show(span.label),)
