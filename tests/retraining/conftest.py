import pytest

from tests.retraining.forum import forum
from threadwise.models.records import Recipe
from threadwise.retraining.retrain import retrain
from threadwise.store.backup import copy_project
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project


@pytest.fixture(autouse=True)
def small_models(no_encoder):
    """They train in a fraction of the time. The tests of the encoder's part ask for it."""


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """A project that has been retrained once on the made-up forum, and the outcomes. Read only."""
    project = open_project(tmp_path_factory.mktemp("trained") / "project", create=True)
    add_streams(project, forum())
    return project, retrain(project, Recipe(sentence_method="stacked"))


@pytest.fixture
def trained(first_run, tmp_path):
    """A copy of that project, to change at will."""
    return copy_project(first_run[0], tmp_path / "trained")
