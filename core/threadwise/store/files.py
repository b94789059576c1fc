"""The small JSON files under a project's `models` folder, which several processes share."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from threadwise.errors import ProjectError
from threadwise.store.project import Project

T = TypeVar("T")


def models_folder(project: Project) -> Path:
    return project.folder / "models"


def read_json(path: Path, shape: type[T]) -> T | None:
    """The file's content, checked against `shape`, or None if there is no such file."""
    try:
        return msgspec.json.decode(_patiently(path.read_bytes), type=shape)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise ProjectError(f"{path.name} is damaged or from a newer release: {error}") from error


def write_json(path: Path, content: object) -> None:
    """Swap the file in whole, so that neither a reader nor a crash meets half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    with draft.open("wb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(content)))
        file.flush()
        os.fsync(file.fileno())
    _patiently(lambda: draft.replace(path))


def _patiently(action: Callable[[], T]) -> T:
    # Windows refuses a file for the moment that another process reads or replaces it.
    for _ in range(50):
        try:
            return action()
        except PermissionError:
            time.sleep(0.01)
    return action()
