"""The figures of conversations and codes."""

import numpy as np
import pandas as pd

from threadwise.analysis.codes import SIGNIFICANT, code_table, transition_links, transition_table
from threadwise.analysis.conversations import activity_table, conversation_table, duration
from threadwise.analysis.corpus import Corpus, how_predicted, scores_in_words
from threadwise.analysis.diagram import Diagram
from threadwise.analysis.figure import Figure, Spec, axis_title, data_of
from threadwise.domain.item import SENTENCES
from threadwise.words import counted

# For each measure: its title, its axis, and the lower bounds of its bins.
DISTRIBUTIONS: dict[str, tuple[str, str, list[float]]] = {
    "messages": ("Size", "Messages", [1, 2, 3, 4, 5, 6, 11, 21, 51, 101, 201, 501]),
    "depth": ("Depth", "Links in the longest chain", [0, 1, 2, 3, 4, 5, 6, 11, 21, 51, 101]),
    "branching": ("Branching", "Replies to a message that got any", [1, 1.1, 1.25, 1.5, 2, 3, 5]),
    "first_reply_seconds": (
        "Time to first reply",
        "Until someone else replies",
        [0, 60, 120, 300, 900, 3600, 4 * 3600, 86400, 7 * 86400],
    ),
}
MOST_GROUPS = 20
ARROWS_A_CODE = 2
CELL = 30
MARKS = {"more": " ▲", "fewer": " ▼"}
UNMEASURED = " The predicted codes' precision and recall are not measured."


def distribution_figure(corpus: Corpus, measure: str, table: pd.DataFrame | None = None) -> Figure:
    """A histogram of a column of `conversation_table`, which may be passed if it is at hand."""
    title, axis, bounds = DISTRIBUTIONS[measure]
    values = (conversation_table(corpus) if table is None else table)[measure].dropna()
    counts = np.bincount(np.searchsorted(bounds, values, "right") - 1)
    word = duration if measure == "first_reply_seconds" else "{:,.3g}".format
    names = []
    for low, high in zip(bounds, [*bounds[1:], None], strict=True):
        if high is None:
            names.append(f"≥ {word(low)}")
        elif measure in ("messages", "depth"):
            names.append(f"{low}" if high == low + 1 else f"{low}–{high - 1}")
        elif measure == "branching":
            names.append(f"{low}–{high}")
        else:
            names.append(_wait_name(low, high))
    bins = pd.DataFrame({measure: names[: len(counts)], "conversations": counts})
    bins["share"] = bins["conversations"] / len(values)
    spec = {
        "width": 560 if measure == "first_reply_seconds" else 440,
        "height": 190,
        "data": data_of(bins),
        "mark": {"type": "bar", "cornerRadiusEnd": 3},
        "encoding": {
            "x": {"field": measure, "sort": None, "title": axis, "axis": _LEVEL_LABELS},
            "y": _amount("conversations", "Conversations"),
            "tooltip": [_amount("conversations"), _amount("share") | {"format": ".1%"}],
        },
    }
    note = "No conversation has one."
    if len(values):
        first, median, third = map(word, values.quantile([0.25, 0.5, 0.75]))
        note = f"Median {median}, quartiles {first} and {third}, in "
        note += f"{counted(len(values), 'conversation')}. Later bars span more."
    return Figure(title, note, corpus.whole_conversations.basis(), spec, bins)


def activity_figure(corpus: Corpus) -> Figure:
    table = activity_table(corpus)
    period = table.columns[0]
    names = {"messages": "Messages", "people": "People", "conversations": "New conversations"}
    series = table.rename(columns=names).melt(period, var_name="series", value_name="count")
    key = {"field": "series", "legend": {"title": None, "orient": "top", "symbolType": "stroke"}}
    order = {"domain": list(names.values())}
    spec = {
        "width": 860,
        "height": 240,
        "data": data_of(series),
        "mark": {"type": "line", "strokeWidth": 1.8, "point": len(table) < 30},
        "encoding": {
            "x": {"field": period, "type": "temporal", "title": None, "axis": _TIME_AXIS},
            "y": _amount("count", f"Per {period}"),
            "color": key | {"scale": order | {"range": ["#6574e8", "#ee8434", "#2ca58d"]}},
            "strokeDash": key | {"scale": order | {"range": [[1, 0], [5, 2], [1.5, 2]]}},
            "tooltip": [
                {"field": period, "type": "temporal"},
                {"field": "series"},
                _amount("count"),
            ],
        },
    }
    note = f"Per {period}, in UTC, without notices."
    if untimed := corpus.chosen_messages["time"].isna().sum():
        note += f" Left out: {counted(untimed, 'message')} without a time."
    return Figure("Activity over time", note, corpus.basis(), spec, table)


