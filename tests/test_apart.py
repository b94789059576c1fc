import os
import subprocess
import sys
import time

import pytest

from tests.builders import stream_of
from threadwise.errors import ProjectError, ThreadwiseError
from threadwise.formats import DateOrderError
from threadwise.jobs.apart import apart
from threadwise.progress import silent
from threadwise.store.imports import add_streams
from threadwise.store.project import SQLITE_FILE
from threadwise.store.streams import count_streams


def test_the_work_is_done_elsewhere_on_the_same_project(project):
    def work(progress):
        return os.getpid(), add_streams(project, [stream_of("Hello.")], progress=progress)

    process, summary = apart(work, silent)
    assert (process != os.getpid(), summary.new_messages) == (True, 1)
    assert count_streams(project) == (1, 1)


def test_its_errors_arrive_whole():
    def work(_):
        raise DateOrderError("Which order?", "Use a flag.")

    with pytest.raises(DateOrderError, match="Use a flag") as raised:
        apart(work, silent)
    assert raised.value.problem == "Which order?"


def test_a_database_that_fails_is_not_taken_for_a_lack_of_memory(project):
    project.database.close()
    (project.folder / SQLITE_FILE).write_bytes(b"Damaged." * 1_000)
    with pytest.raises(ProjectError, match="database failed"):
        apart(lambda _: count_streams(project), silent)


def test_a_process_that_dies_gives_a_message():
    with pytest.raises(ThreadwiseError, match="was stopped"):
        apart(lambda _: os._exit(1), silent)


def test_an_import_that_its_page_has_left_stores_nothing(project):
    def work(progress):
        def endlessly(*step):
            while True:
                progress(*step)
                time.sleep(0.01)

        add_streams(project, [stream_of(*["Hello."] * 2_500)], progress=endlessly)

    def leave(_, activity):
        raise KeyboardInterrupt(activity)

    with pytest.raises(KeyboardInterrupt, match="Storing stream 1 of 1"):
        apart(work, leave)
    assert count_streams(project) == (0, 0)


@pytest.mark.parametrize(
    "call",
    [
        "apart(lambda progress: (progress(0, 'Begun'), time.sleep(60)), lambda *_: os._exit(9))",
        "[os._exit(9) for _ in archive.run(list, repeat(stream_of('a' * 300_000)), jobs=2)]",
    ],
    ids=["apart", "archive"],
)
def test_a_killed_process_leaves_no_workers_behind(call):
    script = f"""
import os, time
from itertools import repeat
from tests.builders import stream_of
from threadwise.jobs.apart import apart
from threadwise.models import archive
{call}
"""
    # The output ends only once every process that shares it has.
    killed = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert killed.returncode == 9
