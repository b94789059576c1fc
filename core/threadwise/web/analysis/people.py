"""The People view: the network, the exchanges behind it, and the measures."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

import msgspec
import pandas as pd
import streamlit as st

from threadwise.analysis import diagram
from threadwise.analysis.corpus import Corpus
from threadwise.analysis.figure import FORMATS
from threadwise.analysis.people import PeopleNetwork
from threadwise.graph import layout
from threadwise.web.analysis.parts import download_menu, show_metrics, show_table, thread_url
from threadwise.web.components import show_module
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

COUNTS = (20, 40, 60, 80, 120, 200, 400)
EXCHANGES_A_PAGE = 50
PICKED = "analysis-picked"

OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {"hover": True, "tooltipDelay": 120, "zoomSpeed": 0.5},
    "nodes": {"borderWidth": 0, "borderWidthSelected": 4},
    "edges": {
        "smooth": {"type": "curvedCCW", "roundness": diagram.BEND},
        "arrows": {"to": {"enabled": True, "scaleFactor": 0.35}},
        "arrowStrikethrough": False,
    },
}


def people_view(corpus: Corpus, state: str) -> None:
    """`state` changes whenever the corpus does."""
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    link_code = _pick_link_code(corpus, controls)
    network = _network(corpus, state, link_code)
    if network.pairs.empty:
        st.info("Nobody replies to anyone else here. People need names, and messages need links.")
        return
    with controls:
        size = st.selectbox("Size", diagram.SIZES, format_func=_size_title, width=190)
        colours = [None, *corpus.group_columns]
        colour = st.selectbox("Colour", colours, format_func=lambda x: x or "Community", width=160)
        count = st.selectbox("Most active people", COUNTS, COUNTS.index(80), width=130)
        placing = f"{state} {link_code} {count}"
        people = _as_dragged(_placed(network, count, placing), placing)
        least = diagram.readable_weight(network, people)
        least = st.number_input("Fewest replies a tie", 1, value=least, width=140)
        person = st.selectbox(
            "Exchanges of",
            network.people["author"].head(5_000),
            None,
            placeholder="Find a person",
            key="analysis-person",
            on_change=_pick_person,
            width=190,
        )
        looks: dict[str, Any] = {"size": size, "colour": colour, "min_replies": least}

        def figure(format: str) -> bytes:
            return diagram.people_figure(network, people, **looks).file(format)

        st.space("stretch")
        files = {format: partial(figure, format) for format in FORMATS}
        graphs = {format: partial(network.export, format) for format in ("graphml", "gexf")}
        download_menu("Who replies to whom", files | graphs)

    picked = [person] if person else st.session_state.get(PICKED, [])
    drawn = diagram.people_diagram(network, people, **looks)
    left, right = st.columns([3, 1])
    with left:
        _draw(drawn, placing, picked)
        st.caption(plain(diagram.describe(network, drawn, size)))
    with right:
        _exchanges(network, picked)
    _measures(network)


@st.cache_resource(max_entries=3, show_spinner=False)
def _network(_corpus: Corpus, state: str, link_code: tuple[str, str] | None) -> PeopleNetwork:
    return PeopleNetwork(_corpus, link_code)


@st.cache_resource(max_entries=8, show_spinner=False)
def _placed(_network: PeopleNetwork, count: int, placing: str) -> pd.DataFrame:
    return diagram.placed_people(_network, count)


def _size_title(size: str) -> str:
    return "Replies, in and out" if size == "activity" else size.title().replace("rank", "Rank")


def _pick_link_code(corpus: Corpus, place: Any) -> tuple[str, str] | None:
    schemes = [task for task, scheme in corpus.schemes.items() if scheme.unit == "link"]
    codes = [(scheme, code) for scheme in schemes for code in corpus.colours(scheme)]
    if not codes:
        return None
    return place.selectbox(
        "Link type", [None, *codes], format_func=lambda x: ": ".join(x or ["All"]), width=190
    )


def _as_dragged(people: pd.DataFrame, placing: str) -> pd.DataFrame:
    moved = st.session_state.get("people", {}).get("moved") or {}
    places = moved["places"] if moved.get("layout") == placing else {}
    points = [places.get(name, (x, y)) for name, x, y in people[["author", "x", "y"]].values]
    return people.assign(x=[float(x) for x, _ in points], y=[float(y) for _, y in points])


def _pick_person() -> None:
    st.session_state[PICKED] = []


def _pick_clicked() -> None:
    if clicked := st.session_state["people"].get("picked"):
        st.session_state[PICKED] = clicked["names"]
        st.session_state["analysis-person"] = None


def _draw(drawn: diagram.Diagram, placing: str, picked: Sequence[str]) -> None:
    from pyvis.network import Network  # It brings IPython with it, which is slow to load.

    network = Network(directed=True)
    network.set_options(msgspec.json.encode(OPTIONS).decode())
    colours = drawn.discs["group"].map(drawn.colours).tolist()
    for number, disc in enumerate(drawn.discs.itertuples()):
        facts = (
            f"{disc.name}\n{drawn.legend}: {disc.group}\n{counted(disc.messages, 'message')}\n"
            f"Replies: {disc.replies_sent:,} sent, {disc.replies_received:,} received"
        )
        place = {"x": disc.x, "y": disc.y, "size": disc.radius, "color": colours[number]}
        network.add_node(number, disc.label or " ", name=disc.name, title=facts, **place)
    for tie in drawn.arrows.itertuples():
        guessed = f", {tie.predicted:,} predicted" * bool(tie.predicted)
        network.add_edge(
            tie.source,
            tie.target,
            width=tie.width,
            title=f"{tie.author} → {tie.replies_to}\nReplies: {tie.replies:,}{guessed}",
            color=dict.fromkeys(["color", "hover", "highlight"], tie.colour) | {"opacity": 0.55},
            arrows=OPTIONS["edges"]["arrows"],  # type: ignore[index]
        )
    nodes, edges, *_ = network.get_network_data()
    data = {
        "layout": placing,
        "frame": [layout.WIDTH, layout.HEIGHT],
        "nodes": nodes,
        "edges": edges,
        "options": network.options,
        "title": drawn.legend,
        "legend": list(drawn.colours.items()),
        "picked": picked,
    }
    show_module(
        "people",
        "analysis/people.js",
        data,
        isolate_styles=False,
        on_picked_change=_pick_clicked,
        on_moved_change=lambda: None,
    )


def _exchanges(network: PeopleNetwork, picked: Sequence[str]) -> None:
    """The replies that a person sent or received, or that two exchanged, each a link."""
    links = network.exchanges
    for name in picked:
        links = links[(links["author"] == name) | (links["replies_to"] == name)]
    title = " ⇄ ".join(picked) or "All exchanges"
    hint = "" if picked else " Click a person or an arrow to see theirs."
    listing = st.container()
    start = page_offset(len(links), EXCHANGES_A_PAGE, f"exchanges-{hash(title)}")
    page, messages = links.iloc[start : start + EXCHANGES_A_PAGE], network.corpus.messages
    ends = (messages.loc[page[end]].itertuples() for end in ("reply", "parent"))
    items = "".join(map(_exchange, *ends, page["predicted"]))
    listing.html(
        f'<div class="exchanges"><header><b dir="auto">{escape(title)}</b>'
        f"<small>Replies: {len(links):,}.{hint}</small></header>{items}</div>"
    )


def _exchange(reply: Any, parent: Any, predicted: bool) -> str:
    facts = ["" if pd.isna(reply.time) else f"{reply.time:%Y-%m-%d}", "predicted" * predicted]
    return (
        f'<a href="{escape(thread_url(reply.stream, reply.message))}" target="_blank">'
        f"<b><bdi>{escape(reply.author)}</bdi> → <bdi>{escape(parent.author)}</bdi></b> "
        f"<small>{' · '.join(filter(None, facts))}</small>"
        f'<span class="asked" dir="auto">{escape(parent.text)}</span>'
        f'<span dir="auto">{escape(reply.text)}</span></a>'
    )


def _measures(network: PeopleNetwork) -> None:
    show_metrics(
        ("People", f"{len(network.people):,}", None),
        ("Replies", f"{len(network.exchanges):,}", "Between two different people."),
        ("Ties", f"{len(network.pairs):,}", "One person has replied to another."),
        ("Reciprocity", f"{network.reciprocity:.0%}", "The share of ties that are returned."),
        ("Communities", f"{len(network.communities):,}", "Found by the Louvain method."),
        ("Modularity", f"{network.modularity:.2f}", "Near 0, the communities mean little."),
    )
    people, communities, pairs = st.tabs(["People", "Communities", "Who replies to whom"])
    with people:
        show_table("people", network.people)
        if network.sampling:
            st.caption(network.sampling)
    with communities:
        show_table("communities", network.communities)
    with pairs:
        show_table("pairs", network.pairs)
