"""The figures that a comparison gives, and the disagreements behind each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadwise.agreement.comparison import SideBySide
from threadwise.agreement.ratings import NO_CODE, PHRASES, Spot
from threadwise.domain.item import LINKS
from threadwise.metrics import kappa
from threadwise.metrics.bootstrap import Resamples
from threadwise.metrics.conversations import ConversationCounts
from threadwise.metrics.counts import Counts
from threadwise.metrics.kappa import NO_ITEMS, Coefficient

WITHOUT_NOTICES = "kappa_without_notices"

BlockNumbers = NDArray[np.int64] | None


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    compute: Callable[..., Coefficient]  # Takes a `SideBySide`, `blocks` and `seed`.
    of_conversations: bool = False


class Disagreement(NamedTuple):
    spot: Spot
    answers: dict[str, Any]  # Each annotator's code, or links as pairs of a position and codes.

    @property
    def text(self) -> str:
        return self.spot.message.text[self.spot.item.start : self.spot.item.end or None]


def _kappa_without_notices(compared: SideBySide, blocks: BlockNumbers, seed: int) -> Coefficient:
    written = ~compared.notices
    one, other = (list(compress(answers, written)) for answers in compared.answers)
    return kappa.cohen_kappa(
        one, other, blocks=None if blocks is None else blocks[written], seed=seed
    )


def _link_f1(compared: SideBySide, **resampling: Any) -> Coefficient:
    return _share(compared.link_tallies, lambda x: Counts(*x[:3]).f1, NO_ITEMS, **resampling)


def _conversation_score(
    name: str, why: str, compared: SideBySide, **resampling: Any
) -> Coefficient:
    def score(totals: NDArray[np.float64]) -> Any:
        return getattr(ConversationCounts.from_tally(totals), name)

    return _share(compared.conversation_tallies, score, why, **resampling)


def _share(
    tallies: NDArray[np.float64], score: Callable[[Any], Any], why: str, **resampling: Any
) -> Coefficient:
    """A score of the summed tallies, with no correction for chance."""
    sample = Resamples(len(tallies), **resampling)
    values = list(map(score, sample.sums(tallies)))
    if values[0] is None:
        return Coefficient(len(tallies), None, why_undefined=why)
    value = float(values[0])
    return Coefficient(len(tallies), value, value, interval=sample.interval(values))


MEASURES = {
    "kappa": Measure(
        "Cohen’s kappa",
        "Exactly the same answer, beyond chance",
        lambda compared, **resampling: kappa.cohen_kappa(*compared.answers, **resampling),
    ),
    WITHOUT_NOTICES: Measure(
        "Kappa without notices", "Joins and quits are easy to agree on", _kappa_without_notices
    ),
    "pair_kappa": Measure(
        "Pair kappa",
        "Each pair of messages: linked or not",
        lambda compared, **resampling: kappa.binary_kappa(compared.link_tallies, **resampling),
    ),
    "f1": Measure("Link F1", "Links that both drew alike", _link_f1),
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
        lambda compared, **resampling: kappa.fleiss_kappa(compared.answers, **resampling),
    ),
    "alpha": Measure(
        "Krippendorff’s alpha",
        "Items that two or more reviewed",
        lambda compared, **resampling: kappa.krippendorff_alpha(compared.answers, **resampling),
    ),
    "alpha_masi": Measure(
        "Krippendorff’s alpha with MASI distance",
        "Partial credit for sharing some codes",
        lambda compared, **resampling: kappa.krippendorff_alpha(
            compared.answers, likeness=kappa.masi, **resampling
        ),
    ),
}


def measures_of(compared: SideBySide) -> tuple[str, ...]:
    topic = compared.topic
    alphas = ("alpha", "alpha_masi") if topic.several else ("alpha",)
    if not compared.is_pair:
        return "fleiss_kappa", *alphas
    if topic.key == LINKS:
        written = (WITHOUT_NOTICES,) if compared.notices.any() else ()
        return "kappa", *written, "pair_kappa", "f1", "vi", "one_to_one", "exact_match"
    if topic.of_links:
        return "kappa", "f1", *alphas
    return ("kappa", *alphas) if topic.is_own else ("kappa",)


def figure(compared: SideBySide, measure: str, *, interval: bool = True) -> Coefficient:
    """One of `measures_of(compared)`."""
    return _kept(compared, measure, interval, partial(MEASURES[measure].compute, compared))


def figures(compared: SideBySide, *, interval: bool = True) -> dict[str, Coefficient]:
    return {name: figure(compared, name, interval=interval) for name in measures_of(compared)}


def code_measure(compared: SideBySide) -> str:
    return "kappa" if compared.is_pair else "alpha"


def code_figures(compared: SideBySide, *, interval: bool = True) -> dict[str, Coefficient]:
    """Agreement on whether each code applies, by the `code_measure`."""

    def compute(code: str, **resampling: Any) -> Coefficient:
        if not compared.is_pair:
            return kappa.krippendorff_alpha(compared.gave(code), **resampling)
        one, other = np.array(compared.gave(code))
        tallies = np.column_stack([one & other, one, other, np.ones(len(one))])
        return kappa.binary_kappa(tallies, **resampling)

    return {x: _kept(compared, ("code", x), interval, partial(compute, x)) for x in compared.codes}


def _kept(
    compared: SideBySide, name: Any, interval: bool, make: Callable[..., Coefficient]
) -> Coefficient:
    if not compared.spots:
        return Coefficient(0, None, why_undefined=NO_ITEMS)
    if (name, interval) not in compared.figures:
        blocks = compared.blocks.numbers if interval else None
        compared.figures[name, interval] = make(blocks=blocks, seed=compared.seed)
    return compared.figures[name, interval]


def differing(
    compared: SideBySide, measure: str | None = None, codes: Sequence[str] = ()
) -> list[int]:
    """The indexes of the spots that lower a measure.

    One code keeps those that only some gave it; two keep one cell of the confusion matrix.
    """
    found = [n for n, differs in enumerate(compared.differs) if differs]
    answers = compared.answers
    if len(codes) == 2:
        return [n for n in found if (answers[0][n], answers[1][n]) == tuple(codes)]
    if codes:
        gave = compared.gave(codes[0])
        return [n for n in found if {own[n] for own in gave} >= {True, False}]
    if measure == "fleiss_kappa":
        return [n for n in found if all(own[n] is not None for own in answers)]
    if measure == WITHOUT_NOTICES:
        return [n for n in found if not compared.notices[n]]
    if measure and MEASURES[measure].of_conversations:
        return [n for n in found if compared.spots[n].place in compared.crossings]
    return found


def disagreements(compared: SideBySide, indexes: Iterable[int]) -> list[Disagreement]:
    """These spots with everyone's answers. Neighbouring words answered alike become one stretch."""

    def shown(spot: Spot, value: Any) -> Any:
        if compared.topic.of_links:
            return tuple((spot.position - back, codes) for back, codes in reversed(value))
        return (", ".join(value) or NO_CODE) if compared.topic.several else value

    found: list[Disagreement] = []
    last = None
    for n in indexes:
        spot = compared.spots[n]
        given = zip(compared.annotators, compared.answers, strict=True)
        answers = {name: shown(spot, own[n]) for name, own in given if own[n] is not None}
        if compared.topic.key == PHRASES and last == (n - 1, spot.place, answers):
            spot = spot._replace(item=spot.item._replace(start=found.pop().spot.item.start))
        found.append(Disagreement(spot, answers))
        last = (n, spot.place, answers)
    return found
