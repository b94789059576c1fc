"""Correct a stream's reply links and sentence labels."""

import streamlit as st

from threadwise.web.editor.component import editor
from threadwise.web.editor.queueing import resumed_stream
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream

me = visitor()
resumed = None if "stream" in st.query_params else resumed_stream(me)
editor(me, pick_stream(me.project, default=resumed).id, "annotate")
