"""A project's trained models, and which of them are active.

Each version is a folder that never changes: `version.json`, the model's own files in `model/`,
`seen.json`, digests of the messages that it trained on, and `held-out.json`, what its stand-ins
answered for those. `active.json` names the ones in use, `history.json` says since when, and
`restored.json` lists the tasks in which an owner went back to an earlier one.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.errors import InputError, NotFoundError, ProjectError, ThreadwiseError
from threadwise.metrics.counts import Counts
from threadwise.models.methods import find_method
from threadwise.models.prediction import TASKS, Models, SchemeModel
from threadwise.models.records import Version, family_of
from threadwise.store.files import models_folder, read_json, write_json
from threadwise.store.project import Project
from threadwise.store.settings import Settings

RECORD, SEEN, HELD_OUT, MODEL = "version.json", "seen.json", "held-out.json", "model"
AUTOMATIC_VERSIONS_KEPT = 5

_ACTIVE, _HISTORY, _RESTORED = "active.json", "history.json", "restored.json"
_NAME = re.compile(r"(links|sentences|codes)-([0-9]{1,9})")
_FAMILIES = ("links", "sentences", "codes")
_REPAIR = "Choose a version on the Models page or with `threadwise models --use`, or retrain."


@dataclass(frozen=True)
class HeldOutAnswers:
    """Answers for the items that a version trained on, from stand-ins that had not."""

    conditions: str = ""  # They are comparable only with answers given under the same.
    answers: dict[str, list[str]] = field(default_factory=dict)


def active_models(project: Project) -> Models:
    """The models that make this project's suggestions. Cheap enough for every request."""
    settings = project.settings
    models = untrained_models(settings)
    for version in _runnable(project, settings.codebook):
        models = with_version(models, version, version_folder(project, version), settings.codebook)
    return models


def untrained_models(settings: Settings) -> Models:
    book = settings.codebook
    return Models(labels=book.labels, glossary=tuple(settings.glossary), labels_on=book.labels_on)


def active_version(project: Project) -> str:
    """A stamp that changes with any model in use, such as `links-3+sentences-shipped`."""
    from threadwise.encoder import is_downloaded

    stamp = "+".join(active_names(project).values())
    return f"{stamp}+encoder" if is_downloaded() else stamp


def active_names(project: Project) -> dict[str, str]:
    """The name of the version chosen for each task, by the task's id. It never fails."""
    numbers = _sound_numbers(project)
    shipped: dict[str, str] = {task: f"{task}-shipped" for task in TASKS}
    return shipped | {task: f"{family_of(task)}-{number}" for task, number in numbers.items()}


def active_versions(project: Project) -> dict[str, Version]:
    """The versions behind `active_models`, by the name of their task."""
    book = project.settings.codebook
    return {book.task_named(x.task): x for x in _runnable(project, book)}


def version_in_use(project: Project, task_id: str) -> Version | None:
    """One task's version, whatever has become of the others'. None is the shipped one, or none."""
    if (number := _active_numbers(project).get(task_id)) is None:
        return None
    try:
        version = find_version(project, name := f"{family_of(task_id)}-{number}")
    except NotFoundError as error:
        raise ProjectError(f"The model in use, {name}, is missing. {_REPAIR}") from error
    return version if can_run(version) else None


def can_run(version: Version) -> bool:
    """False on a computer that lacks its encoder, where the shipped model stands in for it."""
    from threadwise.encoder import is_downloaded

    return not version.encoder or is_downloaded(version.encoder)


def set_aside(project: Project) -> dict[str, Version]:
    """The chosen versions that wait for their encoder, by their task's id."""
    waiting = {}
    for task, name in active_names(project).items():
        with suppress(ThreadwiseError):
            if not can_run(version := find_version(project, name)):
                waiting[task] = version
    return waiting


def with_version(
    models: Models, version: Version, folder: Path, codebook: Codebook | None = None
) -> Models:
    """`models` with the version in `folder` in place. A scheme's version needs the codebook."""
    if version.task == LINKS:
        return replace(models, link_method=version.method, link_folder=folder / MODEL)
    if version.task == SENTENCES:
        return replace(models, sentence_method=version.method, sentence_folder=folder / MODEL)
    assert codebook
    own = SchemeModel(codebook.by_id[version.task], version.method, folder / MODEL)
    others = (x for x in models.schemes if x.scheme.id != version.task)
    return replace(models, schemes=(*others, own))


def list_versions(project: Project) -> list[Version]:
    """Every version that can be read: links, sentences, then codes, each newest first."""
    found = []
    for name in _folder_names(project):
        with suppress(ThreadwiseError):  # `faults` tells of it.
            found.append(find_version(project, name))
    return sorted(found, key=lambda version: (_FAMILIES.index(version.family), -version.number))


