"""`analyse`: a table or a figure of the whole corpus."""

import sys
from codecs import BOM_UTF8
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, OptionalProject, terminal_progress
from threadwise.cli.output import OutputFile, printing_to
from threadwise.cli.reading import Reading, reads_files
from threadwise.errors import InputError
from threadwise.words import printable

TABLE_NAMES = (
    "people (the default), pairs, communities, conversations, unanswered, activity, codes or "
    "transitions"
)
FIGURE_NAMES = (
    "people, size, depth, branching, first-reply, activity, codes, transitions or code-network"
)
NETWORK_FILES = ("graphml", "gexf")


def _named(help: str, metavar: str = "NAME") -> Any:
    return typer.Option(metavar=metavar, help=help)


def _day(help: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)


@reads_files
def analyse(
    reading: Reading,
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A file or folder; else the project.")
    ] = None,
    project: OptionalProject = None,
    table: Annotated[str | None, _named(f"The table to print as CSV: {TABLE_NAMES}.")] = None,
    figure: Annotated[str | None, _named(f"A figure for --output: {FIGURE_NAMES}.")] = None,
    output: OutputFile = None,
    annotator: Annotated[str | None, _named("One person's decisions, in place of gold.")] = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Let the models fill in what is unreviewed.")
    ] = False,
    scheme: Annotated[str | None, _named("Needed where several schemes have codes.")] = None,
    by: Annotated[str | None, _named("Group by author, stream, time or a column.")] = None,
    link_code: Annotated[str | None, _named("Count only replies of this type.")] = None,
    stream: Annotated[list[str] | None, _named("Only this stream. Repeat for more.", "ID")] = None,
    author: Annotated[list[str] | None, _named("Only this author. Repeat for more.")] = None,
    where: Annotated[list[str] | None, _named("Only these messages.", "COLUMN=VALUE")] = None,
    since: Annotated[datetime | None, _day("The first day, in UTC.")] = None,
    until: Annotated[datetime | None, _day("The last day, in UTC.")] = None,
    database: DatabaseUrl = None,
) -> None:
    """Print who talks to whom, how conversations go, or which code answers which."""
    from threadwise.analysis.catalogue import (
        ABOUT_CODES,
        ABOUT_CONVERSATIONS,
        ABOUT_PEOPLE,
        FIGURES,
        TABLES,
        Enquiry,
        look_up,
    )
    from threadwise.analysis.figure import csv_of
    from threadwise.analysis.reading import read_corpus
    from threadwise.store.project import open_project

    if figure and (table or not output):
        raise InputError("Give --table NAME, or --figure NAME with --output FILE.")
    name = figure or table or "people"
    make = look_up(FIGURES, name, "figure") if figure else look_up(TABLES, name, "table")
    columns = _columns(where or [])
    about_codes = name in ABOUT_CODES
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    if not figure and suffix in ("svg", "png", *NETWORK_FILES):
        raise InputError(f"A table is written as CSV. For a .{suffix} file, give --figure NAME.")

    opened = None
    if project or not path:
        opened = open_project(project or DEFAULT_PROJECT, database=database)
    with terminal_progress() as progress:
        corpus = read_corpus(
            reading.streams(path) if path else opened or (),
            annotator=annotator,
            predictions=predictions and (about_codes or bool(link_code) or ["links"]),
            project=opened,
            progress=progress,
        )
    corpus = corpus.where(
        streams=stream or (), authors=author or (), since=since, until=until, columns=columns
    )
    question = Enquiry(corpus, scheme, by, link_code)
    question.check(name, is_figure=bool(figure))
    if not figure:
        data = csv_of(make(question))
    elif name == "people" and suffix in NETWORK_FILES:
        data = question.network.export(suffix)
    else:
        data = make(question).file(suffix)
    with printing_to(output):
        # A file needs the byte-order mark for Excel, but it would trip the next program in a pipe.
        sys.stdout.buffer.write(data if output else data.removeprefix(BOM_UTF8))
        sys.stdout.flush()

    measured = corpus.whole_conversations if name in ABOUT_CONVERSATIONS else corpus
    notes = [measured.basis(question.task if about_codes else None)]
    if name in ABOUT_PEOPLE:
        notes += [question.network.typing, question.network.sampling * (name == "people")]
    if corpus.links.empty and not predictions:
        notes.append("Add --predictions to have the links predicted.")
    typer.echo(printable(" ".join(filter(None, notes))), err=True)


def _columns(conditions: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for condition in conditions:
        name, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        columns.setdefault(name, []).append(value)
    return columns
