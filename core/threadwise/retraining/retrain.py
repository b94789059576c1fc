"""Train on a project's gold, and let each new model take over only if it is better."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from threadwise import encoder
from threadwise.errors import InputError, ThreadwiseError
from threadwise.evaluation.blocks import Block
from threadwise.jobs.runner import Job
from threadwise.models.records import Recipe, TrainingResult, Version
from threadwise.models.tasks import ModelTask
from threadwise.progress import Progress, part_of, silent, steps
from threadwise.retraining import attempts
from threadwise.retraining.evidence import GoldEvidence, blocks_of, sift
from threadwise.retraining.gold import project_blocks, readable, tasks_of, untouched_blocks
from threadwise.retraining.incumbent import Incumbent, incumbent_of, suggestions_shown
from threadwise.retraining.scoring import agreement_sheet
from threadwise.retraining.trial import Learner, Trial
from threadwise.store import versions
from threadwise.store.files import models_folder
from threadwise.store.project import Project
from threadwise.store.streams import load_streams

UNTOUCHED_TO_CORRECTED = 3  # With more untouched blocks than that, corrections can prove nothing.
MOST_UNTOUCHED = 600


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
    with training_job(project).running() as report:

        def tell_both(fraction: float, activity: str) -> None:
            report(fraction, activity)
            progress(fraction, activity)

        results = _train(project, recipe or Recipe(), tell_both, force=force)
    if all(result.reason.startswith(_NO_GOLD) for result in results):
        raise InputError(
            f"This project has no gold for {' or '.join(x.task for x in results)} yet. Review some "
            "messages, settle disputes, or import a file that has reply links."
        )
    return results


def training_job(project: Project) -> Job:
    return Job(project, "training", train_in_background)


def train_in_background(project: Project, request: Recipe, progress: Progress) -> None:
    _train(project, request, progress)


_NO_GOLD = "There is no gold"


def _train(
    project: Project, recipe: Recipe, progress: Progress, *, force: bool = False
) -> list[TrainingResult]:
    learners = [Learner.of(task, recipe) for task in tasks_of(project.settings, recipe.tasks)]
    mark = attempts.mark_of(project)
    blocks = project_blocks(project, [x.task for x in learners], part_of(progress, 0, 0.1))
    return train_versions(project, learners, blocks, mark, part_of(progress, 0.1, 1), force=force)


def train_versions(
    project: Project,
    learners: Sequence[Learner],
    blocks: dict[str, list[Block]],
    mark: attempts.Mark,
    progress: Progress,
    *,
    force: bool = False,
    automatic: bool = False,
) -> list[TrainingResult]:
    """One result a learner. Nothing changes before the last step, so a cancel leaves no trace.

    An `automatic` run keeps only the versions that take over, and skips restored tasks.
    """
    purpose = "learning" if automatic else "training"
    for leftover in models_folder(project).glob(f".{purpose}-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    chosen, drafts = versions.active_names(project), []
    if automatic:
        learners = [x for x in learners if x.task.id not in versions.restored(project)]
    with ExitStack() as stack, fitting(project):
        for learner, share in steps(part_of(progress, 0, 0.99), learners):
            task = learner.task
            share(0, f"Preparing the gold for {task.title}")
            folder = stack.enter_context(versions.draft_folder(project, purpose))
            incumbent = incumbent_of(project, task)
            trial = _trial(project, learner, incumbent, blocks[task.name])
            draft: Version | ThreadwiseError
            try:
                draft = replace(trial.run(folder, part_of(share, 0.1, 1)), automatic=automatic)
            except (InputError, encoder.EncoderError) as error:
                draft = error
            drafts.append((task, incumbent, draft, folder))
        progress(1, "Saving")
        results = [_settle(project, *draft, chosen=chosen, force=force) for draft in drafts]
    if not automatic:
        versions.resume(project, [x.task.id for x in learners])
    attempts.remember(project, [x.task for x in learners], results, mark, automatic=automatic)
    return results


@contextmanager
def fitting(project: Project) -> Iterator[None]:
    """One thread: sums then come out the same on every run, and the server keeps a core."""
    with threadpool_limits(1), encoder.cached_in(project.folder / "cache"):
        yield


def evidence_of(
    project: Project, task: ModelTask, incumbent: Incumbent, blocks: Sequence[Block]
) -> tuple[GoldEvidence, list[Block]]:
    """The sifted gold; and every block of the project, if it has corrections and few others."""
    blocks, shown = readable(task, blocks), partial(suggestions_shown, project, incumbent)
    evidence = sift(task, blocks, shown)
    if not (corrected := len(blocks_of(evidence.corrections))):
        return evidence, []
    most = min(UNTOUCHED_TO_CORRECTED * corrected, MOST_UNTOUCHED)
    untouched, is_all = untouched_blocks(project, task, most)
    untouched = readable(task, untouched)
    evidence.add_likely_accepted(untouched, shown)
    return evidence, [*blocks, *untouched] if is_all else []


def _trial(project: Project, learner: Learner, incumbent: Incumbent, blocks: list[Block]) -> Trial:
    evidence, everything = evidence_of(project, learner.task, incumbent, blocks)
    shared = load_streams(project, min_annotators=2) if blocks else ()
    return Trial(
        learner, evidence, incumbent, agreement_sheet(evidence.scored_as, shared), everything
    )


def _settle(
    project: Project,
    task: ModelTask,
    incumbent: Incumbent,
    draft: Version | ThreadwiseError,
    folder: Path,
    *,
    chosen: dict[str, str],
    force: bool,
) -> TrainingResult:
    """Keep the draft and put it in use, as it deserves. A damaged model gives way in any case."""
    wins = isinstance(draft, Version) and (draft.scorecard.better or force)
    if incumbent.stands_in and not wins:
        versions.replace_active(project, task.id, chosen.get(task.id), None)
    if isinstance(draft, ThreadwiseError):
        return TrainingResult(task.name, None, False, str(draft))
    reason = draft.scorecard.verdict
    if wins and not force and (waiting := versions.set_aside(project).get(task.id)):
        wins = False
        reason += f" But it could not be compared with {waiting.name}, whose encoder is not here."
    version = versions.keep(project, draft, folder) if wins or not draft.automatic else draft
    if force:
        versions.activate(project, version.name)
    elif wins and not versions.replace_active(project, task.id, chosen.get(task.id), version):
        wins, reason = False, f"{reason} But another version was put in use while it trained."
    if draft.automatic:
        versions.prune(project, task.id)
    return TrainingResult(task.name, version, wins, reason)
