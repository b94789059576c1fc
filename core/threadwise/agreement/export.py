"""Every figure of a study as plain data: nested for JSON, flat for tables."""

import io
from collections.abc import Iterator
from typing import Any

from threadwise.agreement.comparison import Scope
from threadwise.agreement.measures import (
    code_figures,
    code_measure,
    differing,
    disagreements,
    figures,
)
from threadwise.agreement.ratings import NO_PHRASE, PHRASES, Topic, joint_key
from threadwise.agreement.study import AgreementStudy
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.labels import COLLAPSED
from threadwise.formats.tabular.spreadsheet import Rows, write_csv
from threadwise.metrics.kappa import Coefficient
from threadwise.words import listed

Json = dict[str, Any]

STARTS = "(starts a conversation)"
DISAGREEMENT_COLUMNS = (
    *("topic", "stream", "message", "start", "end", "text", "annotator", "answer", "parent"),
)
FIGURE_COLUMNS = (
    *("topic", "annotators", "decisions", "collapsed", "measure", "label"),
    *("items", "value", "low", "high", "observed", "expected", "why_undefined"),
)


def nested(study: AgreementStudy) -> Json:
    """For each topic an entry a pair, and under "group" one for all the people together."""
    pairs: Json = {LINKS: [], SENTENCES: [], PHRASES: [], "codes": {}}
    groups: Json = {LINKS: None, SENTENCES: None, PHRASES: None, "codes": {}}
    for key, ratings in study.ratings.items():
        topic, group, brief = ratings.topic, study.group(key), study.is_crowded(key)
        if topic.is_own and topic.of_links:
            continue
        each = [_entry(study, topic, x, not brief) for x in study.pairs(key, overlapping=False)]
        together = _entry(study, topic, group, True) if group else None
        if topic.is_own:
            pairs["codes"][topic.task], groups["codes"][topic.task] = each, together
        else:
            pairs[key], groups[key] = each, together
    about = {"left_out": study.left_out, "model": study.model, "seed": study.seed}
    return {**pairs, "group": groups, **about}


def figure_rows(study: AgreementStudy) -> Iterator[tuple[Any, ...]]:
    """One row a figure, under FIGURE_COLUMNS. Of a crowd's pairs, only the plain kappa."""

    def row(scope: Scope, measure: str, code: str | None, x: Coefficient) -> tuple[Any, ...]:
        whose = (scope.topic, listed(scope.annotators), scope.decisions, scope.collapsed)
        found = (x.items, x.value, *(x.interval or (None, None)), x.observed, x.expected)
        return (*whose, measure, code, *found, x.why_undefined)

    for topic in study.topics:
        for scope in study.scopes(topic.key):
            compared = study.compare(scope)
            yield from (row(scope, name, None, x) for name, x in figures(compared).items())
            for code, x in code_figures(compared).items():
                yield row(scope, code_measure(compared), code, x)
            if study.is_crowded(topic.key):
                kappas = study.pair_kappas(scope)
                for pair in study.pairs(topic.key):
                    yield row(scope._replace(annotators=pair), "kappa", None, kappas[pair])


def disagreement_rows(study: AgreementStudy) -> Iterator[tuple[Any, ...]]:
    """One row for each annotator's answer wherever any two differ, under DISAGREEMENT_COLUMNS."""
    for topic in study.topics:
        compared = study.compare(Scope(topic.key, study.annotators(topic.key)))
        for found in disagreements(compared, differing(compared)):
            stream, item = found.spot.stream, found.spot.item
            bounds = (item.start, item.end) if item.end else (None, None)
            where = (topic.key, stream.id, found.spot.message.id, *bounds, found.text)
            for name, said in found.answers.items():
                if topic.of_links:
                    links = (
                        stream.messages[n].id + (f" ({', '.join(codes)})" if codes else "")
                        for n, codes in said
                    )
                    said = ", ".join(links) or STARTS
                yield *where, name, said, item.parent or None


def figures_csv(study: AgreementStudy) -> bytes:
    return _csv(FIGURE_COLUMNS, figure_rows(study))


def disagreements_csv(study: AgreementStudy) -> bytes:
    return _csv(DISAGREEMENT_COLUMNS, disagreement_rows(study))


def _csv(columns: tuple[str, ...], rows: Rows) -> bytes:
    write_csv(file := io.BytesIO(), columns, rows)
    return file.getvalue()


def _entry(study: AgreementStudy, topic: Topic, names: tuple[str, ...], interval: bool) -> Json:
    scope = Scope(topic.key, names)
    apart = {
        kind: _scores(study, scope._replace(decisions=kind), interval)
        for kind in ("blind", "assisted")
    }
    pooled = _scores(study, scope, interval) if apart["assisted"]["items"] else apart["blind"]
    return {"annotators": names, **pooled, **apart}


def _scores(study: AgreementStudy, scope: Scope, interval: bool) -> Json:
    compared = study.compare(scope)
    topic, found = compared.topic, figures(compared, interval=interval)
    record: Json = {"items": len(compared.spots)}
    record |= {measure: x.value for measure, x in found.items()}
    record["figures"] = {measure: vars(x) for measure, x in found.items()}
    if topic.of_links or not topic.scheme:
        return record
    per_code = code_figures(compared, interval=interval)
    record["labels"] = {code: vars(x) for code, x in per_code.items()}
    if compared.is_pair and not topic.several:
        cells = compared.confusion
        record["confusion"] = {row: {x: cells[row, x] for x in per_code} for row in per_code}
    if not (topic.is_own or scope.collapsed):
        level = not set(per_code) <= {*COLLAPSED, NO_PHRASE}
        collapsed = scope._replace(collapsed=True)
        record["collapsed"] = _scores(study, collapsed, interval) if level else dict(record)
    if topic.unit == "link":
        joint = scope._replace(topic=joint_key(topic.scheme))
        both = set(scope.annotators) <= set(study.ratings[joint.topic].names)
        record["with_links"] = _scores(study, joint, interval) if both else None
    return record
