"""The last attempt to learn each task: what came of it, and how far the work had come."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from threadwise.errors import ProjectError
from threadwise.evaluation.blocks import stable_hash
from threadwise.models.records import TrainingResult
from threadwise.models.tasks import ModelTask
from threadwise.store.files import models_folder, read_json, write_json
from threadwise.store.project import Project
from threadwise.store.streams import count_streams
from threadwise.store.tally import last_decision


@dataclass(frozen=True)
class Mark:
    """Changes with anything that a model could learn from."""

    decision: int  # The log's place.
    streams: tuple[int, int]  # How many, with how many messages.
    schemes: dict[str, str]  # For each own scheme's id, a digest of its codes and its encoder.


@dataclass(frozen=True)
class Attempt:
    result: TrainingResult
    mark: Mark
    ended: str
    automatic: bool


def mark_of(project: Project) -> Mark:
    from threadwise import encoder

    settings = project.settings
    reader = settings.encoder or encoder.STOCK
    reader = reader if encoder.is_downloaded(reader) else ""
    schemes = {}
    for scheme in settings.codebook.own:
        codes = (f"{code.id} {code.merged_into} {code.retired}" for code in scheme.codes)
        schemes[scheme.id] = f"{stable_hash(reader, str(scheme.several), *codes):x}"
    return Mark(last_decision(project), count_streams(project), schemes)


def last_attempt(project: Project, task: ModelTask) -> Attempt | None:
    with suppress(ProjectError):  # The next attempt writes it again.
        return read_json(_file(project, task), Attempt)
    return None


def remember(
    project: Project,
    tasks: Sequence[ModelTask],
    results: Sequence[TrainingResult],
    mark: Mark,
    *,
    automatic: bool,
) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for task, result in zip(tasks, results, strict=True):
        write_json(_file(project, task), Attempt(result, mark, now, automatic))


def _file(project: Project, task: ModelTask) -> Path:
    return models_folder(project) / "jobs" / f"attempt-{stable_hash(task.id):x}.json"
