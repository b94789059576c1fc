import json
import shutil
from pathlib import Path

import pytest

from threadwise.store.project import open_project

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def answers():
    """What release 0.1.0 said of its project."""
    return json.loads((HERE / "answers.json").read_text("utf-8"))


@pytest.fixture
def old_project(tmp_path):
    """A fresh copy of the project that `make.py` made with release 0.1.0, opened by today's."""
    shutil.unpack_archive(HERE / "project.zip", tmp_path / "old")
    project = open_project(tmp_path / "old")
    yield project
    project.database.engine.dispose()
