"""The Graph page's choice of layers, its downloads and its drawing."""

import io

import streamlit as st

from threadwise import formats
from threadwise.store.access import View
from threadwise.store.rows import stream_row
from threadwise.web.components import show_module
from threadwise.web.editor.document import identity_of
from threadwise.web.graph.layers import BY, GOLD, PART, PREDICTION, REFERENCE, WORKING, Layers
from threadwise.web.graph.offline import offline_html
from threadwise.web.graph.routes import FIRST_SCREEN, Drawing, network_of
from threadwise.web.widgets import file_stem

LONG_STREAM = 3_000  # Messages.


def pick_part(view: View) -> Layers:
    """A long stream is drawn a part at a time, at first the one with the address's message."""
    size, focus = len(view.unmasked.messages), _focus(view)
    if size <= PART:
        return Layers(view)
    key = f"graph-part-{view.unmasked.id}"
    if focus is not None and focus != st.session_state.get("graph-focus"):
        st.session_state[key] = focus - focus % PART
    st.session_state["graph-focus"] = focus
    start = st.selectbox(
        "Part",
        range(0, size, PART),
        format_func=lambda start: f"Messages {start + 1:,}–{min(start + PART, size):,}",
        key=key,
        label_visibility="collapsed",
        width=230,
    )
    return Layers(view, start)


def pick_layers(layers: Layers) -> Drawing:
    """Each choice has a key, so that it outlasts a change of the other and of the options."""
    titles, stream = layers.titles, layers.view.unmasked.id
    names = list(titles)
    layer = st.selectbox(
        "Show",
        names,
        names.index(_opening_layer(layers)),
        titles.__getitem__,
        key=f"graph-layer-{stream}",
        label_visibility="collapsed",
        width=230,
    )
    overlay = st.selectbox(
        "Compare with",
        names,
        None,
        titles.__getitem__,
        key=f"graph-overlay-{stream}",
        placeholder="Compare with…",
        label_visibility="collapsed",
        width=230,
    )
    return Drawing(stream, layer, "" if overlay in (None, layer) else str(overlay), layers.start)


def _opening_layer(layers: Layers) -> str:
    titles, view = layers.titles, layers.view
    onlooker = not view.assigned and BY + view.visitor.name not in titles
    if GOLD in titles and onlooker and any(m.adjudicated for m in view.unmasked.messages):
        return GOLD
    # A long stream opens on the links that it has, if any, and does not wait for a prediction.
    ready = [name for name in (GOLD, REFERENCE) if name in titles and view.unmasked.links]
    return ready[0] if ready and len(view.unmasked.messages) > LONG_STREAM else WORKING


def download_menu(layers: Layers, drawing: Drawing) -> None:
    def graphml() -> bytes:
        file = io.BytesIO()
        labels = layers.view.visitor.settings.labels
        formats.write([layers[drawing.layer].trimmed], file, "graphml", labels=labels)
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
        st.caption("Both hold the messages' text. For a figure, press SVG or PNG above the graph.")


def graph_view(view: View, drawing: Drawing) -> bool:
    """The browser fetches the graph itself, so that a rerun sends none of it again.

    A long prediction comes after a first screen. Until then this returns False, since more work
    here would only hold it up.
    """
    span, focus = Layers(view, drawing.start).span, _focus(view)
    predicts = not {drawing.layer, drawing.overlay}.isdisjoint((WORKING, PREDICTION))
    long = predicts and len(span) > 3 * FIRST_SCREEN
    with view.visitor.project.database.reading() as connection:
        revision = stream_row(connection, drawing.stream).revision
    data = {
        "revision": revision,
        "drawing": vars(drawing),
        "identity": identity_of(view.visitor),
        "awaited": long,
        "focus": focus if focus in span else None,
    }
    state = show_module(
        "graph", "graph/page.js", data, on_saved_change=lambda: None, on_drawn_change=lambda: None
    )
    return not long or state.get("drawn") == vars(drawing)


def _focus(view: View) -> int | None:
    message = st.query_params.get("message")
    return view.unmasked.positions.get(message) if message else None
