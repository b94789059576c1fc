"""What is kept about each trained model."""

from dataclasses import dataclass
from typing import Literal

from threadwise.models.prediction import TASKS, Task
from threadwise.words import counted

Start = Literal["shipped", "scratch"]
MOST_SEED = 2**31 - 1

TITLES: dict[Task, str] = {"links": "Reply links", "sentences": "Sentence labels"}
UNITS: dict[Task, str] = {"links": "message", "sentences": "sentence"}
NEW, CURRENT, ANNOTATORS = "New model", "Current model", "Annotators with each other"


@dataclass(frozen=True)
class Recipe:
    """How to retrain. The same recipe and gold give the same models."""

    tasks: tuple[Task, ...] = TASKS
    link_method: str = "learned"
    sentence_method: str = "stacked"
    start: Start = "shipped"
    seed: int = 0

    def method(self, task: Task) -> str:
        return self.link_method if task == "links" else self.sentence_method


@dataclass(frozen=True)
class Estimate:
    """An F1 from 0 to 1, or a difference of two, with its 95% interval. None is undefined."""

    name: str
    value: float | None
    low: float | None
    high: float | None
    items: int


@dataclass(frozen=True)
class Scorecard:
    """A new model against its rivals on held-out gold."""

    scores: tuple[Estimate, ...]  # The new model, the current one, baselines, annotators.
    gain: Estimate  # New less current, on the same items.
    blind: bool  # Whether every scored answer was given with no suggestion on screen.
    better: bool
    verdict: str
    folds: int = 1  # Above 1, stand-ins trained in the same way answered for the other folds.


@dataclass(frozen=True)
class Version:
    """One trained link model or sentence model."""

    task: Task
    method: str
    start: Start
    seed: int
    labels: tuple[str, ...]
    glossary_terms: int
    trained_on: int  # Messages for links, sentences for sentences.
    fingerprint: str  # Of the training data.
    created: str
    scorecard: Scorecard
    number: int = 0
    checksum: str = ""  # Of the model's files.
    imported: bool = False
    format: Literal[1] = 1

    @property
    def name(self) -> str:
        return f"{self.task}-{self.number}"

    @property
    def summary(self) -> str:
        """How it was made and scored, in words."""
        card, unit = self.scorecard, UNITS[self.task]
        origin = "adapted on" if self.start == "shipped" else "trained from scratch on"
        made = (
            f"The “{self.method}” method, {origin} {counted(self.trained_on, unit)} "
            f"(seed {self.seed}, data {self.fingerprint[:8]})."
        )
        if not card.gain.items:
            return made
        manner = (
            "all from your files or decided with no suggestion on screen"
            if card.blind
            else "some decided with a suggestion on screen, which flatters the model that made it"
        )
        folds = f" in {card.folds} folds" if card.folds > 1 else ""
        scored = f"Scored on {counted(card.gain.items, f'held-out {unit}')}{folds}, {manner}."
        if card.gain.low is None or card.gain.high is None:
            return f"{made} {scored}"
        gain = f"{card.gain.low * 100:+.1f} to {card.gain.high * 100:+.1f} points"
        return f"{made} {scored} The gain's 95% interval is {gain}."


@dataclass(frozen=True)
class TrainingResult:
    """What one retraining did about one task."""

    task: Task
    version: Version | None  # None if there was nothing to train on.
    activated: bool
    reason: str


@dataclass(frozen=True)
class CurvePoint:
    trained_on: int
    score: Estimate


@dataclass(frozen=True)
class Suspect:
    """A gold answer that is probably a mistake. Texts are shortened for a list."""

    stream: str
    message: str
    start: int | None  # Of the sentence.
    text: str
    gold: str
    suggested: str
    confidence: float


@dataclass(frozen=True)
class Checkup:
    task: Task
    created: str
    items: int
    curve: tuple[CurvePoint, ...]
    suspects: tuple[Suspect, ...]
