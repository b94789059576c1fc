"""Figures and tables as every view of the Analysis page shows them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from threadwise.analysis.figure import FORMATS, Figure, csv_of
from threadwise.web.widgets import editor_url, file_stem, plain

MOST_ROWS = 1_000

COLUMNS: dict[str, Any] = {
    "pagerank": st.column_config.NumberColumn("PageRank", format="%.4f"),
    "betweenness": st.column_config.NumberColumn("Betweenness", format="%.4f"),
    "share": st.column_config.NumberColumn("Share", format="percent"),
    "text": st.column_config.TextColumn("Text", width="large"),
    "time": st.column_config.DatetimeColumn("Time", format="YYYY-MM-DD HH:mm"),
    "thread": st.column_config.LinkColumn("Thread", display_text="Open", width=60),
    "tree": st.column_config.ImageColumn("Tree", width=150),
}


def show_figure(figure: Figure) -> None:
    with st.container(border=True, gap="xsmall", height="stretch"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(figure.title)}**", width="stretch")
            download_menu(
                figure.title, {format: partial(figure.file, format) for format in FORMATS}
            )
        spec = figure.themed(dark=st.context.theme.type == "dark")
        fitted = {"autosize": {"type": "fit-x", "contains": "padding"}}
        st.vega_lite_chart(
            spec | fitted | {"usermeta": {"embedOptions": {"renderer": "svg"}}},
            theme=None,
            width="stretch",
        )
        st.caption(plain(figure.note))


def download_menu(title: str, files: Mapping[str, Callable[[], bytes]]) -> None:
    """`files` has a maker for each suffix. None runs before its button is pressed."""
    stem, key = file_stem(title.lower()), f"save-{title.lower()}"
    with st.popover("Download", icon=":material/download:", type="tertiary", key=key):
        for suffix, make in files.items():
            st.download_button(
                "GraphML" if suffix == "graphml" else suffix.upper(),
                make,
                f"{stem}.{suffix}",
                FORMATS.get(suffix, "application/xml"),
                key=f"{key}-{suffix}",
                on_click="ignore",
                width="stretch",
            )


def show_table(name: str, table: pd.DataFrame, shown: pd.DataFrame | None = None) -> None:
    """The first rows of a table, or `shown` in their place, and the whole as a download."""
    if table.empty:
        st.caption("There are none.")
        return
    shown = table.head(MOST_ROWS) if shown is None else shown
    columns = {
        column: COLUMNS.get(column)
        or (st.column_config.NumberColumn(title, format="%.2f") if kind == "float64" else title)
        for column, kind in shown.dtypes.items()
        for title in [column.replace("_", " ").capitalize()]
    }
    height = 46 if "tree" in shown else None
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="", row_height=height)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(shown) < len(table):
            st.caption(f"The first {len(shown):,} of {len(table):,}. The download has them all.")
        st.download_button(
            "CSV",
            partial(csv_of, table),
            f"{name}.csv",
            FORMATS["csv"],
            icon=":material/download:",
            type="tertiary",
            key=f"table-{name}",
            on_click="ignore",
        )


def with_threads(table: pd.DataFrame) -> pd.DataFrame:
    """A link to each row's message in place of its `stream` and `message`."""
    threads = list(map(thread_url, table["stream"], table["message"]))
    return table.drop(columns=["stream", "message"]).assign(thread=threads)


def thread_url(stream: str, message: str) -> str:
    return editor_url(stream, message, page="graph")


def show_metrics(*metrics: tuple[str, str | None, str | None]) -> None:
    for column, (title, value, meaning) in zip(st.columns(len(metrics)), metrics, strict=True):
        column.metric(title, value, help=meaning)
