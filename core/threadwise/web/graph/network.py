"""One layer, or two overlaid, as the pyvis nodes and edges that the browser lays out."""

from collections import defaultdict
from typing import Any

from threadwise.domain.labels import PROBLEM, RESOLUTION, LabelSet
from threadwise.graph import reply_graph
from threadwise.graph.overlay import Difference, differences, overlaid_links
from threadwise.web.graph.layers import Layer
from threadwise.web.graph.style import new_network

TEXT_LENGTH = 3000
EXCERPT_LENGTH = 300
CONTENTS = {"problem": PROBLEM, "resolution": RESOLUTION}


def network_data(first: Layer, second: Layer | None, labels: LabelSet) -> dict[str, Any]:
    """Nodes are named by position. Keys with nothing to say are left out."""
    network = new_network()
    noted = _notes(first, second, labels) if second else {}
    for name, node in reply_graph(first.stream, labels).nodes.items():
        position, text = node["position"], node["text"]
        known = "suggested" if position in first.suggested else "decided"
        fields = {
            "state": known if node["known"] else "unknown",
            "starts": first.stream.links.get(position) == (),
            "own": position in (first.own or ()),
            "notice": node["notice"],
            "time": node["time"],
            "words": node["words"] != text and _cut(node["words"], EXCERPT_LENGTH),
            "problem": _cut(node["problem"], EXCERPT_LENGTH),
            "resolution": _cut(node["resolution"], EXCERPT_LENGTH),
            "guessed": [x for x in CONTENTS if node[x] and _guessed(first, position, x, labels)],
            "differences": noted.get(position),
        }
        said = {key: value for key, value in fields.items() if value}
        author = node["author"] or f"#{position + 1}"
        network.add_node(position, author, name=name, text=_cut(text, TEXT_LENGTH), **said)
    if second:
        for reply, parent, side in overlaid_links(first.stream, second.stream):
            network.add_edge(reply, parent, kind=side)
    else:
        for reply, parents in first.stream.links.items():
            kind = "suggested" if reply in first.suggested else "decided"
            for parent in parents:
                network.add_edge(reply, parent, kind=kind)
    return {
        "title": first.stream.title or first.stream.id,
        "layers": [layer.title for layer in (first, second) if layer],
        "editable": first.own is not None and not second,
        "nodes": network.nodes,
        "edges": network.edges,
    }


def answer_in_words(answer: tuple[int, ...] | str) -> str:
    if isinstance(answer, str):
        return answer
    parents = " and ".join(f"#{parent + 1}" for parent in answer)
    return f"replies to {parents}" if parents else "starts a conversation"


def _guessed(layer: Layer, position: int, content: str, labels: LabelSet) -> bool:
    """Whether a message has this content by a model's word alone."""
    if layer.settled is None:
        return False
    given = {span.start: span.label for span in layer.settled[position] if span.label}
    return CONTENTS[content] not in map(labels.collapse, given.values())


def _notes(first: Layer, second: Layer, labels: LabelSet) -> dict[int, list[str]]:
    def note(difference: Difference) -> str:
        lines = [f"“{_cut(difference.sentence, 120)}”"] if difference.sentence else []
        for layer, answer in ((first, difference.first), (second, difference.second)):
            lines.append(f"{layer.title}: {answer_in_words(answer)}")
        return "\n".join(lines)

    notes = defaultdict(list)
    for difference in differences(first.stream, second.stream, labels):
        notes[difference.position].append(note(difference))
    return notes


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
