"""What every way of predicting reply links can do."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from threadwise.domain.excerpt import excerpt, links_within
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
    """Suggests parents. It never reads a stream's own `parents`.

    Each stated thread is predicted as a stream of its own, so no suggestion can leave it.
    """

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
        return next(self._within_threads([LinkQuery(stream, asked, known)]))

    def predict_many(self, streams: Iterable[Stream]) -> Iterator[list[LinkSuggestion]]:
        """`predict` for each stream, lazily and in order."""
        return self._within_threads(LinkQuery(x, range(len(x.messages))) for x in streams)

    @abstractmethod
    def answer(self, queries: Iterable[LinkQuery]) -> Iterator[list[LinkSuggestion]]:
        """For each query, lazily and in order, one suggestion for each asked position."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the one file that `load(self.method, folder)` reads."""

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        """The clues that weigh most, with their share of the total, heaviest first."""
        return []

    def _within_threads(self, queries: Iterable[LinkQuery]) -> Iterator[list[LinkSuggestion]]:
        ours, theirs = tee((query, _by_thread(query)) for query in queries)
        answers = self.answer(part for _, parts in theirs for part in parts.values())
        for (stream, asked, _), parts in ours:
            if stream.threads.keys() == parts.keys() == {None}:
                yield next(answers)
                continue
            found = {}
            for thread, part in parts.items():
                positions = stream.threads[thread]
                root = part.stream.messages[0]
                is_one_conversation = root.id == thread and not root.notice
                for n, suggestion in zip(part.asked, next(answers), strict=True):
                    must_reply = is_one_conversation and n > 0 and suggestion is not NOTICE
                    fitting = _as_reply(suggestion) if must_reply else suggestion
                    found[positions[n]] = _moved(fitting, positions)
            yield [found[position] for position in asked]


def stated_threads(streams: Iterable[Stream]) -> list[Stream]:
    """The streams as predictors see them, which is how they must be trained."""
    return [excerpt(x, positions)[0] for x in streams for positions in x.threads.values()]


def links_of(suggestions: Iterable[LinkSuggestion]) -> Links:
    """A whole stream's suggestions in the form that the metrics take."""
    return {position: suggestion.parents for position, suggestion in enumerate(suggestions)}


def _by_thread(query: LinkQuery) -> dict[str | None, LinkQuery]:
    """A query for each thread that has an asked message."""
    stream, asked, known = query
    if stream.threads.keys() == {None}:
        return {None: query}
    parts = {}
    for thread in dict.fromkeys(stream.thread_at[position] for position in asked):
        positions = stream.threads[thread]
        part, moved = excerpt(stream, positions)
        within = range(bisect_left(positions, asked.start), bisect_left(positions, asked.stop))
        parts[thread] = LinkQuery(part, within, links_within(known, moved))
    return parts


def _as_reply(suggestion: LinkSuggestion) -> LinkSuggestion:
    """Without the choice of starting a conversation, whose chance the other candidates share."""
    replies = [x for x in suggestion.candidates if x.parent is not None]
    start = sum(x.confidence or 0 for x in suggestion.candidates if x.parent is None)
    rest = max(1 - start, sum(x.confidence or 0 for x in replies))
    scaled = [
        replace(x, confidence=x.confidence and round(x.confidence / rest, 4)) for x in replies
    ]
    return LinkSuggestion(suggestion.parents or (replies[0].parent or 0,), tuple(scaled))


def _moved(suggestion: LinkSuggestion, positions: Sequence[int]) -> LinkSuggestion:
    candidates = (
        x if x.parent is None else Candidate(positions[x.parent], x.confidence, x.reason)
        for x in suggestion.candidates
    )
    return LinkSuggestion(tuple(positions[n] for n in suggestion.parents), tuple(candidates))
