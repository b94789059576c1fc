import json

import pytest

from threadwise import formats


@pytest.fixture
def report():
    return formats.Report()


@pytest.fixture
def load(tmp_path, report):
    """`load(content)` or `load({name: content})` reads text, bytes or JSON as files."""

    def load(files, name="export.txt", **options):
        paths = []
        several = isinstance(files, dict) and all("." in key for key in files)
        for file, content in (files if several else {name: files}).items():
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            paths.append(path := tmp_path / "in" / file)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        given = tmp_path / "in" if several else paths[0]
        return list(formats.read(given, formats.ReadOptions(**options), report))

    return load


@pytest.fixture
def seen(load):
    """`seen(content, "author text")` gives those fields of every message read."""

    def seen(files, fields, **options):
        names = fields.split()
        rows = [[getattr(m, x) for x in names] for s in load(files, **options) for m in s.messages]
        return [tuple(row) if len(names) > 1 else row[0] for row in rows]

    return seen
