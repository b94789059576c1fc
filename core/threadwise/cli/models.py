"""`threadwise models`"""

import sys
from io import BytesIO
from pathlib import Path
from typing import Annotated

import typer

from threadwise.cli.options import DEFAULT_PROJECT, AsJson, DatabaseUrl, ProjectFolder
from threadwise.errors import InputError


def models(
    project: ProjectFolder = DEFAULT_PROJECT,
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Make this version active: links-2, sentences-shipped."),
    ] = None,
    export: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write this version to NAME.zip, or --to.")
    ] = None,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to export to.")] = None,
    import_: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Add an exported version.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Own schemes learn with this downloaded encoder."),
    ] = None,
    learn: Annotated[
        bool | None,
        typer.Option("--learn/--no-learn", help="Whether the server retrains as people work."),
    ] = None,
    as_json: AsJson = False,
    database: DatabaseUrl = None,
) -> None:
    """List a project's model versions, switch between them, or carry one to another project."""
    from threadwise.cli.tables import as_json_text, versions_text
    from threadwise.retraining import exchange
    from threadwise.retraining.encoder_choice import choose_encoder
    from threadwise.retraining.gold import tasks_of
    from threadwise.store import versions
    from threadwise.store.project import open_project

    if to and not export:
        raise InputError("--to goes with --export NAME.")
    opened = open_project(project, database=database)
    if export:
        archive, to = BytesIO(), to or Path(f"{export}.zip")
        exchange.export_version(opened, export, archive)
        with to.open("xb") as file:
            file.write(archive.getvalue())
        print(f"Exported {export} to {to}", file=sys.stderr)
    if import_:
        with import_.open("rb") as file:
            name = exchange.import_version(opened, file).name
        print(f"Imported as {name}. To switch to it, pass --use {name}.", file=sys.stderr)
    if encoder:
        choose_encoder(opened, encoder)
    if learn is not None:
        opened.configure(learn_by_itself=learn)
    if use:
        versions.activate(opened, *use)
    listed, active = versions.list_versions(opened), versions.active_names(opened)
    for remark in (*versions.faults(opened), *versions.pauses(opened)):
        print(remark, file=sys.stderr)
    if as_json:
        print(as_json_text({"active": active, "versions": {x.name: x for x in listed}}))
    else:
        print(versions_text(listed, tasks_of(opened.settings), active))
