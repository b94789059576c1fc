"""One GraphML graph of all the streams, for Gephi, Cytoscape or networkx."""

from collections.abc import Iterable
from typing import IO, Any

import networkx as nx

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Stream
from threadwise.graph import reply_graph
from threadwise.text.html import xml_safe


def write(streams: Iterable[Stream], file: IO[bytes], labels: LabelSet) -> list[str]:
    streams = list(streams)
    whole: Any = nx.DiGraph()
    for stream in streams:
        graph = reply_graph(stream, labels=labels)
        prefix = f"{stream.id}/" if len(streams) > 1 else ""
        for id, data in graph.nodes(data=True):
            whole.add_node(xml_safe(prefix + id), **_safe(data | {"stream": stream.id}))
        for reply, parent, data in graph.edges(data=True):
            whole.add_edge(xml_safe(prefix + reply), xml_safe(prefix + parent), **_safe(data))
    nx.write_graphml(whole, file, named_key_ids=True)
    return []


def _safe(data: dict[str, Any]) -> dict[str, Any]:
    return {key: xml_safe(x) if isinstance(x, str) else x for key, x in data.items()}
