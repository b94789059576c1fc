"""`threadwise solutions`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from threadwise.cli.options import DatabaseUrl, OptionalProject, terminal_progress
from threadwise.cli.reading import Reading, reads_files, require
from threadwise.cli.running import Jobs, Scheduler, models_of, running
from threadwise.errors import InputError
from threadwise.solutions.card import Outcome

if TYPE_CHECKING:
    from threadwise.solutions.index import CardIndex

Outcomes = Annotated[
    list[Outcome] | None, typer.Option("--outcome", help="Only these cards. May be repeated.")
]


@reads_files
def solutions(
    reading: Reading,
    path: Annotated[Path | None, typer.Argument(help="A file, folder or archive.")] = None,
    to: Annotated[
        Literal["jsonl", "csv", "markdown"], typer.Option(help="What to print.")
    ] = "jsonl",
    outcomes: Outcomes = None,
    project: OptionalProject = None,
    database: DatabaseUrl = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Print a problem and resolution card for each conversation in PATH.

    Links and labels that the file has are kept, and the rest predicted. With --project, that
    project's models predict; without PATH, its own cards are printed.
    """
    from threadwise.solutions.export import FORMATS
    from threadwise.solutions.extract import card_job

    write, wanted = FORMATS[to].write, outcomes or list(Outcome)
    if path is not None:
        require(path)
        job = card_job(models_of(project, database))
        with running(job, reading.streams(path, skip_bad=True), jobs, scheduler) as batches:
            cards = (card for cards in batches for card in cards if card.outcome in wanted)
            write(cards, sys.stdout.buffer)
    elif reading.options.format:
        raise InputError("--format says how to read PATH. To choose what is printed, use --to.")
    elif project is not None:
        with current_index(project, database, jobs=jobs, scheduler=scheduler) as index:
            write(index.cards(wanted), sys.stdout.buffer)
    else:
        raise InputError("Give a PATH to read, or --project for the cards of a project.")


@contextmanager
def current_index(
    folder: Path, database: str | None, *, jobs: int | None = None, scheduler: str | None = None
) -> Iterator["CardIndex"]:
    """The project's cards, brought up to date."""
    from threadwise.solutions.refresh import project_index, refresh
    from threadwise.store.project import open_project

    project = open_project(folder, database=database)
    with terminal_progress() as progress:
        refresh(project, progress=progress, jobs=jobs or -1, scheduler=scheduler)
    with project_index(project) as index:
        for stream, error in index.errors().items():
            print(f"Stream {stream!r} has no cards: {error}", file=sys.stderr)
        yield index
    sys.stdout.flush()