def code_figure(corpus: Corpus, scheme: str) -> Figure:
    """A bar a code. The predicted part is pale, and has the model's precision and recall."""
    table = code_table(corpus, scheme)
    bars = table.sort_values("count", ascending=False, kind="stable")
    bars = bars.assign(
        decided=bars["count"] - bars["predicted"],
        colour=bars["code"].map(corpus.colours(scheme)),
        label=[
            f"{row.count:,}  ({row.share:.1%}){_trust(row.predicted, row.precision, row.recall)}"
            for row in bars.fillna({"share": 0}).itertuples()
        ],
    )
    colour = {"field": "colour", "scale": None}
    unit = corpus.scheme(scheme).unit
    room = max(1, bars["count"].max()) * (2.1 if bars["predicted"].any() else 1.2)
    length = _amount("count", f"{unit.capitalize()}s")
    length |= {"scale": {"domainMax": float(room)}, "axis": {"grid": False}, "stack": None}
    spec = {
        "width": 640,
        "height": 24 * len(bars),
        "data": data_of(bars),
        "encoding": {"y": {"field": "code", "sort": None, "title": None}},
        "layer": [
            {"mark": {"type": "bar", "opacity": 0.35}, "encoding": {"x": length, "color": colour}},
            {"mark": "bar", "encoding": {"x": length | {"field": "decided"}, "color": colour}},
            {
                "mark": {"type": "text", "align": "left", "dx": 6},
                "encoding": {"x": length, "text": {"field": "label"}},
            },
        ],
    }
    items = int(table["items"].max()) if len(table) else 0
    note = f"Shares are of the {counted(items, unit)} with an answer."
    if bars["predicted"].any():
        note += " Pale parts are predicted"
        if bars[["precision", "recall"]].notna().any(axis=None):
            note += "; P and R are that code's held-out precision and recall."
        else:
            note += f".{UNMEASURED}"
    return Figure(_scheme_title(corpus, scheme), note, corpus.basis(scheme), spec, table)


def group_figure(corpus: Corpus, scheme: str, by: str) -> Figure:
    """Each code's share in each group, as a heat map. `by` is as in `code_table`."""
    table = code_table(corpus, scheme, by)
    unit = corpus.scheme(scheme).unit
    note = f"Per cent of each group's {unit}s that have the code."
    sizes = table.groupby("group")["items"].first()
    if by == "time":
        names = _period_names(pd.Series(sizes.index, sizes.index))
    else:
        if len(sizes) > MOST_GROUPS:
            note += f" The {MOST_GROUPS} largest of {len(sizes):,} groups."
        sizes = sizes.nlargest(MOST_GROUPS)
        names = pd.Series(sizes.index, sizes.index)
    cells = table.join(names.rename("name"), on="group", how="inner")
    cells = cells.assign(
        name=[f"{name} ({n:,})" for name, n in zip(cells["name"], cells["items"], strict=True)],
        rank=sizes.index.get_indexer(cells["group"]),
        label=(100 * cells["share"]).map("{:.0f}".format).where(cells["count"] > 0, ""),
        strong=cells["share"] > 0.55 * cells["share"].max(),
    ).sort_values("rank", kind="stable")
    shade = _amount("share", "Share") | {"scale": {"range": "heatmap", "domainMin": 0}}
    spec = _heat_map(
        cells,
        {"field": "code", "title": None},
        {"field": "name", "title": f"{axis_title(by).capitalize()} ({unit}s)"},
        shade | {"legend": {"format": ".0%"}},
        ["count", "items", "predicted", "precision", "recall"],
    )
    note += _trust_note(corpus, scheme)
    return Figure(
        f"{_scheme_title(corpus, scheme)}, by {by}", note, corpus.basis(scheme), spec, table
    )


def transition_figure(corpus: Corpus, scheme: str) -> Figure:
    """Which code answers which, as a heat map of adjusted residuals."""
    table = transition_table(corpus, scheme)
    seen = table[table["count"] > 0]
    cells = table[
        table["parent_code"].isin(seen["parent_code"])
        & table["reply_code"].isin(seen["reply_code"])
    ]
    reach = float(np.clip(cells["residual"].abs().fillna(0).to_numpy().max(initial=0), 4, 12))
    marks = [MARKS.get(x, "") for x in cells["versus_chance"]]
    cells = cells.assign(
        label=[f"{count:,}{mark}" for count, mark in zip(cells["count"], marks, strict=True)],
        strong=cells["residual"].abs() > 0.6 * reach,
    )
    scale = {"range": "diverging", "domain": [-reach, reach], "domainMid": 0, "clamp": True}
    spec = _heat_map(
        cells,
        {"field": "reply_code", "title": "The reply has"},
        {"field": "parent_code", "title": "The parent has"},
        _amount("residual", "Residual") | {"scale": scale | {"interpolate": "lab"}},
        ["count", "expected", "residual", "predicted"],
    )
    spec["height"] = max(spec["height"], 360)
    note = (
        "Numbers count reply links, and colour is the adjusted residual. ▲ and ▼ mark more and "
        "fewer than by chance, at the 5% level, "
        f"not corrected for the number of cells.{_links_note(corpus, scheme)}"
    )
    return Figure("Which code answers which", note, corpus.basis(scheme), spec, table)


