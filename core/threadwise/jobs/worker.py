"""The process that `Job.start` launches."""

import os
import sys
import threading
import time
from contextlib import suppress
from pkgutil import resolve_name
from typing import get_type_hints

import msgspec

from threadwise.errors import ThreadwiseError
from threadwise.jobs.runner import Job, Order, give_way
from threadwise.progress import Progress
from threadwise.store.project import Project, open_project


def main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    job = Job(open_project(order.folder), order.job, _carry_out)
    # The job's status already holds the message of any such error.
    with suppress(ThreadwiseError), job.running(order.run) as progress:
        give_way()
        threading.Thread(target=_end_on_cancel, args=(job, order.run), daemon=True).start()
        if (result := job.work(job.project, order, progress)) is not None:
            job.save(result)


def _carry_out(project: Project, order: Order, progress: Progress) -> object:
    work = resolve_name(order.work)  # Imported this late, so that the job shows as running at once.
    if order.request is None:
        return work(project, progress=progress)
    request = msgspec.convert(order.request, get_type_hints(work)["request"])
    return work(project, request, progress=progress)


def _end_on_cancel(job: Job, run: str) -> None:
    """Work stops by itself at its next report. This is for a step that is slow to make one."""
    while not job.cancelled(run):
        time.sleep(0.25)
    time.sleep(2)
    os._exit(1)


if __name__ == "__main__":
    main()
