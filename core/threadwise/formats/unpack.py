"""From paths, folders, uploads and archives to plain files.

Whatever is unpacked gets a numbered file in a private scratch folder, so the names inside an
archive never reach the file system.
"""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import zstandard

from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.report import Report
from threadwise.formats.source import Source

Input = Path | str | IO[bytes]
"""A path, "-" for standard input, or an open binary file, best with a `name`."""

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    # Reddit's dumps are packed with the largest window.
    b"\x28\xb5\x2f\xfd": lambda file: zstandard.ZstdDecompressor(
        max_window_size=2**31
    ).stream_reader(file, read_across_frames=True),
}
_DAMAGED = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zstandard.ZstdError)
_PACKED_SUFFIX = re.compile(r"\.(t?gz|bz2|xz|zst)$", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|heic|tgs|mp[34]|m4a|mov|webm|ogg|opus|wav|pdf|docx?|pptx?|vcf"
    r"|woff2?|ttf|css|js|p|pkl|pickle|np[yz])$",
    re.IGNORECASE,
)


@dataclass
class Unpacker:
    scratch: Path
    report: Report
    encoding: str | None = None
    files: int = 0
    copies: int = 0
    written: int = 0

    def sources(self, given: Input) -> Iterator[Source]:
        if str(given) == "-":
            given = sys.stdin.buffer
        if not isinstance(given, str | Path):
            name = _inside(str(getattr(given, "name", "stream")).strip("<>"))
            alone = len(name.parts) == 1  # Else it is part of an uploaded folder.
            if alone or not isinstance(given, io.BytesIO) or self._wanted(name):
                yield from self._opened(name, self._saved(given, name), named=alone)
            return
        path = Path(given)
        name = PurePosixPath(_printable(path.as_posix()))
        if path.is_dir():
            root = PurePosixPath(_printable(path.resolve().as_posix()))
            for file in sorted(path.rglob("*")):
                inside = PurePosixPath(_printable(file.relative_to(path).as_posix()))
                if file.is_file() and self._wanted(inside):
                    yield from self._opened((name if name.name else root) / inside, file)
        elif path.is_file():
            yield from self._opened(name, path, named=True)
        else:  # A pipe, or nothing.
            with path.open("rb") as pipe:
                yield from self._opened(name, self._saved(pipe, name), named=True)

    def _opened(
        self, name: PurePosixPath, path: Path, *, named: bool = False, depth: int = 0
    ) -> Iterator[Source]:
        self.files += 1
        if self.files > limits.FILES:
            raise InputError(f"{name}: over the limit of {limits.FILES:,} files.")
        if depth > limits.ARCHIVE_DEPTH:
            raise InputError(f"{name}: archives nest past the limit of {limits.ARCHIVE_DEPTH}.")
        _check_total(name, path.stat().st_size)
        try:
            with path.open("rb") as file:
                members = list(self._members(name, file))
        except (*_DAMAGED, zipfile.BadZipFile, tarfile.TarError) as error:
            raise InputError(f"{name} cannot be unpacked: {error}") from None
        for member, saved in members:
            if saved is None:
                yield Source(name, path, named, self.encoding)
            else:
                inside = member.parent != name.parent
                yield from self._opened(member, saved, named=named and not inside, depth=depth + 1)

    def _members(
        self, name: PurePosixPath, file: IO[bytes]
    ) -> Iterator[tuple[PurePosixPath, Path | None]]:
        """Each file inside and where it was saved; for a plain file, itself and None."""
        start = file.read(512)
        file.seek(0)
        opener = next((x for magic, x in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        if opener:
            plain = name.with_name(_PACKED_SUFFIX.sub("", name.name) or name.name)
            yield plain, self._saved(opener(file), name, packed=file)
        elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip_members(name, zipfile.ZipFile(file))
        elif start[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=file, mode="r:") as tar:
                for entry in tar:
                    inside = _inside(entry.name)
                    if entry.isfile() and not entry.issparse() and self._wanted(inside):
                        yield name / inside, self._saved(tar.extractfile(entry), name)
        elif start.startswith((b"7z\xbc\xaf", b"Rar!\x1a")):
            raise InputError(f"{name} is a 7z or RAR archive. Unpack it, and give the folder.")
        else:
            yield name, None

    def _zip_members(
        self, name: PurePosixPath, archive: zipfile.ZipFile
    ) -> Iterator[tuple[PurePosixPath, Path | None]]:
        entries = [x for x in archive.infolist() if not x.is_dir()]
        workbook = "xl/workbook.xml" in archive.namelist()
        if not workbook:
            entries = [x for x in entries if self._wanted(_inside(x.filename))]
        size = sum(entry.file_size for entry in entries)
        _check_total(name, self.written + size)
        _check_expansion(name, size, sum(entry.compress_size for entry in entries))
        if workbook:
            yield name, None
            return
        for entry in sorted(entries, key=lambda entry: entry.filename):
            if entry.flag_bits & 1:
                raise InputError(f"{name} has a password. Unpack it, and give the folder.")
            with archive.open(entry) as member:
                yield name / _inside(entry.filename), self._saved(member, name)

    def _wanted(self, inside: PurePosixPath) -> bool:
        if not inside.name or any(p.startswith(".") or p == "__MACOSX" for p in inside.parts):
            return False
        if _ATTACHMENT.search(inside.name):
            self.report.leave_out("attachments and other files that hold no messages", inside.name)
            return False
        return True

    def _saved(self, data: Any, name: PurePosixPath, packed: IO[bytes] | None = None) -> Path:
        self.copies += 1
        path = self.scratch / str(self.copies)
        with path.open("wb") as copy:
            while block := data.read(limits.MB):
                self.written += copy.write(block)
                _check_total(name, self.written)
                if packed:
                    _check_expansion(name, copy.tell(), packed.tell())
        return path


def _inside(member: str) -> PurePosixPath:
    parts = _printable(member).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _printable(name: str) -> str:
    """A file's name as valid Unicode, whatever the locale made of its bytes."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _check_total(name: PurePosixPath, size: int) -> None:
    if size > limits.TOTAL_SIZE:
        raise InputError(f"{name}: over the limit of {limits.TOTAL_SIZE // limits.MB:,} MB.")


def _check_expansion(name: PurePosixPath, size: int, packed: int) -> None:
    if size > max(limits.EXPANSION_FREE, limits.EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than {limits.EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )
