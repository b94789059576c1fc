"""One layer, or two overlaid, as the pyvis nodes and edges that the browser lays out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import PARENTS
from threadwise.domain.labels import IGNORE
from threadwise.domain.stream import Message
from threadwise.graph import reply_graph
from threadwise.graph.overlay import Difference, differences, overlaid_links
from threadwise.graph.replies import coded_items
from threadwise.web.graph.layers import DrawnLayer
from threadwise.web.graph.style import new_network

TEXT_LENGTH = 3000
EXCERPT_LENGTH = 300

Mark = dict[str, Any]


def network_data(first: DrawnLayer, second: DrawnLayer | None = None) -> dict[str, Any]:
    """Nodes are named by position in the whole stream. Keys with nothing to say are left out."""
    network, stream, at = new_network(), first.stream, first.positions
    graph = reply_graph(stream)
    noted = _notes(first, second) if second else {}
    marks = [_marks(message, stream.codebook) for message in stream.messages]
    for n in sorted({*first.shown, *(second.shown if second else ())}):
        message = stream.messages[n]
        node = graph.nodes[message.id]
        fields = {
            "state": _state(message),
            "starts": message.parents == (),
            "own": message.id in (first.own or ()),
            "outside": at[n] not in first.span,
            "notice": node["notice"],
            "time": node["time"],
            "words": node["words"] != message.text and _cut(node["words"], EXCERPT_LENGTH),
            "problem": _cut(node["problem"], EXCERPT_LENGTH),
            "resolution": _cut(node["resolution"], EXCERPT_LENGTH),
            "codes": marks[n].get(""),
            "differences": noted.get(n),
        }
        said = {key: value for key, value in fields.items() if value}
        author, text = node["author"] or f"#{at[n] + 1}", _cut(message.text, TEXT_LENGTH)
        network.add_node(at[n], author, name=message.id, text=text, **said)
    if second:
        for reply, parent, side in overlaid_links(stream, second.stream):
            network.add_edge(at[reply], at[parent], kind=side)
    else:
        for reply, parents in stream.links.items():
            for parent in parents:
                codes = marks[reply].get(stream.messages[parent].id)
                typed = {"codes": codes} if codes else {}
                network.add_edge(
                    at[reply], at[parent], kind=_state(stream.messages[reply]), **typed
                )
    nodes, edges, *_ = network.get_network_data()
    return {
        "title": stream.title or stream.id,
        "layers": [layer.title for layer in (first, second) if layer],
        "editable": first.own is not None and not second,
        "nodes": nodes,
        "edges": edges,
    }


def answer_in_words(answer: tuple[int, ...] | str, positions: Sequence[int]) -> str:
    if isinstance(answer, str):
        return answer
    parents = " and ".join(f"#{positions[parent] + 1}" for parent in answer)
    return f"replies to {parents}" if parents else "starts a conversation"


def _state(message: Message) -> str:
    if message.parents is None:
        return "unknown"
    return "suggested" if PARENTS in message.predicted else "decided"


def _marks(message: Message, codebook: Codebook) -> dict[str, list[Mark]]:
    """The codes of the link to each parent, and under "" those of the message and its sentences.

    Each comes once, and is a guess only if nobody gave it anywhere in the message.
    """
    found: dict[str, dict[tuple[str, str], Mark]] = defaultdict(dict)
    for item, names in coded_items(message, codebook):
        scheme = codebook.scheme(item.task)
        for code in filter(None, map(scheme.find, names)):
            if item.scheme or code.id != IGNORE:
                mark: Mark = {"name": code.name, "colour": code.colour, "scheme": scheme.title}
                mark = found[item.parent].setdefault((item.task, code.id), mark | {"guessed": True})
                mark["guessed"] &= item in message.predicted
    return {parent: list(marks.values()) for parent, marks in found.items()}


def _notes(first: DrawnLayer, second: DrawnLayer) -> dict[int, list[str]]:
    def note(difference: Difference) -> str:
        lines = [f"“{_cut(difference.sentence, 120)}”"] if difference.sentence else []
        for layer, answer in ((first, difference.first), (second, difference.second)):
            lines.append(f"{layer.title}: {answer_in_words(answer, first.positions)}")
        return "\n".join(lines)

    notes = defaultdict(list)
    for difference in differences(first.stream, second.stream):
        notes[difference.position].append(note(difference))
    return notes


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
