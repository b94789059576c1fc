"""`threadwise predict`"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from threadwise.cli.options import DatabaseUrl, OptionalProject
from threadwise.cli.reading import Reading, reads_files
from threadwise.cli.running import Jobs, Scheduler, models_of, running
from threadwise.domain.stream import Stream
from threadwise.models.methods import METHODS, Family

if TYPE_CHECKING:
    from threadwise.models.prediction import Models


def _choices(family: Family) -> str:
    names = ", ".join(method.name for method in METHODS if method.family == family)
    return f"{names}. The default is the first that can run here."


@reads_files
def predict(
    path: Annotated[Path, typer.Argument(help="A file, folder or archive.")],
    reading: Reading,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK", help="links, sentences or a scheme. The rest stays as it is."),
    ] = None,
    link_method: Annotated[str | None, typer.Option(metavar="M", help=_choices("links"))] = None,
    sentence_method: Annotated[
        str | None, typer.Option(metavar="M", help=_choices("sentences"))
    ] = None,
    project: OptionalProject = None,
    database: DatabaseUrl = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Print PATH as JSON Lines, with every message's parents and sentence labels predicted.

    The shipped models predict, unless --project names a project whose own should. Those
    also fill in every scheme that has a model.
    """
    models = models_of(project, database)
    if link_method not in (None, models.link_method):
        models = replace(models, link_method=link_method, link_folder=None)
    if sentence_method not in (None, models.sentence_method):
        models = replace(models, sentence_method=sentence_method, sentence_folder=None)
    # A wrong name or a damaged model is one error, not a fault of every stream.
    for task in ("links", *(only or models.tasks)):
        models.model(task)

    job = partial(_predicted_lines, models=models, only=only or None)
    with running(job, reading.streams(path, skip_bad=True), jobs, scheduler) as lines:
        sys.stdout.buffer.writelines(lines)


def _predicted_lines(
    streams: list[Stream], models: "Models", only: list[str] | None
) -> Iterator[bytes]:
    """Workers send back bytes, which leaves the main process next to nothing to do."""
    from threadwise import formats
    from threadwise.models.prediction import predict_many

    for stream in predict_many(streams, models, only=only):
        formats.write([stream], lines := BytesIO())
        yield lines.getvalue()
