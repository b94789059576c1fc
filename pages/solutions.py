"""Solutions: find the fix without reading the thread."""

import streamlit as st

from threadwise.solutions.refresh import refresh_quickly
from threadwise.web.session import visitor
from threadwise.web.solutions import parts
from threadwise.web.solutions.backlog import work_off_backlog
from threadwise.web.solutions.listing import Listing
from threadwise.web.widgets import errors_shown, stop_if_empty

me = visitor(lambda me: me.reads_solutions)
project = me.project
for style in parts.STYLES:
    st.html(style)
st.title("Solutions")
if not me.settings.codebook.labels_on:
    st.info("This page needs the built-in scheme. An owner can turn it on under Project, Codebook.")
    st.stop()
stop_if_empty(project)

one_card = "card" in st.query_params
if not one_card:
    parts.resume_search(me)
    query = parts.search_box()
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
notices = st.container()

with errors_shown():
    with notices, st.spinner("Making cards"):
        streams_left = refresh_quickly(project)
    with errors_shown():
        if one_card:
            parts.show_card(me, st.query_params.get("in", ""), st.query_params["card"])
        else:
            with toolbar:
                listing = Listing(me, query, parts.filters(me))
                st.caption(listing.summary, width="stretch")
                parts.export_menu(
                    me, listing.cards, disabled=not listing.count, unfinished=streams_left > 0
                )
            parts.show_listing(listing)
    with notices:
        parts.show_notices(project)
        if streams_left:
            work_off_backlog(project)
