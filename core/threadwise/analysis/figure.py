"""A chart with its title, its note and its numbers, and the files that it can become."""

import atexit
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from textwrap import wrap
from typing import Any

import pandas as pd

from threadwise.errors import InputError, ThreadwiseError
from threadwise.formats.tabular.spreadsheet import write_csv
from threadwise.text.html import xml_safe

Spec = dict[str, Any]
"""Vega-Lite. Colours that differ between light and dark come from `_config`, by style name."""

FORMATS = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv"}
PNG_SCALE = 3
IDLE_SECONDS = 30
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    note: str  # How to read it.
    basis: str  # Whose answers it shows, and how many are predicted.
    spec: Spec
    table: pd.DataFrame

    def themed(self, *, dark: bool = False) -> Spec:
        """The chart alone, for a page that sets the title itself."""
        return self.spec | {"config": _config(dark)}

    def file(self, format: str) -> bytes:
        """SVG or PNG, on white with title, notes and legend; or the numbers as CSV."""
        if format not in FORMATS:
            raise InputError(f"A figure is saved as {', '.join(FORMATS)}, not as {format!r}.")
        if format == "csv":
            return csv_of(self.table)
        import vl_convert

        letters = max(80, self.spec["width"] // 5)
        notes = [line for text in (self.note, self.basis) for line in wrap(text, letters)]
        framed = {"title": {"text": self.title, "subtitle": notes}, "padding": 16}
        spec = self.themed() | framed | {"background": "white"}
        svg = _apart(vl_convert.vegalite_to_svg, _printable(spec), allowed_base_urls=[])
        if format == "svg":
            return svg.encode()
        return _apart(vl_convert.svg_to_png, svg, scale=PNG_SCALE)

    def save(self, path: str | Path) -> None:
        """Write a file whose name ends in .svg, .png or .csv."""
        Path(path).write_bytes(self.file(Path(path).suffix.lower().removeprefix(".")))

    def _repr_svg_(self) -> str:
        return self.file("svg").decode()


def csv_of(table: pd.DataFrame) -> bytes:
    cells = table.astype(object).where(table.notna(), None)
    write_csv(file := BytesIO(), list(table.columns), cells.itertuples(index=False))
    return file.getvalue()


def data_of(table: pd.DataFrame) -> Spec:
    """A table as a chart's data. Times are given without a zone, so that no browser shifts them."""
    times = {
        name: column.dt.strftime("%Y-%m-%dT%H:%M:%S")
        for name, column in table.select_dtypes("datetime").items()
    }
    cells = table.assign(**times).astype(object)
    return {"values": cells.where(table.notna(), None).to_dict("records")}


def axis_title(text: str) -> str:
    """Vega-Lite pastes a field's title into an expression, and escapes only its quotes."""
    return " ".join(text.replace("\\", "\N{SET MINUS}").split())


def _printable(value: Any) -> Any:
    """Without the characters that SVG cannot hold."""
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return xml_safe(value) if isinstance(value, str) else value


def _apart(render: Callable[..., Any], source: Any, **options: Any) -> Any:
    """Renders in another process: here it would hold up saves, and a failure would abort us."""
    try:
        return _renderer().submit(render, source, **options).result()
    except BrokenExecutor as error:
        _renderer.cache_clear()
        raise ThreadwiseError("This figure could not be drawn. Its CSV has the numbers.") from error


@cache
def _renderer() -> Executor:
    from joblib.externals.loky import ProcessPoolExecutor

    renderer = ProcessPoolExecutor(max_workers=1, timeout=IDLE_SECONDS)
    atexit.register(renderer.shutdown)
    return renderer


def _config(dark: bool) -> Spec:
    ink, faint, rule, paper = (
        ("#eceff4", "#a2a5ad", "#34353a", "#171615")
        if dark
        else ("#1f2430", "#626b7b", "#e6e8ed", "#ffffff")
    )
    accent = "#7f8cf2" if dark else "#5565d4"
    words = {"labelColor": ink, "labelFontSize": 12, "labelLimit": 220, "titleColor": faint}
    words |= {"titleFontSize": 12, "titleFontWeight": "normal"}
    return {
        "font": FONT,
        "background": "transparent",
        "view": {"stroke": None},
        "mark": {"color": accent},
        "text": {"color": ink, "fontSize": 11.5},
        "axis": words | {"gridColor": rule, "domainColor": rule, "tickColor": rule},
        "axisQuantitative": {"tickCount": 6, "tickMinStep": 1},
        "axisBand": {"ticks": False, "labelPadding": 7, "domain": False},
        "legend": words,
        "title": {
            "anchor": "start",
            "frame": "bounds",
            "color": ink,
            "fontSize": 16,
            "subtitleColor": faint,
            "subtitleFontSize": 11.5,
            "subtitlePadding": 6,
            "offset": 16,
        },
        "range": {
            "diverging": ["#c2571a", "#2a2a2c" if dark else "#f5f5f4", "#3d52c7"],
            "heatmap": ["#232326" if dark else "#f4f5fb", "#4a5de0" if dark else "#3444b5"],
        },
        "style": {
            "halo": {"stroke": paper, "strokeWidth": 3, "strokeJoin": "round", "opacity": 0.85},
            "parted": {"stroke": paper, "strokeWidth": 1.2},
            "faint": {"fill": faint},
        },
    }
