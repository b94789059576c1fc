"""The `threadwise` command."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from threadwise import __version__
from threadwise.cli.agreement import agreement
from threadwise.cli.analyse import analyse
from threadwise.cli.codebook import codebook
from threadwise.cli.convert import convert
from threadwise.cli.download import download
from threadwise.cli.evaluate import evaluate
from threadwise.cli.invite import invite
from threadwise.cli.models import models
from threadwise.cli.output import with_output
from threadwise.cli.predict import predict
from threadwise.cli.search import search
from threadwise.cli.serve import demo, serve
from threadwise.cli.solutions import solutions
from threadwise.cli.train import train
from threadwise.cli.transfer import backup, export, import_, restore, undo_import
from threadwise.errors import ThreadwiseError
from threadwise.garbage import rare_collections
from threadwise.words import printable

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": serve,
    "demo": demo,
    "download": download,
    "convert": with_output(convert),
    "predict": with_output(predict),
    "solutions": with_output(solutions),
    "evaluate": with_output(evaluate),
    "import": import_,
    "undo-import": undo_import,
    "export": with_output(export),
    "agreement": with_output(agreement),
    "analyse": analyse,
    "search": with_output(search),
    "train": with_output(train),
    "models": with_output(models),
    "invite": invite,
    "backup": backup,
    "restore": restore,
}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name, command in COMMANDS.items():
    app.command(name)(command)
app.add_typer(codebook, name="codebook")


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def threadwise(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Reply graphs, problems and resolutions in online discussions."""


@rare_collections()
def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows would get a legacy code page.
    try:
        app(prog_name="threadwise")
    except (ThreadwiseError, OSError) as error:
        sys.exit("\n".join(map(printable, f"threadwise: {error}".split("\n"))))
