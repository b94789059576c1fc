"""The cards closest to a new problem, by their words and by their meaning.

FTS5 finds candidates by BM25, and the encoder adds the nearest by meaning. Words are then scored by
TF-IDF cosine, because BM25 favours long cards when the query is itself a long report.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from threadwise.encoder import Encoder
from threadwise.solutions.card import Card, Outcome
from threadwise.solutions.index import EVERY_RESULT, MOST_TERMS, CardFilter, CardIndex, CardTerms
from threadwise.solutions.meaning import Vectors, crowding, query_vector
from threadwise.solutions.terms import near_misses, terms

Vector = dict[str, float]

FIELD_WEIGHTS = {"title": 0.7, "problem": 1.0, "resolution": 0.3}
# Of two like problems, the one with a fix comes first.
OUTCOME_WEIGHTS = {Outcome.SOLVED: 1.0, Outcome.ANSWERED: 0.95, Outcome.OPEN: 0.85}
TITLE_TERMS = 12
CANDIDATES, CANDIDATES_BY_MEANING = 100, 50
LEAST_COSINE = 0.25  # For a card that shares no word with the query.
LEAST_SCORE = 0.04  # Under this, a shared word is a coincidence.
CROWDING_WEIGHT = 0.2
COVERAGE_WEIGHT = 0.3
# A few words are the asker's own, and go by meaning. A pasted report shares its exact words.
SHORT_QUERY, LONG_QUERY, WORDS_WEIGHT = 10, 25, 2.0
# These bound a query's cost, whatever its length and however many cards there are.
MOST_CHARACTERS = 20_000
MOST_QUERY_TERMS = 24
MOST_CARDS_SCORED = 15_000
MOST_POSTINGS = 150_000
LONGEST_RESPELLED = 200
_PLAIN_WORD = re.compile(r"\b[A-Za-z][a-z]{4,19}\b")


@dataclass(frozen=True)
class Hit:
    card: Card
    score: float  # From 0 to 1.
    terms: frozenset[str]  # The query's most telling terms, for `terms.marked`.


def closest(
    index: CardIndex,
    query: str,
    *,
    only: CardFilter = EVERY_RESULT,
    limit: int = 10,
    encoder: Encoder | None = None,
) -> list[Hit]:
    """The closest cards, best first. The query is plain text; its first line counts as a title."""
    typed = query.strip()[:MOST_CHARACTERS].encode(errors="replace").decode()
    with index.snapshot():
        query = _respelled(typed, index)
        fields = {
            "title": terms(query.partition("\n")[0])[:TITLE_TERMS],
            "problem": terms(query)[:MOST_TERMS],
        }
        if not fields["problem"]:
            return []
        size, frequencies = index.size(), index.frequencies(fields["problem"])
        wanted = _vector(fields, _rarities(frequencies, size))
        telling = sorted(wanted, key=lambda term: -wanted[term])[:MOST_QUERY_TERMS]
        groups = _affordable(telling, frequencies) if telling else []
        keys = index.matches(groups, only, max(CANDIDATES, limit)) if groups else []
        nearness = {}
        if encoder:
            vector = query_vector(list({typed: 0, query: 0}), encoder)
            nearness = _nearness(index, vector, keys, only, max(CANDIDATES_BY_MEANING, limit))

        candidates = index.terms_of(nearness or keys)
        held = {term for x in candidates.values() for field in x.fields.values() for term in field}
        rarities = _rarities(index.frequencies(held), size)
        asked, scores = set(fields["problem"]), {}
        for key, card in candidates.items():
            score = _dot(wanted, _vector(card.fields, rarities))
            if nearness:
                score = _blended(score, nearness[key], asked, card)
                if score < LEAST_SCORE:
                    continue
            scores[key] = OUTCOME_WEIGHTS[card.outcome] * score
        best = sorted(scores, key=lambda key: -scores[key])[:limit]
        return [Hit(index.card(key), scores[key], frozenset(telling)) for key in best]


def nothing_found(only: CardFilter) -> str:
    if any(vars(only).values()):
        return "No card that passes the filters is close to this. Try fewer filters."
    return "No card is close to this. Try other words."


def _respelled(query: str, index: CardIndex) -> str:
    """A typed query with each word that no card holds mended, where one slip explains it."""

    def mended(word: re.Match[str]) -> str:
        if not terms(word[0]) or index.frequencies(terms(word[0])):
            return word[0]
        spellings = near_misses(word[0].lower())
        known = index.frequencies(spellings)
        return spellings[max(known, key=known.__getitem__)] if known else word[0]

    return _PLAIN_WORD.sub(mended, query) if len(query) <= LONGEST_RESPELLED else query


def _nearness(
    index: CardIndex, vector: Vectors, matches: list[int], only: CardFilter, limit: int
) -> dict[int, float]:
    """How near in meaning the matches are, and the nearest other cards that pass the filter."""
    keys, vectors = index.vectors(len(vector))
    cosines = vectors @ vector
    near = np.flatnonzero(cosines >= LEAST_COSINE)
    ranked = keys[near[np.argsort(-cosines[near])]]
    # The nearest few mostly pass the filter, and then it need not be tried on every card.
    allowed = index.keys(only, among=ranked[: 10 * limit].tolist())
    if len(allowed) < limit < len(ranked) / 10:
        allowed = index.keys(only)
    chosen = np.union1d(ranked[np.isin(ranked, allowed)][:limit], matches).astype(int)
    rows = keys.searchsorted(chosen)
    if not len(rows):
        return {}
    scores = cosines[rows] - CROWDING_WEIGHT * crowding(vectors[rows], vectors)
    return dict(zip(chosen.tolist(), scores.tolist(), strict=True))


def _blended(words: float, meaning: float, asked: set[str], card: CardTerms) -> float:
    """A card that holds all of the query gains, as an error code means nothing to the encoder."""
    length = (len(asked) - SHORT_QUERY) / (LONG_QUERY - SHORT_QUERY)
    weight = WORDS_WEIGHT * min(1, max(0, length))
    coverage = 1 - len(asked.difference(*card.fields.values())) / len(asked)
    total = meaning + (weight + words / 2) * words + COVERAGE_WEIGHT * coverage**4
    return max(0, total) / (1.5 + weight + COVERAGE_WEIGHT)


def _affordable(telling: list[str], frequencies: Mapping[str, int]) -> list[list[str]]:
    """Terms of which a candidate must hold one, and then those that add to its score."""

    def within(budget: int, ordered: list[str]) -> list[str]:
        totals = accumulate(frequencies[term] for term in ordered)
        return ordered[: max(1, sum(total <= budget for total in totals))]

    scoring = within(MOST_POSTINGS, telling)
    required = within(MOST_CARDS_SCORED, scoring)
    return [scoring] if required == scoring else [required, scoring]


def _rarities(frequencies: Mapping[str, int], size: int) -> Vector:
    return {term: math.log((size + 1) / (cards + 0.5)) for term, cards in frequencies.items()}


def _vector(fields: Mapping[str, list[str]], rarities: Vector) -> Vector:
    total: Vector = {}
    for name, field in fields.items():
        counts = Counter(field).items()
        weights = {
            term: (1 + math.log(n)) * rarities[term] for term, n in counts if term in rarities
        }
        for term, weight in _scaled(weights, FIELD_WEIGHTS[name]).items():
            total[term] = total.get(term, 0) + weight
    return _scaled(total, 1)


def _scaled(vector: Vector, length: float) -> Vector:
    norm = math.hypot(*vector.values())
    return {term: weight * length / norm for term, weight in vector.items()}


def _dot(first: Vector, second: Vector) -> float:
    return sum(first[term] * second[term] for term in sorted(first.keys() & second.keys()))
