"""The figures and tables under the graph. Choosing a row shows its message in the graph."""

from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx
import pandas as pd
import streamlit as st

from threadwise.domain.item import PARENTS
from threadwise.graph import analytics, reply_graph
from threadwise.graph.overlay import differences
from threadwise.web.graph.layers import DrawnLayer, Layers
from threadwise.web.graph.network import answer_in_words
from threadwise.web.graph.routes import Drawing
from threadwise.words import counted

MOST_ROWS = 1000
TEXT_LENGTH = 200


def analytics_section(layers: Layers, drawing: Drawing) -> None:
    layer = layers[drawing.layer]
    graph = reply_graph(layer.trimmed)
    shapes, unanswered = analytics.conversation_shapes(graph), analytics.unanswered_questions(graph)
    _figures(graph, shapes, unanswered)
    guesses = sum(len(m.parents or ()) for m in layer.stream.messages if PARENTS in m.predicted)
    whole = len(layers.span) == len(layers.view.unmasked.messages)
    st.caption(
        f"{counted(len(graph.edges), 'link')}, {guesses:,} of them suggested."
        + " These figures are of this part; the Analysis page has the whole stream." * (not whole)
    )
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "Conversations": lambda: shapes,
        "Unanswered questions": lambda: unanswered,
        "Longest discussions": partial(analytics.discussion_starters, graph),
        "Who replies to whom": partial(analytics.who_replies_to_whom, graph),
    }
    if drawing.overlay:
        overlay = layers[drawing.overlay]
        tables = {"Differences": partial(_differences, layer, overlay)} | tables
    for tab, (title, table) in zip(st.tabs(list(tables)), tables.items(), strict=True):
        with tab:
            _table(title, table())


def _figures(graph: nx.DiGraph, shapes: pd.DataFrame, unanswered: pd.DataFrame) -> None:
    replied_to = sum(1 for _, replies in graph.in_degree if replies)
    branching = f"{len(graph.edges) / replied_to:.2f}" if replied_to else None
    figures = (
        ("Messages", f"{len(graph):,}", None),
        ("Conversations", f"{len(shapes):,}", "Without notices and unreviewed messages."),
        ("Depth", max(shapes["depth"], default=None), "Links in the longest chain of replies."),
        ("Branching", branching, "Mean replies to a message that got any."),
        ("Unanswered questions", f"{len(unanswered):,}", "Nobody but the asker replied."),
    )
    for column, (title, value, meaning) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(title, value, help=meaning)


def _differences(layer: DrawnLayer, overlay: DrawnLayer) -> pd.DataFrame:
    words = partial(answer_in_words, positions=layer.positions)
    rows = [
        (m.id, m.author, d.sentence or m.text, words(d.first), words(d.second))
        for d in differences(layer.stream, overlay.stream)
        for m in [layer.stream.messages[d.position]]
    ]
    return pd.DataFrame(rows, columns=["message", "author", "text", layer.title, overlay.title])


def _table(title: str, frame: pd.DataFrame) -> None:
    if frame.empty:
        st.caption("None in this stream.")
        return
    shown, key = frame.head(MOST_ROWS), f"graph-{title}"

    def show_in_graph() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["message"] = shown["message"].iloc[row]

    columns: dict[str, Any] = {
        name: name.replace("_", " ").capitalize() for name in frame if name.islower()
    }
    if "message" not in frame:
        st.dataframe(shown, hide_index=True, column_config=columns)
    else:
        st.dataframe(
            shown.assign(text=shown["text"].str[:TEXT_LENGTH]),
            hide_index=True,
            column_config=columns
            | {
                "message": None,
                "text": st.column_config.TextColumn("Text", width="large"),
                "branching": st.column_config.NumberColumn("Branching", format="%.2f"),
            },
            key=key,
            on_select=show_in_graph,
            selection_mode="single-cell",
        )
    if len(frame) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS:,} of {len(frame):,}.")
