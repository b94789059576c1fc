"""Long work that a page waits for, done in another process: in the server, saves would wait too."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec

from threadwise.errors import ThreadwiseError
from threadwise.jobs.runner import give_way
from threadwise.models.archive import processes
from threadwise.progress import Progress

T = TypeVar("T")

SECONDS_A_LOOK = 0.1


def apart(work: Callable[[Progress], T], progress: Progress) -> T:
    """What `work` returns or raises.

    If `progress` raises, the work stops at its next report. If it makes none, it has been done, and
    its result is returned all the same.
    """
    with TemporaryDirectory() as scratch, processes(1) as (executor, _):
        news, stop = Path(scratch, "news"), Path(scratch, "stop")
        news.touch()
        executor.submit(give_way)
        future = executor.submit(work, partial(_report, news, stop))
        try:
            while not wait([future], SECONDS_A_LOOK).done:
                with suppress(msgspec.DecodeError):  # Nothing yet, or half of it.
                    progress(*msgspec.json.decode(news.read_bytes()))
            return future.result()
        except BrokenExecutor as error:
            raise ThreadwiseError("The work was stopped, perhaps for lack of memory.") from error
        except BaseException:
            stop.touch()
            if future.exception() is None:
                return future.result()
            raise


def _report(news: Path, stop: Path, fraction: float, activity: str) -> None:
    if stop.exists():
        raise CancelledError
    news.write_bytes(msgspec.json.encode((fraction, activity)))
