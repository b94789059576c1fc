import streamlit as st

from threadwise.web.graph.layers import Layers
from threadwise.web.graph.parts import download_menu, graph_view, pick_layers
from threadwise.web.graph.tables import analytics_section
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream, stop_if_empty

me = visitor()
labels = me.settings.labels
stop_if_empty(me.project)

header = st.container(horizontal=True)
with header:
    layers = Layers(me.view(pick_stream(me.project).id))
    drawing = pick_layers(layers)

graph_view(layers.view, drawing)
if layers.blind:
    st.caption("Where your assignment is blind, only your own decisions are shown.")

with st.spinner("Reading the graph…"):
    layer = layers[drawing.layer]
    overlay = layers[drawing.overlay] if drawing.overlay else None
with header:
    download_menu(layer, overlay, labels)
analytics_section(layer, overlay, labels)
