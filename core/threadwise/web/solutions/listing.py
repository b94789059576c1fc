"""The cards that a query and a filter select."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from threadwise.solutions.card import Card, Outcome
from threadwise.solutions.refresh import project_index
from threadwise.solutions.search import Hit, closest
from threadwise.store.project import Project
from threadwise.web.solutions.cards import CardView
from threadwise.words import counted

MOST_HITS = 50


@dataclass(frozen=True)
class Listing:
    project: Project
    query: str = ""
    outcomes: Sequence[Outcome] = ()

    @cached_property
    def count(self) -> int:
        if self.query:
            return len(self._hits)
        with project_index(self.project) as index:
            counts = index.counts()
        return sum(counts[outcome] for outcome in self.outcomes or Outcome)

    @property
    def summary(self) -> str:
        if not self.count:
            return "No cards"
        if self.query:
            return counted(self.count, "closest card")
        order = "newest" if self.outcomes else "solved and newest"
        return f"{counted(self.count, 'card')}, {order} first"

    def page(self, offset: int, size: int) -> list[CardView]:
        if self.query:
            return [CardView(hit.card, hit.terms) for hit in self._hits[offset : offset + size]]
        with project_index(self.project) as index:
            return list(map(CardView, index.cards(self.outcomes, offset=offset, limit=size)))

    def cards(self) -> Iterator[Card]:
        if self.query:
            yield from (hit.card for hit in self._hits)
            return
        with project_index(self.project) as index:
            yield from index.cards(self.outcomes)

    @cached_property
    def _hits(self) -> list[Hit]:
        with project_index(self.project) as index:
            return closest(index, self.query, outcomes=self.outcomes, limit=MOST_HITS)
