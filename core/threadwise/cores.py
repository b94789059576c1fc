"""Sharing the cores: worker processes, and how many threads a process may keep busy."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a process that works beside others."""


def keep_to_one_core() -> None:
    """For this process, as `ONE_THREAD` does for one that has yet to start."""
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)


def threads() -> int:
    """All cores, up to eight, except in a worker. Dask's set OMP_NUM_THREADS as ours do."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdecimal() else min(os.cpu_count() or 1, 8)


@contextmanager
def processes(jobs: int) -> Iterator[tuple[Executor, int]]:
    """Workers on this machine, and their number. They end if this process is killed."""
    from joblib import effective_n_jobs
    from joblib.externals.loky import ProcessPoolExecutor

    workers = effective_n_jobs(jobs)
    lifeline, held = Pipe(duplex=False)
    executor = ProcessPoolExecutor(
        workers, initializer=_end_with, initargs=(lifeline,), env=ONE_THREAD
    )
    with lifeline, held, executor:
        yield executor, workers


def _end_with(lifeline: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()  # Nothing is ever sent.
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
