"""What several of the page's tabs show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from threadwise.evaluation.tables import Table
from threadwise.models.records import CURRENT, F1Estimate, Scorecard, Version, rival_title
from threadwise.models.tasks import ModelTask
from threadwise.retraining.reports import code_table
from threadwise.store.project import Project
from threadwise.store.versions import activate
from threadwise.web.models.charts import score_chart
from threadwise.web.widgets import errors_shown, plain

T = TypeVar("T")
MEANINGS = {
    "1 - VI": "How alike the conversations are to gold's, by variation of information.",
    "One-to-one": "Messages in the right conversation, when each is paired with one of gold's.",
    "Exact match": "F1 for conversations that have exactly gold's messages.",
    "Weighted F1": "The mean of the codes' F1, weighted by their counts.",
    "Macro F1": "The plain mean of the codes' F1, in which rare codes count fully.",
}


def in_two_columns(things: Sequence[T]) -> Iterator[T]:
    """Each thing, while its place on the page is the one being written to."""
    for start in range(0, len(things), 2):
        for column, thing in zip(st.columns(2, gap="large"), things[start:], strict=False):
            with column:
                yield thing


def scorecard_view(task: ModelTask, version: Version) -> None:
    card = version.scorecard
    if card.is_shown:
        st.altair_chart(score_chart(_named(card), card.level), width="stretch")
    if table := code_table(task, card):
        table_view(table)
    reader = f" It reads with {version.encoder}." * bool(task.family == "codes" and version.encoder)
    st.caption(plain(version.summary + reader))


def _named(card: Scorecard) -> list[F1Estimate]:
    """The rival by its name, since it may not be the current model any more."""
    rival = rival_title(card.compared_with) or "the model then in use"
    rival = rival.replace("the ", "The ", 1)
    return [replace(x, name=rival) if x.name == CURRENT else x for x in card.scores]


def use_button(project: Project, label: str, name: str, key: str) -> None:
    if st.button(label, key=key):
        with errors_shown():
            activate(project, name)
            st.rerun()


def table_view(table: Table) -> None:
    if table.title:
        st.subheader(plain(table.title))
    frame = pd.DataFrame(table.rows, columns=table.header)
    figure = st.column_config.NumberColumn(format="%.1f", alignment="left")
    count = st.column_config.NumberColumn(format="localized", alignment="left")
    formats = dict.fromkeys(frame.select_dtypes(float), figure)
    formats |= dict.fromkeys(frame.select_dtypes(int), count)
    for name in MEANINGS.keys() & formats.keys():
        formats[name] = formats[name] | {"help": MEANINGS[name]}
    st.dataframe(frame, hide_index=True, column_config=formats, height="content", placeholder="–")
