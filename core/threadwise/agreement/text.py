"""A study's figures for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from threadwise.agreement.comparison import Comparison
from threadwise.agreement.measures import MEASURES, figures, label_figures
from threadwise.agreement.study import Study
from threadwise.agreement.wording import (
    NOTHING_SHARED,
    TOPIC_TITLES,
    interval_of,
    number,
    value_of,
    which,
    who,
)
from threadwise.metrics.kappa import Figure
from threadwise.metrics.labels import confusion
from threadwise.words import printable

PLACES = 4
HEADER = ("Measure", "Value", "95% interval", "Items", "Observed", "Expected")


def study_text(study: Study, *, details: bool = False) -> str:
    """A table a comparison. `details` adds each label's kappa and the confusion matrices."""
    return "\n\n".join(_paragraphs(study, details)) or NOTHING_SHARED


def _paragraphs(study: Study, details: bool) -> Iterator[str]:
    for topic in study.topics:
        for scope in study.scopes(topic):
            comparison = study.compare(scope)
            per_label = label_figures(comparison) if details else {}
            named = [(MEASURES[name].title, x) for name, x in figures(comparison).items()]
            named += [(f"Kappa on {label}", x) for label, x in per_label.items()]
            title = f"{TOPIC_TITLES[topic]}: {who(scope.annotators)} ({which(scope, study.rich)})"
            notes = (f"{name}: {x.why_undefined}" for name, x in named if x.why_undefined)
            table = _table(HEADER, (_row(*pair) for pair in named))
            yield "\n".join([printable(title), table, *map(printable, notes)])
            if per_label:
                yield _confusion_table(comparison)


def _row(name: str, x: Figure) -> list[str]:
    shares = number(x.observed, PLACES), number(x.expected, PLACES)
    return [name, value_of(x, PLACES), interval_of(x, PLACES), f"{x.items:,}", *shares]


def _confusion_table(comparison: Comparison) -> str:
    cells, labels = confusion(*comparison.answers), comparison.labels
    rows = ([row, *(f"{cells[row, column]:,}" for column in labels)] for row in labels)
    return _table(["{} ↓  {} →".format(*comparison.annotators), *labels], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = ([printable(cell) for cell in row] for row in (header, *rows))
    alignment = ["left"] + ["right"] * (len(head) - 1)
    return tabulate(body, head, disable_numparse=True, colalign=alignment)
