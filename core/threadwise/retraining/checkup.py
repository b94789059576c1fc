"""What the gold teaches: a learning curve, and the answers that are probably mistakes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from threadpoolctl import threadpool_limits

from threadwise.domain.stream import Message
from threadwise.errors import InputError
from threadwise.evaluation.blocks import Block, size
from threadwise.jobs.runner import Job
from threadwise.models.records import Checkup, CurvePoint, Recipe, Suspect
from threadwise.progress import Progress, part_of, silent, steps
from threadwise.retraining.gold import project_blocks
from threadwise.retraining.scoring import answer_sheets, score
from threadwise.retraining.tasks import Answer, Learner, learner_for
from threadwise.store.project import Project

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FOLDS = 3
CONFIDENT = 0.8
MOST_SUSPECTS = 200
_QUOTED = 160  # Characters.


def checkup_job(project: Project) -> Job:
    return Job(project, "checkup", check_up)


def check_up(
    project: Project, request: Recipe | None = None, *, progress: Progress = silent
) -> list[Checkup]:
    """The learning curve and the suspects of each task that has gold. It saves no model."""
    recipe, settings = request or Recipe(), project.settings
    gold = project_blocks(project, recipe.tasks, part_of(progress, 0, 0.05))
    checkups = []
    with threadpool_limits(1):
        for task, share in steps(part_of(progress, 0.05, 1), [t for t in gold if gold[t]]):
            learner = learner_for(task, recipe, settings)
            blocks = learner.prepared(gold[task])
            curve = learning_curve(learner, blocks, part_of(share, 0, 0.45))
            found = suspects(learner, blocks, part_of(share, 0.45, 1))
            now = datetime.now(UTC).isoformat(timespec="seconds")
            checkups.append(Checkup(task, now, size(blocks), tuple(curve), tuple(found)))
    return checkups


def learning_curve(
    learner: Learner, blocks: Sequence[Block], progress: Progress = silent
) -> list[CurvePoint]:
    """Held-out F1 with none of the training gold, and with growing shares of it."""
    training = [block for block in blocks if not block.held_out]
    held_out = [block for block in blocks if block.held_out]
    if not held_out:
        return []
    points = []
    if (base := learner.base()) is not None:
        points.append(CurvePoint(0, score(learner, "", answer_sheets(learner, base, held_out))))
    lengths = sorted({round(len(training) * share) for share in SHARES} - {0})
    for length, share in steps(progress, lengths):
        share(0, f"Drawing the learning curve for {learner.task}")
        with suppress(InputError):  # A small share may be too little to train on.
            sheets = answer_sheets(learner, learner.fit(training[:length]), held_out)
            points.append(CurvePoint(size(training[:length]), score(learner, "", sheets)))
    return points


def suspects(
    learner: Learner, blocks: Sequence[Block], progress: Progress = silent
) -> list[Suspect]:
    """Gold that a model trained on the other folds disputes with confidence, surest first."""
    found = [
        _suspect(block, answer)
        for block, answers in _cross_validated(learner, blocks, progress)
        for answer in answers
        if (answer.confidence or 0) >= CONFIDENT and learner.disputes(answer)
    ]
    return sorted(found, key=lambda suspect: -suspect.confidence)[:MOST_SUSPECTS]


def _cross_validated(
    learner: Learner, blocks: Sequence[Block], progress: Progress
) -> Iterator[tuple[Block, list[Answer]]]:
    for fold, share in steps(progress, sorted({block.lot % FOLDS for block in blocks})):
        share(0, f"Looking for mistakes in the {learner.task}")
        others = [block for block in blocks if block.lot % FOLDS != fold]
        try:
            model = learner.fit(others)
        except InputError:
            model = learner.load()  # Too little gold to train on: the shipped model judges.
        yield from learner.answers(model, [b for b in blocks if b.lot % FOLDS == fold]).items()


def _suspect(block: Block, answer: Answer) -> Suspect:
    messages = block.stream.messages
    message, span = messages[answer.position], answer.span

    def said(value: str | tuple[int, ...]) -> str:
        if isinstance(value, str):
            return value
        return (
            " and ".join(f"replies to {_quoted(messages[n])}" for n in value)
            or "starts a conversation"
        )

    return Suspect(
        stream=block.stream.id,
        message=message.id,
        start=span.start if span else None,
        text=_shortened(message.text[span.start : span.end]) if span else _quoted(message),
        gold=said(answer.wanted),
        suggested=said(answer.found),
        confidence=float(answer.confidence or 0),
    )


def _quoted(message: Message) -> str:
    """The writer and their own words, without what they quote."""
    words = " ".join(message.text[span.start : span.end] for span in message.sentences or ())
    return _shortened(": ".join(filter(None, (message.author, words or message.text))))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"
