"""Carry a model version to another project as a zip of data files."""

import re
import subprocess
import sys
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import msgspec

from threadwise.domain.codebook import Codebook
from threadwise.domain.scheme import Code, Scheme, Unit
from threadwise.encoder.installed import download_command
from threadwise.errors import InputError
from threadwise.models.prediction import Models
from threadwise.models.records import Version
from threadwise.store import versions
from threadwise.store.versions import HELD_OUT, MODEL, RECORD, SEEN, HeldOutAnswers

if TYPE_CHECKING:
    from threadwise.store.project import Project

MOST_BYTES, MOST_FILES = 200_000_000, 50
_MODEL_FILE = re.compile(rf"{MODEL}/[a-z0-9][a-z0-9_.-]{{0,80}}\.(json|npz|onnx|crfsuite)")
_TRIAL_SECONDS = 120


def export_version(project: "Project", name: str, file: BinaryIO) -> None:
    folder = versions.version_folder(project, versions.find_version(project, name))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(path, path.relative_to(folder).as_posix())


def import_version(project: "Project", file: BinaryIO) -> Version:
    """Add an exported version to the project, without making it active."""
    with versions.draft_folder(project, "import") as draft:
        version = _unpack(file, draft)
        if versions.checksum(draft) != version.checksum:
            raise InputError("The model's files do not match their checksum: export it again.")
        for other in versions.list_versions(project):
            if other.checksum == version.checksum:
                raise InputError(f"This project already has that model, as {other.name}.")
        versions.check_fit(version, project.settings.codebook)
        if not versions.can_run(version):
            command = download_command(version.encoder)
            raise InputError(f"That model needs an encoder which is not here. Run {command}.")
        _try_apart(draft)
        return versions.keep(project, replace(version, imported=True, automatic=False), draft)


def _unpack(file: BinaryIO, draft: Path) -> Version:
    try:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MOST_FILES or sum(x.file_size for x in entries) > MOST_BYTES:
                raise InputError(
                    f"A model holds at most {MOST_FILES} files and {MOST_BYTES // 10**6} MB."
                )
            for entry in entries:
                if entry.filename not in (RECORD, SEEN, HELD_OUT) and not _MODEL_FILE.fullmatch(
                    entry.filename
                ):
                    raise InputError(f"This is not an exported model: it holds {entry.filename}.")
                archive.extract(entry, draft)
        msgspec.json.decode((draft / SEEN).read_bytes(), type=set[str])
        if (draft / HELD_OUT).exists():
            msgspec.json.decode((draft / HELD_OUT).read_bytes(), type=HeldOutAnswers)
        return msgspec.json.decode((draft / RECORD).read_bytes(), type=Version)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, FileNotFoundError, EOFError) as error:
        raise InputError("This is not an exported model, or the file is damaged.") from error
    except msgspec.DecodeError as error:
        raise InputError(f"This model is damaged or from a newer release: {error}") from error


def _try_apart(draft: Path) -> None:
    # In a process of its own, as CRFsuite crashes on a malformed file where others would raise.
    command = [sys.executable, "-P", "-m", __name__, str(draft)]
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=_TRIAL_SECONDS)
    except subprocess.SubprocessError as error:
        raise InputError("This release of Threadwise cannot run that model.") from error


def _try(folder: Path) -> None:
    version = msgspec.json.decode((folder / RECORD).read_bytes(), type=Version)
    codebook = Codebook()
    if version.family == "codes":
        codes = tuple(map(Code, version.labels))
        codebook = Codebook(own=(Scheme(version.task, codes, cast(Unit, version.unit)),))
    models = versions.with_version(Models(), version, folder, codebook)
    models.task(version.task).try_out(models.model(version.task))


if __name__ == "__main__":
    _try(Path(sys.argv[1]))
