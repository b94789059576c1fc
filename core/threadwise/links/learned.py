"""The learned predictors, `learned` and `text-only`, and their model files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from threadwise.domain.stream import Links, Stream
from threadwise.domain.suggestion import LinkSuggestion
from threadwise.links.excerpts import Excerpt, batches, excerpts
from threadwise.links.explaining import suggestions
from threadwise.links.lexicon import Lexicon
from threadwise.links.network import Network
from threadwise.links.posts import Posts
from threadwise.links.predictor import NOTHING_KNOWN, NOTICE, LinkPredictor, asked_for
from threadwise.links.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Ranker(LinkPredictor):
    method: str
    lexicon: Lexicon
    passes: tuple[tuple[Network, ...], ...]
    second_parent: np.ndarray
    importance: dict[str, float]  # Of each feature of the last pass, in order.

    def predict(
        self, stream: Stream, known: Links = NOTHING_KNOWN, *, span: range | None = None
    ) -> list[LinkSuggestion]:
        parts = excerpts(stream, asked_for(stream, span), known)
        return [suggestion for _, found in self._answers(parts) for suggestion in found]

    def predict_many(self, streams: Iterable[Stream]) -> Iterator[list[LinkSuggestion]]:
        parts = (part for s in streams for part in excerpts(s, asked_for(s, None), NOTHING_KNOWN))
        collected: list[LinkSuggestion] = []
        for part, found in self._answers(parts):
            collected += found
            if part.asked.stop == len(part.stream.messages):
                yield collected
                collected = []

    def _answers(self, parts: Iterable[Excerpt]) -> Iterator[tuple[Excerpt, list[LinkSuggestion]]]:
        for batch in batches(parts):
            posts = Posts(batch, self.lexicon, text_only=self.method == "text-only")
            found = iter(
                suggestions(self.rank(posts), self.second_parent) if posts.asked.any() else ()
            )
            for part in batch:
                messages = part.stream.messages
                yield part, [NOTICE if messages[n].notice else next(found) for n in part.asked]

    def rank(self, posts: Posts) -> Ranking:
        ranking = Ranking(posts, posts.links)
        ranking.score(self.passes[0])
        for networks in self.passes[1:]:
            ranking.look_closer()
            ranking.score(networks)
        return ranking

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        return sorted(self.importance.items(), key=lambda item: -item[1])[:count]

    def save(self, folder: Path) -> None:
        arrays = {field.name: getattr(self.lexicon, field.name) for field in fields(Lexicon)}
        arrays |= {name: arrays[name].astype(np.float16) for name in ("topics", "cues")}
        for number, networks in enumerate(self.passes):
            stacked = map(np.stack, zip(*networks, strict=True))
            arrays |= dict(zip(_network_keys(number), stacked, strict=True))
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(
            folder / f"links-{self.method}.npz",
            passes=len(self.passes),
            second_parent=self.second_parent,
            features=list(self.importance),
            importance=list(self.importance.values()),
            **arrays,
        )

    @classmethod
    def load(cls, method: str, folder: Path) -> "Ranker":
        with np.load(folder / f"links-{method}.npz") as saved:
            weights = (saved[name].astype(np.float32) for name in ("rarity", "topics", "cues"))
            passes = tuple(
                tuple(map(Network, *(saved[key] for key in _network_keys(number))))
                for number in range(saved["passes"])
            )
            importance = dict(
                zip(saved["features"].tolist(), saved["importance"].tolist(), strict=True)
            )
            return cls(
                method,
                Lexicon(saved["words"], *weights),
                passes,
                saved["second_parent"],
                importance,
            )


def _network_keys(number: int) -> list[str]:
    return [f"pass{number}.{name}" for name in Network._fields]
