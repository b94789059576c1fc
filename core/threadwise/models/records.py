"""What is kept about each trained model."""

from dataclasses import dataclass, field
from typing import Literal

from threadwise.domain.item import LINKS, SENTENCES
from threadwise.metrics.counts import Counts
from threadwise.models.methods import Family, method_title
from threadwise.words import counted

Start = Literal["shipped", "scratch"]
MOST_SEED = 2**31 - 1
FEWEST_SHOWN = 20

NEW, CURRENT, GUESSING = "New model", "Current model", "Guessing"
ANNOTATORS = "Annotators with each other"


@dataclass(frozen=True)
class Recipe:
    """How to retrain. The same recipe and gold give the same models."""

    tasks: tuple[str, ...] = ()  # Left empty, all that the project has.
    link_method: str = ""  # Left empty, the default of the table of methods.
    sentence_method: str = ""
    start: Start = "shipped"
    seed: int = 0

    def method(self, family: Family) -> str:
        return {"links": self.link_method, "sentences": self.sentence_method}.get(family, "")


@dataclass(frozen=True)
class F1Estimate:
    """An F1 from 0 to 1, or a difference of two, with its interval. None is undefined."""

    name: str
    value: float | None
    low: float | None
    high: float | None
    items: int


@dataclass(frozen=True)
class Scorecard:
    """A new model against its rivals on held-out gold."""

    scores: tuple[F1Estimate, ...]  # The new model, the current one, baselines, annotators.
    gain: F1Estimate  # New less current, on the same items.
    blind: bool  # Whether every scored answer was given with no suggestion on screen.
    better: bool
    verdict: str
    folds: int = 1  # Above 1, stand-ins trained in the same way answered for the other folds.
    level: float = 0.95  # Of the intervals.
    compared_with: str = ""  # A version's name, such as `links-2` or `links-shipped`, or GUESSING.
    at_least: bool = False  # Whatever nobody corrected counted as the current model's right answer.
    collapsed: bool = False  # The gold had three labels, so the models were scored on those.
    needs_check: bool = False  # There were corrections, and too little else to judge by.
    codes: dict[str, Counts] = field(default_factory=dict)  # The new model's, by code id.
    current_codes: dict[str, Counts] = field(default_factory=dict)

    @property
    def is_shown(self) -> bool:
        """Scores on a handful of items, or on corrections, would only mislead."""
        return bool(self.scores) and self.gain.items >= FEWEST_SHOWN and not self.needs_check


@dataclass(frozen=True)
class Version:
    """One trained model."""

    task: str  # "links", "sentences" or a scheme's id.
    method: str
    start: Start
    seed: int
    labels: tuple[str, ...]  # The labels' names, or the ids of a scheme's codes.
    glossary_terms: int
    trained_on: int  # Items with gold.
    fingerprint: str  # Of the training data.
    created: str
    scorecard: Scorecard
    number: int = 0  # Until it is kept.
    checksum: str = ""  # Of the model's files.
    imported: bool = False
    format: Literal[1] = 1
    scheme_unit: str = ""
    left_standing: int = 0  # Suggestions around corrections that it also trained on.
    encoder: str = ""  # The one that it cannot run without.
    automatic: bool = False
    by_default: bool = False  # Its method was the default then, and so nobody's choice.

    @property
    def family(self) -> Family:
        return family_of(self.task)

    @property
    def name(self) -> str:
        return f"{self.family}-{self.number}"

    @property
    def unit(self) -> str:
        return self.scheme_unit or ("message" if self.task == LINKS else "sentence")

    @property
    def summary(self) -> str:
        """How it was made and scored, in words."""
        return " ".join(filter(None, (self._making, self._scoring)))

    @property
    def _making(self) -> str:
        origin = "adapted on" if self.start == "shipped" else "trained from scratch on"
        taught = counted(self.trained_on, self.unit)
        if self.left_standing:
            taught += f" and {counted(self.left_standing, 'suggestion')} left uncorrected"
        title = method_title(self.family, self.method)
        return f"“{title}”, {origin} {taught} (seed {self.seed}, data {self.fingerprint[:8]})."

    @property
    def _scoring(self) -> str:
        card, gain = self.scorecard, self.scorecard.gain
        rival = rival_title(card.compared_with) if card.compared_with else "the model then in use"
        if not (card.is_shown or card.at_least):
            return f"It could not be compared with {rival}."
        if card.at_least:
            manner = "taking the current model to be right wherever nobody corrected it"
        elif card.blind:
            manner = "all from your files or decided with no suggestion on screen"
        else:
            manner = (
                "some decided with a suggestion on screen, which flatters the model that made it"
            )
        folds = f" in {card.folds} folds" if card.folds > 1 else ""
        held_out = counted(gain.items, f"held-out {self.unit}")
        parts = [f"Compared with {rival} on {held_out}{folds}, {manner}."]
        if card.collapsed:
            parts.append("Most of the gold is in another label set, so three labels were scored.")
        if gain.low is not None and gain.high is not None:
            points = f"{gain.low * 100:+.1f} to {gain.high * 100:+.1f} points"
            parts.append(f"The gain's {card.level:.0%} interval is {points}.")
        return " ".join(parts)


@dataclass(frozen=True)
class TrainingResult:
    """What one retraining did about one task."""

    task: str  # Its name at the time.
    version: Version | None  # None if there was nothing to train on.
    activated: bool
    reason: str


def family_of(task: str) -> Family:
    return "links" if task == LINKS else "sentences" if task == SENTENCES else "codes"


def rival_title(name: str) -> str:
    """A version's name, or GUESSING, as the middle of a sentence has it."""
    return "the shipped model" if name.endswith("-shipped") else name.lower()
