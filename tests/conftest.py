import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.server import Server
from threadwise import encoder
from threadwise.store.project import open_project

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def missing(what):
    """A developer may work without it, but in CI the accuracy floors must not go unchecked."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def downloaded():
    """For tests that need the sentence encoder."""
    if not encoder.is_downloaded():
        missing("the encoder: run `threadwise download`")


@pytest.fixture(scope="session")
def multilingual():
    """The name of an encoder for other languages."""
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    if not encoder.is_downloaded(name):
        missing(f"`threadwise download {name}`")
    return name


@pytest.fixture
def no_encoder(tmp_path, monkeypatch):
    """A user who has downloaded nothing. The processes that a test starts inherit it."""
    monkeypatch.setenv("THREADWISE_ENCODERS", str(tmp_path / "encoders"))


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and real export files, which is kept outside the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        missing("the corpora and sample exports in ../shared")
    return folder


@pytest.fixture(scope="session")
def corpora(shared):
    return shared / "corpora"


@pytest.fixture
def project(tmp_path):
    project = open_project(tmp_path / "project", create=True)
    yield project
    project.database.engine.dispose()


@pytest.fixture
def serve(tmp_path):
    """Starts real servers, `serve(project, *options)`, and ends them with the test."""
    servers = []

    def start(project, *options):
        servers.append(Server(project.folder, options, log=tmp_path / "server.log"))
        servers[-1].start()
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def run():
    """Runs `threadwise ARGUMENTS` as its own process."""

    def run(*arguments, check=True, **options):
        command = [sys.executable, "-m", "threadwise", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == 0 or not check, result.stderr
        return result

    return run
