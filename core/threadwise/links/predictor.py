"""What every way of predicting reply links can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import Candidate, LinkSuggestion

NOTHING_KNOWN: Links = MappingProxyType({})
NOTICE = LinkSuggestion((), (Candidate(None, 1.0, "is a notice"),))
TOO_FEW = "There are no reply links to learn from yet. Decide the parents of some messages first."


class LinkQuery(NamedTuple):
    """The positions of a stream to suggest parents for, and the links that are known for sure."""

    stream: Stream
    asked: range
    known: Links = NOTHING_KNOWN


class LinkPredictor(ABC):
    """Suggests parents. It never reads a stream's own `parents`."""

    method: str

    def predict(
        self, stream: Stream, known: Links = NOTHING_KNOWN, *, span: range | None = None
    ) -> list[LinkSuggestion]:
        """One suggestion for each message, or for each position in `span`.

        `known` links inform the other messages' suggestions. A known message still gets the
        model's own opinion.
        """
        asked = range(len(stream.messages))
        if span is not None:
            asked = asked[max(span.start, 0) : max(span.stop, 0)]
        return next(self.answer([LinkQuery(stream, asked, known)]))

    def predict_many(self, streams: Iterable[Stream]) -> Iterator[list[LinkSuggestion]]:
        """`predict` for each stream, lazily and in order."""
        return self.answer(LinkQuery(stream, range(len(stream.messages))) for stream in streams)

    @abstractmethod
    def answer(self, queries: Iterable[LinkQuery]) -> Iterator[list[LinkSuggestion]]:
        """For each query, lazily and in order, one suggestion for each asked position."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the one file that `load(self.method, folder)` reads."""

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        """The clues that weigh most, with their share of the total, heaviest first."""
        return []


def links_of(suggestions: Iterable[LinkSuggestion]) -> Links:
    """A whole stream's suggestions in the form that the metrics take."""
    return {position: suggestion.parents for position, suggestion in enumerate(suggestions)}
