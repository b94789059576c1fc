"""Exporting from the Streams page."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from io import BytesIO

import streamlit as st

from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.store import exports
from threadwise.store.access import Visitor
from threadwise.store.activity import annotators
from threadwise.web.editor.adjudicating import disputed_stream
from threadwise.web.widgets import file_stem, plain

GOLD = "Gold"


def export_button(me: Visitor) -> None:
    if st.button("Export", icon=":material/download:"):
        export_dialog(me)


@st.dialog("Export")
def export_dialog(me: Visitor, ids: Collection[str] | None = None) -> None:
    """Of these streams, or of all."""
    me = me.now()
    sources = _sources(me)
    if not sources:
        st.info("You have no decisions to export yet.")
        return
    source = st.selectbox("Answers", list(sources))
    # MALLET's file holds the built-in labels and nothing else.
    offered = [x for x in formats.WRITERS if x != "mallet" or me.settings.codebook.labels_on]
    name = st.selectbox("Format", offered, format_func=lambda x: formats.WRITERS[x].title)
    if source == GOLD:
        _about_gold(me)
    if st.button("Prepare the file"):
        file = BytesIO()
        streams = (x for x in sources[source]() if ids is None or x.id in ids)
        with st.spinner("Writing"):
            for warning in formats.write(streams, file, name, labels=me.settings.labels):
                st.warning(plain(warning))
        writer = formats.WRITERS[name]
        st.download_button(
            "Download",
            file,
            f"threadwise-{file_stem(source.lower())}{writer.suffix}",
            writer.mime,
            type="primary",
            on_click="ignore",
        )


def _about_gold(me: Visitor) -> None:
    st.caption("As JSON Lines, gold keeps everyone's decisions and imports to an equal project.")
    if me.adjudicates and (waiting := disputed_stream(me)) is not None:
        st.warning("Disputes are still open. An item has no gold until it has a verdict.")
        st.page_link(
            "pages/adjudicate.py",
            label="Settle them first",
            icon=":material/gavel:",
            query_params={"stream": waiting},
        )


def _sources(me: Visitor) -> dict[str, Callable[[], Iterator[Stream]]]:
    sources: dict[str, Callable[[], Iterator[Stream]]] = {}
    if me.sees_everything:
        sources[GOLD] = partial(exports.gold_streams, me.project)
        sources["Predictions"] = partial(exports.predicted_streams, me.project)
    for name in annotators(me.project):
        if me.sees_everything or name == me.name:
            sources[f"Decisions of {name}"] = partial(exports.annotator_streams, me.project, name)
    return sources
