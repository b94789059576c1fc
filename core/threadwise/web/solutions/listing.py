"""The cards that a query and a filter select, as one person may see them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from threadwise.solutions.card import Card
from threadwise.solutions.html import CardView
from threadwise.solutions.index import EVERY_RESULT, CardFilter
from threadwise.solutions.refresh import project_encoder, project_index
from threadwise.solutions.search import Hit, closest
from threadwise.store.access import Visitor
from threadwise.web.widgets import editor_url
from threadwise.words import counted

MOST_HITS = 50


@dataclass(frozen=True)
class Listing:
    me: Visitor
    query: str = ""
    only: CardFilter = EVERY_RESULT

    @cached_property
    def count(self) -> int:
        if self.query:
            return len(self._hits)
        with project_index(self.me.project) as index:
            return index.count(self.only)

    @property
    def summary(self) -> str:
        if not self.count:
            return "No cards"
        if self.query:
            return counted(self.count, "closest card")
        order = "newest" if self.only.outcomes else "solved and newest"
        return f"{counted(self.count, 'card')}, {order} first"

    def page(self, offset: int, size: int) -> list[CardView]:
        if self.query:
            hits = self._hits[offset : offset + size]
            return [view_of(hit.card, self.me, terms=hit.terms) for hit in hits]
        with project_index(self.me.project) as index:
            return [view_of(x, self.me) for x in index.cards(self.only, offset=offset, limit=size)]

    def cards(self) -> Iterator[Card]:
        if self.query:
            yield from (hit.card for hit in self._hits)
            return
        with project_index(self.me.project) as index, index.snapshot():
            yield from index.cards(self.only)

    @cached_property
    def _hits(self) -> list[Hit]:
        encoder = project_encoder(self.me.project)
        with project_index(self.me.project) as index:
            return closest(index, self.query, only=self.only, limit=MOST_HITS, encoder=encoder)


def view_of(
    card: Card, me: Visitor, *, terms: Collection[str] = (), unfolded: bool = False
) -> CardView:
    address = f"/solutions{card_address(card)}"
    editor = editor_url if me.annotates else None
    return CardView(card, terms, address, editor, correctable=me.adjudicates, unfolded=unfolded)


def card_address(card: Card) -> str:
    return f"?{urlencode({'card': card.message, 'in': card.stream})}"
