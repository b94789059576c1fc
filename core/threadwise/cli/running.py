"""What the commands that work through a whole archive share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from threadwise.cores import keep_to_one_core
from threadwise.errors import InputError

if TYPE_CHECKING:
    from threadwise.domain.stream import Stream
    from threadwise.models.archive import BatchWork
    from threadwise.models.prediction import Models

T = TypeVar("T")

Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use. [default: all]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]


def models_of(project: Path | None, database: str | None) -> "Models":
    """The project's active models, or the shipped ones."""
    from threadwise.models.prediction import Models

    if project is None:
        return Models()
    from threadwise.store.project import open_project
    from threadwise.store.versions import active_models

    return active_models(open_project(project, database=database))


@contextmanager
def running(
    job: "BatchWork[T]", streams: Iterable["Stream"], jobs: int | None, scheduler: str | None
) -> Iterator[Iterator[T]]:
    """The job's values in order, with progress. Failed streams fail the command, at its end."""
    from tqdm import tqdm

    from threadwise.models import archive

    if jobs == 1:
        keep_to_one_core()
    failures = 0

    def values() -> Iterator[T]:
        nonlocal failures
        for result in results:
            bar.update(result.messages)
            if result.value is None:
                failures += 1
                bar.write(f"Skipped stream {result.stream!r}: {result.error}", sys.stderr)
            else:
                yield result.value

    pace = 0.2 if sys.stderr.isatty() else 10  # Seconds. A log file keeps every update.
    with (
        closing(archive.run(job, streams, jobs=jobs or -1, scheduler=scheduler)) as results,
        tqdm(unit=" messages", delay=2, mininterval=pace, smoothing=0) as bar,
    ):
        yield values()
    sys.stdout.flush()  # Here, where Typer still takes a closed pipe quietly.
    if failures:
        raise InputError(f"Streams skipped: {failures:,}. The rest of the output is complete.")