def transition_network_figure(corpus: Corpus, scheme: str) -> Figure:
    """The codes on a ring, with an arrow where one is answered by another more than by chance."""
    table = transition_table(corpus, scheme)
    table = table[table["versus_chance"] == "more"].sort_values("residual", ascending=False)
    counts = code_table(corpus, scheme).query("count > 0")
    names = pd.Index(counts["code"])
    ring = np.exp(2j * np.pi * np.arange(len(names)) / max(1, len(names)))
    arrows = table.assign(
        source=names.get_indexer(table["parent_code"]),
        target=names.get_indexer(table["reply_code"]),
        colour=table["parent_code"].map(corpus.colours(scheme)),
        width=0.8 + 5 * (table["residual"] - SIGNIFICANT) / table["residual"].max(),
    )
    echoed = names.isin(table.query("parent_code == reply_code")["reply_code"])
    discs = pd.DataFrame(
        {
            "name": names,
            "group": names,
            "label": names.where(~echoed, names + " *"),
            "above": ring.real > 0,
            "x": 310 + 250 * ring.imag,
            "y": 235 - 195 * ring.real,
            "radius": 6 + 16 * (counts["count"] / counts["count"].max()).to_numpy() ** 0.5,
        }
    )
    arrows = arrows.query("source != target")
    drawn = arrows.head(ARROWS_A_CODE * len(names))
    diagram = Diagram(discs, drawn, corpus.colours(scheme))
    cut = f" The strongest {len(drawn)} of {len(arrows)} are drawn." * (len(drawn) < len(arrows))
    note = (
        "An arrow leads from a parent's code to a code that its replies have more often than by "
        f"chance, and widens with the adjusted residual.{cut} * marks a code that follows itself. "
        f"Discs grow with frequency.{_links_note(corpus, scheme)}"
    )
    return Figure("What follows what", note, corpus.basis(scheme), diagram.spec(620, 470), table)


_TIME_AXIS = {"grid": False, "tickCount": 8, "labelSeparation": 8}
_LEVEL_LABELS = {"labelAngle": 0, "labelFontSize": 11, "labelOverlap": True}


def _scheme_title(corpus: Corpus, task: str) -> str:
    return corpus.scheme(task).title if task == SENTENCES else f"Codes of “{task}”"


def _amount(field: str, title: str | None = None) -> Spec:
    return {"field": field, "type": "quantitative", "title": title or field.capitalize()}


def _wait_name(low: float, high: float) -> str:
    """Both bounds, since upper ones alone would read as a running total."""
    size, unit = next(x for x in ((86400, "d"), (3600, "h"), (60, "min")) if max(low, 60) >= x[0])
    return f"{low / size:g}–{high / size:g} {unit}"


def _heat_map(cells: pd.DataFrame, x: Spec, y: Spec, shade: Spec, details: list[str]) -> Spec:
    """`cells` has a `label`, and is `strong` where that must be white."""
    tips = [_amount(name) | {"format": ",.2~f"} for name in details]
    words = {
        "text": {"field": "label"},
        "color": {"condition": {"test": "datum.strong", "value": "white"}},
    }
    columns = cells[x["field"]].nunique()
    names = {"orient": "top", "labelAngle": -35 if columns > 4 else 0, "labelOverlap": False}
    return {
        "width": max(440, 50 * columns),
        "height": max(80, CELL * cells[y["field"]].nunique()),
        "data": data_of(cells),
        "encoding": {
            "x": x | {"sort": None, "axis": names},
            "y": y | {"sort": None},
            "tooltip": [y | {"title": y["title"]}, x | {"title": x["title"] or "Code"}, *tips],
        },
        "layer": [
            {"mark": {"type": "rect", "style": "parted"}, "encoding": {"color": shade}},
            {"mark": "text", "encoding": words},
        ],
    }


def _period_names(starts: pd.Series) -> pd.Series:
    if starts.empty:
        return starts
    if (starts != starts.dt.normalize()).any():
        return starts.dt.strftime("%Y-%m-%d %H:%M")
    if not starts.dt.is_month_start.all():
        return starts.dt.strftime("%Y-%m-%d")
    return starts.dt.strftime("%Y" if starts.dt.is_year_start.all() else "%Y-%m")


def _trust(predicted: int, precision: float, recall: float) -> str:
    scores = scores_in_words(precision, recall)
    return f"  ·  {predicted:,} predicted, {scores}" if predicted else ""


def _links_note(corpus: Corpus, scheme: str) -> str:
    """A parent's code counts even where the filters, and so the basis, leave that parent out."""
    links = how_predicted(transition_links(corpus, scheme), "link")
    trust = _trust_note(corpus.whole_conversations, scheme)
    return f" Counted, with both ends' codes: {links}.{trust}"


def _trust_note(corpus: Corpus, scheme: str) -> str:
    guessed = code_table(corpus, scheme).query("predicted > 0")
    if len(guessed) and guessed[["precision", "recall"]].isna().all(axis=None):
        return UNMEASURED
    scores = [f"{x.code} {scores_in_words(x.precision, x.recall)}" for x in guessed.itertuples()]
    return f" Precision and recall of the predicted codes: {'; '.join(scores)}." if scores else ""
