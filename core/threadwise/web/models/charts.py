"""The page's charts. Scores come in from 0 to 1 and are drawn in points, from 0 to 100."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from threadwise.models.records import NEW, F1Estimate
from threadwise.retraining.checkup import CurvePoint

BLUE, GREY = "#6574e8", "#8b92a3"
_ROW_HEIGHT = 34
_SCORE_TIP = [alt.Tooltip(f"{name}:Q", format=".1f") for name in ("F1", "low", "high")]


def score_chart(scores: Sequence[F1Estimate], level: float) -> alt.LayerChart:
    """One dot a model on the line of its interval, with its figure beside it."""
    frame = _frame(scores).dropna(subset="F1")
    frame["colour"] = [BLUE if name == NEW else GREY for name in frame["name"]]
    frame["end"] = frame["high"].fillna(frame["F1"])
    base = alt.Chart(frame, height=alt.Step(_ROW_HEIGHT)).encode(
        y=_names("name"), color=alt.Color("colour:N", scale=None), tooltip=_SCORE_TIP
    )
    dots = base.mark_circle(size=130, opacity=1).encode(
        x=_points("F1", f"F1, with its {level:.0%} interval")
    )
    lines = base.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.5).encode(x="low", x2="high")
    figures = base.mark_text(align="left", dx=12, fontSize=13, fontWeight=600).encode(
        x="end", text=alt.Text("F1:Q", format=".1f")
    )
    return alt.LayerChart(layer=[dots, lines, figures])


def curve_chart(points: Sequence[CurvePoint], unit: str) -> alt.LayerChart:
    frame = _frame([point.score for point in points]).assign(size=[p.trained_on for p in points])
    base = alt.Chart(frame, height=260).encode(
        x=alt.X("size:Q", title=f"Gold {unit}s trained on", axis=alt.Axis(tickCount=6))
    )
    height = alt.Y("F1:Q", title="Held-out F1", scale=alt.Scale(zero=False))
    line = base.mark_line(color=BLUE, point={"color": BLUE, "size": 60})
    band = base.mark_area(color=BLUE, opacity=0.15).encode(y="low", y2="high")
    return alt.LayerChart(layer=[line.encode(y=height, tooltip=_SCORE_TIP), band])


def weight_chart(weights: Sequence[tuple[str, float]]) -> alt.Chart:
    frame = pd.DataFrame(weights, columns=["Feature", "Weight"])
    bars = alt.Chart(frame, height=alt.Step(22)).mark_bar(color=BLUE, cornerRadiusEnd=3)
    return bars.encode(
        y=_names("Feature"),
        x=alt.X("Weight:Q", title="Share of all weight", axis=alt.Axis(tickCount=4, format="%")),
        tooltip=["Feature", alt.Tooltip("Weight:Q", format=".1%")],
    )


def _frame(scores: Sequence[F1Estimate]) -> pd.DataFrame:
    figures = [(score.value, score.low, score.high) for score in scores]
    frame = pd.DataFrame(figures, columns=["F1", "low", "high"], dtype=float) * 100
    return frame.assign(name=[s.name for s in scores])


def _names(column: str) -> alt.Y:
    axis = alt.Axis(labelLimit=300, labelFontSize=13, labelOverlap=False, labelFlush=False)
    return alt.Y(f"{column}:N", sort=None, title=None, axis=axis)


def _points(column: str, title: str) -> alt.X:
    scale = alt.Scale(domain=(0, 112), nice=False)  # Leaves room for a figure beside 100.
    return alt.X(
        f"{column}:Q", title=title, scale=scale, axis=alt.Axis(values=[*range(0, 101, 20)])
    )
