"""Cases as rows of numbers: TF-IDF of words and letters, the encoders' vectors, and the facts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import normalize

from threadwise import encoder as encoders
from threadwise.codes.cases import Case, Wording

BUCKETS = 2**20  # Terms are known by their hashes, so a model holds none of a project's text.
MOST_TERMS = 30_000  # Of each kind, the commonest.
WEIGHTS = {"words": 1.3, "letters": 1.3, "meaning": 1.0, "role": 1.0, "facts": 0.8, "context": 0.9}

_COUNTING = {"n_features": BUCKETS, "alternate_sign": False, "norm": None, "dtype": np.float32}
_WORDS = HashingVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **_COUNTING)
_LETTERS = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), **_COUNTING)


class FeatureRows(NamedTuple):
    """One row a case. The two parts are kept apart, as each multiplies fastest in its own form."""

    sparse: csr_array
    dense: np.ndarray

    def times(self, weights: np.ndarray) -> np.ndarray:
        terms = self.sparse.shape[1]
        return self.sparse @ weights[:terms] + self.dense @ weights[terms:]


class Measured:
    """What can be worked out for some cases without knowing what a model was trained on."""

    def __init__(self, cases: Sequence[Case], encoder: str | None) -> None:
        wordings = list(dict.fromkeys(x for case in cases for x in (case.own, *case.context)))
        texts, column = [x.text for x in wordings], {x: n for n, x in enumerate(wordings)}
        self.counts = {"words": csr_array(_WORDS.transform(texts)), "letters": _letters(texts)}
        self.vectors = {"meaning": encoders.load(encoder).embed(texts)} if encoder else {}
        if wordings[0].source.changes:
            self.vectors["role"] = _tuned_vectors(wordings)
        self.own = np.array([column[case.own] for case in cases])
        links = [(w, n, column[x]) for n, c in enumerate(cases) for x, w in c.context.items()]
        weights, *cells = np.array(links).reshape(-1, 3).T
        shape = len(cases), len(wordings)
        context = csr_array((weights, np.array(cells, np.int32)), shape, np.float32)
        self.context = csr_array(normalize(context, "l1"))
        self.facts = np.array([list(case.facts.values()) for case in cases], np.float32)


@dataclass(frozen=True)
class Scaling:
    """Brings every kind of evidence to about the same size, by what the training cases are like."""

    arrays: dict[str, np.ndarray]
    weights: dict[str, float]

    @classmethod
    def of(cls, measured: Measured) -> "Scaling":
        arrays = {f"{kind}.mean": x.mean(axis=0) for kind, x in measured.vectors.items()}
        for kind, counts in measured.counts.items():
            terms, uses = np.unique(counts.indices, return_counts=True)
            kept = np.sort(np.argsort(-uses, kind="stable")[:MOST_TERMS])
            rarity = 1 + np.log((counts.shape[0] + 1) / (np.append(uses[kept], 0) + 1))
            arrays |= {f"{kind}.terms": terms[kept], f"{kind}.rarity": rarity.astype(np.float32)}
        spread = (measured.facts.std(axis=0) + 0.1) * measured.facts.shape[1] ** 0.5
        return cls(
            arrays | {"facts.mean": measured.facts.mean(axis=0), "facts.spread": spread},
            dict(WEIGHTS),
        )

    def rows(self, measured: Measured) -> FeatureRows:
        """Columns run as in `widths`."""
        terms = hstack([self._tfidf(*entry) for entry in measured.counts.items()], "csr")
        vectors = [
            self.weights[kind] * normalize(x - self.arrays[f"{kind}.mean"])
            for kind, x in measured.vectors.items()
        ]
        own, context = measured.own, self.weights["context"] * measured.context
        facts = (measured.facts - self.arrays["facts.mean"]) / self.arrays["facts.spread"]
        dense = [*(x[own] for x in vectors), *(context @ x for x in vectors)]
        return FeatureRows(
            hstack([terms[own], context @ terms], "csr"),
            np.hstack([*dense, self.weights["facts"] * facts]),
        )

    def widths(self) -> dict[str, int]:
        """The columns of each kind of evidence but the facts, which come last."""
        found: dict[str, int] = {}
        for kinds, array in ((("words", "letters"), "terms"), (("meaning", "role"), "mean")):
            own = {
                x: len(self.arrays[key]) for x in kinds if (key := f"{x}.{array}") in self.arrays
            }
            found |= own | {f"{kind} of the context": width for kind, width in own.items()}
        return found

    def _tfidf(self, kind: str, counts: csr_array) -> csr_array:
        """Unknown terms have no column, but count as rare ones towards a text's length."""
        terms, rarity = self.arrays[f"{kind}.terms"], self.arrays[f"{kind}.rarity"]
        by_bucket = np.full(BUCKETS, rarity[-1])
        by_bucket[terms] = rarity[:-1]
        weighted = counts.copy()
        weighted.data = (1 + np.log(counts.data)) * by_bucket[counts.indices]
        return self.weights[kind] * csr_array(normalize(weighted))[:, terms]


def _letters(texts: Sequence[str]) -> csr_array:
    """Counts of runs of letters. Each distinct word is cut up once, which is much faster."""
    bags = CountVectorizer(analyzer=lambda text: ["", *text.lower().split()], dtype=np.float32)
    return csr_array(bags.fit_transform(texts) @ _LETTERS.transform(bags.get_feature_names_out()))


def _tuned_vectors(wordings: Sequence[Wording]) -> np.ndarray:
    return normalize(np.array([x.source.tuned_vectors[x.rows].sum(axis=0) for x in wordings]))
