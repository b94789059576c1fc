"""A project's trained models, and which of them are active.

Each version is a folder that never changes: `version.json`, the model's own files in `model/`,
and `seen.json`, digests of the messages that it trained on. `active.json` names the ones in use.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from threadwise.errors import NotFoundError
from threadwise.models.prediction import TASKS, Models, Task
from threadwise.models.records import Version
from threadwise.store.files import models_folder, read_json, write_json

if TYPE_CHECKING:
    from threadwise.store.project import Project

RECORD, SEEN, MODEL = "version.json", "seen.json", "model"


def active_models(project: "Project") -> Models:
    """The models that make this project's suggestions. Cheap enough for every request."""
    settings = project.settings
    models = Models(labels=settings.labels, glossary=tuple(settings.glossary))
    for version in active_versions(project).values():
        models = with_version(models, version, version_folder(project, version))
    return models


def active_version(project: "Project") -> str:
    """A name for the active pair, such as `links-3+sentences-shipped`."""
    return "+".join(active_names(project).values())


def active_names(project: "Project") -> dict[Task, str]:
    numbers = _active_numbers(project)
    return {task: f"{task}-{numbers.get(task, 'shipped')}" for task in TASKS}


def active_versions(project: "Project") -> dict[Task, Version]:
    """The active version for each task that does not use the shipped model."""
    numbers = _active_numbers(project)
    return {task: find_version(project, f"{task}-{number}") for task, number in numbers.items()}


def with_version(models: Models, version: Version, folder: Path) -> Models:
    """`models` with the version in `folder` in place of the model for its task."""
    if version.task == "links":
        return replace(models, link_method=version.method, link_folder=folder / MODEL)
    return replace(models, sentence_method=version.method, sentence_folder=folder / MODEL)


def list_versions(project: "Project") -> list[Version]:
    """Every version: links, then sentences, each newest first."""
    records = (path for task in TASKS for path in models_folder(project).glob(f"{task}-*/{RECORD}"))
    versions = filter(None, (read_json(path, Version) for path in records))
    return sorted(versions, key=lambda version: (version.task, -version.number))


def find_version(project: "Project", name: str) -> Version:
    task, _, number = name.partition("-")
    known = task in TASKS and number.isdecimal()
    version = read_json(models_folder(project) / name / RECORD, Version) if known else None
    if version is None:
        raise NotFoundError(f"This project has no model version named {name}.")
    return version


def version_folder(project: "Project", version: Version) -> Path:
    return models_folder(project) / version.name


def seen_by(project: "Project", version: Version | None) -> set[str]:
    """Digests of the messages whose answers this version trained on."""
    return (version and read_json(version_folder(project, version) / SEEN, set[str])) or set()


def activate(project: "Project", *names: str) -> None:
    """Use these versions from now on. `links-shipped` and `sentences-shipped` go back."""
    shipped = {f"{task}-shipped": task for task in TASKS}
    with _exclusively(project):
        numbers = _active_numbers(project)
        for name in names:
            if name in shipped:
                numbers.pop(shipped[name], None)
            else:
                version = find_version(project, name)
                numbers[version.task] = version.number
        write_json(models_folder(project) / "active.json", numbers)


@contextmanager
def draft_folder(project: "Project", purpose: str) -> Iterator[Path]:
    """An empty folder in which to put a version together, removed unless `keep` takes it."""
    models_folder(project).mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=f".{purpose}-", dir=models_folder(project)) as scratch:
        folder = Path(scratch) / "version"
        (folder / MODEL).mkdir(parents=True)
        yield folder


def keep(project: "Project", version: Version, draft: Path) -> Version:
    """Give a finished draft the next number and move it into place in one step."""
    for path in filter(Path.is_file, draft.rglob("*")):
        with path.open("r+b") as file:
            os.fsync(file.fileno())  # A power cut must not leave an active model half written.
    with _exclusively(project):
        taken = [other.number for other in list_versions(project) if other.task == version.task]
        version = replace(version, number=max(taken, default=0) + 1, checksum=checksum(draft))
        write_json(draft / RECORD, version)
        draft.rename(version_folder(project, version))
    return version


def checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted((folder / MODEL).iterdir(), key=lambda path: path.name):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _active_numbers(project: "Project") -> dict[Task, int]:
    return read_json(models_folder(project) / "active.json", dict[Task, int]) or {}


@contextmanager
def _exclusively(project: "Project") -> Iterator[None]:
    from filelock import FileLock

    with FileLock(models_folder(project) / "active.lock"):
        yield
