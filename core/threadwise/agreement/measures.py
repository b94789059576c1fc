"""The figures that a comparison gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from threadwise.agreement.comparison import Comparison, Scope
from threadwise.agreement.study import Study
from threadwise.metrics import kappa
from threadwise.metrics.conversations import ConversationCounts
from threadwise.metrics.counts import Counts
from threadwise.metrics.kappa import NO_ITEMS, Figure, binary_kappa, estimate

WITHOUT_NOTICES = "kappa_without_notices"


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    compute: Callable[..., Figure]  # Takes a comparison, `blocks` and `seed`.
    of_conversations: bool = False


def _kappa_without_notices(comparison: Comparison, blocks: NDArray[np.int64], seed: int) -> Figure:
    written = ~comparison.notices
    one, other = (list(compress(answers, written)) for answers in comparison.answers)
    return kappa.cohen_kappa(one, other, blocks=blocks[written], seed=seed)


def _pair_kappa(comparison: Comparison, **resampling: Any) -> Figure:
    return estimate(comparison.link_tallies, _binary_kappa, **resampling)


def _link_f1(comparison: Comparison, **resampling: Any) -> Figure:
    def score(totals: NDArray[np.float64]) -> Figure:
        return _share(comparison, Counts(*totals[:3].tolist()).f1, NO_ITEMS)

    return estimate(comparison.link_tallies, score, **resampling)


def _conversation_score(name: str, why: str, comparison: Comparison, **resampling: Any) -> Figure:
    def score(totals: NDArray[np.float64]) -> Figure:
        return _share(comparison, getattr(ConversationCounts.from_tally(totals), name), why)

    return estimate(comparison.conversation_tallies, score, **resampling)


def _share(comparison: Comparison, value: float | None, why: str) -> Figure:
    """A score with no correction for chance."""
    items = len(comparison.items)
    if value is None:
        return Figure(items, None, why_undefined=why if items else NO_ITEMS)
    return Figure(items, value, observed=value)


def _binary_kappa(totals: NDArray[np.float64]) -> Figure:
    return binary_kappa(*totals.tolist())


MEASURES = {
    "kappa": Measure(
        "Cohen’s kappa",
        "Exactly the same answer, beyond chance",
        lambda comparison, **resampling: kappa.cohen_kappa(*comparison.answers, **resampling),
    ),
    WITHOUT_NOTICES: Measure(
        "Kappa without notices", "Joins and quits are easy to agree on", _kappa_without_notices
    ),
    "pair_kappa": Measure("Pair kappa", "Each pair of messages: linked or not", _pair_kappa),
    "f1": Measure("Link F1", "Links that both drew", _link_f1),
    "vi": Measure(
        "1 − scaled VI",
        "Overall likeness of conversations",
        partial(_conversation_score, "vi", "It takes two messages to compare conversations."),
        of_conversations=True,
    ),
    "one_to_one": Measure(
        "One-to-one",
        "Messages in matching conversations",
        partial(_conversation_score, "one_to_one", NO_ITEMS),
        of_conversations=True,
    ),
    "exact_match": Measure(
        "Exact-match F1",
        "Identical conversations",
        partial(_conversation_score, "exact_match", "No conversation has two of these messages."),
        of_conversations=True,
    ),
    "fleiss_kappa": Measure(
        "Fleiss’ kappa",
        "Items that everyone reviewed",
        lambda comparison, **resampling: kappa.fleiss_kappa(comparison.answers, **resampling),
    ),
    "alpha": Measure(
        "Krippendorff’s alpha",
        "Items that two or more reviewed",
        lambda comparison, **resampling: kappa.krippendorff_alpha(comparison.answers, **resampling),
    ),
}


def measures_of(comparison: Comparison) -> tuple[str, ...]:
    if not comparison.is_pair:
        return "fleiss_kappa", "alpha"
    if comparison.topic == "links":
        written = (WITHOUT_NOTICES,) if comparison.notices.any() else ()
        return "kappa", *written, "pair_kappa", "f1", "vi", "one_to_one", "exact_match"
    return ("kappa",)


def figure(comparison: Comparison, measure: str) -> Figure:
    """One of `measures_of(comparison)`, with its interval."""
    if measure not in comparison.figures:
        comparison.figures[measure] = MEASURES[measure].compute(
            comparison, blocks=comparison.blocks.numbers, seed=comparison.seed
        )
    return comparison.figures[measure]


def figures(comparison: Comparison) -> dict[str, Figure]:
    return {measure: figure(comparison, measure) for measure in measures_of(comparison)}


def label_figures(comparison: Comparison) -> dict[str, Figure]:
    """A pair's kappa on each label against all the rest. Empty for links and for groups."""
    if comparison.topic == "links" or not comparison.is_pair:
        return {}
    answers = np.array(comparison.answers, dtype=object)
    for label in comparison.labels:
        if ("label", label) not in comparison.figures:
            one, other = answers == label
            tallies = np.column_stack([one & other, one, other, np.ones(len(one))])
            comparison.figures["label", label] = estimate(
                tallies, _binary_kappa, blocks=comparison.blocks.numbers, seed=comparison.seed
            )
    return {label: comparison.figures["label", label] for label in comparison.labels}


def pair_kappas(study: Study, scope: Scope) -> dict[tuple[str, str], Figure]:
    """The plain kappa of every pair that overlaps, in both orders."""
    kappas = {}
    for one, other in study.pairs(scope.topic):
        comparison = study.compare(scope._replace(annotators=(one, other)))
        kappas[one, other] = kappas[other, one] = comparison.kappa
    return kappas
