"""Exporting from the Streams page."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO

import streamlit as st

from threadwise import exports, formats
from threadwise.store.activity import annotators
from threadwise.store.study import Visitor
from threadwise.stream import Stream
from threadwise.web.widgets import plain


def export_button(me: Visitor) -> None:
    if st.button("Export", icon=":material/download:"):
        _export_dialog(me)


@st.dialog("Export")
def _export_dialog(me: Visitor) -> None:
    sources = _sources(me)
    if not sources:
        st.info("You have no decisions to export yet.")
        return
    source = st.selectbox("Answers", list(sources))
    name = st.selectbox(
        "Format", list(formats.WRITERS), format_func=lambda n: formats.WRITERS[n].title
    )
    st.caption("Gold as JSON Lines keeps everyone's decisions, and imports to an equal project.")
    if st.button("Prepare the file"):
        file = BytesIO()
        with st.spinner("Writing"):
            for warning in formats.write(sources[source](), file, name, labels=me.settings.labels):
                st.warning(plain(warning))
        writer = formats.WRITERS[name]
        st.download_button(
            "Download",
            file,
            f"threadwise{writer.suffix}",
            writer.mime,
            type="primary",
            on_click="ignore",
        )


def _sources(me: Visitor) -> dict[str, Callable[[], Iterator[Stream]]]:
    sources: dict[str, Callable[[], Iterator[Stream]]] = {}
    if me.sees_everything:
        sources["Gold"] = partial(exports.gold_streams, me.project)
        sources["Predictions"] = partial(exports.predicted_streams, me.project)
    for name in annotators(me.project):
        if me.sees_everything or name == me.name:
            sources[f"Decisions of {name}"] = partial(exports.annotator_streams, me.project, name)
    return sources
