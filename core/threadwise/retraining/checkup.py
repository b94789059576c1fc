"""What the gold teaches: a learning curve, and the answers that are probably mistakes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from threadwise.domain.answers import answers_of
from threadwise.domain.item import LINKS
from threadwise.domain.layers import GOLD, answers_in
from threadwise.domain.stream import Message, Stream
from threadwise.errors import InputError, NotFoundError
from threadwise.jobs.runner import Job
from threadwise.models.interface import Model
from threadwise.models.records import F1Estimate, Recipe
from threadwise.models.tasks import ModelTask
from threadwise.progress import Progress, part_of, silent, steps
from threadwise.retraining.evidence import GoldEvidence, Guessed, blocks_of, guesses
from threadwise.retraining.gold import project_blocks, tasks_of
from threadwise.retraining.incumbent import incumbent_of
from threadwise.retraining.retrain import evidence_of, fitting
from threadwise.retraining.scoring import Sheet
from threadwise.retraining.trial import Learner
from threadwise.store.project import Project
from threadwise.store.streams import load_stream

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FEWEST_FOR_A_CURVE = 50  # Held-out items.
FOLDS = 3
CONFIDENT = 0.8
MOST_SUSPECTS = 200
_QUOTED = 160  # Characters.


@dataclass(frozen=True)
class CurvePoint:
    trained_on: int
    score: F1Estimate


@dataclass(frozen=True)
class Suspect:
    """A gold answer that is probably a mistake. It holds no text, so none outlives its stream."""

    stream: str
    message: str
    place: tuple[int, int, str]  # The item's start, end and parent.
    gold: list[str]  # As `ModelTask.stored` gives them.
    suggested: list[str]
    confidence: float


@dataclass(frozen=True)
class Checkup:
    task: str  # Its id.
    created: str
    items: int
    curve: tuple[CurvePoint, ...]
    suspects: tuple[Suspect, ...]


def checkup_job(project: Project) -> Job:
    return Job(project, "checkup", check_up)


def check_up(
    project: Project, request: Recipe | None = None, *, progress: Progress = silent
) -> list[Checkup]:
    """The learning curve and the suspects of each task that has gold. It saves no model."""
    recipe = request or Recipe()
    tasks = tasks_of(project.settings, recipe.tasks)
    gold = project_blocks(project, tasks, part_of(progress, 0, 0.05))
    checkups = []
    with fitting(project):
        for task, share in steps(part_of(progress, 0.05, 1), [x for x in tasks if gold[x.name]]):
            learner = Learner.of(task, recipe)
            evidence, _ = evidence_of(project, task, incumbent_of(project, task), gold[task.name])
            curve = learning_curve(learner, evidence, part_of(share, 0, 0.45))
            found = suspects(learner, evidence, part_of(share, 0.45, 1))
            now = datetime.now(UTC).isoformat(timespec="seconds")
            checkups.append(Checkup(task.id, now, len(evidence.gold), tuple(curve), tuple(found)))
    if not checkups:
        raise InputError("There was no gold to check.")
    return checkups


def learning_curve(
    learner: Learner, evidence: GoldEvidence, progress: Progress = silent
) -> list[CurvePoint]:
    """Held-out F1 with none of the training gold, and with growing shares of it."""
    task = evidence.scored_as
    held_out = [
        question
        for question in (*evidence.blind, *evidence.reviewed)
        if not evidence.fold(question)
    ]
    if len(held_out) < FEWEST_FOR_A_CURVE:
        return []

    def point(trained_on: int, model: Model) -> CurvePoint:
        found = {x: guess[0] for x, guess in guesses(task, model, blocks_of(held_out)).items()}
        return CurvePoint(trained_on, Sheet.of(task, held_out, evidence.gold, found).estimate(""))

    points = [] if (base := learner.base()) is None else [point(0, base)]
    training = [question for question in evidence.gold if evidence.fold(question)]
    blocks = blocks_of(training)
    for length, share in steps(progress, sorted({round(len(blocks) * x) for x in SHARES} - {0})):
        share(0, f"Drawing the learning curve for {task.title}")
        some = set(blocks[:length])
        with suppress(InputError):  # A small share may be too little to train on.
            model = learner.fit(
                evidence, (x for x in evidence.questions if x.block in some and evidence.fold(x))
            )
            points.append(point(sum(question.block in some for question in training), model))
    return points


def suspects(
    learner: Learner, evidence: GoldEvidence, progress: Progress = silent
) -> list[Suspect]:
    """Gold that a model trained on the other folds disputes with confidence, surest first."""
    task, gold = evidence.scored_as, evidence.gold
    found = [
        Suspect(
            question.block.stream.id,
            question.message.id,
            (question.item.start, question.item.end, question.item.parent),
            task.stored(gold[question]),
            task.stored(value),
            float(confidence),
        )
        for guessed in _cross_validated(learner, evidence, progress)
        for question, (value, confidence) in guessed.items()
        if question in gold
        and confidence
        and confidence >= CONFIDENT
        and _disputes(task, gold[question], value)
    ]
    return sorted(found, key=lambda suspect: -suspect.confidence)[:MOST_SUSPECTS]


def described(project: Project, task: ModelTask, suspect: Suspect) -> tuple[str, str, str] | None:
    """The text, the gold and the suggestion in words. None once it is deleted or decided anew."""
    try:
        stream = load_stream(project, suspect.stream)
        message = stream.messages[stream.positions[suspect.message]]
    except (NotFoundError, KeyError):
        return None
    gold, suggested = task.restored(suspect.gold), task.restored(suspect.suggested)
    standing = answers_of(answers_in(message, GOLD, stream.codebook.labels))
    if not any(
        (item.task, (item.start, item.end, item.parent)) == (task.name, suspect.place)
        and task.comparable(answer.value) == task.comparable(gold)
        for item, answer in standing.items()
    ):
        return None
    start, end, _ = suspect.place
    text = _shortened(message.text[start:end]) if end else _quoted(message)
    return text, _in_words(task, stream, gold), _in_words(task, stream, suggested)


def _disputes(task: ModelTask, gold: Any, found: Any) -> bool:
    wanted, guessed = task.comparable(gold), task.comparable(found)
    # Confidence is in the best parent, and says nothing against a second one.
    return set(wanted or ()).isdisjoint(guessed or ()) if task.name == LINKS else wanted != guessed


def _cross_validated(
    learner: Learner, evidence: GoldEvidence, progress: Progress
) -> Iterator[Guessed]:
    blocks = blocks_of(evidence.gold)
    for fold, share in steps(progress, sorted({block.lot % FOLDS for block in blocks})):
        share(0, f"Looking for mistakes in {learner.task.title}")
        try:
            model = learner.fit(
                evidence, (x for x in evidence.questions if x.block.lot % FOLDS != fold)
            )
        except (
            InputError
        ):  # Too little gold to train on: the shipped model judges, if there is one.
            if learner.task.family == "codes":
                continue
            model = learner.method.load()
        yield guesses(evidence.scored_as, model, [b for b in blocks if b.lot % FOLDS == fold])


def _in_words(task: ModelTask, stream: Stream, value: Any) -> str:
    if task.name != LINKS:
        return value if isinstance(value, str) else ", ".join(value) or "no code"
    parents = (stream.messages[stream.positions[x]] for x in value if x in stream.positions)
    return " and ".join(f"replies to {_quoted(x)}" for x in parents) or "starts a conversation"


def _quoted(message: Message) -> str:
    """The writer and their own words, without what they quote."""
    words = " ".join(message.text[span.start : span.end] for span in message.sentences or ())
    return _shortened(": ".join(filter(None, (message.author, words or message.text))))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"
