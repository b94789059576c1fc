"""The HTML tables that the page and the report share. Templates escape every name and label."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from threadwise.agreement import measures, wording
from threadwise.agreement.comparison import Scope
from threadwise.agreement.disagreements import differing
from threadwise.agreement.ratings import UNITS
from threadwise.metrics.labels import confusion
from threadwise.words import counted

TEMPLATES = Path(__file__).parent / "templates"


class Choice(NamedTuple):
    """The figure whose disagreements are on show. In the report there is none to choose."""

    scope: Scope
    measure: str = "kappa"
    labels: Sequence[str] = ()


_templates = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(grouped="{:,}".format, counted=counted)
_templates.globals.update(
    Scope=Scope, UNITS=UNITS, confusion=confusion, differing=differing, m=measures, say=wording
)


def rendered(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(**values)
