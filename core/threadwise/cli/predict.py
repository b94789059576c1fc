"""`threadwise predict`"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Annotated

import typer

from threadwise.cli.options import DatabaseUrl, OptionalProject
from threadwise.cli.reading import Reading, reads_files
from threadwise.cli.running import Jobs, Scheduler, models_of, running
from threadwise.domain.stream import Stream
from threadwise.models.prediction import Models, Task, predict_many


@reads_files
def predict(
    path: Annotated[Path, typer.Argument(help="A file, folder or archive.")],
    reading: Reading,
    only: Annotated[Task | None, typer.Option(help="Leave the other half as it is.")] = None,
    link_method: Annotated[
        str | None,
        typer.Option(
            metavar="M",
            help="learned (default), text-only, previous, similarity, fixed-window, "
            "dynamic-window or time-distance.",
        ),
    ] = None,
    sentence_method: Annotated[
        str | None, typer.Option(metavar="M", help="stacked (default) or paper.")
    ] = None,
    project: OptionalProject = None,
    database: DatabaseUrl = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Print PATH as JSON Lines, with every message's parents and sentence labels predicted.

    The shipped models predict, unless --project names a project whose own should.
    """
    models = models_of(project, database)
    if link_method not in (None, models.link_method):
        models = replace(models, link_method=link_method, link_folder=None)
    if sentence_method not in (None, models.sentence_method):
        models = replace(models, sentence_method=sentence_method, sentence_folder=None)
    # A wrong name or a damaged model is one error, not a fault of every stream.
    _ = models.links, only == "links" or models.sentences

    job = partial(_predicted_lines, models=models, only=only)
    with running(job, reading.streams(path, skip_bad=True), jobs, scheduler) as lines:
        sys.stdout.buffer.writelines(lines)


def _predicted_lines(streams: list[Stream], models: Models, only: Task | None) -> Iterator[bytes]:
    """Workers send back bytes, which leaves the main process next to nothing to do."""
    from threadwise import formats

    for stream in predict_many(streams, models, only=only):
        formats.write([stream], lines := BytesIO())
        yield lines.getvalue()
