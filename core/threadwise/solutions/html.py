"""Cards as HTML, for the page and for a file that opens offline. The templates escape all text."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from threadwise.solutions.card import Card, Outcome, Part, Review
from threadwise.solutions.outline import CardLine, CardSection, facts_of, pieces_of, sections_of
from threadwise.solutions.terms import marked

TEMPLATES = Path(__file__).with_name("templates")
SHOWN = {Part.PROBLEM: 4, Part.FAILED: 2}  # Sentences on a folded card. The fix is never folded.
MOST_MARKED = 5000  # Characters of one sentence. A longer one is shown without marks.

MEANINGS = {
    Outcome.SOLVED: "The asker confirmed a fix or found their own",
    Outcome.ANSWERED: "A fix was offered, and the asker has not plainly confirmed it",
    Outcome.OPEN: "No fix stands",
    Review.PREDICTED: "A model made this card, and nobody has checked it",
    Review.PARTLY_REVIEWED: "People chose the ticked parts, and a model the rest",
    Review.REVIEWED: "People have labelled every sentence of this conversation",
    Review.APPROVED: "Someone has read this card against its conversation, and approved it",
}


@dataclass(frozen=True)
class CardView:
    card: Card
    terms: Collection[str] = ()  # To highlight.
    address: str = ""  # The card's own.
    editor: Callable[[str, str], str] | None = None  # The address of a stream's message.
    correctable: bool = False
    unfolded: bool = False

    def html(self) -> str:
        return rendered("card", view=self)

    @cached_property
    def sections(self) -> list[CardSection]:
        return sections_of(self.card)

    @cached_property
    def folded(self) -> set[CardLine]:
        """What waits behind "Show more"."""
        shown, folded = set(), []
        for section in self.sections:
            first, *later = lines = section.lines
            by_match = sorted(later, key=lambda line: not self._matches(line))
            shown |= {first, *by_match[: SHOWN.get(section.part, len(lines)) - 1]}
            # "I get this:" is no use without its code.
            shown |= {
                code
                for lead, code in pairwise(lines)
                if lead in shown and code.quotation.code and not lead.quotation.code
            }
            folded += [line for line in lines if line not in shown]
        # One more sentence takes no more room than the link that would reveal it.
        return set(folded) if len(folded) > 1 and not self.unfolded else set()

    def marked(self, text: str) -> list[tuple[str, bool]]:
        return marked(text, self.terms) if len(text) <= MOST_MARKED else [(text, False)]

    def _matches(self, line: CardLine) -> bool:
        return bool(self.terms) and any(match for _, match in self.marked(line.text))


def offline_page(cards: Iterable[Card]) -> Iterator[str]:
    """One searchable file, a piece at a time."""
    views = (CardView(card, address=f"#card-{n}") for n, card in enumerate(cards, 1))
    return _templates.get_template("offline.html").generate(views=views)


def rendered(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(**values)


_templates = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(MEANINGS=MEANINGS, facts_of=facts_of, pieces_of=pieces_of)
