"""Run a job over a whole archive: in order, in bounded memory, on every core or on a cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

from threadwise.batching import batched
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
BATCHES_A_WORKER = 24  # In one round. At most two rounds are in memory.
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

    `jobs` is joblib's number of processes, all cores by default. `scheduler` is the address of a
    Dask cluster to use instead.
    """
    batches = batched(streams, _cost, BATCH_CHARACTERS)
    first = list(islice(batches, BATCHES_WORTH_WORKERS))
    if not scheduler and (jobs == 1 or len(first) < BATCHES_WORTH_WORKERS):
        for batch in chain(first, batches):
            yield from _attempt(job, batch)
        return
    try:
        with _cluster(scheduler) if scheduler else nullcontext():
            yield from _in_rounds(job, chain(first, batches), jobs)
    except BrokenExecutor as error:
        message = "A worker process was stopped, perhaps for lack of memory. Try fewer jobs."
        raise ThreadwiseError(message) from error


def _in_rounds(
    job: BatchWork[T], batches: Iterator[list[Stream]], jobs: int
) -> Iterator[StreamResult[T]]:
    """Left to itself, joblib would run ahead of a slow reader and pile up the whole output."""
    from joblib import Parallel, delayed, effective_n_jobs

    size = BATCHES_A_WORKER * effective_n_jobs(jobs)
    parallel = Parallel(jobs, return_as="generator", batch_size=1, pre_dispatch="all")
    upcoming = list(islice(batches, size))
    while upcoming:
        results = parallel(delayed(_attempt)(job, batch) for batch in upcoming)
        try:
            upcoming = list(islice(batches, size))
            for batch_results in results:
                yield from batch_results
        finally:
            with warnings.catch_warnings(action="ignore"):  # A reader may stop when it likes.
                results.close()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler."""
    from joblib import parallel_config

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
        with parallel_config("dask"):
            yield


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