def find_version(project: Project, name: str) -> Version:
    try:
        version = _NAME.fullmatch(name) and read_json(
            models_folder(project) / name / RECORD, Version
        )
    except ProjectError as error:
        raise ProjectError(f"{name} is damaged or from a newer release. {_REPAIR}") from error
    if not version:
        raise NotFoundError(f"This project has no model version named {name}.")
    return version


def faults(project: Project) -> list[str]:
    """What an owner should know of damaged or missing files, and of models that cannot run."""
    from threadwise.encoder.installed import download_command

    found, active = [], active_names(project)
    for task in active:
        try:
            version_in_use(project, task)
        except ProjectError as error:
            found.append(str(error))
    accounted_for = {*active.values(), *(version.name for version in list_versions(project))}
    for name in _folder_names(project):
        if name not in accounted_for:
            found.append(f"{name} is damaged or from a newer release, and is left out.")
    for version in set_aside(project).values():
        command = download_command(version.encoder)
        found.append(f"{version.name} is set aside until its encoder is here: run {command}.")
    return list(dict.fromkeys(found))


def code_scores(project: Project) -> dict[str, dict[str, Counts]]:
    """Each code's held-out counts under the active models, by today's names, where measured."""
    book, active = project.settings.codebook, active_names(project)
    versions = [version for version in list_versions(project) if not version.imported]
    found = {}
    for scheme in book.schemes:
        name = active.get(book.task_id(scheme.task))
        measured = [
            x.scorecard.current_codes for x in versions if x.scorecard.compared_with == name
        ]
        measured += [x.scorecard.codes for x in versions if x.name == name]
        counts = next(filter(None, measured), {})
        # Counts from before a merge hold mistakes that are now right answers.
        stale = {x.merged_into for x in scheme.codes if x.id in counts}
        codes = (x for x in scheme.offered if x.id in counts and x.id not in stale)
        if scores := {code.name: counts[code.id] for code in codes}:
            found[scheme.task] = scores
    return found


def version_folder(project: Project, version: Version) -> Path:
    return models_folder(project) / version.name


def seen_by(project: Project, version: Version | None) -> set[str]:
    """Digests of the messages whose answers this version trained on."""
    return (version and read_json(version_folder(project, version) / SEEN, set[str])) or set()


def held_out_answers(project: Project, version: Version | None) -> HeldOutAnswers:
    kept = version and read_json(version_folder(project, version) / HELD_OUT, HeldOutAnswers)
    return kept or HeldOutAnswers()


def activate(project: Project, *names: str) -> None:
    """Use these versions from now on. `links-shipped` goes back, and `SCHEME-none` uses none."""
    book = project.settings.codebook
    untrained: dict[str, str] = {f"{task}-shipped": task for task in TASKS}
    untrained |= {f"{scheme.name}-none": scheme.id for scheme in book.own}
    with _exclusively(project):
        chosen: dict[str, int | None] = {}
        for name in names:
            if name in untrained:
                chosen[untrained[name]] = None
            else:
                version = find_version(project, name)
                check_fit(version, book)
                chosen[version.task] = version.number
        # Format 1 kept no history, so what is in use now counts too.
        used = [(task, x) for _, task, x in _history(project)] + [*_sound_numbers(project).items()]
        back = {task for task, x in used if task in chosen and (x or 0) > (chosen[task] or 0)}
        _write_restored(project, (restored(project) - chosen.keys()) | back)
        _choose(project, chosen)


def restored(project: Project) -> set[str]:
    """The ids of the tasks in which an owner went back. Automatic learning leaves those alone."""
    with suppress(ProjectError):
        return read_json(models_folder(project) / _RESTORED, set[str]) or set()
    return set()


def resume(project: Project, task_ids: Collection[str]) -> None:
    """Let automatic learning take up these tasks again."""
    with _exclusively(project):
        _write_restored(project, restored(project).difference(task_ids))


def pauses(project: Project) -> list[str]:
    """What an owner should know of the tasks that are `restored`."""
    book, paused = project.settings.codebook, restored(project)
    return [
        f"Automatic learning leaves “{task}” alone, as you went back to an earlier choice. "
        "To resume it, retrain or use the latest version."
        for task in book.tasks
        if book.task_id(task) in paused and project.settings.learn_by_itself
    ]


def replace_active(project: Project, task_id: str, old: str | None, new: Version | None) -> bool:
    """Use `new`, or else no version, unless someone has meanwhile chosen another than `old`."""
    with _exclusively(project):
        if is_unchanged := active_names(project).get(task_id) == old:
            _choose(project, {task_id: new.number if new else None})
    return is_unchanged


