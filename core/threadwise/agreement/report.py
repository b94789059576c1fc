"""A report to publish from: a methods paragraph and every table. It quotes no message."""

from collections.abc import Iterator

from threadwise import __version__
from threadwise.agreement.comparison import Scope
from threadwise.agreement.measures import MEASURES, WITHOUT_NOTICES, figure, measures_of
from threadwise.agreement.ratings import UNITS, Topic
from threadwise.agreement.study import Study
from threadwise.agreement.tables import rendered
from threadwise.agreement.wording import (
    NOTHING_SHARED,
    TOPIC_TITLES,
    interval_of,
    number,
    which,
)
from threadwise.metrics.bootstrap import RESAMPLES
from threadwise.metrics.kappa import Figure
from threadwise.words import counted, listed

_DEFINITIONS: dict[Topic, str] = {
    "links": "For reply links, Cohen’s kappa takes a message’s set of backward distances to its "
    "parents as the category, so a different parent is a disagreement; pair kappa, link F1 and the "
    "conversation scores follow Kummerfeld et al. (2019).",
    "sentences": "Sentence boundaries were the same for all annotators.",
    "phrases": "Phrases were compared word by word, in messages where both annotators marked one.",
}


def html_report(study: Study) -> str:
    """One page that needs no other file."""
    return rendered("report", study=study, methods=methods_paragraph(study))


def methods_paragraph(study: Study) -> str:
    return " ".join(_sentences(study)) if study.topics else NOTHING_SHARED


def _sentences(study: Study) -> Iterator[str]:
    items = [item for topic in study.topics for item in study.ratings[topic].items]
    people = {name for topic in study.topics for name in study.annotators(topic)} - {study.model}
    yield (
        f"We compared the unadjudicated decisions of {counted(len(people), 'annotator')}"
        f"{' and a model' if study.model else ''} on "
        f"{counted(len({item.place for item in items}), 'message')} from "
        f"{counted(len({item.place - item.position for item in items}), 'stream')}, "
        "counting the items that both of a pair reviewed and pooling over streams."
    )
    if notices := {x.place for x in items if x.stream.messages[x.position].notice}:
        yield f"The messages include {counted(len(notices), 'notice')}, such as joins and quits."
    if any("assisted" in study.decisions(topic) for topic in study.topics):
        yield "Items on which a model’s suggestion was on screen (assisted) are reported apart."
    else:
        yield "No decision is recorded as made with a suggestion on screen (all count as blind)."
    for topic in study.topics:
        yield _DEFINITIONS[topic]
        for kind in study.decisions(topic)[:2]:
            for collapsed in study.label_levels(topic):
                yield from _results(study, Scope(topic, (), kind, collapsed))
    comparisons = (study.compare(x) for topic in study.topics for x in study.scopes(topic))
    units = {x.blocks.length is None for x in comparisons if figure(x, measures_of(x)[0]).interval}
    if units:
        resampled = [
            "whole streams" if x else "blocks of consecutive messages" for x in sorted(units)
        ]
        yield (
            f"Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of "
            f"{' or '.join(resampled)} (seed {study.seed}), widened for small numbers of them."
        )
    yield f"Figures were computed with Threadwise {__version__}."


def _results(study: Study, scope: Scope) -> Iterator[str]:
    """One sentence on the people's figures and the model's, if any of them is defined."""
    topic = scope.topic

    def of(annotators: tuple[str, ...], measure: str) -> Figure:
        return figure(study.compare(scope._replace(annotators=annotators)), measure)

    clauses = []
    for with_model, between in ((False, "between annotators"), (True, "against the model")):
        pairs = [x for x in study.pairs(topic) if (study.model in x) == with_model]
        if not (said := _over_pairs([of(x, "kappa") for x in pairs], topic)):
            continue
        compared = (study.compare(scope._replace(annotators=x)) for x in pairs)
        if any(WITHOUT_NOTICES in measures_of(x) for x in compared) and (
            written := _over_pairs([of(x, WITHOUT_NOTICES) for x in pairs], topic)
        ):
            said += f" [without notices it {written}]"
        clauses.append(f"Cohen’s kappa {between} {said}")
    if group := study.group(topic):
        for measure in ("fleiss_kappa", "alpha"):
            if (pooled := of(group, measure)).value is not None:
                clauses.append(f"{MEASURES[measure].title} was {_quoted(pooled, topic)}")
    if clauses:
        yield f"On {TOPIC_TITLES[topic].lower()} ({which(scope, study.rich)}), {listed(clauses)}."


def _over_pairs(found: list[Figure], topic: Topic) -> str | None:
    defined = [x for x in found if x.value is not None]
    values = [x.value for x in defined if x.value is not None]
    if len(defined) < 2:
        return f"was {_quoted(defined[0], topic)}" if defined else None
    spread = f"{number(min(values), 2)} to {number(max(values), 2)}"
    return f"ranged from {spread} over {len(values)} pairs"


def _quoted(found: Figure, topic: Topic) -> str:
    spread = f"95% interval {interval_of(found, 2)}; " if found.interval else ""
    return f"{number(found.value, 2)} ({spread}{counted(found.items, UNITS[topic])})"
