"""Every test of the store runs on both databases."""

import os

import pytest

from tests.postgres import SERVER, new_database
from threadwise.store.project import open_project


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        yield None
        return
    if not SERVER:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs THREADWISE_TEST_POSTGRES")
    with new_database() as url:
        yield url


@pytest.fixture
def project(tmp_path, database):
    project = open_project(tmp_path / "project", database=database, create=True)
    yield project
    project.database.engine.dispose()
