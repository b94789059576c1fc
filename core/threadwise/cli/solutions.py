"""`threadwise solutions`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from threadwise.cli.options import DatabaseUrl, OptionalProject, terminal_progress
from threadwise.cli.output import OutputFile
from threadwise.cli.reading import Reading, reads_files, require
from threadwise.cli.running import Jobs, Scheduler, models_of, running
from threadwise.errors import InputError
from threadwise.solutions.card import Outcome, Review

if TYPE_CHECKING:
    from threadwise.solutions.index import CardFilter, CardIndex
    from threadwise.store.project import Project

Outcomes = Annotated[
    list[Outcome] | None, typer.Option("--outcome", help="Only these cards. May be repeated.")
]
Reviews = Annotated[
    list[Review] | None, typer.Option("--review", help="Only these cards. May be repeated.")
]
Streams = Annotated[
    list[str] | None,
    typer.Option("--stream", metavar="ID", help="Only this stream's cards. May be repeated."),
]
Since = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only cards from this day on.")
]
Until = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only cards up to this day.")
]


@reads_files
def solutions(
    reading: Reading,
    path: Annotated[Path | None, typer.Argument(help="A file, folder or archive.")] = None,
    to: Annotated[
        Literal["jsonl", "csv", "markdown", "html"] | None,
        typer.Option(help="What to print. By default, what the name of --output says, else jsonl."),
    ] = None,
    outcomes: Outcomes = None,
    reviews: Reviews = None,
    streams: Streams = None,
    since: Since = None,
    until: Until = None,
    project: OptionalProject = None,
    database: DatabaseUrl = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    output: OutputFile = None,
) -> None:
    """Print a problem and resolution card for each conversation in PATH.

    Links and labels that the file has are kept, and the rest predicted. With --project, that
    project's models predict; without PATH, its own cards are printed.
    """
    from threadwise.formats.suffixes import format_for
    from threadwise.solutions.export import FORMATS
    from threadwise.solutions.extract import card_job
    from threadwise.solutions.refresh import project_index, project_judge
    from threadwise.store.project import open_project

    format = to or format_for(output, FORMATS)
    write = FORMATS[format].write
    # Tables have a row for every conversation. What people read leaves out those that say nothing.
    is_table = format in ("jsonl", "csv")
    only = card_filter(outcomes, reviews, streams, since, until, with_empty=is_table)
    if path is not None:
        require(path)
        judge = None
        if project is not None:
            with project_index(open_project(project, database=database)) as index:
                judge = project_judge(index)
        job = card_job(models_of(project, database), judge)
        with running(job, reading.streams(path, skip_bad=True), jobs, scheduler) as batches:
            write((x for cards in batches for x in cards if only.admits(x)), sys.stdout.buffer)
    elif reading.options.format:
        raise InputError("--format says how to read PATH. To choose what is printed, use --to.")
    elif project is not None:
        opened = open_project(project, database=database)
        with current_index(opened, jobs=jobs, scheduler=scheduler) as index, index.snapshot():
            write(index.cards(only), sys.stdout.buffer)
    else:
        raise InputError("Give a PATH to read, or --project for the cards of a project.")


def card_filter(
    outcomes: Outcomes,
    reviews: Reviews,
    streams: Streams,
    since: Since,
    until: Until,
    *,
    with_empty: bool = False,
) -> "CardFilter":
    from threadwise.solutions.index import CardFilter

    first, last = (day.date() if day else None for day in (since, until))
    return CardFilter(outcomes or (), reviews or (), streams or (), first, last, False, with_empty)


@contextmanager
def current_index(
    project: "Project", *, jobs: int | None = None, scheduler: str | None = None
) -> Iterator["CardIndex"]:
    """The project's cards, brought up to date."""
    from threadwise.solutions.refresh import project_index, refresh

    with terminal_progress() as progress:
        refresh(project, progress=progress, jobs=jobs or -1, scheduler=scheduler)
    with project_index(project) as index:
        for stream, error in index.errors().items():
            print(f"Stream {stream!r} has no cards: {error}", file=sys.stderr)
        yield index
    sys.stdout.flush()
