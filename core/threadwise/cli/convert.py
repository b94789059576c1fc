"""`threadwise convert`: any supported export, in the project's format or another."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from threadwise.cli.reading import Reading, reads_files


@reads_files
def convert(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.")
    ],
    reading: Reading,
    to: Annotated[
        str,
        typer.Option(
            metavar="FORMAT",
            help="jsonl, csv, sentences-csv, xlsx, convokit, kummerfeld, graphml or mallet.",
        ),
    ] = "jsonl",
) -> None:
    """Print an export as JSON Lines, or in another format."""
    from threadwise.formats import write

    # Held back until all is read, so that a failure prints no half of a result.
    with TemporaryFile() as result:
        warnings = write(reading.streams(paths), result, to)
        result.seek(0)
        shutil.copyfileobj(result, sys.stdout.buffer)
    for warning in warnings:
        typer.echo(warning, err=True)
