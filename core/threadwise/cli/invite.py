"""`invite`: the way back in for an owner who has lost their link."""

from typing import Annotated

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder


def invite(
    name: Annotated[str, typer.Argument(help="A new name joins as an annotator.")],
    project: ProjectFolder = DEFAULT_PROJECT,
    url: Annotated[str, typer.Option(help="The server's address.")] = "http://127.0.0.1:8501",
    database: DatabaseUrl = None,
) -> None:
    """Print a person's new invitation link, which ends their old one."""
    from threadwise.store import people
    from threadwise.store.project import open_project

    opened = open_project(project, database=database)
    print(people.invitation_link(opened, people.add_person(opened, name).name, url))
