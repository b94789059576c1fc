"""The process that `Job.start` launches."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from threadwise.errors import ThreadwiseError
from threadwise.jobs.runner import Job, Order, give_way
from threadwise.models.records import Recipe
from threadwise.progress import Progress
from threadwise.store.project import Project, open_project


def _training(project: Project, request: Any, progress: Progress) -> object:
    from threadwise.retraining.retrain import train_versions

    return train_versions(project, msgspec.convert(request, Recipe), progress)


def _checkup(project: Project, request: Any, progress: Progress) -> object:
    from threadwise.retraining.checkup import check_up

    return check_up(project, msgspec.convert(request, Recipe), progress=progress)


def _comparison(project: Project, request: Any, progress: Progress) -> object:
    from threadwise.retraining.comparison import Request, compare

    return compare(project, msgspec.convert(request, Request), progress)


def _uncertainty(project: Project, request: None, progress: Progress) -> None:
    from threadwise.retraining.uncertainty import refresh

    refresh(project, progress=progress)


def _solutions(project: Project, request: None, progress: Progress) -> None:
    from threadwise.solutions.refresh import refresh

    refresh(project, progress=progress)


# Each imports its work late, so that the job shows as running at once.
JOBS: dict[str, Callable[[Project, Any, Progress], object]] = {
    "training": _training,
    "checkup": _checkup,
    "comparison": _comparison,
    "uncertainty": _uncertainty,
    "solutions": _solutions,
}


def main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    job = Job(open_project(order.folder), order.job)
    # The job's status already holds the message of any such error.
    with suppress(ThreadwiseError), job.running(order.run) as progress:
        give_way()
        threading.Thread(target=_end_on_cancel, args=(job, order.run), daemon=True).start()
        if (result := JOBS[order.job](job.project, order.request, progress)) is not None:
            job.save(result)


def _end_on_cancel(job: Job, run: str) -> None:
    """Work stops by itself at its next report. This is for a step that is slow to make one."""
    while not job.cancelled(run):
        time.sleep(0.25)
    time.sleep(2)
    os._exit(1)


if __name__ == "__main__":
    main()
