"""Settle what the annotators disagree on."""

import streamlit as st

from threadwise.web.editor.adjudicating import disputed_stream
from threadwise.web.editor.component import editor, remarked_streams
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream, stop_if_empty

me = visitor(lambda me: me.adjudicates)
stop_if_empty(me.project)
if "stream" not in st.query_params:
    waiting = disputed_stream(me)
    if waiting is None:
        st.title("Adjudicate")
        st.info(
            "No dispute is open. One appears here as soon as two annotators give different "
            "answers for the same message, sentence or link.",
            icon=":material/done_all:",
        )
        remarked_streams(me)
        st.stop()
    st.query_params["stream"] = waiting
editor(me, pick_stream(me.project).id, "adjudicate")
