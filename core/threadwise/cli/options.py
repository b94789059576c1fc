"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from threadwise.progress import Progress

DEFAULT_PROJECT = Path("annotations")

ProjectFolder = Annotated[
    Path, typer.Option("--project", metavar="DIR", file_okay=False, help="The project folder.")
]
OptionalProject = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", file_okay=False, help="A project folder to use."),
]
DatabaseUrl = Annotated[
    str | None,
    typer.Option("--database", metavar="URL", help="PostgreSQL; the project folder remembers it."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    from tqdm import tqdm

    with tqdm(total=1.0, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def show(fraction: float, activity: str) -> None:
            bar.set_description(activity, refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        yield show
