"""The Conversations view: distributions, activity, every tree, and the unanswered questions."""

from base64 import b64encode

import pandas as pd
import streamlit as st

from threadwise.analysis import charts
from threadwise.analysis.conversations import conversation_table, duration, unanswered_table
from threadwise.analysis.corpus import Corpus
from threadwise.web.analysis.parts import (
    MOST_ROWS,
    show_figure,
    show_metrics,
    show_table,
    with_threads,
)

TREES = 300
TREE_MESSAGES = 150
TREE_WIDTH, TREE_HEIGHT = 120, 36
ORDERS = {
    "Largest": ("messages", False),
    "Deepest": ("depth", False),
    "Most branching": ("branching", False),
    "Most people": ("people", False),
    "Longest wait": ("first_reply_seconds", False),
    "Newest": ("time", False),
    "Oldest": ("time", True),
}


def conversations_view(corpus: Corpus, state: str) -> None:
    table, questions = _tables(corpus, state)
    if table.empty:
        st.info("There are no conversations here, because no message's parents are known.")
        return
    waits = table["first_reply_seconds"].dropna()
    show_metrics(
        ("Conversations", f"{len(table):,}", "Without lone notices and lone unreviewed messages."),
        ("Median size", f"{table['messages'].median():,g}", "In messages."),
        ("Median depth", f"{table['depth'].median():,g}", "Links in the longest chain."),
        ("Median wait", duration(waits.median()) if len(waits) else None, "For a first reply."),
        ("Unanswered questions", f"{len(questions):,}", "Nobody but the asker replied."),
    )
    measures = [name for name in charts.DISTRIBUTIONS if table[name].notna().any()]
    for pair in (measures[:2], measures[2:]):
        for column, measure in zip(st.columns(2), pair, strict=False):
            with column:
                show_figure(charts.distribution_figure(corpus, measure, table))
    if corpus.chosen_messages["time"].notna().any():
        show_figure(charts.activity_figure(corpus))
    else:
        st.caption("These messages have no times, so there is no activity or wait to show.")

    listed, waiting = st.tabs(["Conversations", "Unanswered questions"])
    with listed:
        _conversations(corpus, table)
    with waiting:
        shown = with_threads(questions.head(MOST_ROWS)).dropna(axis=1, how="all")
        show_table("unanswered", questions, shown)


@st.cache_resource(max_entries=3, show_spinner=False)
def _tables(_corpus: Corpus, state: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    return conversation_table(_corpus), unanswered_table(_corpus)


@st.fragment
def _conversations(corpus: Corpus, table: pd.DataFrame) -> None:
    column, ascending = ORDERS[st.selectbox("Order", ORDERS, width=200)]
    table = table.sort_values(column, ascending=ascending, kind="stable")
    shown = with_threads(table.head(TREES))
    shown = shown.assign(
        tree=_trees(corpus, shown.index), minutes_to_reply=shown["first_reply_seconds"] / 60
    )
    order = ["tree", "thread", "author", "text", "messages", "people", "depth", "branching"]
    order += ["minutes_to_reply", "time", "predicted_links"]
    show_table("conversations", table, shown[order].dropna(axis=1, how="all"))


def _trees(corpus: Corpus, conversations: pd.Index) -> list[str]:
    messages = corpus.messages[["conversation", "depth"]]
    members = messages[messages["conversation"].isin(conversations)]
    members = members.groupby("conversation").head(TREE_MESSAGES)
    latest = corpus.links.groupby("reply")["parent"].max().reindex(members.index, fill_value=-1)
    parents: dict[int, dict[int, int]] = {first: {} for first in conversations}
    for row, conversation, parent in zip(
        members.index, members["conversation"], latest, strict=True
    ):
        parents[conversation][row] = parent
    return list(map(_tree, parents.values()))


def _tree(parents: dict[int, int]) -> str:
    """A small picture of each message under its latest parent: depth to the right, leaves down."""
    leaves = dict.fromkeys(parents, 0)
    for message in reversed(parents):
        leaves[message] = leaves[message] or 1
        leaves[parents[message]] = leaves.get(parents[message], 0) + leaves[message]
    depth, top, free = {-1: -1}, {}, {-1: 0}
    for message, parent in parents.items():
        depth[message] = depth[parent] + 1
        top[message] = free[message] = free[parent]
        free[parent] += leaves[message]
    across = min(14, (TREE_WIDTH - 6) / max(1, *depth.values()))
    down = min(8, (TREE_HEIGHT - 2) / leaves[-1])
    middle = {n: TREE_HEIGHT / 2 + down * (top[n] + (leaves[n] - leaves[-1]) / 2) for n in parents}
    at = {n: f"{3 + across * depth[n]:.1f} {middle[n]:.1f}" for n in parents}
    lines = "".join(f"M{at[parent]}L{at[n]}" for n, parent in parents.items() if parent >= 0)
    dots = "".join(f"M{point}h0" for point in at.values())
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{4 * TREE_WIDTH}" '
        f'height="{4 * TREE_HEIGHT}" viewBox="0 0 {TREE_WIDTH} {TREE_HEIGHT}" stroke="#6574e8" '
        f'stroke-linecap="round" fill="none"><path d="{lines}" stroke-width="1.1"/>'
        f'<path d="{dots}" stroke-width="{max(2, min(4.5, 0.6 * across, 0.7 * down)):.1f}"/></svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
