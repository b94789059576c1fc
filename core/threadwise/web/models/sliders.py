"""The tab on which Wang's parameters redraw a stream's graph."""

from functools import partial
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadwise import links
from threadwise.domain.layers import GOLD as GOLD_LAYER
from threadwise.domain.layers import in_layer
from threadwise.evaluation.link_scores import LinkTally
from threadwise.links.wang import THRESHOLDS, WINDOWS, WangMethod
from threadwise.models.methods import method_title
from threadwise.store.project import Project
from threadwise.web.graph.layers import GOLD, REFERENCE, Layers
from threadwise.web.graph.parts import graph_view
from threadwise.web.graph.routes import Drawing
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream

MOST_MESSAGES = 3_000  # Similarity compares every pair, so a longer stream would not feel live.
WINDOW_TITLES = {
    "fixed-window": "Window, in messages",
    "dynamic-window": "Window, as a share of the stream",
}


def sliders_tab(project: Project) -> None:
    st.caption(
        "Wang's methods link a message to earlier ones with similar words. "
        "Move the sliders to see their links change. Your models stay as they are."
    )
    chosen = pick_stream(project)
    if chosen.size > MOST_MESSAGES:
        st.info(f"The sliders work on streams of up to {MOST_MESSAGES:,} messages. Pick another.")
        return
    *controls, figure = st.columns([3, 4, 4, 3], gap="medium")
    method = _method(*controls)
    view = visitor().view(chosen.id)
    if (gold := in_layer(view.stream, GOLD_LAYER)).links:
        tally = LinkTally(method.method, method)
        tally.add([gold])
        if tally.links.f1 is not None:
            figure.metric(f"Link F1 here, at {method.threshold:.3f}", f"{100 * tally.links.f1:.1f}")
    overlay = next(
        (name for name in (GOLD, REFERENCE) if gold.links and name in Layers(view).titles), ""
    )
    layer = f"paper:{method.method}:{method.threshold:f}:{method.window:f}"
    graph_view(view, Drawing(chosen.id, layer, overlay))


def _method(*places: DeltaGenerator) -> WangMethod:
    offered = list(WINDOWS)  # Those that have something to set.
    name = places[0].selectbox(
        "Method", offered, offered.index("fixed-window"), partial(method_title, "links")
    )
    shipped = cast(WangMethod, links.load(name))
    threshold, window = shipped.threshold, shipped.window
    threshold = places[1].slider(
        "Similarity threshold",
        0.0,
        max(THRESHOLDS),
        threshold,
        0.005,
        "%.3f",
        key=f"threshold-{name}",
    )
    if name in WINDOW_TITLES:
        window = places[2].select_slider(
            WINDOW_TITLES[name], WINDOWS[name], window, key=f"window-{name}"
        )
    return WangMethod(name, threshold, window)
