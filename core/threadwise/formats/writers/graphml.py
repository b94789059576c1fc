"""One GraphML graph of all the streams, for Gephi, Cytoscape or networkx."""

from collections.abc import Iterable
from typing import IO, Any

import networkx as nx

from threadwise.domain.answers import codebook_of
from threadwise.domain.labels import LabelSet
from threadwise.domain.scheme import unused
from threadwise.domain.stream import Stream
from threadwise.formats.writers.cells import CONFIDENCE, SOURCE, AnswerCells, Cells
from threadwise.graph import reply_graph
from threadwise.text.html import xml_safe


def write(streams: Iterable[Stream], file: IO[bytes], labels: LabelSet | None) -> list[str]:
    streams = list(streams)
    codebook = codebook_of(streams)
    whole: Any = nx.DiGraph()
    for stream in streams:
        graph = reply_graph(stream, labels=labels or stream.codebook.labels)
        prefix = f"{stream.id}/" if len(streams) > 1 else ""
        for message in stream.messages:
            answers, node = AnswerCells(message, codebook), xml_safe(prefix + message.id)
            cells = answers.of_message()
            described = graph.nodes[message.id] | {"stream": stream.id}
            if not stream.codebook.labels_on:
                described |= {"problem": None, "resolution": None}
            whole.add_node(node)
            whole.nodes[node].update(_attributes(described, cells, answers.of_all_sentences()))
            drawn = {f"link{x}": cells[f"parent{x}"] for x in (SOURCE, CONFIDENCE)}
            for parent in message.parents or ():
                edge = _attributes(drawn, answers.of_links([parent], suffix=""))
                whole.add_edges_from([(node, xml_safe(prefix + parent), edge)])
    nx.write_graphml(whole, file, named_key_ids=True)
    return []


def _attributes(*groups: Cells) -> Cells:
    """GraphML has no empty value. A scheme may be called as another attribute is."""
    found: Cells = {}
    for name, value in (cell for cells in groups for cell in cells.items()):
        found[unused(xml_safe(name), found)] = xml_safe(value) if isinstance(value, str) else value
    return {name: value for name, value in found.items() if value is not None}
