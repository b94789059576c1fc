"""`import`, `export`, `backup` and `restore`: into and out of a project."""

import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder
from threadwise.cli.output import OutputFile
from threadwise.cli.reading import Reading, reads_files
from threadwise.errors import InputError
from threadwise.words import counted, printable


@reads_files
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or zips.")],
    reading: Reading,
    project: ProjectFolder = DEFAULT_PROJECT,
    database: DatabaseUrl = None,
) -> None:
    """Add files to a project, all or nothing."""
    from threadwise.store.imports import add_streams
    from threadwise.store.project import open_project
    from threadwise.store.pseudonyms import Secret
    from threadwise.store.staging import Staged

    opened = cache(partial(open_project, project, database=database, create=True))
    secret = Secret(project)
    if not reading.real_names and secret.is_saved and secret.is_in_use(opened()):
        reading.options = replace(reading.options, pseudonyms=True)
    reading.options = secret.applied(reading.options)
    staged = Staged(reading.streams(paths))
    staged.read_all()  # A bad file then makes no project.
    opened()
    if reading.options.pseudonyms:
        secret.save(reading.reports[-1])
    summary = add_streams(opened(), staged)
    for warning in summary.warnings:
        print(printable(warning), file=sys.stderr)
    print(summary)


def undo_import(project: ProjectFolder = DEFAULT_PROJECT) -> None:
    """Take back the latest import, if nobody has worked on what it added."""
    from threadwise.store import import_undo
    from threadwise.store.project import open_project

    if not (latest := import_undo.latest_import(opened := open_project(project))):
        raise InputError("This project has no import to undo.")
    import_undo.undo_import(opened, latest.number)
    print(f"Streams removed: {latest.new_streams:,}. Put back: {latest.extended_streams:,}.")


def export(
    project: ProjectFolder = DEFAULT_PROJECT,
    format: Annotated[
        str | None,
        typer.Option(
            help="jsonl, csv, xlsx, sentences-csv, convokit, kummerfeld, graphml, mallet. "
            "By default, what the name of --output says, else jsonl."
        ),
    ] = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="This person's decisions, not gold.")
    ] = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="The active models' answers, not gold.")
    ] = False,
    database: DatabaseUrl = None,
    output: OutputFile = None,
) -> None:
    """Print a project's gold, one annotator's decisions or predictions."""
    from threadwise import formats
    from threadwise.formats.suffixes import format_for
    from threadwise.store import exports
    from threadwise.store.project import open_project

    if annotator is not None and predictions:
        raise InputError("Choose --annotator or --predictions, not both.")
    opened = open_project(project, database=database)
    if annotator is not None:
        streams = exports.annotator_streams(opened, annotator)
    else:
        streams = exports.predicted_streams(opened) if predictions else exports.gold_streams(opened)
    format = format or format_for(output)
    for warning in formats.write(streams, sys.stdout.buffer, format, labels=opened.settings.labels):
        print(warning, file=sys.stderr)


def backup(
    destination: Annotated[Path, typer.Argument(help="A new folder.")],
    project: ProjectFolder = DEFAULT_PROJECT,
    database: DatabaseUrl = None,
) -> None:
    """Copy a project consistently, even while people work."""
    from threadwise.store.backup import copy_project
    from threadwise.store.project import open_project

    copy = copy_project(open_project(project, database=database), destination)
    print(f"Backed up to {copy.folder}")


def restore(
    source: Annotated[Path, typer.Argument(help="A backup, or any project folder.")],
    project: ProjectFolder = DEFAULT_PROJECT,
    database: DatabaseUrl = None,
) -> None:
    """Make a new project from a backup."""
    from threadwise.store.backup import copy_project, opened_unchanged
    from threadwise.store.streams import count_streams

    with opened_unchanged(source) as original:
        copy = copy_project(original, project, database=database)
    print(f"Restored to {copy.folder}, with {counted(count_streams(copy)[0], 'stream')}.")
