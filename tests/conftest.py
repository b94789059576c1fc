from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and real export files, which is kept outside the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the corpora and sample exports in ../shared")
    return folder


@pytest.fixture(scope="session")
def corpora(shared):
    return shared / "corpora"
