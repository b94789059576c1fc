"""The default labeller: word scores, then networks over their context, then a CRF."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from threadwise.domain.labels import LabelSet
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import Chain, softmax
from threadwise.sentences.labeller import Labeller, read_model, write_model
from threadwise.sentences.stacked.context import overlap_columns, score_columns
from threadwise.sentences.stacked.word_scores import WordScorer, views_of
from threadwise.sentences.states import States, translated
from threadwise.sentences.structure import Columns, as_matrix, glossary_terms, structure_columns
from threadwise.sentences.vocabulary import Vocabulary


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
    leaning: Sequence[float]
    importance: list[tuple[str, float]]
    method = "stacked"

    def chances(self, batch: Batch, labels: LabelSet, glossary: Sequence[str]) -> np.ndarray:
        scores = self.scorer.scores(batch, views_of(batch, self.vocabulary))
        evidence = as_matrix(evidence_columns(batch, scores, self.vocabulary, glossary))
        chances = chained(self.networks.chances(evidence), self.chain, batch)
        return translated(chances, self.states, labels)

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
        write_model(folder, self.method, settings, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Stacked":
        settings, arrays = read_model(folder, cls.method)
        settings["vocabulary"] = Vocabulary(**settings.pop("wording"))
        return cls(
            **settings,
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


def chained(chances: np.ndarray, chain: Chain, batch: Batch) -> np.ndarray:
    """The CRF's marginals, tempered, since the networks have already seen the neighbours."""
    return (chain.marginals(chain_features(chances), batch.turn) + chances) / 2


def chain_features(chances: np.ndarray) -> np.ndarray:
    logs = np.log(chances + 1e-3) / 2
    return np.c_[logs - logs.mean(axis=1, keepdims=True), np.ones(len(chances))]
