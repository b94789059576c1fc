"""`codebook`: a project's schemes and their codes."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from threadwise.cli.options import DEFAULT_PROJECT, ProjectFolder
from threadwise.cli.output import with_output
from threadwise.errors import InputError
from threadwise.words import counted, printable

if TYPE_CHECKING:
    from threadwise.domain.codebook import Codebook

codebook = typer.Typer(no_args_is_help=True, help="List, add and change coding schemes.")

SchemeName = Annotated[str, typer.Argument(help="Its name; 'sentences' is the built-in one.")]
OptionalCode = Annotated[str | None, typer.Argument(help="One of its codes.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only count the answers that it touches.")]


@codebook.command("list")
@with_output
def list_(project: ProjectFolder = DEFAULT_PROJECT) -> None:
    """Print the schemes and their codes."""
    from threadwise.store.project import open_project

    book = open_project(project).settings.codebook
    for scheme in (book.labels, *book.own):
        each = f"{'several codes' if scheme.several else 'one code'} a {scheme.unit}"
        print(printable(f"{scheme.task}: {each}{'' if scheme in book.schemes else ' (off)'}"))
        for code in scheme.codes:
            state = f"(merged into {scheme.show(code.name)})" if code.merged_into else "(retired)"
            about = code.meaning if code.offered else state
            print(printable(f"  {code.key or ' '}  {code.colour}  {code.name}  {about}".rstrip()))


@codebook.command()
def add(
    scheme: SchemeName,
    file: Annotated[
        Path | None, typer.Argument(help="Its codes, or - for standard input. None for a starter.")
    ] = None,
    on: Annotated[
        Literal["message", "sentence", "link"] | None,
        typer.Option(help="What a new scheme codes. By default, messages."),
    ] = None,
    several: Annotated[
        bool, typer.Option("--several", help="Allow several codes an item.")
    ] = False,
    project: ProjectFolder = DEFAULT_PROJECT,
) -> None:
    """Add a scheme, or more codes to one."""
    from threadwise.domain.item import SENTENCES
    from threadwise.domain.scheme import Scheme, folded
    from threadwise.domain.starters import STARTERS
    from threadwise.formats.codebook_table import read_codes
    from threadwise.store.codebook import revise
    from threadwise.store.project import open_project

    if file:
        codes = read_codes(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
        new = Scheme(scheme, codes, "message")
    elif starters := [x for name, x in STARTERS.items() if folded(name) == folded(scheme)]:
        new = starters[0]
    else:
        raise InputError(f"Name a file of codes, or one of the starters: {', '.join(STARTERS)}.")

    def added(book: "Codebook") -> "Codebook":
        here = book.labels if new.name == SENTENCES else book.called(new.name)
        if here is None:
            return book.starting(replace(new, unit=on or new.unit, several=several or new.several))
        offered = set(map(folded, here.names))
        lacking = [code for code in new.codes if folded(code.name) not in offered]
        book = book.changing(here.task, lambda old: reduce(type(old).adding, lacking, old))
        widened = replace(new, codes=(), unit=on or here.unit, several=several)
        return book.covering(widened).retiring(here.task, retired=False)

    what = f"Added codes to {new.name}"
    book = revise(open_project(project, create=True), what, added)
    print(printable(f"{new.name} has {counted(len(book.scheme(new.name).offered), 'code')}."))


@codebook.command()
def change(
    scheme: SchemeName,
    code: OptionalCode = None,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    key: Annotated[str | None, typer.Option(help="A code's new key.")] = None,
    colour: Annotated[str | None, typer.Option(help="A code's new colour.")] = None,
    meaning: Annotated[str | None, typer.Option(help="A code's new meaning.")] = None,
    dry_run: DryRun = False,
    project: ProjectFolder = DEFAULT_PROJECT,
) -> None:
    """Rename a scheme, or change a code's name, key, colour or meaning."""
    from threadwise.formats.codebook_table import hex_colour

    given = {"name": name, "key": key, "colour": colour and hex_colour(colour), "meaning": meaning}
    fields = {field: value for field, value in given.items() if value is not None}
    if not fields or (code is None and fields.keys() != {"name"}):
        raise InputError("Give a scheme's new --name, or a code and what to change about it.")

    def changed(book: "Codebook") -> "Codebook":
        if code is None:
            return book.renaming(scheme, fields["name"])
        return book.changing(scheme, lambda old: old.changing(code, **fields))

    _revise(project, scheme, code, f"Changed {code or scheme}", changed, dry_run)


@codebook.command()
def merge(
    scheme: SchemeName,
    code: str,
    into: str,
    dry_run: DryRun = False,
    project: ProjectFolder = DEFAULT_PROJECT,
) -> None:
    """Count one code's decisions as another's."""

    def merged(book: "Codebook") -> "Codebook":
        return book.changing(scheme, lambda old: old.merging(code, into))

    _revise(project, scheme, code, f"Merged {code} into {into}", merged, dry_run)


@codebook.command()
def retire(
    scheme: SchemeName,
    code: OptionalCode = None,
    dry_run: DryRun = False,
    project: ProjectFolder = DEFAULT_PROJECT,
) -> None:
    """Stop offering a scheme or a code. Its decisions stay."""

    def retired(book: "Codebook") -> "Codebook":
        return book.changing(scheme, lambda x: x.retiring(code)) if code else book.retiring(scheme)

    _revise(project, scheme, code, f"Retired {code or scheme}", retired, dry_run)


@codebook.command()
def restore(
    scheme: SchemeName, code: OptionalCode = None, project: ProjectFolder = DEFAULT_PROJECT
) -> None:
    """Offer a retired scheme, or a retired or merged code, again."""
    from threadwise.store.codebook import revise
    from threadwise.store.project import open_project

    def restored(book: "Codebook") -> "Codebook":
        if code is None:
            return book.retiring(scheme, retired=False)
        return book.changing(scheme, lambda old: old.restoring(code))

    revise(open_project(project), what := f"Restored {code or scheme}", restored)
    print(printable(f"{what}."))


@codebook.command()
def undo(project: ProjectFolder = DEFAULT_PROJECT) -> None:
    """Take back the latest change."""
    from threadwise.store.codebook import undo_revision
    from threadwise.store.project import open_project

    print(printable(f"Undone: {undo_revision(open_project(project)).what}."))


def _revise(
    folder: Path,
    scheme: str,
    code: str | None,
    what: str,
    change: Callable[["Codebook"], "Codebook"],
    dry_run: bool,
) -> None:
    """Say how many answers a change touches, and then make it."""
    from threadwise.store.codebook import code_uses, revise
    from threadwise.store.project import open_project

    project = open_project(folder)
    change(book := project.settings.codebook)
    name = book.scheme(scheme).code(code).name if code else None
    decisions, reference = (uses[name] for uses in code_uses(project, scheme))
    touched = f"{counted(decisions, 'decision')} and {counted(reference, 'imported answer')}"
    print(f"This touches {touched}, and keeps them all.")
    if not dry_run:
        revise(project, what, change)
        print(printable(f"{what}. `threadwise codebook undo` takes that back."))
