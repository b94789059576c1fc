import streamlit as st

from threadwise.store.streams import count_streams
from threadwise.web.session import visitor
from threadwise.web.streams.adding import add_button, import_panel, welcome
from threadwise.web.streams.downloads import export_button
from threadwise.web.streams.listing import queue_banner, stream_list
from threadwise.web.streams.remarks import remark_list

me = visitor()
streams, _ = count_streams(me.project)

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Streams" if streams else "Welcome to Threadwise")
    if streams:
        add_button(me)
        export_button(me)

with st.container():
    if not streams:
        welcome(me)
import_panel(me, empty=not streams)

if streams:
    queue_banner(me)
    listing, remarks = st.tabs(["Streams", "Flags and notes"], key="streams-tab", on_change="rerun")
    if listing.open:
        with listing:
            stream_list(me)
    if remarks.open:
        with remarks:
            remark_list(me)
