"""Correct a stream's reply links and sentence labels."""

import streamlit as st

from threadwise.store.history import latest_stream
from threadwise.web.editor.component import editor
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream

me = visitor()
resumed = None if "stream" in st.query_params else latest_stream(me.project, me.name)
editor(me, pick_stream(me.project, default=resumed).id, "annotate")
