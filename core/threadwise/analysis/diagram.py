"""Networks as discs and arrows with fixed places: one drawing for the page and for its figure."""

from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from threadwise.analysis.figure import Figure, Spec, data_of
from threadwise.analysis.people import PeopleNetwork
from threadwise.graph import layout

HUES = ("#4e79d6", "#ee8434", "#2ca58d", "#dc5a7b", "#9467cf", "#c9a70e", "#3fb3d9", "#9c7155")
GREY = "#a3a8b3"
SIZES = {
    "activity": "replies sent and received",
    "messages": "messages",
    "degree": "degree",
    "betweenness": "betweenness",
    "pagerank": "PageRank",
}
TIES_A_PERSON = 3  # About as many as can be followed by eye.
MOST_TIES = 2_000
NAME_LENGTH = 24
BEND = 0.12  # Of an arrow's length. It keeps the two directions of a tie apart.


@dataclass(frozen=True, eq=False)
class Diagram:
    """`discs` has `name`, `x`, `y`, `radius`, `group` and `label`, in pixels, numbered from 0.
    A label stands under its disc, unless that is marked `above`.

    `arrows` has the disc numbers `source` and `target`, a `width` and a `colour`. `colours` is
    the legend, by group.
    """

    discs: pd.DataFrame
    arrows: pd.DataFrame
    colours: Mapping[str, str]
    legend: str | None = None  # Its title. Without one, the labels say it all.

    def spec(self, width: int = layout.WIDTH, height: int = layout.HEIGHT) -> Spec:
        def at(axis: str, span: list[int]) -> Spec:
            scale = {"domain": span, "nice": False, "zero": False}
            return {"field": axis, "type": "quantitative", "scale": scale, "axis": None}

        def raw(field: str) -> Spec:
            return {"field": field, "type": "quantitative", "scale": None}

        def layer(table: pd.DataFrame, mark: Spec, **encoding: Spec) -> Spec:
            place = {"x": at("x", [0, width]), "y": at("y", [height, 0])}
            return {"data": data_of(table), "mark": mark, "encoding": place | encoding}

        legend = {"title": self.legend, "symbolType": "circle", "symbolOpacity": 1}
        scale = {"domain": list(self.colours), "range": list(self.colours.values())}
        colour = {"field": "group", "scale": scale, "legend": legend if self.legend else None}
        own_colour = {"field": "colour", "scale": None}
        curves, heads = self._curves()
        discs = self.discs.assign(area=(2 * self.discs["radius"]) ** 2)
        side = np.where(discs.get("above", False), -1, 1)
        names = discs.assign(y=discs["y"] + side * (discs["radius"] + 8)).query("label != ''")
        text = {"type": "text", "baseline": "middle"}
        return {
            "width": width,
            "height": height,
            "layer": [
                layer(
                    curves,
                    {"type": "line", "interpolate": "basis", "opacity": 0.5},
                    stroke=own_colour,
                    detail={"field": "arrow"},
                    order={"field": "step"},
                    strokeWidth=raw("width"),
                ),
                layer(
                    heads,
                    {"type": "point", "shape": "triangle", "filled": True, "opacity": 0.85},
                    fill=own_colour,
                    angle=raw("angle"),
                    size=raw("area"),
                ),
                layer(
                    discs,
                    {"type": "circle", "opacity": 1, "style": "parted"},
                    color=colour,
                    size=raw("area"),
                    tooltip={"field": "name"},
                ),
                layer(names, text | {"style": "halo"}, text={"field": "label"}),
                layer(names, text, text={"field": "label"}),
            ],
        }

    def _curves(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Three points for each arrow's line, and one for its head. Points are complex numbers."""
        place = (self.discs["x"] + 1j * self.discs["y"]).to_numpy()
        radius = self.discs["radius"].to_numpy()
        source, target, width = (self.arrows[x].to_numpy() for x in ("source", "target", "width"))
        bend = (place[source] + place[target]) / 2 + 1j * BEND * (place[target] - place[source])
        heading = np.exp(1j * np.angle(place[target] - bend))
        head = 5 + 1.5 * width
        tip = place[target] - heading * (radius[target] + 1.5)
        arrows = self.arrows[["colour", "width"]].reset_index(drop=True)

        def at(points: np.ndarray) -> pd.DataFrame:
            return arrows.assign(x=points.real.round(1), y=points.imag.round(1))

        steps = enumerate((place[source], bend, tip - 0.8 * head * heading))
        curves = pd.concat(at(points).assign(step=n, arrow=arrows.index) for n, points in steps)
        angle = np.degrees(np.angle(heading)) + 90
        return curves, at(tip - 0.55 * head * heading).assign(angle=angle, area=head**2)


def placed_people(network: PeopleNetwork, count: int = 80) -> pd.DataFrame:
    """The `count` people in most replies, with an `x` and a `y`.

    The places depend on nothing else, so they stay as sizes, colours and thresholds change.
    """
    people = network.people.dropna(subset="community").head(count)
    people = people.assign(activity=people["replies_sent"] + people["replies_received"])
    graph = nx.empty_graph(len(people))
    community = people["community"].tolist()
    for source, target, replies in _ties(network, people)[["source", "target", "replies"]].values:
        pull = replies**0.5 * (1 if community[source] == community[target] else 0.12)
        before = graph.get_edge_data(source, target, {"weight": 0})["weight"]
        graph.add_edge(source, target, weight=before + pull)
    # Busy people would otherwise pull everyone into one knot.
    strength = dict(graph.degree(weight="weight"))
    for one, other, tie in graph.edges(data=True):
        tie["weight"] *= 8 / (strength[one] * strength[other]) ** 0.5
    x, y = layout.spread(graph, _radii(people["activity"])).T
    return people.assign(x=x.round(1), y=y.round(1))


def readable_weight(network: PeopleNetwork, people: pd.DataFrame) -> int:
    """The fewest replies that a tie needs, for about as many to be drawn as can be followed."""
    replies = _ties(network, people)["replies"]
    if len(replies) <= (room := TIES_A_PERSON * len(people)):
        return 1
    cut = int(replies.iloc[room])
    return cut + 1 if (replies > cut).sum() >= len(people) else cut


def people_diagram(
    network: PeopleNetwork,
    people: pd.DataFrame,
    *,
    size: str = "activity",
    colour: str | None = None,
    min_replies: int = 1,
) -> Diagram:
    """`people` is from `placed_people`. `colour` is an imported column; else communities are.

    An arrow has its sender's colour, but is grey between two communities.
    """
    if colour:
        groups = people["author"].map(network.groups(colour))
    else:
        hubs = network.communities.set_index("community")["most_active"].str[:NAME_LENGTH]
        groups = people["community"].map(lambda number: f"{number}: around {hubs[number]}")
    order = groups[people["community"].sort_values().index].dropna().unique()
    commonest = groups.value_counts().index[: len(HUES)]
    commonest = sorted(commonest) if colour else [name for name in order if name in commonest]
    colours = dict(zip(commonest, HUES, strict=False))
    if not groups.isin(commonest).all():
        groups = groups.where(groups.isin(commonest), "others")
        colours.setdefault("others", GREY)
    radii, labels = _radii(people[size]), people["author"].str[:NAME_LENGTH]
    named = layout.nameable(people[["x", "y"]].to_numpy(), radii, labels.tolist())
    discs = people.assign(
        name=people["author"], radius=radii, group=groups, label=labels.where(named, "")
    )
    ties = _ties(network, people).query("replies >= @min_replies").head(MOST_TIES)
    widths = 0.6 + 4 * (ties["replies"] / max(8, ties["replies"].max())) ** 0.7
    sender, receiver = (groups.to_numpy()[ties[end]] for end in ("source", "target"))
    hues = [colours[a] if colour or a == b else GREY for a, b in zip(sender, receiver, strict=True)]
    arrows = ties.assign(width=widths.round(2), colour=hues)
    return Diagram(discs, arrows, colours, colour or "Community")


def people_figure(
    network: PeopleNetwork,
    people: pd.DataFrame | None = None,
    *,
    size: str = "activity",
    colour: str | None = None,
    min_replies: int | None = None,
) -> Figure:
    """Who replies to whom. The options are those of `people_diagram`."""
    people = placed_people(network) if people is None else people
    min_replies = min_replies or readable_weight(network, people)
    diagram = people_diagram(network, people, size=size, colour=colour, min_replies=min_replies)
    ties = diagram.arrows[["author", "replies_to", "replies", "predicted"]]
    note = describe(network, diagram, size)
    return Figure("Who replies to whom", note, network.corpus.basis(), diagram.spec(), ties)


def describe(network: PeopleNetwork, diagram: Diagram, size: str) -> str:
    shown, everyone = len(diagram.discs), int(network.people["community"].count())
    replies = diagram.arrows["replies"]
    notes = [
        f"The {shown:,} most active of {everyone:,} people with a tie." * (shown < everyone),
        f"Discs grow with {SIZES[size]}.",
        network.sampling * (size == "betweenness"),
        network.typing,
    ]
    if len(replies):
        notes.append(
            f"Arrows lead to the person replied to, and widen from {replies.min():,} to "
            f"{replies.max():,} replies; {len(replies):,} of {len(network.pairs):,} ties are drawn."
        )
    return " ".join(filter(None, notes))


def _ties(network: PeopleNetwork, people: pd.DataFrame) -> pd.DataFrame:
    """The pairs among these people, heaviest first."""
    number, pairs = pd.Index(people["author"]).get_indexer, network.pairs
    ties = pairs.assign(source=number(pairs["author"]), target=number(pairs["replies_to"]))
    return ties.query("source >= 0 and target >= 0")


def _radii(values: pd.Series) -> np.ndarray:
    largest = np.clip(230 / max(1, len(values)) ** 0.5, 12, 24)
    return (3.5 + (largest - 3.5) * (values / (values.max() or 1)) ** 0.5).round(1).to_numpy(float)
