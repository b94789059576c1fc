"""Every figure of a study as plain data: nested for JSON, flat for tables."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from threadwise.agreement.comparison import Scope
from threadwise.agreement.disagreements import differing, disagreements
from threadwise.agreement.measures import figures, label_figures
from threadwise.agreement.ratings import TOPICS
from threadwise.agreement.study import Study
from threadwise.agreement.wording import STARTS
from threadwise.formats.tabular.spreadsheet import Rows, write_csv
from threadwise.metrics.labels import confusion
from threadwise.words import listed

Record = dict[str, Any]

DISAGREEMENT_COLUMNS = (
    *("topic", "stream", "message", "start", "end", "text", "annotator", "answer"),
)
FIGURE_COLUMNS = (
    *("topic", "annotators", "decisions", "collapsed", "measure", "label"),
    *("items", "value", "low", "high", "observed", "expected", "why_undefined"),
)


def nested(study: Study) -> Record:
    """For each topic an entry a pair, and under "group" one for all the people together."""
    pairs: Record = {
        topic: [_entry(study, Scope(topic, pair)) for pair in study.pairs(topic, overlapping=False)]
        for topic in TOPICS
    }
    groups = {
        topic: _entry(study, Scope(topic, group)) if (group := study.group(topic)) else None
        for topic in TOPICS
    }
    return {**pairs, "group": groups, "model": study.model, "seed": study.seed}


def figure_rows(study: Study) -> Iterator[tuple[Any, ...]]:
    """One row a figure, under FIGURE_COLUMNS."""
    for scope in (scope for topic in study.topics for scope in study.scopes(topic)):
        comparison, names = study.compare(scope), listed(scope.annotators)
        named = [(measure, None, x) for measure, x in figures(comparison).items()]
        per_label = [("kappa", label, x) for label, x in label_figures(comparison).items()]
        for measure, label, x in [*named, *per_label]:
            low, high = x.interval or (None, None)
            found = (x.items, x.value, low, high, x.observed, x.expected, x.why_undefined)
            yield (scope.topic, names, scope.decisions, scope.collapsed, measure, label, *found)


def disagreement_rows(study: Study) -> Iterator[tuple[Any, ...]]:
    """One row for each annotator's answer wherever any two differ, under DISAGREEMENT_COLUMNS."""
    for topic in study.topics:
        comparison = study.compare(Scope(topic, study.annotators(topic)))
        for found in disagreements(comparison, differing(comparison)):
            bounds = (None, None) if topic == "links" else (found.start, found.end)
            for name, answer in found.answers.items():
                said = (", ".join(answer) or STARTS) if topic == "links" else answer
                yield topic, found.stream.id, found.message.id, *bounds, found.text, name, said


def figures_csv(study: Study) -> bytes:
    return _csv(FIGURE_COLUMNS, figure_rows(study))


def disagreements_csv(study: Study) -> bytes:
    return _csv(DISAGREEMENT_COLUMNS, disagreement_rows(study))


def _csv(columns: tuple[str, ...], rows: Rows) -> bytes:
    write_csv(file := io.BytesIO(), columns, rows)
    return file.getvalue()


def _entry(study: Study, scope: Scope) -> Record:
    return {
        "annotators": scope.annotators,
        **_scores(study, scope),
        "blind": _scores(study, scope._replace(decisions="blind")),
        "assisted": _scores(study, scope._replace(decisions="assisted")),
    }


def _scores(study: Study, scope: Scope) -> Record:
    comparison = study.compare(scope)
    found = figures(comparison)
    record: Record = {"items": len(comparison.items)}
    record |= {measure: x.value for measure, x in found.items()}
    record["figures"] = {measure: asdict(x) for measure, x in found.items()}
    if scope.topic != "links" and comparison.is_pair:
        cells, labels = confusion(*comparison.answers), comparison.labels
        record["labels"] = {label: asdict(x) for label, x in label_figures(comparison).items()}
        record["confusion"] = {
            row: {column: cells[row, column] for column in labels} for row in labels
        }
    if scope.topic != "links" and not scope.collapsed:
        record["collapsed"] = _scores(study, scope._replace(collapsed=True))
    return record
