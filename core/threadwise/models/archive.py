"""Run a job over a whole archive: in order, in bounded memory, on every core or on a cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing.connection import Connection, Pipe
from typing import Generic, TypeVar

from threadwise.batching import batched
from threadwise.cores import ONE_THREAD
from threadwise.domain.stream import Stream
from threadwise.errors import InputError, ThreadwiseError

T = TypeVar("T")
BatchWork = Callable[[list[Stream]], Iterable[T]]
"""Gives one value for each stream of a batch. It is pickled when it goes to a worker."""

# A batch is about a third of a second's work. Its bounds depend on the input alone, so every
# number of workers gives the same output.
BATCH_CHARACTERS = 250_000
CHARACTERS_A_MESSAGE = 200  # What a message costs before any of its text does.
BATCHES_WORTH_WORKERS = 10  # Fewer are done before workers would have started.
BATCHES_A_WORKER = 8  # Under way or waiting to be read, so that one slow batch idles nobody.
SECONDS_TO_CONNECT = 10


@dataclass(frozen=True, slots=True)
class StreamResult(Generic[T]):
    """The job's value for one stream, or why there is none."""

    stream: str
    messages: int
    value: T | None = None
    error: str | None = None


def run(
    job: BatchWork[T], streams: Iterable[Stream], *, jobs: int = -1, scheduler: str | None = None
) -> Generator[StreamResult[T]]:
    """One result for each stream, lazily and in order. A stream that fails does not end the run.

    `jobs` is the number of processes, or -1 for all cores. `scheduler` is the address of a
    Dask cluster to use instead.
    """
    batches = batched(streams, _cost, BATCH_CHARACTERS)
    first = list(islice(batches, BATCHES_WORTH_WORKERS))
    if not scheduler and (jobs == 1 or len(first) < BATCHES_WORTH_WORKERS):
        for batch in chain(first, batches):
            yield from _attempt(job, batch)
        return
    try:
        with _cluster(scheduler) if scheduler else processes(jobs) as (executor, workers):
            yield from _shared_out(job, chain(first, batches), executor, workers)
    except BrokenExecutor as error:
        message = "A worker process was stopped, perhaps for lack of memory. Try fewer jobs."
        raise ThreadwiseError(message) from error


def _shared_out(
    job: BatchWork[T], batches: Iterator[list[Stream]], executor: Executor, workers: int
) -> Iterator[StreamResult[T]]:
    """Keeps only a little ahead of a slow reader, who may stop at any time."""
    sent: deque[Future[list[StreamResult[T]]]] = deque()
    try:
        for batch in batches:
            sent.append(executor.submit(_attempt, job, batch))
            while sent and (sent[0].done() or len(sent) >= BATCHES_A_WORKER * workers):
                yield from sent.popleft().result()
        while sent:
            yield from sent.popleft().result()
    finally:
        for future in sent:
            future.cancel()  # Those under way run out: killing workers races with their manager.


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


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """The workers of a Dask scheduler, and their number."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs the "dask" extra: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def _cost(stream: Stream) -> int:
    return sum(len(message.text) + CHARACTERS_A_MESSAGE for message in stream.messages)


def _attempt(job: BatchWork[T], batch: Sequence[Stream]) -> list[StreamResult[T]]:
    try:
        values = zip(batch, job(list(batch)), strict=True)
        return [StreamResult(stream.id, len(stream.messages), value) for stream, value in values]
    except Exception as error:
        if len(batch) > 1:
            return [result for stream in batch for result in _attempt(job, [stream])]
        reason = str(error) if isinstance(error, ThreadwiseError) else repr(error)
        return [StreamResult(batch[0].id, len(batch[0].messages), error=reason)]
