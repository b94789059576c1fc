"""What one conversation comes down to: this went wrong, this fixed it."""

import re
from dataclasses import dataclass
from enum import StrEnum

_FENCE = re.compile(r"\A```[\w+#]*\r?\n|\n```\Z")


class Outcome(StrEnum):
    SOLVED = "solved"  # The asker confirms a fix or reports their own.
    ANSWERED = "answered"  # A fix stands, unconfirmed.
    OPEN = "open"


class Review(StrEnum):
    """How many of a conversation's sentences have a gold label: none, some or all."""

    PREDICTED = "predicted"
    PARTLY_REVIEWED = "partly reviewed"
    REVIEWED = "reviewed"


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, and its place in the stream."""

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
    problem: tuple[Passage, ...] = ()
    resolution: tuple[Passage, ...] = ()  # In posting order.
    failed: tuple[Passage, ...] = ()
    confirmation: tuple[Passage, ...] = ()
    answers: tuple[RankedReply, ...] = ()  # Best first.
    opening: str = ""  # The first message's own words, whatever their labels.

    @property
    def best_steps(self) -> list[Passage]:
        """The resolution answer by answer, from the best, in place of posting order."""
        ranks = {answer.message: rank for rank, answer in enumerate(self.answers)}
        return sorted(self.resolution, key=lambda step: ranks.get(step.message, len(ranks)))
