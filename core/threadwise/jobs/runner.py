"""Long work in a low-priority process of its own, which outlives the tab that asked for it.

A job holds a file lock while it runs. The system frees the lock however the process ends, so a
killed run shows as stopped and never blocks the next one.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import msgspec
from filelock import FileLock, Timeout

from threadwise.cores import ONE_THREAD
from threadwise.errors import ProjectError, ThreadwiseError
from threadwise.progress import Progress
from threadwise.store.files import T, models_folder, read_json, write_json
from threadwise.store.project import Project

_SECONDS_BETWEEN_REPORTS = 0.25
_SECONDS_BETWEEN_TRIES = 300


class BusyError(ThreadwiseError):
    """The same job is already running for this project."""


class CancelledError(ThreadwiseError):
    """Someone cancelled the job."""


@dataclass(frozen=True)
class JobStatus:
    state: Literal["idle", "running", "done", "failed", "cancelled"] = "idle"
    fraction: float = 0.0
    message: str = ""
    run: str = ""  # Tells one run from the next.
    started: str = ""


@dataclass(frozen=True)
class Order:
    """What a worker is told, on its standard input."""

    folder: str
    job: str
    work: str  # As `module:function`.
    run: str
    request: Any


@dataclass(frozen=True)
class Job:
    """One kind of work for one project. The workflow that has the work makes the job.

    `work` is a module's function, `work(project, request, progress=...)`, whose annotation gives
    the request's type. Without a request it is `work(project, progress=...)`. Whatever it returns
    is kept as the result.
    """

    project: Project
    name: str
    work: Callable[..., object]

    def start(self, request: object = None) -> None:
        """Start a worker, and return as soon as it holds the job."""
        if self.status().state == "running":
            raise self._busy()
        order = self._order(request)
        worker = _spawn(order)
        while worker.poll() is None and self.status().run != order.run:
            time.sleep(0.02)
        status = self.status()
        if status.run != order.run:
            raise self._busy() if status.state == "running" else ThreadwiseError(_NO_START)

    def start_quietly(self, request: object = None, *, cause: object = None) -> None:
        """Start a worker unless one is running, and return at once. Cheap to call on every page.

        A run that has yet to start, or that failed, is not repeated for some minutes, unless
        there is a new `cause` for it.
        """
        with _asking:
            status, now = self.status(), time.monotonic()
            if status.state == "running":
                return
            if last := _asked.get(self._file("lock")):
                last_cause, run_before, when = last
                succeeded = status.state == "done" and status.run != run_before
                if not succeeded and cause == last_cause and now - when < _SECONDS_BETWEEN_TRIES:
                    return
            _asked[self._file("lock")] = cause, status.run, now
        _spawn(self._order(request))

    def status(self) -> JobStatus:
        if (status := self._last_report()).state != "running":
            return status
        try:
            with FileLock(self._file("lock"), timeout=0):
                status = self._last_report()  # It may have finished since the first look.
        except Timeout:
            return status
        if status.state != "running":
            return status
        if self.cancelled(status.run):
            return replace(status, state="cancelled")
        return replace(status, state="failed", message="It was stopped before it finished.")

    def cancel(self) -> None:
        write_json(self._file("cancel.json"), self.status().run)

    def cancelled(self, run: str) -> bool:
        return self._read("cancel.json", str) == run

    def result(self, shape: type[T]) -> T | None:
        """What the last run to get that far produced."""
        return self._read("result.json", shape)

    def save(self, result: object) -> None:
        write_json(self._file("result.json"), result)

    @contextmanager
    def running(self, run: str | None = None) -> Iterator[Progress]:
        """Hold the job in this process. The callback reports progress, and raises on a cancel."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        status = JobStatus("running", 0.0, "Starting", run or uuid4().hex, now)
        reported = 0.0

        def progress(fraction: float, message: str) -> None:
            nonlocal reported
            if fraction < 1 and time.monotonic() - reported < _SECONDS_BETWEEN_REPORTS:
                return
            reported = time.monotonic()
            if self.cancelled(status.run):
                raise CancelledError("Cancelled. Nothing was changed.")
            self._report(replace(status, fraction=min(float(fraction), 1.0), message=message))

        self._file("lock").parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self._file("lock")).acquire(timeout=1)  # Outwaits a look at the status.
        except Timeout:
            raise self._busy() from None
        with held:
            self._report(status)
            try:
                yield progress
            except (CancelledError, KeyboardInterrupt):
                self._report(replace(status, state="cancelled"))
                raise
            except Exception as error:
                self._report(replace(status, state="failed", message=str(error) or repr(error)))
                raise
            self._report(replace(status, state="done", fraction=1.0, message=""))

    def _order(self, request: object) -> Order:
        work = f"{self.work.__module__}:{self.work.__name__}"
        return Order(str(self.project.folder), self.name, work, uuid4().hex, request)

    def _file(self, ending: str) -> Path:
        return models_folder(self.project) / "jobs" / f"{self.name}.{ending}"

    def _read(self, ending: str, shape: type[T]) -> T | None:
        try:
            return read_json(self._file(ending), shape)
        except ProjectError:  # Damaged, or an earlier release's. The next run writes it again.
            self._file(ending).unlink(missing_ok=True)
            return None

    def _last_report(self) -> JobStatus:
        return self._read("status.json", JobStatus) or JobStatus()

    def _report(self, status: JobStatus) -> None:
        write_json(self._file("status.json"), status)

    def _busy(self) -> BusyError:
        return BusyError(f"A {self.name} run is already under way. Wait for it, or cancel it.")


_asked: dict[Path, tuple[object, str, float]] = {}  # Cause, the run before, and when.
_asking = threading.Lock()

_NO_START = "The background process could not start. The server's console says why."


def _spawn(order: Order) -> "subprocess.Popen[bytes]":
    options: dict[str, Any]
    if sys.platform == "win32":
        apart = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        options = {"creationflags": apart}
    else:
        options = {"process_group": 0}  # In a session of its own, Linux would ignore `give_way`.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "threadwise.jobs.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | ONE_THREAD,
        **options,
    )
    assert worker.stdin
    with worker.stdin:
        worker.stdin.write(msgspec.json.encode(order))
    threading.Thread(target=worker.wait, daemon=True).start()  # Leaves no zombie.
    return worker


def give_way() -> None:
    """Let the server's saves go first. On Windows, a job's priority is set as it starts."""
    if sys.platform != "win32":
        os.nice(10)