def check_fit(version: Version, codebook: Codebook) -> None:
    """Refuse a version that was trained on another project's scheme."""
    find_method(version.family, version.method)
    if version.family == "codes":
        scheme = codebook.by_id.get(version.task)
        if not (
            scheme and scheme.unit == version.unit and scheme.by_id.keys() >= {*version.labels}
        ):
            raise InputError(
                f"That model is for the {version.unit} scheme {version.task!r}, with the codes "
                f"{', '.join(version.labels)}. This project has no such scheme."
            )


def history(project: Project, task_id: str) -> list[tuple[float, int | None]]:
    """When each of a task's versions came into use, by number, oldest first."""
    return [(when, number) for when, task, number in _history(project) if task == task_id]


@contextmanager
def draft_folder(project: Project, purpose: str) -> Iterator[Path]:
    """An empty folder in which to put a version together, removed unless `keep` takes it."""
    models_folder(project).mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=f".{purpose}-", dir=models_folder(project)) as scratch:
        folder = Path(scratch) / "version"
        (folder / MODEL).mkdir(parents=True)
        yield folder


def keep(project: Project, version: Version, draft: Path) -> Version:
    """Give a finished draft the next number and move it into place in one step."""
    for path in filter(Path.is_file, draft.rglob("*")):
        with path.open("r+b") as file:
            os.fsync(file.fileno())  # A power cut must not leave an active model half written.
    with _exclusively(project):
        names = (name.partition("-") for name in (*_folder_names(project), *_used_names(project)))
        taken = [int(number) for family, _, number in names if family == version.family]
        version = replace(version, number=max(taken, default=0) + 1, checksum=checksum(draft))
        write_json(draft / RECORD, version)
        draft.rename(version_folder(project, version))
    return version


def prune(project: Project, task_id: str) -> None:
    """Remove a task's older automatic versions, which would otherwise pile up unasked."""
    with _exclusively(project):
        automatic = [x for x in list_versions(project) if x.task == task_id and x.automatic]
        for version in automatic[AUTOMATIC_VERSIONS_KEPT:]:
            if version.name not in active_names(project).values():
                shutil.rmtree(version_folder(project, version), ignore_errors=True)


def checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted((folder / MODEL).iterdir(), key=lambda path: path.name):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _runnable(project: Project, codebook: Codebook) -> Iterator[Version]:
    for task in codebook.tasks:
        if version := version_in_use(project, codebook.task_id(task)):
            yield version


def _folder_names(project: Project) -> list[str]:
    return sorted(x.name for x in models_folder(project).glob("*-*") if _NAME.fullmatch(x.name))


def _used_names(project: Project) -> list[str]:
    """Caches know a model by its name, so a removed version's name is never given again."""
    names = [f"{family_of(task)}-{number}" for _, task, number in _history(project)]
    return list(filter(_NAME.fullmatch, (*names, *active_names(project).values())))


def _active_numbers(project: Project) -> dict[str, int]:
    try:
        return read_json(models_folder(project) / _ACTIVE, dict[str, int]) or {}
    except ProjectError as error:
        raise ProjectError(
            f"The list of models in use, {_ACTIVE}, is damaged. {_REPAIR}"
        ) from error


def _sound_numbers(project: Project) -> dict[str, int]:
    with suppress(ProjectError):
        return _active_numbers(project)
    return {}


def _history(project: Project) -> list[tuple[float, str, int | None]]:
    with suppress(ProjectError):
        return (
            read_json(models_folder(project) / _HISTORY, list[tuple[float, str, int | None]]) or []
        )
    return []


def _choose(project: Project, chosen: dict[str, int | None]) -> None:
    """A damaged list is rebuilt from the history, so that the other tasks keep their models."""
    earlier = _history(project)
    try:
        numbers: dict[str, int | None] = dict(_active_numbers(project))
    except ProjectError:
        numbers = {task: number for _, task, number in earlier}
    changes = [(time.time(), task, number) for task, number in chosen.items()]
    write_json(models_folder(project) / _HISTORY, earlier + changes)
    active = {task: number for task, number in (numbers | chosen).items() if number}
    write_json(models_folder(project) / _ACTIVE, active)


def _write_restored(project: Project, task_ids: set[str]) -> None:
    write_json(models_folder(project) / _RESTORED, sorted(task_ids))


@contextmanager
def _exclusively(project: Project) -> Iterator[None]:
    from filelock import FileLock

    models_folder(project).mkdir(exist_ok=True)
    with FileLock(models_folder(project) / "active.lock"):
        yield
