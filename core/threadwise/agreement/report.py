"""A study for people to read: as tables in a terminal or in HTML, and as a methods paragraph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from threadwise import __version__
from threadwise.agreement import measures
from threadwise.agreement.comparison import Scope
from threadwise.agreement.measures import MEASURES, WITHOUT_NOTICES, figure, measures_of
from threadwise.agreement.ratings import PHRASES, Topic
from threadwise.agreement.study import AgreementStudy
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.metrics.bootstrap import FEWEST_BLOCKS, RESAMPLES
from threadwise.metrics.kappa import Coefficient
from threadwise.words import counted, listed, printable

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"
NOTHING_SHARED = "No message has been reviewed by two annotators yet."
DECISION_TITLES = {"blind": "Blind", "assisted": "Assisted", "all": "Blind and assisted"}

_DEFINITIONS = {
    LINKS: "For reply links, Cohen’s kappa takes a message’s set of backward distances to its "
    "parents as the category, so a different parent is a disagreement; pair kappa, link F1 and the "
    "conversation scores follow Kummerfeld et al. (2019). Each stream’s first message, which has "
    "one possible answer, was left out.",
    SENTENCES: "Sentence boundaries were the same for all annotators.",
    PHRASES: "Phrases were compared word by word, in messages where both annotators marked one.",
}


def number(value: float | None, places: int = 3) -> str:
    """Anything short of full agreement never rounds up to it."""
    if value is None:
        return "–"
    text = f"{value:z.{places}f}"
    return "0." + "9" * places if value < 1 - 1e-12 and float(text) == 1 else text


def value_of(found: Coefficient, places: int = 3) -> str:
    return "undefined" if found.value is None else number(found.value, places)


def interval_of(found: Coefficient, places: int = 3) -> str:
    return " to ".join(number(end, places) for end in found.interval) if found.interval else "–"


def who(annotators: Sequence[str]) -> str:
    return listed(annotators) if len(annotators) == 2 else f"All {len(annotators)} annotators"


def which(study: AgreementStudy, scope: Scope) -> str:
    """Such as "blind decisions, collapsed labels"."""
    decisions = f"{DECISION_TITLES[scope.decisions].lower()} decisions"
    if len(study.label_levels(scope.topic)) == 1:
        return decisions
    return f"{decisions}, {'collapsed' if scope.collapsed else 'rich'} labels"


def mean_kappas(study: AgreementStudy, scope: Scope) -> list[tuple[str, int, float]]:
    """Each annotator, their number of partners and their mean kappa with those, lowest first."""
    values = defaultdict(list)
    for (name, _), found in study.pair_kappas(scope).items():
        if found.value is not None:
            values[name].append(found.value)
    return sorted(((name, len(x), fmean(x)) for name, x in values.items()), key=lambda x: x[2])


def study_text(study: AgreementStudy, *, details: bool = False) -> str:
    """A table a comparison. `details` adds each code's figure and the confusion matrices."""
    tables = (
        table
        for topic in study.topics
        for scope in study.scopes(topic.key)
        for table in _text_tables(study, scope, details)
    )
    left_out = [printable(f"Not compared: {listed(study.left_out)}.")] if study.left_out else []
    return "\n\n".join([*(list(tables) or [NOTHING_SHARED]), *left_out])


def _text_tables(study: AgreementStudy, scope: Scope, details: bool) -> Iterator[str]:
    compared = study.compare(scope)
    per_code = measures.code_figures(compared) if details else {}
    named = [(MEASURES[name].title, x) for name, x in measures.figures(compared).items()]
    kind = measures.code_measure(compared).capitalize()
    named += [(f"{kind} on {code}", x) for code, x in per_code.items()]
    title = f"{compared.topic.title}: {who(scope.annotators)} ({which(study, scope)})"
    notes = (f"{name}: {x.why_undefined}" for name, x in named if x.why_undefined)
    header = ("Measure", "Value", "95% interval", "Items", "Observed", "Expected")
    table = _text_table(header, (_text_row(*pair) for pair in named))
    yield "\n".join([printable(title), table, *map(printable, notes)])
    if details and (cells := compared.confusion):
        rows = ([row, *(f"{cells[row, column]:,}" for column in per_code)] for row in per_code)
        yield _text_table(["{} ↓  {} →".format(*scope.annotators), *per_code], rows)
    if study.is_crowded(scope.topic):
        rows = ([name, str(n), number(mean, 4)] for name, n, mean in mean_kappas(study, scope))
        yield _text_table(("Annotator", "Partners", "Mean kappa"), rows)


def _text_row(name: str, x: Coefficient) -> list[str]:
    shares = number(x.observed, 4), number(x.expected, 4)
    return [name, value_of(x, 4), interval_of(x, 4), f"{x.items:,}", *shares]


def _text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = ([printable(cell) for cell in row] for row in (header, *rows))
    alignment = ["left"] + ["right"] * (len(head) - 1) if body else None
    return tabulate(body, head, disable_numparse=True, colalign=alignment)


def html_report(study: AgreementStudy) -> str:
    """One page that needs no other file. It quotes no message."""
    return rendered("report", study=study, methods=methods_paragraph(study))


def rendered(template: str, **values: Any) -> str:
    """The tables that the page and the report share. Every name and code is escaped."""
    return _templates().get_template(f"{template}.html").render(**values)


