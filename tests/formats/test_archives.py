import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
import zstandard

from threadwise import formats
from threadwise.errors import InputError
from threadwise.formats import limits

TABLE = b"author,text\nAda,Hi\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("./a.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress, tarred]
)
def test_packed_files(seen, pack):
    assert seen(pack(TABLE), "text") == ["Hi"]


def test_a_zip_writes_nothing_by_its_names_and_reports_strays(seen, report, tmp_path):
    files = {"../../a.csv": TABLE, "b.jpg": "", "__MACOSX/._a.csv": "x", "README": "Just words."}
    assert seen(zipped(files), "text") == ["Hi"]
    assert [path.name for path in tmp_path.rglob("*.*")] == ["export.txt"]
    assert len(report.left_out) == 2


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_extreme_expansion_is_refused(load, pack, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE", limits.MB)
    with pytest.raises(InputError, match="times its size"):
        load(pack(b"\n" * 8 * limits.MB))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(TABLE)))), "nest"),
        (gzip.compress(TABLE)[:-9], "cannot be unpacked"),
        (zipped({"a.csv": TABLE})[:-30], "cannot be unpacked"),
        (zipped({"xl/workbook.xml": "<"}), "workbook"),
        (b"", "is empty"),
        (bytes(range(256)), "is not text"),
        (b"<html><p>Sign in</p></html>", "web page"),
        (b"Some prose.\n\nMore of it.", "--format"),
        (b'{"text":' + b"[" * 100_000, "nests deeper"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_names_the_cause(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


def test_a_missing_path(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv cannot be read"):
        list(formats.read(tmp_path / "nothing.csv"))


def test_archives_inside_an_archive_share_the_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE", 2 * limits.MB)
    inner = gzip.compress(b"\n" * limits.MB)
    with pytest.raises(InputError, match="times its size"):
        load(zipped({f"{n}.gz": inner for n in range(10)}))


def test_too_many_files_are_refused_before_any_is_unpacked(load, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 5)
    content = zipped({f"{n}.csv": TABLE for n in range(6)})
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(InputError, match="limit of 5 files"):
        load(content)
