"""The Models page's comparison of methods, on the project's gold or on an uploaded file."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from threadwise import formats
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.evaluation.evaluation import Evaluation, OwnModels, evaluate
from threadwise.evaluation.studies import Studies, paper_studies
from threadwise.jobs.runner import Job
from threadwise.progress import Progress, part_of
from threadwise.retraining.gold import gold_streams
from threadwise.store import versions
from threadwise.store.files import models_folder
from threadwise.store.project import Project


@dataclass(frozen=True)
class ComparisonRequest:
    file: str | None = None  # The name of the upload, or None for the project's gold.
    labels: str = THREE.name
    phrases: bool = False
    own_models: bool = False
    studies: bool = False


@dataclass(frozen=True)
class MethodComparison:
    request: ComparisonRequest
    evaluation: Evaluation
    studies: Studies | None


def comparison_job(project: Project) -> Job:
    return Job(project, "comparison", compare)


def label_sets(project: Project) -> dict[str, LabelSet]:
    return {labels.name: labels for labels in (THREE, RICH, project.settings.labels)}


def own_models(project: Project) -> OwnModels:
    active = versions.active_versions(project)
    return OwnModels(
        versions.active_models(project),
        {task: version.name for task, version in active.items()},
        {task: versions.seen_by(project, version) for task, version in active.items()},
        project.settings.encoder or None,
    )


def hand_over(project: Project, upload: IO[bytes], name: str) -> None:
    """Keep an upload until the worker has read it."""
    shutil.rmtree(_inbox(project), ignore_errors=True)
    _inbox(project).mkdir(parents=True)
    ending = "".join(suffix for suffix in Path(name).suffixes[-2:] if suffix[1:].isalnum())
    upload.seek(0)
    with (_inbox(project) / f"upload{ending[:20]}").open("wb") as file:
        shutil.copyfileobj(upload, file)


def compare(project: Project, request: ComparisonRequest, progress: Progress) -> MethodComparison:
    def streams(progress: Progress) -> Iterator[Stream]:
        def scoring(fraction: float, _: str) -> None:
            progress(fraction, "Scoring every method")  # Streams are scored as they are read.

        if request.file is None:
            return gold_streams(project, scoring)
        return formats.read(list(_inbox(project).iterdir()), progress=scoring)

    labels, share = label_sets(project)[request.labels], 0.4 if request.studies else 1
    labels_on = project.settings.codebook.labels_on
    try:
        evaluation = evaluate(
            streams(part_of(progress, 0, share)),
            sentence_methods=None if labels_on else (),
            labels=labels,
            phrases=request.phrases,
            own=_competing(project, request),
        )
        studies = None
        if request.studies:
            again = streams(part_of(progress, share, share))
            studies = paper_studies(
                again,
                only=None if labels_on else "links",
                labels=labels,
                progress=part_of(progress, share, 1),
            )
    finally:
        shutil.rmtree(_inbox(project), ignore_errors=True)
    return MethodComparison(request, evaluation, studies)


def _competing(project: Project, request: ComparisonRequest) -> OwnModels:
    own = own_models(project)
    if not request.own_models:
        return OwnModels(encoder=own.encoder)
    # A scheme's model has trained on all of the project's gold, which would leave none to score.
    names = {x: name for x, name in own.names.items() if request.file or x in (LINKS, SENTENCES)}
    return replace(own, names=names, seen={task: own.seen[task] for task in names})


def _inbox(project: Project) -> Path:
    return models_folder(project) / "jobs" / "upload"
