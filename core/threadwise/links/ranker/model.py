"""A trained ranker, and its file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from threadwise.domain.stream import Message, Stream
from threadwise.domain.suggestion import LinkSuggestion
from threadwise.links.predictor import NOTICE, LinkPredictor, LinkQuery
from threadwise.links.ranker.decoding import DecisionRule, Ranking, suggestions
from threadwise.links.ranker.network import Network
from threadwise.links.ranker.posts import Posts, batches, stretches
from threadwise.links.ranker.words import CUES, Lexicon
from threadwise.manifest import Manifest, check_features, read_model, write_model

_PROBE = Stream("probe", (Message("1", "Why?"), Message("2", "Because.")))


@dataclass(frozen=True, eq=False)
class Ranker(LinkPredictor):
    method: str
    lexicon: Lexicon
    passes: tuple[tuple[Network, ...], ...]
    rule: DecisionRule
    importance: dict[str, float]  # Of each feature, by name, in the order of the networks' inputs.

    def answer(self, queries: Iterable[LinkQuery]) -> Iterator[list[LinkSuggestion]]:
        collected: list[LinkSuggestion] = []
        for batch in batches(part for query in queries for part in stretches(query)):
            posts = Posts(batch, self.lexicon, text_only=self.method == "text-only")
            is_empty = not posts.is_asked.any()
            found = iter(
                () if is_empty else suggestions(self.rank(posts, informed=True), self.rule)
            )
            for query, asked, _ in batch:
                messages = query.stream.messages
                collected += [NOTICE if messages[n].notice else next(found) for n in asked]
                if asked.stop >= query.asked.stop:
                    yield collected
                    collected = []

    def rank(self, posts: Posts, *, informed: bool) -> Ranking:
        ranking = Ranking(posts, informed=informed)
        for number, networks in enumerate(self.passes):
            if number:
                ranking.look_closer()
            ranking.score(networks, list(self.importance))
        return ranking

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        return sorted(self.importance.items(), key=lambda item: -item[1])[:count]

    def save(self, folder: Path) -> None:
        arrays = {field.name: getattr(self.lexicon, field.name) for field in fields(Lexicon)}
        arrays |= {name: arrays[name].astype(np.float16) for name in ("topics", "cues")}
        for number, networks in enumerate(self.passes):
            stacked = map(np.stack, zip(*networks, strict=True))
            arrays |= dict(zip(_network_keys(number), stacked, strict=True))
        constants = self.rule._asdict()
        arrays |= {"second_parent": constants.pop("second_parent"), "passes": len(self.passes)}
        manifest = Manifest({"cues": CUES}, tuple(self.importance), constants)
        shares = list(self.importance.values())
        write_model(folder, f"links-{self.method}", manifest, importance=shares, **arrays)

    @classmethod
    def load(cls, method: str, folder: Path) -> "Ranker":
        manifest, saved = read_model(folder, f"links-{method}")
        weights = (saved[name].astype(np.float32) for name in ("rarity", "topics", "cues"))
        passes = tuple(
            tuple(map(Network, *(saved[key] for key in _network_keys(number))))
            for number in range(saved["passes"])
        )
        names = saved["features"].tolist() if manifest.format == 1 else manifest.features
        ranker = cls(
            method,
            Lexicon(saved["words"], *weights),
            passes,
            DecisionRule(saved["second_parent"], **manifest.constants),
            dict(zip(names, saved["importance"].tolist(), strict=True)),
        )
        check_features(manifest.settings.get("cues", CUES), CUES)
        ranker.predict(_PROBE)  # Fails now, not in the editor, if it names an unknown feature.
        return ranker


def _network_keys(number: int) -> list[str]:
    return [f"pass{number}.{name}" for name in Network._fields]
