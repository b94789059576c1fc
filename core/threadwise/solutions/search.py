"""The cards closest to a new problem.

FTS5 finds candidates by BM25. They are then ordered by TF-IDF cosine, because BM25 favours long
cards when the query is itself a long report.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import accumulate

from threadwise.solutions.card import Card, Outcome
from threadwise.solutions.index import MOST_TERMS, CardIndex
from threadwise.solutions.terms import terms

Vector = dict[str, float]

FIELD_WEIGHTS = {"title": 0.7, "problem": 1.0, "resolution": 0.3}
# Of two like problems, the one with a fix comes first.
OUTCOME_WEIGHTS = {Outcome.SOLVED: 1.0, Outcome.ANSWERED: 0.95, Outcome.OPEN: 0.85}
TITLE_TERMS = 12
CANDIDATES = 100
# These bound a query's cost, whatever its length and however many cards there are.
MOST_CHARACTERS = 20_000
MOST_QUERY_TERMS = 24
MOST_CARDS_SCORED = 15_000
MOST_POSTINGS = 150_000


@dataclass(frozen=True)
class Hit:
    card: Card
    score: float  # From 0 to 1.
    terms: frozenset[str]  # The query's most telling terms, for `terms.marked`.


def closest(
    index: CardIndex, query: str, *, outcomes: Collection[Outcome] = (), limit: int = 10
) -> list[Hit]:
    """The closest cards, best first. The query is plain text; its first line counts as a title."""
    query = query.strip()[:MOST_CHARACTERS]
    fields = {
        "title": terms(query.partition("\n")[0])[:TITLE_TERMS],
        "problem": terms(query)[:MOST_TERMS],
    }
    with index.snapshot():
        size = sum(index.counts().values())
        frequencies = index.frequencies(fields["problem"])
        wanted = _vector(fields, _rarities(frequencies, size))
        telling = sorted(wanted, key=lambda term: -wanted[term])[:MOST_QUERY_TERMS]
        if not telling:
            return []
        most = max(CANDIDATES, limit)
        candidates = index.matches(_affordable(telling, frequencies), outcomes, most)
        held = {term for match in candidates for field in match.fields.values() for term in field}
        rarities = _rarities(index.frequencies(held), size)
        scores = {
            match.key: OUTCOME_WEIGHTS[match.outcome]
            * _dot(wanted, _vector(match.fields, rarities))
            for match in candidates
        }
        best = sorted(scores, key=lambda key: -scores[key])[:limit]
        return [Hit(index.card(key), scores[key], frozenset(telling)) for key in best]


def nothing_found(outcomes: Collection[Outcome]) -> str:
    if outcomes:
        return f"No {' or '.join(outcomes)} card holds any of these words. Try all outcomes."
    return "No card holds any of these words. Try other words."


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
