"""The figures of the two papers."""

from collections.abc import Mapping

import altair as alt
import pandas as pd
import streamlit as st

from threadwise.evaluation.wang_study import SettingScore, WangStudy
from threadwise.models.methods import method_title
from threadwise.web.models.charts import BLUE, GREY

MEASURES = {"F": BLUE, "Precision": GREY, "Recall": "#d9a441"}


def parameter_chart(study: WangStudy, best: SettingScore, parameter: str) -> alt.Chart:
    """Wang's Figure 3: one parameter varies while the other stays at its best."""
    fixed = "window" if parameter == "threshold" else "threshold"
    rows = [
        (getattr(point, parameter), measure, 100 * value)
        for point in study.curves
        if point.method == best.method and getattr(point, fixed) == getattr(best, fixed)
        for measure, value in zip(MEASURES, (point.f, point.precision, point.recall), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=[parameter, "Measure", "Score"])
    colours = alt.Scale(domain=list(MEASURES), range=list(MEASURES.values()))
    return (
        alt.Chart(frame, title=method_title("links", best.method), height=340)
        .mark_line()
        .encode(
            x=alt.X(f"{parameter}:Q", title=parameter.title(), axis=alt.Axis(tickCount=6)),
            y=alt.Y("Score:Q", title=None),
            color=alt.Color(
                "Measure:N", scale=colours, legend=alt.Legend(orient="bottom", title=None)
            ),
            tooltip=[parameter, "Measure", alt.Tooltip("Score:Q", format=".1f")],
        )
    )


def confusion_chart(confusion: Mapping[str, Mapping[str, int]]) -> alt.LayerChart:
    """Counts, shaded by their share of the gold label's row."""
    rows = [
        (gold, found, items, items / max(sum(row.values()), 1))
        for gold, row in confusion.items()
        for found, items in row.items()
    ]
    frame = pd.DataFrame(rows, columns=["Gold", "Predicted", "Items", "Share"])
    slant = 0 if len(confusion) <= 4 else -45
    cells = alt.Chart(frame, height=alt.Step(34)).encode(
        x=alt.X(
            "Predicted:N",
            sort=None,
            axis=alt.Axis(orient="top", labelAngle=slant, labelOverlap=False, labelFlush=False),
        ),
        y=alt.Y("Gold:N", sort=None, axis=alt.Axis(labelLimit=200, labelFlush=False)),
        tooltip=["Gold", "Predicted", "Items", alt.Tooltip("Share:Q", format=".0%")],
    )
    depth = alt.Opacity("Share:Q", scale=alt.Scale(domain=(0, 1), range=(0.04, 0.6)), legend=None)
    ink = "#fafafa" if st.context.theme.type == "dark" else "#262730"
    counts = cells.mark_text(color=ink, fontSize=13).encode(text=alt.Text("Items:Q", format=","))
    return alt.LayerChart(layer=[cells.mark_rect(color=BLUE).encode(opacity=depth), counts])
