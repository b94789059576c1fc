"""What one conversation comes down to: this went wrong, this fixed it."""

import re
from dataclasses import dataclass
from enum import StrEnum

from threadwise.domain.item import Item

SURE_FROM, SURELY_SOLVED_FROM = 0.6, 0.8
# Control characters would end a Markdown link early, and those of direction disguise an address.
WEB_ADDRESS = re.compile(r"(?ai:https?)://[^\s<>\"`|\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]+")
_FENCE = re.compile(
    r"\A(?:(?:`{3,}|~{3,})[\w+#-]*[ \t]*\r?\n|`{3,}|\[code])|(?:\n~{3,}|`{3,}|\[/code])\Z", re.I
)

# What people decide about a card is filed under its first message.
OUTCOME, TITLE, SUMMARY, APPROVED_SIZE = (
    Item("card", scheme=field) for field in ("outcome", "title", "summary", "approved_size")
)
# These go on each of its messages, as the first one's id, so they hold however links change.
APPROVED, HIDDEN = (Item("card", scheme=field) for field in ("approved", "hidden"))


def part_item(start: int, end: int) -> Item:
    """The decision on where a sentence stands on its card."""
    return Item("card", start, end, scheme="part")


class Outcome(StrEnum):
    SOLVED = "solved"  # The asker confirms a fix or reports their own.
    ANSWERED = "answered"  # A fix stands, unconfirmed.
    OPEN = "open"


class Review(StrEnum):
    """How much of a card people stand behind."""

    PREDICTED = "predicted"
    PARTLY_REVIEWED = "partly reviewed"
    REVIEWED = "reviewed"
    APPROVED = "approved"


class Part(StrEnum):
    PROBLEM = "problem"
    RESOLUTION = "resolution"
    FAILED = "failed"
    CONFIRMATION = "confirmation"
    OFF = "off"


@dataclass(frozen=True, slots=True)
class Quotation:
    """A sentence or a whole block of code, and its place in the stream."""

    text: str
    message: str
    start: int
    end: int
    author: str | None = None
    reviewed: bool = False
    code: bool = False

    @property
    def plain(self) -> str:
        """The text to show: code without its fences, and prose on one line."""
        return _FENCE.sub("", self.text).strip("\r\n") if self.code else " ".join(self.text.split())


@dataclass(frozen=True, slots=True)
class RankedReply:
    """A reply, and the estimated chance that the asker would accept it over the others."""

    message: str
    author: str | None
    score: float


@dataclass(frozen=True, slots=True)
class Card:
    stream: str
    message: str  # The one that opens the conversation.
    title: str
    outcome: Outcome = Outcome.OPEN
    review: Review = Review.PREDICTED
    author: str | None = None
    time: str | None = None
    replies: int = 0
    problem: tuple[Quotation, ...] = ()
    resolution: tuple[Quotation, ...] = ()  # In posting order.
    failed: tuple[Quotation, ...] = ()
    confirmation: tuple[Quotation, ...] = ()
    answers: tuple[RankedReply, ...] = ()  # Best first.
    opening: str = ""  # The first message's own words, less those taken off the card.
    confidence: float = 0.99  # In the outcome. It is 1 only where a person has set that.
    summary: str = ""  # Written by a person.
    url: str | None = None  # Of the original post.
    hidden: bool = False
    empty: bool = False  # It states neither a problem nor a fix, not even in a title.

    @property
    def outcome_is_set(self) -> bool:
        return self.confidence == 1

    @property
    def unsure(self) -> bool:
        return self.confidence < (
            SURELY_SOLVED_FROM if self.outcome is Outcome.SOLVED else SURE_FROM
        )

    @property
    def verdict(self) -> str:
        """The outcome as people read it."""
        return self.outcome.capitalize() + (" (unsure)" if self.unsure else "")

    @property
    def best_steps(self) -> list[Quotation]:
        """The resolution answer by answer, from the best, in place of posting order."""
        ranks = {answer.message: rank for rank, answer in enumerate(self.answers)}
        return sorted(self.resolution, key=lambda step: ranks.get(step.message, len(ranks)))
