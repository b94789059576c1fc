"""The trained `stacked` labeller."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from threadwise.manifest import Manifest, check_features, read_model, write_model
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import Chain, softmax
from threadwise.sentences.estimate import Estimate, Leaning, leaning_from
from threadwise.sentences.labeller import Labeller, file_name
from threadwise.sentences.stacked.context import overlap_columns, score_columns
from threadwise.sentences.stacked.word_scores import WordScorer, views_of
from threadwise.sentences.states import States
from threadwise.sentences.structure import Columns, as_matrix, glossary_terms, structure_columns
from threadwise.sentences.vocabulary import Vocabulary

ROLE_WEIGHT = 0.6  # Of the copy of its words that a reply has for its writer's role.
CHAIN_SHARE = 0.5  # The networks have already seen the neighbours, so the CRF is tempered.


class Networks(NamedTuple):
    """Networks of one hidden layer, side by side: the first axis counts them."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def chances(self, evidence: np.ndarray) -> np.ndarray:
        each = (
            softmax(np.maximum(evidence @ hidden + hidden_bias, 0) @ output + output_bias)
            for hidden, hidden_bias, output, output_bias in zip(*self, strict=True)
        )
        return np.mean(list(each), axis=0)


@dataclass(frozen=True)
class Stacked(Labeller):
    states: States
    vocabulary: Vocabulary
    scorer: WordScorer
    networks: Networks
    chain: Chain
    leaning: Leaning
    importance: list[tuple[str, float]]
    features: Sequence[str]  # Format 1 did not record them.
    role_weight: float = ROLE_WEIGHT
    chain_share: float = CHAIN_SHARE
    method = "stacked"

    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        scores = self.scorer.scores(batch, views_of(batch, self.vocabulary, self.role_weight))
        columns = evidence_columns(batch, scores, self.vocabulary, glossary)
        check_features(self.features or columns, columns)
        chances = self.networks.chances(as_matrix(columns))
        return Estimate(self.states, chained(chances, self.chain, batch, self.chain_share))

    def top_features(self) -> list[tuple[str, float]]:
        return [(name, share) for name, share in self.importance]

    def save(self, folder: Path) -> None:
        settings = {
            "states": self.states,
            "wording": asdict(self.vocabulary),
            "leaning": self.leaning,
            "importance": self.importance,
        }
        arrays = self.scorer._asdict() | self.networks._asdict() | self.chain._asdict()
        constants = {"role_weight": self.role_weight, "chain_share": self.chain_share}
        manifest = Manifest(settings, tuple(self.features), constants)
        write_model(folder, file_name(self.method), manifest, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Stacked":
        manifest, arrays = read_model(folder, file_name(cls.method))
        saved = manifest.settings
        return cls(
            states=saved["states"],
            vocabulary=Vocabulary(**saved["wording"]),
            leaning=leaning_from(saved["leaning"]),
            importance=saved["importance"],
            features=manifest.features,
            **(manifest.constants or {"role_weight": 0.6, "chain_share": 0.5}),  # Format 1's.
            scorer=WordScorer(*(arrays[name] for name in WordScorer._fields)),
            networks=Networks(*(arrays[name] for name in Networks._fields)),
            chain=Chain(*(arrays[name] for name in Chain._fields)),
        )


def evidence_columns(
    batch: Batch, scores: np.ndarray, vocabulary: Vocabulary, glossary: Sequence[str]
) -> Columns:
    terms = glossary_terms(batch, glossary)
    return (
        {f"wording of {name}": block for name, block in score_columns(batch, scores).items()}
        | structure_columns(batch, terms)
        | overlap_columns(batch, vocabulary.rarity)
    )


def chained(chances: np.ndarray, chain: Chain, batch: Batch, share: float) -> np.ndarray:
    """The networks' chances, moved by `share` towards the CRF's marginals."""
    return chances + share * (chain.marginals(chain_features(chances), batch.turn) - chances)


def chain_features(chances: np.ndarray) -> np.ndarray:
    logs = np.log(chances + 1e-3) / 2
    return np.c_[logs - logs.mean(axis=1, keepdims=True), np.ones(len(chances))]
