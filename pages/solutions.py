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
st.html(parts.STYLE)
st.title("Solutions")
stop_if_empty(project)

parts.resume_search(me)
query = parts.search_box()
toolbar = st.container(horizontal=True, vertical_alignment="center")
notices = st.container()

with errors_shown():
    with notices, st.spinner("Making cards"):
        streams_left = refresh_quickly(project)
    with toolbar:
        listing = Listing(project, query, parts.outcome_filter())
        parts.remember_search(me)
        st.caption(listing.summary, width="stretch")
        offset = parts.pager(listing)
        parts.export_menu(listing)
    parts.show_cards(listing, offset)
    with notices:
        parts.show_failures(project)
        if streams_left:
            work_off_backlog(project, Listing(project).count)
