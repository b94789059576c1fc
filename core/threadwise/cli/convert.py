"""`threadwise convert`: any supported export, in the project's format or another."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from threadwise.cli.output import OutputFile
from threadwise.cli.reading import Reading, reads_files


@reads_files
def convert(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.")
    ],
    reading: Reading,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="jsonl, csv, sentences-csv, xlsx, convokit, kummerfeld, graphml or mallet. "
            "By default, what the name of --output says, else jsonl.",
        ),
    ] = None,
    output: OutputFile = None,
) -> None:
    """Print an export as JSON Lines, or in another format."""
    from threadwise.formats import write
    from threadwise.formats.suffixes import format_for

    # Held back until all is read, so that a failure prints no half of a result.
    with TemporaryFile() as result:
        warnings = write(reading.streams(paths), result, to or format_for(output))
        result.seek(0)
        shutil.copyfileobj(result, sys.stdout.buffer)
    for warning in warnings:
        typer.echo(warning, err=True)
