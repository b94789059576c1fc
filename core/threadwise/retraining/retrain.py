"""Train on a project's gold, and let each new model take over only if it is better."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from threadpoolctl import threadpool_limits

from threadwise.errors import InputError, ThreadwiseError
from threadwise.evaluation.blocks import (
    HELD_OUT_ONE_IN,
    Block,
    digest,
    size,
    training_streams,
    without_seen,
)
from threadwise.jobs.runner import Job
from threadwise.models.prediction import Models, Task
from threadwise.models.records import Recipe, TrainingResult, Version
from threadwise.progress import Progress, part_of, silent, steps
from threadwise.retraining.gold import project_blocks
from threadwise.retraining.scoring import agreement_sheets
from threadwise.retraining.tasks import Learner, Model, learner_for
from threadwise.retraining.verdict import Trial, scorecard, shortfall
from threadwise.store import versions
from threadwise.store.files import models_folder, write_json
from threadwise.store.project import Project
from threadwise.store.streams import load_streams


def retrain(
    project: Project,
    recipe: Recipe | None = None,
    *,
    force: bool = False,
    progress: Progress = silent,
) -> list[TrainingResult]:
    """Train new versions on the gold, and activate the better ones (with `force`, all).

    It runs in this process, and the Models page shows it like a run of its own.
    """
    job = training_job(project)
    with job.running() as report:

        def tell_both(fraction: float, activity: str) -> None:
            report(fraction, activity)
            progress(fraction, activity)

        outcomes = train_versions(project, recipe or Recipe(), tell_both, force=force)
        job.save(outcomes)
    return outcomes


def training_job(project: Project) -> Job:
    return Job(project, "training", train_versions)


def train_versions(
    project: Project, request: Recipe, progress: Progress, *, force: bool = False
) -> list[TrainingResult]:
    """The work of `retrain`, for whoever holds the training job."""
    recipe = request
    for leftover in models_folder(project).glob(".training-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    settings = project.settings
    learners = [learner_for(task, recipe, settings) for task in recipe.tasks]
    for learner in learners:
        learner.load()  # Refuses an unknown method before any work is done.
    blocks = project_blocks(project, recipe.tasks, part_of(progress, 0, 0.1))
    drafts: dict[Task, tuple[Version, Path]] = {}
    outcomes: dict[Task, TrainingResult] = {}
    # One thread: sums then come out the same on every run, and the server keeps a core.
    with ExitStack() as stack, threadpool_limits(1):
        for learner, share in steps(part_of(progress, 0.1, 0.99), learners):
            folder = stack.enter_context(versions.draft_folder(project, "training"))
            try:
                version = _train(project, learner, blocks[learner.task], folder, share)
                drafts[learner.task] = version, folder
            except InputError as error:
                outcomes[learner.task] = TrainingResult(learner.task, None, False, str(error))
        progress(1, "Saving")  # The last chance to cancel: nothing has changed so far.
        for task, draft in drafts.items():
            version = versions.keep(project, *draft)
            if promoted := version.scorecard.better or force:
                versions.activate(project, version.name)
            outcomes[task] = TrainingResult(task, version, promoted, version.scorecard.verdict)
    return [outcomes[task] for task in recipe.tasks]


def _train(
    project: Project, learner: Learner, blocks: list[Block], folder: Path, progress: Progress
) -> Version:
    task, recipe = learner.task, learner.recipe
    progress(0, f"Preparing the gold for {task}")
    blocks = learner.prepared(blocks)
    training = _training_blocks(learner, blocks)
    learner.fit(training, part_of(progress, 0.05, 0.5)).save(folder / versions.MODEL)
    seen = {digest(message) for block in training for message in block.messages}
    write_json(folder / versions.SEEN, sorted(seen))

    progress(0.5, f"Scoring {task} on held-out gold")
    current, seen_by_current = _current(project, learner)
    fresh = without_seen(blocks, seen_by_current)
    saved = learner.load(folder / versions.MODEL)  # What is scored is what was saved.
    card = scorecard(
        learner,
        list(_trials(learner, saved, blocks, fresh, part_of(progress, 0.5, 0.95))),
        current,
        list(agreement_sheets(learner, load_streams(project, min_annotators=2))),
    )
    return Version(
        task=task,
        method=recipe.method(task),
        start=recipe.start,
        seed=recipe.seed,
        labels=learner.labels.names if task == "sentences" else (),
        glossary_terms=len(learner.glossary) if task == "sentences" else 0,
        trained_on=size(training),
        fingerprint=_fingerprint(learner, training),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        scorecard=card,
    )


def _current(project: Project, learner: Learner) -> tuple[Model, set[str]]:
    """The active model and what it trained on. If it is damaged, the shipped one is the rival."""
    try:
        version = versions.active_versions(project).get(learner.task)
        return learner.of(versions.active_models(project)), versions.seen_by(project, version)
    except ThreadwiseError:
        return learner.of(Models()), set()


def _training_blocks(learner: Learner, blocks: Sequence[Block]) -> list[Block]:
    if training := [block for block in blocks if not block.held_out]:
        return training
    advice = shortfall(learner, size(blocks), len(blocks))
    raise InputError(
        f"There is {'too little' if blocks else 'no'} gold for {learner.task} to train on. {advice}"
    )


def _trials(
    learner: Learner, new: Model, blocks: list[Block], fresh: list[Block], progress: Progress
) -> Iterator[Trial]:
    """The new model on the held-out fold and, while that is small, stand-ins on the others.

    One fold of an hour's work is too little to prove even a large gain. `fresh` is the part of
    `blocks` that the current model has not trained on.
    """
    scored = 0
    for fold, share in steps(progress, range(HELD_OUT_ONE_IN)):
        rest = [block for block in blocks if block.fold != fold]
        seen = {digest(message) for block in rest for message in block.messages}
        if scored < learner.plenty and (
            test := without_seen((b for b in fresh if b.fold == fold), seen)
        ):
            share(0, f"Scoring {learner.task} on held-out gold")
            with suppress(InputError):  # The other folds may hold too little to train on.
                yield learner.fit(rest) if fold else new, test
                scored += size(test)


def _fingerprint(learner: Learner, training: Sequence[Block]) -> str:
    """Changes with anything that the model could have learned from."""
    hashed = hashlib.sha256()
    for stream in training_streams(training):
        for m in stream.messages:
            content: list[object] = [stream.title, m.text, m.author, m.time, m.notice, m.parents]
            if learner.task == "sentences":
                content += [
                    [(s.start, s.end, s.label) for s in m.sentences or ()],
                    learner.glossary,
                ]
            hashed.update(msgspec.json.encode(content))
    return hashed.hexdigest()[:16]
