"""The Graph page's choice of layers, its downloads and its drawing."""

import io

import streamlit as st

from threadwise import formats
from threadwise.store.access import View
from threadwise.web.editor.saving import identity_of
from threadwise.web.graph.layers import BY, GOLD, REFERENCE, WORKING, Layers
from threadwise.web.graph.offline import offline_html
from threadwise.web.graph.routes import Drawing, network_of
from threadwise.web.widgets import file_stem

LONG_STREAM = 3_000  # Messages.

_MOUNT = """
export default (component) => {
  const page = import(new URL("/assets/graph/page.js", location.href).href);
  page.then((module) => module.show(component));
  return () => page.then((module) => module.leave(component));
};
"""


def pick_layers(layers: Layers) -> Drawing:
    titles = layers.titles
    names = list(titles)
    layer = st.selectbox(
        "Show",
        names,
        names.index(_opening_layer(layers)),
        titles.__getitem__,
        label_visibility="collapsed",
        width=230,
    )
    overlay = st.selectbox(
        "Compare with",
        [name for name in names if name != layer],
        None,
        titles.__getitem__,
        placeholder="Compare with…",
        label_visibility="collapsed",
        width=230,
    )
    return Drawing(layers.view.stream.id, layer, overlay or "")


def _opening_layer(layers: Layers) -> str:
    titles, view = layers.titles, layers.view
    onlooker = not view.assigned and BY + view.visitor.name not in titles
    if GOLD in titles and onlooker and any(m.adjudicated for m in view.stream.messages):
        return GOLD
    # A long stream opens on the links that it has, if any, and does not wait for a prediction.
    ready = [name for name in (GOLD, REFERENCE) if name in titles and view.stream.links]
    return ready[0] if ready and len(view.stream.messages) > LONG_STREAM else WORKING


def download_menu(layers: Layers, drawing: Drawing) -> None:
    def graphml() -> bytes:
        file = io.BytesIO()
        labels = layers.view.visitor.settings.labels
        formats.write([layers[drawing.layer].stream], file, "graphml", labels=labels)
        return file.getvalue()

    def html() -> str:
        return offline_html(network_of(layers, drawing))

    name = file_stem(drawing.stream) or "graph"
    with st.popover("Download", icon=":material/download:"):
        for title, make, suffix, mime in (
            ("HTML that opens offline", html, "html", "text/html"),
            ("GraphML, for Gephi or yEd", graphml, "graphml", "application/xml"),
        ):
            st.download_button(
                title, make, f"{name}.{suffix}", mime, on_click="ignore", width="stretch"
            )
        st.caption("Both hold the messages' text. For a picture, press PNG above the graph.")


def graph_view(view: View, drawing: Drawing) -> bool:
    """The browser fetches the graph itself, so that a rerun sends none of it again.

    Returns False while it is fetching a long one, which more work here would only hold up.
    """
    component = st.components.v2.component("graph", js=_MOUNT)
    long = len(view.stream.messages) > LONG_STREAM
    data = {
        "drawing": vars(drawing),
        "identity": identity_of(view.visitor),
        "awaited": long,
        "focus": view.stream.positions.get(st.query_params.get("message", "")),
    }
    state = component(
        key="graph", data=data, on_saved_change=lambda: None, on_drawn_change=lambda: None
    )
    return not long or state.get("drawn") == vars(drawing)
