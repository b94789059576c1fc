"""Figures and comparisons in words, the same on the page, in the report and in a terminal."""

from collections.abc import Sequence

from threadwise.agreement.comparison import Scope
from threadwise.metrics.bootstrap import FEWEST_BLOCKS
from threadwise.metrics.kappa import Figure
from threadwise.words import listed

STARTS = "(starts a conversation)"
NO_INTERVAL = f"No interval: it takes {FEWEST_BLOCKS} streams or blocks of messages."
NOTHING_SHARED = "No message has been reviewed by two annotators yet."

TOPIC_TITLES = {"links": "Reply links", "sentences": "Sentence labels", "phrases": "Phrase labels"}
DECISION_TITLES = {"blind": "Blind", "assisted": "Assisted", "all": "Blind and assisted"}


def number(value: float | None, places: int = 3) -> str:
    """Anything short of full agreement never rounds up to it."""
    if value is None:
        return "–"
    text = f"{value:z.{places}f}"
    return "0." + "9" * places if value < 1 - 1e-12 and float(text) == 1 else text


def value_of(figure: Figure, places: int = 3) -> str:
    return "undefined" if figure.value is None else number(figure.value, places)


def interval_of(figure: Figure, places: int = 3) -> str:
    return " to ".join(number(end, places) for end in figure.interval) if figure.interval else "–"


def who(annotators: Sequence[str]) -> str:
    return listed(annotators) if len(annotators) == 2 else f"All {len(annotators)} annotators"


def which(scope: Scope, rich: bool) -> str:
    """Such as "blind decisions, collapsed labels"."""
    decisions = f"{DECISION_TITLES[scope.decisions].lower()} decisions"
    if not rich or scope.topic == "links":
        return decisions
    return f"{decisions}, {'collapsed' if scope.collapsed else 'rich'} labels"