@cache
def _templates() -> "Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(grouped="{:,}".format, counted=counted)
    helpers = (Scope, number, value_of, interval_of, who, which, mean_kappas)
    templates.globals.update({helper.__name__: helper for helper in helpers}, m=measures)
    templates.globals.update(DECISION_TITLES=DECISION_TITLES, FEWEST_BLOCKS=FEWEST_BLOCKS)
    return templates


def methods_paragraph(study: AgreementStudy) -> str:
    return " ".join(_methods(study)) if study.topics else NOTHING_SHARED


def _methods(study: AgreementStudy) -> Iterator[str]:
    keys = [topic.key for topic in study.topics]
    spots = [spot for key in keys for spot in study.ratings[key].spots]
    people = {name for key in keys for name in study.annotators(key)} - {study.model}
    yield (
        f"We compared the unadjudicated decisions of {counted(len(people), 'annotator')}"
        f"{' and a model' if study.model else ''} on "
        f"{counted(len({x.place for x in spots}), 'message')} from "
        f"{counted(len({x.place - x.position for x in spots}), 'stream')}, "
        "counting the items that both of a pair reviewed and pooling over streams."
    )
    if study.left_out:
        yield f"Decisions by {counted(len(study.left_out), 'other')} were not compared."
    if notices := {x.place for x in spots if x.message.notice}:
        yield f"The messages include {counted(len(notices), 'notice')}, such as joins and quits."
    if any("assisted" in study.decisions(key) for key in keys):
        yield "Items on which a model’s suggestion was on screen (assisted) are reported apart."
    else:
        yield "No decision is recorded as made with a suggestion on screen (all count as blind)."
    for topic in study.topics:
        yield _definition(topic)
        for kind in study.decisions(topic.key)[:2]:
            for collapsed in study.label_levels(topic.key):
                yield from _results(study, topic, Scope(topic.key, (), kind, collapsed))
    compared = (study.compare(scope) for key in keys for scope in study.scopes(key))
    if units := {
        x.blocks.length is None for x in compared if any(y.interval for y in x.figures.values())
    }:
        resampled = ["whole streams" if x else "blocks of consecutive messages" for x in units]
        yield (
            f"Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of "
            f"{' or '.join(resampled)} (seed {study.seed}), widened for small numbers of them."
        )
    yield f"Figures were computed with Threadwise {__version__}."


def _definition(topic: Topic) -> str:
    if not (topic.is_own and (scheme := topic.scheme)):
        return _DEFINITIONS[topic.key]
    if topic.of_links:
        return "With the link, a message’s parents and their codes together are the category."
    amount = "any number" if scheme.several else "one"
    # A retired code's decisions still count.
    names = [
        f"{x.name} (retired)" if x.retired else x.name for x in scheme.codes if not x.merged_into
    ]
    codes = f" ({listed(names)})" if names else ""
    return (
        f"In the scheme “{scheme.name}”, each {scheme.unit} took {amount} of "
        f"{counted(len(names), 'code')}{codes}"
        + ("; codes were compared on the links that both drew" if scheme.unit == "link" else "")
        + ("; kappa takes the whole set of codes as the category." if scheme.several else ".")
    )


def _results(study: AgreementStudy, topic: Topic, scope: Scope) -> Iterator[str]:
    """One sentence on the people's figures and the model's, if any of them is defined."""

    def over(groups: list[tuple[str, ...]], measure: str) -> str | None:
        compared = [study.compare(scope._replace(annotators=names)) for names in groups]
        brief = len(groups) > 1 and study.is_crowded(topic.key)
        if not any(measure in measures_of(x) for x in compared):
            return None
        return _summed_up([figure(x, measure, interval=not brief) for x in compared], topic)

    clauses = []
    between = [pair for pair in study.pairs(topic.key) if study.model not in pair]
    against = [pair for pair in study.pairs(topic.key) if study.model in pair]
    for pairs, whom in ((between, "between annotators"), (against, "against the model")):
        if said := over(pairs, "kappa"):
            written = over(pairs, WITHOUT_NOTICES)
            aside = f" [without notices it {written}]" if written else ""
            clauses.append(f"Cohen’s kappa {whom} {said}{aside}")
    everyone = [study.group(topic.key)] if study.group(topic.key) else between
    for measure in ("fleiss_kappa", "alpha_masi" if topic.several else "alpha"):
        if said := over(everyone, measure):
            clauses.append(f"{MEASURES[measure].title} {said}")
    if clauses:
        title = topic.title.lower()
        if topic.is_own:
            title = f"“{topic.task}”{' with the link' if topic.of_links else ''}"
        yield f"On {title} ({which(study, scope)}), {listed(clauses)}."


def _summed_up(found: list[Coefficient], topic: Topic) -> str | None:
    defined = [x for x in found if x.value is not None]
    if len(defined) > 1:
        values = [x.value or 0 for x in defined]
        spread = f"{number(min(values), 2)} to {number(max(values), 2)}"
        return f"ranged from {spread} over {len(values):,} pairs"
    for x in defined:
        spread = f"95% interval {interval_of(x, 2)}; " if x.interval else ""
        return f"was {number(x.value, 2)} ({spread}{counted(x.items, topic.unit)})"
    return None
