"""Every table and figure by name, for the command and for notebooks."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from threadwise.analysis import charts, codes, conversations, diagram
from threadwise.analysis.corpus import Corpus
from threadwise.analysis.figure import Figure
from threadwise.analysis.people import PeopleNetwork
from threadwise.analysis.reading import read_corpus
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.store.project import Project


def analyse(
    source: Project | Iterable[Stream],
    *,
    annotator: str | None = None,
    predictions: bool | Collection[str] = False,
) -> "Analysis":
    """The gold of a project or of streams, or one annotator's decisions. See `read_corpus`."""
    return Analysis(read_corpus(source, annotator=annotator, predictions=predictions))


@dataclass(frozen=True, eq=False)
class Analysis:
    """A corpus's tables and figures.

    `scheme` may be left out where only one has codes. `by` is "author", "stream", "time" or an
    imported column: it divides the codes into groups, or colours the people. `link_code` counts
    only replies of that type, of a scheme on links.
    """

    corpus: Corpus

    def where(self, **filters: Any) -> "Analysis":
        """Narrowed by `streams`, `authors`, `since`, `until` or `columns`. See `Corpus.where`."""
        return Analysis(self.corpus.where(**filters))

    def table(self, name: str, **options: Any) -> pd.DataFrame:
        """One of `TABLES`. The options are `scheme`, `by` and `link_code`."""
        make, question = look_up(TABLES, name, "table"), Enquiry(self.corpus, **options)
        question.check(name, is_figure=False)
        return make(question).reset_index(drop=True)

    def figure(self, name: str, **options: Any) -> Figure:
        """One of `FIGURES`, with the same options."""
        make, question = look_up(FIGURES, name, "figure"), Enquiry(self.corpus, **options)
        question.check(name, is_figure=True)
        return make(question)

    def network(self, **options: Any) -> PeopleNetwork:
        """Its `graph()` is for networkx, and its `export` for Gephi."""
        return Enquiry(self.corpus, **options).network

    def __repr__(self) -> str:
        return self.corpus.basis()


@dataclass(frozen=True, eq=False)
class Enquiry:
    """A corpus with the options that a table or figure may need."""

    corpus: Corpus
    scheme: str | None = None
    by: str | None = None
    link_code: str | None = None

    @cached_property
    def network(self) -> PeopleNetwork:
        if not self.link_code:
            return PeopleNetwork(self.corpus)
        scheme = self.corpus.scheme(self.scheme, unit="link")
        return PeopleNetwork(self.corpus, (scheme.task, scheme.code(self.link_code).name))

    @property
    def task(self) -> str:
        return self.corpus.scheme(self.scheme).task

    def check(self, name: str, *, is_figure: bool) -> None:
        """Refuse an option that would be ignored, since the result would seem to follow it."""
        if self.link_code and name not in ABOUT_PEOPLE:
            raise InputError(f"A link code applies only to: {', '.join(ABOUT_PEOPLE)}.")
        if self.by and not (name == "codes" or (name == "people" and is_figure)):
            raise InputError("Only the codes and the figure of people can be divided into groups.")


ABOUT_PEOPLE = ("people", "pairs", "communities")
ABOUT_CONVERSATIONS = ("conversations", "size", "depth", "branching", "first-reply")
ABOUT_CODES = ("codes", "transitions", "code-network")

TABLES: dict[str, Callable[[Enquiry], pd.DataFrame]] = {
    "people": lambda q: q.network.people,
    "pairs": lambda q: q.network.pairs,
    "communities": lambda q: q.network.communities,
    "conversations": lambda q: conversations.conversation_table(q.corpus),
    "unanswered": lambda q: conversations.unanswered_table(q.corpus),
    "activity": lambda q: conversations.activity_table(q.corpus),
    "codes": lambda q: codes.code_table(q.corpus, q.task, q.by),
    "transitions": lambda q: codes.transition_table(q.corpus, q.task),
}

FIGURES: dict[str, Callable[[Enquiry], Figure]] = {
    "people": lambda q: diagram.people_figure(q.network, colour=q.by),
    "size": lambda q: charts.distribution_figure(q.corpus, "messages"),
    "depth": lambda q: charts.distribution_figure(q.corpus, "depth"),
    "branching": lambda q: charts.distribution_figure(q.corpus, "branching"),
    "first-reply": lambda q: charts.distribution_figure(q.corpus, "first_reply_seconds"),
    "activity": lambda q: charts.activity_figure(q.corpus),
    "codes": lambda q: (
        charts.group_figure(q.corpus, q.task, q.by)
        if q.by
        else charts.code_figure(q.corpus, q.task)
    ),
    "transitions": lambda q: charts.transition_figure(q.corpus, q.task),
    "code-network": lambda q: charts.transition_network_figure(q.corpus, q.task),
}


def look_up(catalogue: dict[str, Any], name: str, noun: str) -> Any:
    if name not in catalogue:
        raise InputError(f"There is no {noun} {name!r}. Choose from: {', '.join(catalogue)}.")
    return catalogue[name]
