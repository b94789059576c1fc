"""A card as HTML. Users' text reaches it only through `escape`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby, pairwise

from threadwise.solutions.card import Card, Outcome, Passage, Review
from threadwise.solutions.terms import marked
from threadwise.web.widgets import editor_url

# Sentences on a folded card.
PROBLEM_SHOWN, STEPS_SHOWN, ASIDES_SHOWN = 4, 5, 1
LONG = 250  # Characters at which a sentence may be cut short there.
# Past these, the reader is better off in the thread.
MOST_SENTENCES, MOST_CHARACTERS = 150, 1500

OUTCOME_MEANINGS = {
    Outcome.SOLVED: "The asker confirmed a fix or found their own",
    Outcome.ANSWERED: "A fix was offered, and the asker has not confirmed it",
    Outcome.OPEN: "No fix stands",
}
REVIEW_MEANINGS = {
    Review.PREDICTED: "A model chose these sentences. Click one to correct it",
    Review.PARTLY_REVIEWED: "Ticked sentences have a gold label, and a model chose the rest",
    Review.REVIEWED: "Every sentence of this conversation has a gold label",
}


@dataclass(frozen=True)
class CardView:
    card: Card
    terms: Collection[str] = ()  # To highlight.

    def html(self) -> str:
        card = self.card
        trouble = self._problem() + self._aside("failed", "Did not work", card.failed)
        fix = self._resolution() + self._aside("confirmation", "Confirmed", card.confirmation)
        return (
            f'<article class="card {card.outcome} {card.review.name.lower()}">{self._header()}'
            f'<div class="halves"><div>{trouble}</div><div>{fix}</div></div>'
            f"{self._toggle()}</article>"
        )

    @property
    def _passages(self) -> tuple[Passage, ...]:
        card = self.card
        return card.problem + card.resolution + card.failed + card.confirmation

    @cached_property
    def _shown(self) -> set[Passage]:
        """What a folded card shows."""
        card, later = self.card, self.card.problem[1:MOST_SENTENCES]
        problem = [*card.problem[:1], *sorted(later, key=lambda x: not self._matches(x))]
        shown = {
            *problem[:PROBLEM_SHOWN],
            *card.best_steps[:STEPS_SHOWN],
            *card.failed[:ASIDES_SHOWN],
            *card.confirmation[:ASIDES_SHOWN],
        }
        # "Run this:" is no use without its code.
        shown |= {
            code
            for lead, code in pairwise(self._passages)
            if lead in shown and code.code and not lead.code and code.message == lead.message
        }
        # One more sentence takes no more room than the link that would reveal it.
        return set(self._passages) if len(self._passages) <= len(shown) + 1 else shown

    def _toggle(self) -> str:
        more = sum(passage not in self._shown for passage in self._passages)
        texts = (passage.plain for passage in self._passages)
        if not (more or any(len(text) > LONG or text.count("\n") > 3 for text in texts)):
            return ""
        label = f"Show {more:,} more" if more else "Show in full"
        return (
            f'<details class="unfold"><summary><span class="more">{label}</span>'
            '<span class="less">Show less</span></summary></details>'
        )

    def _header(self) -> str:
        card = self.card
        replies = {0: "no replies", 1: "1 reply"}.get(card.replies, f"{card.replies:,} replies")
        facts = filter(None, (card.author, (card.time or "")[:10], replies, card.stream))
        return (
            f'<header><h3><a dir="auto" href="{escape(editor_url(card.stream, card.message))}">'
            f"{self._marked(card.title)}</a></h3>"
            f'<span class="review" title="{REVIEW_MEANINGS[card.review]}">'
            f"{card.review.capitalize()}</span>"
            f'<span class="outcome" title="{OUTCOME_MEANINGS[card.outcome]}">'
            f"{card.outcome.capitalize()}</span>"
            f'<p class="facts">{escape(" · ".join(facts))}</p></header>'
        )

    def _problem(self) -> str:
        problem = self.card.problem[:MOST_SENTENCES]
        if not problem:
            opening = f'<p class="opening" dir="auto">{self._marked(self.card.opening)}</p>'
            return _section("problem", "No problem stated", opening)
        return _section("problem", "Problem", self._list(problem))

    def _resolution(self) -> str:
        best_first = self.card.best_steps
        kept = set(best_first[:MOST_SENTENCES])
        steps = (step for step in self.card.resolution if step in kept)
        turns = [list(run) for _, run in groupby(steps, key=lambda x: x.author or x.message)]
        answers = "".join(
            self._turn(turn, is_top=len(turns) > 1 and best_first[0] in turn) for turn in turns
        )
        return _section("resolution", "Resolution", answers or self._no_fix())

    def _no_fix(self) -> str:
        links = (
            f' <a href="{escape(editor_url(self.card.stream, answer.message))}">'
            "Read the likeliest reply</a>"
            for answer in self.card.answers[:1]
        )
        return f'<p class="none">No fix found.{"".join(links)}</p>'

    def _aside(self, kind: str, heading: str, passages: Sequence[Passage]) -> str:
        listed = self._list(passages[:MOST_SENTENCES])
        return _section(kind, heading, listed) if passages else ""

    def _turn(self, steps: Sequence[Passage], *, is_top: bool) -> str:
        """Steps that one person gave in a row."""
        badge = "<b>Top answer</b>" if is_top else ""
        extra = "" if self._shown.intersection(steps) else "extra "
        return (
            f'<div class="{extra}answer"><p class="by">{escape(steps[0].author or "")}{badge}</p>'
            f"{self._list(steps)}</div>"
        )

    def _list(self, passages: Iterable[Passage]) -> str:
        return f"<ol>{''.join(map(self._item, passages))}</ol>"

    def _item(self, passage: Passage) -> str:
        url = f"{editor_url(self.card.stream, passage.message)}&start={passage.start}"
        text = self._marked(passage.plain)
        classes = ("" if passage in self._shown else "extra") + (
            " gold" if passage.reviewed else ""
        )
        return (
            f'<li class="{classes}"><a dir="auto" draggable="false" href="{escape(url)}">'
            f"{f'<pre>{text}</pre>' if passage.code else f'<span>{text}</span>'}</a></li>"
        )

    def _matches(self, passage: Passage) -> bool:
        return any(match for _, match in marked(passage.text[:MOST_CHARACTERS], self.terms))

    def _marked(self, text: str) -> str:
        text = text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
        return "".join(
            f"<mark>{escape(piece)}</mark>" if match else escape(piece)
            for piece, match in marked(text, self.terms)
        )


def _section(kind: str, heading: str, content: str) -> str:
    return f'<section class="{kind}"><h4>{heading}</h4>{content}</section>'
