import streamlit as st

from threadwise.web.graph.parts import download_menu, graph_view, pick_layers, pick_part
from threadwise.web.graph.tables import analytics_section
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream, stop_if_empty

me = visitor()
stop_if_empty(me.project)

with st.container(horizontal=True):
    layers = pick_part(me.view(pick_stream(me.project).id))
    drawing = pick_layers(layers)
    download_menu(layers, drawing)

drawn = graph_view(layers.view, drawing)
if layers.blind:
    st.caption("Where your assignment is blind, only your own decisions are shown.")

if drawn:
    analytics_section(layers, drawing)
