"""A model on disk: a JSON manifest, and NumPy arrays beside it. Neither can run code."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from zipfile import BadZipFile
from zlib import error as ZlibError

import msgspec

from threadwise.errors import ProjectError

if TYPE_CHECKING:
    import numpy as np

M = TypeVar("M")

_MODELS_CACHED = 16


class DamagedModelError(ProjectError):
    """A model's files are missing, cut short, or do not fit this release."""


@dataclass(frozen=True)
class Manifest:
    """All of a model but its arrays. In format 1 it has settings only."""

    settings: dict[str, Any] = field(default_factory=dict)
    features: tuple[str, ...] = ()  # The names of its inputs, in the order of its weights.
    constants: dict[str, float] = field(default_factory=dict)  # Tuned along with the weights.
    parts: dict[str, str] = field(default_factory=dict)  # Its other files, with their checksums.
    format: Literal[1, 2] = 2


def write_model(
    folder: Path, name: str, manifest: Manifest, /, *parts: Path, **arrays: Any
) -> None:
    """Write `NAME.json`, and `NAME.npz` if there are arrays.

    `parts` are other files that the model needs. They are copied, so that it stays as it is
    whatever a later release ships.
    """
    import numpy as np

    folder.mkdir(parents=True, exist_ok=True)
    for part in parts:
        with suppress(shutil.SameFileError):
            shutil.copyfile(part, folder / part.name)
    manifest = replace(manifest, parts={part.name: checksum(part) for part in parts})
    (folder / f"{name}.json").write_bytes(msgspec.json.encode(manifest, enc_hook=_plain) + b"\n")
    if arrays:
        np.savez_compressed(folder / f"{name}.npz", **arrays)


def read_model(folder: Path, name: str) -> tuple[Manifest, Mapping[str, "np.ndarray"]]:
    """What `write_model` wrote. Format 1 has bare settings in the JSON file, or no such file."""
    import numpy as np

    text, packed = folder / f"{name}.json", folder / f"{name}.npz"
    arrays, content = {}, {}
    if packed.exists():
        with packed.open("rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
    if text.exists() or not arrays:
        content = msgspec.json.decode(text.read_bytes(), type=dict)
    if "format" not in content:
        return Manifest(content, format=1), arrays
    manifest = msgspec.convert(content, Manifest)
    if any(checksum(folder / part) != x for part, x in manifest.parts.items()):
        raise ValueError("A part of the model does not match its checksum.")
    return manifest, arrays


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_features(trained_on: Iterable[str], computed: Iterable[str]) -> None:
    """Refuse to feed a model other inputs than it was trained on, or the same in another order."""
    if list(trained_on) != list(computed):
        raise DamagedModelError(
            "This model was trained on other features than this release computes. Retrain it."
        )


def loader(read: Callable[[str, Path], M]) -> Callable[[str, Path], M]:
    """Makes `read(method, folder)` cached until a file there changes, and fail in one way."""

    @lru_cache(maxsize=_MODELS_CACHED)
    def cached(method: str, folder: Path, stamp: object) -> M:
        return read(method, folder)

    @wraps(read)
    def load(method: str, folder: Path) -> M:
        try:
            return cached(method, folder, _stamp(folder))
        except (*_UNREADABLE, msgspec.MsgspecError) as error:
            raise DamagedModelError(
                f"The “{method}” model is missing or damaged. Choose another version on the "
                "Models page or with `threadwise models --use`, or retrain."
            ) from error

    return load


_UNREADABLE = (OSError, EOFError, BadZipFile, ZlibError, LookupError, TypeError, ValueError)


def _stamp(folder: Path) -> frozenset[tuple[object, ...]]:
    with os.scandir(folder) as entries:
        files = ((entry.name, entry.stat()) for entry in entries)
        return frozenset((name, x.st_ino, x.st_size, x.st_mtime_ns) for name, x in files)


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, as JSON takes them."""
    return value.tolist()
