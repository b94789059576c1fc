"""The Codes view: how often each code is given, to whom and when, and which answers which."""

import streamlit as st

from threadwise.analysis import charts
from threadwise.analysis.corpus import Corpus
from threadwise.web.analysis.parts import show_figure, show_table


def codes_view(corpus: Corpus, scheme: str | None) -> None:
    if scheme is None:
        st.info("This project has no coding scheme. Its owner can add one on the Project page.")
        return
    frequencies = charts.code_figure(corpus, scheme)
    if not frequencies.table["count"].any():
        st.info("None of these messages has a code of this scheme yet.")
        return
    show_figure(frequencies)
    if frequencies.table["predicted"].any() and not corpus.accuracy.get(scheme):
        st.caption("For precision and recall, review whole threads and retrain on the Models page.")

    transitions = charts.transition_figure(corpus, scheme)
    if transitions.table["count"].any():
        wide = len(corpus.colours(scheme)) > 14
        left, right = (st.container(), st.container()) if wide else st.columns([4, 3])
        with left:
            show_figure(transitions)
        with right:
            show_figure(charts.transition_network_figure(corpus, scheme))
    else:
        st.info(
            "Which code answers which needs links with codes at both ends. "
            "Link some messages, or choose the answers that are filled in with predictions."
        )
    _groups(corpus, scheme)

    counts, pairs = st.tabs(["Codes", "Which code answers which"])
    with counts:
        show_table("codes", frequencies.table, frequencies.table.dropna(axis=1, how="all"))
    with pairs:
        show_table("transitions", transitions.table, transitions.table.dropna(axis=1, how="all"))


@st.fragment
def _groups(corpus: Corpus, scheme: str) -> None:
    timed = ["time"] * bool(corpus.chosen_messages["time"].notna().any())
    ways = dict.fromkeys([*corpus.group_columns, "author", *timed, "stream"])
    figure = charts.group_figure(corpus, scheme, st.selectbox("Compare by", ways, width=200))
    if figure.table.empty:
        st.caption("None of the coded messages has one.")
    else:
        show_figure(figure)
