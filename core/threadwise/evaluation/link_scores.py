"""How well a link method finds links and conversations, pooled over streams."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from threadwise.domain.stream import Stream
from threadwise.links import LinkPredictor, links_of
from threadwise.metrics.conversations import ConversationCounts, conversation_counts
from threadwise.metrics.counts import Counts
from threadwise.metrics.scores import score_links, scored_links


@dataclass(frozen=True)
class LinkScores:
    """Scores run from 0 to 1. None is undefined."""

    method: str
    messages: int
    precision: float | None
    recall: float | None
    f1: float | None
    vi: float | None
    one_to_one: float | None
    exact_match: float | None


@dataclass
class LinkTally:
    method: str
    predictor: LinkPredictor
    notices: bool = True  # See `scored_links`.
    messages: int = 0
    links: Counts = field(default_factory=Counts)
    conversations: ConversationCounts = field(default_factory=ConversationCounts)

    def add(self, streams: Sequence[Stream]) -> None:
        for stream, found in zip(streams, self.predictor.predict_many(streams), strict=True):
            predicted, scored = links_of(found), scored_links(stream, notices=self.notices)
            self.messages += len(scored)
            self.links += score_links(scored, predicted).pooled
            self.conversations += conversation_counts(stream.links, predicted)

    def scores(self) -> LinkScores:
        links, grouped = self.links, self.conversations
        return LinkScores(
            self.method,
            self.messages,
            *(links.precision, links.recall, links.f1),
            *(grouped.vi, grouped.one_to_one, grouped.exact_match),
        )


def link_scores(
    predictor: LinkPredictor, streams: Sequence[Stream], *, notices: bool = True
) -> LinkScores:
    tally = LinkTally(predictor.method, predictor, notices)
    tally.add(streams)
    return tally.scores()
