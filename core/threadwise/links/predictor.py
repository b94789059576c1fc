"""What every way of predicting reply links can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import MappingProxyType

from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import Candidate, LinkSuggestion

NOTHING_KNOWN: Links = MappingProxyType({})
NOTICE = LinkSuggestion((), (Candidate(None, 1.0, "is a notice"),))
TOO_FEW = "There are no reply links to learn from yet. Decide the parents of some messages first."


class LinkPredictor(ABC):
    """Suggests parents. It never reads a stream's own `parents`."""

    method: str

    @abstractmethod
    def predict(
        self, stream: Stream, known: Links = NOTHING_KNOWN, *, span: range | None = None
    ) -> list[LinkSuggestion]:
        """One suggestion for each message, or for each position in `span`.

        `known` links inform the other messages' suggestions. A known message still gets the
        model's own opinion.
        """

    def predict_many(self, streams: Iterable[Stream]) -> Iterator[list[LinkSuggestion]]:
        """`predict` for each stream, lazily and in order."""
        return map(self.predict, streams)

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the one file that `load(self.method, folder)` reads."""

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        """The clues that weigh most, with their share of the total, heaviest first."""
        return []


def asked_for(stream: Stream, span: range | None) -> range:
    """The positions in `span` that the stream has; all of them without a span."""
    everything = range(len(stream.messages))
    return everything if span is None else everything[max(span.start, 0) : max(span.stop, 0)]


def links_of(suggestions: Iterable[LinkSuggestion]) -> Links:
    """A whole stream's suggestions in the form that the metrics take."""
    return {position: suggestion.parents for position, suggestion in enumerate(suggestions)}
