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
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import zstandard

from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.options import ReadOptions
from threadwise.formats.report import Report
from threadwise.formats.source import Source, encoding_of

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
_DAMAGED = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    zlib.error,
    lzma.LZMAError,
    zstandard.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_PACKED_SUFFIX = re.compile(r"\.(t?gz|bz2|xz|zst)$", re.IGNORECASE)
_ENCRYPTED, _UTF8 = 0x1, 0x800  # Flags of a zip's entry.
_LITTER = re.compile(r"__MACOSX|\._.*|\.DS_Store|\.~lock\..*|~\$.*|Thumbs\.db")
_TOOL_FOLDER = re.compile(r"\.(git|hg|svn|venv|idea|vscode|cache|ipynb_checkpoints|Trash.*)")
_ATTACHMENT = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|heic|tgs|mp[34]|m4a|mov|webm|ogg|opus|wav|pdf|docx?|pptx?|vcf"
    r"|woff2?|ttf|css|js|p|pkl|pickle|np[yz])$",
    re.IGNORECASE,
)


@dataclass
class Unpacker:
    scratch: Path
    options: ReadOptions
    report: Report
    files: int = 0
    copies: int = 0
    given: int = 0  # Bytes handed in, against which all that is unpacked counts.
    unpacked: int = 0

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
            files = sorted(islice(filter(Path.is_file, path.rglob("*")), limits.FILES + 1))
            self._count(name, len(files))
            for file in files:
                inside = PurePosixPath(_printable(file.relative_to(path).as_posix()))
                if self._wanted(inside):
                    yield from self._opened((name if name.name else root) / inside, file)
        elif path.is_file():
            yield from self._opened(name, path, named=True)
        else:  # A pipe, or nothing.
            with path.open("rb") as pipe:
                yield from self._opened(name, self._saved(pipe, name), named=True)

    def _opened(
        self, name: PurePosixPath, path: Path, *, named: bool = False, depth: int = 0
    ) -> Iterator[Source]:
        if depth > limits.ARCHIVE_DEPTH:
            raise InputError(f"{name}: archives nest past the limit of {limits.ARCHIVE_DEPTH}.")
        _check_total(name, size := path.stat().st_size)
        self.given += 0 if depth else size
        try:
            with path.open("rb") as file:
                members = list(self._members(name, file))
        except _DAMAGED as error:
            cause = getattr(error, "strerror", None) or "it is damaged or cut short"
            raise InputError(f"{name} cannot be unpacked: {cause}.") from None
        for member, saved in members:
            if saved is None:
                options = self.options.by_file.get(str(name), self.options)
                yield Source(name, path, named, options, self.report)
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
            yield plain, self._saved(opener(file), name, packed=True)
        elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip_members(name, zipfile.ZipFile(file))
        elif start[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=file, mode="r:") as tar:
                entries = list(islice(tar, limits.FILES + 1))
                self._count(name, len(entries))
                for entry in entries:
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
        self._count(name, len(entries))
        if "xl/workbook.xml" in archive.namelist():
            self._grow(name, sum(entry.file_size for entry in entries))
            yield name, None
            return
        members = [x for x in zip(_zip_names(entries), entries, strict=True) if self._wanted(x[0])]
        self._grow(name, sum(entry.file_size for _, entry in members))
        for inside, entry in sorted(members, key=lambda member: str(member[0])):
            if entry.flag_bits & _ENCRYPTED:
                raise InputError(f"{name} has a password. Unpack it, and give the folder.")
            with archive.open(entry) as member:
                yield name / inside, self._saved(member, name)

    def _wanted(self, inside: PurePosixPath) -> bool:
        if not inside.name or any(map(_LITTER.fullmatch, inside.parts)):
            return False
        if _ATTACHMENT.search(inside.name) or any(map(_TOOL_FOLDER.fullmatch, inside.parts[:-1])):
            self.report.leave_out("attachments and other files that hold no messages", inside.name)
            return False
        return True

    def _saved(self, data: Any, name: PurePosixPath, *, packed: bool = False) -> Path:
        """A copy in the scratch folder. If `packed`, its size shows only as it is read."""
        self.copies += 1
        path = self.scratch / str(self.copies)
        with path.open("wb") as copy:
            while block := data.read(limits.MB):
                self._grow(name, len(block) if packed else 0)
                _check_total(name, copy.tell() + copy.write(block))
        return path

    def _count(self, name: PurePosixPath, files: int) -> None:
        self.files += files
        if self.files > limits.FILES:
            raise InputError(f"{name}: over the limit of {limits.FILES:,} files.")

    def _grow(self, name: PurePosixPath, size: int) -> None:
        """Counted over the whole read, or archives inside archives would multiply the limit."""
        self.unpacked += size
        _check_total(name, self.unpacked)
        if self.unpacked > max(limits.EXPANSION_FREE, limits.EXPANSION * self.given):
            raise InputError(
                f"{name} unpacks to more than {limits.EXPANSION} times its size, which is the "
                "limit. If you trust it, unpack it yourself."
            )


def _zip_names(entries: list[zipfile.ZipInfo]) -> list[PurePosixPath]:
    """Many programs do not say how names are encoded, and `zipfile` then assumes code page 437."""
    unstated = {
        x: x.filename.encode("cp437", "replace") for x in entries if not x.flag_bits & _UTF8
    }
    encoding = encoding_of(b" ".join(name for name in unstated.values() if not name.isascii()))
    names = (
        unstated[x].decode(encoding, "replace") if x in unstated else x.filename for x in entries
    )
    return list(map(_inside, names))


def _inside(member: str) -> PurePosixPath:
    parts = _printable(member).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _printable(name: str) -> str:
    """A file's name as valid Unicode, whatever the locale made of its bytes."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _check_total(name: PurePosixPath, size: int) -> None:
    if size > limits.TOTAL_SIZE:
        raise InputError(f"{name}: over the limit of {limits.TOTAL_SIZE // limits.MB:,} MB.")
