"""The five methods of Wang, Joshi, Cohen and Rosé (2008), as published.

The paper's streams have no notices. Here a notice starts a conversation and is otherwise left out.
"""

import json
from bisect import bisect_left
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import Candidate, LinkSuggestion
from threadwise.links.predictor import NOTHING_KNOWN, NOTICE, LinkPredictor, asked_for
from threadwise.links.similarity import Pairs, cosines, term_vectors

ROOT = LinkSuggestion((), (Candidate(None, None, "is the first message"),))


@dataclass(frozen=True)
class PaperMethod(LinkPredictor):
    """One of the paper's methods with its parameters."""

    method: str
    threshold: float = 0.0
    window: float = 0.0  # s messages for `fixed-window`; the share p for `dynamic-window`.

    def predict(
        self, stream: Stream, known: Links = NOTHING_KNOWN, *, span: range | None = None
    ) -> list[LinkSuggestion]:
        asked, posts = asked_for(stream, span), post_positions(stream)
        rows = range(bisect_left(posts, asked.start), bisect_left(posts, asked.stop))
        found = self._candidates(stream, posts, rows) if rows else {}
        suggestions = dict.fromkeys(asked, NOTICE)
        for row in rows:
            candidates = found.get(row) or [Candidate(posts[0], None, "the first post, by default")]
            parents = tuple(sorted(c.parent for c in candidates if c.parent is not None))
            suggestions[posts[row]] = LinkSuggestion(parents, tuple(candidates)) if row else ROOT
        return list(suggestions.values())

    def _candidates(
        self, stream: Stream, posts: list[int], rows: range
    ) -> dict[int, list[Candidate]]:
        if self.method == "previous":
            return {row: [Candidate(posts[row - 1], None, "comes just before")] for row in rows}
        vectors = term_vectors(tuple(stream.messages[post].text for post in posts))
        found = defaultdict(list)
        for pairs in cosines(vectors, rows, self.reach(len(posts) - 1)):
            (children, parents, _), weights = pairs, self.penalised(pairs, len(posts) - 1)
            passed = np.flatnonzero(weights > self.threshold)
            for best in passed[np.lexsort((-parents[passed], -weights[passed]))]:
                reason = f"similarity {weights[best]:.2f}"
                found[children[best]].append(Candidate(posts[parents[best]], None, reason))
        return found

    def reach(self, replies: int) -> int:
        """The greatest distance at which a link is possible. Windows are strict."""
        limit = {
            "fixed-window": self.window,
            "dynamic-window": round(self.window * replies, 9),  # In floats, 0.1 * 30 > 3.
            "time-distance": 1 / self.threshold if self.threshold > 0 else replies,
        }.get(self.method, replies)
        return max(0, int(np.ceil(min(limit, replies))) - 1)

    def penalised(self, pairs: Pairs, replies: int) -> np.ndarray:
        """These entries of W as this method weighs them: the paper's matrices A, B and C."""
        children, parents, weights = pairs
        distances = children - parents
        if self.method == "time-distance":
            return weights / distances
        return weights * (distances <= self.reach(replies))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"links-{self.method}.json").write_text(json.dumps(asdict(self)) + "\n")

    @classmethod
    def load(cls, method: str, folder: Path) -> "PaperMethod":
        return cls(**json.loads((folder / f"links-{method}.json").read_bytes()))


# As published, but for the last: its printed 0.65 is out of reach of all but adjacent messages.
DEFAULTS = {
    settings.method: settings
    for settings in (
        PaperMethod("previous"),
        PaperMethod("similarity", threshold=0.165),
        PaperMethod("fixed-window", threshold=0.125, window=3),
        PaperMethod("dynamic-window", threshold=0.125, window=0.1),
        PaperMethod("time-distance", threshold=0.065),
    )
}


def post_positions(stream: Stream) -> list[int]:
    return [position for position, message in enumerate(stream.messages) if not message.notice]
