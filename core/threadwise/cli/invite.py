"""`invite`: the way back in for an owner who has lost their link."""

import sys
from typing import Annotated, Literal

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder
from threadwise.words import printable


def invite(
    name: Annotated[
        str, typer.Argument(help="The first name given owns the project; later ones annotate.")
    ],
    project: ProjectFolder = DEFAULT_PROJECT,
    role: Annotated[
        Literal["reader", "annotator", "adjudicator", "owner"] | None,
        typer.Option(help="Give the person this role."),
    ] = None,
    url: Annotated[str, typer.Option(help="The server's address.")] = "http://127.0.0.1:8501",
    database: DatabaseUrl = None,
) -> None:
    """Print a person's new invitation link, which ends their old one."""
    from threadwise.store import people
    from threadwise.store.project import open_project

    opened = open_project(project, database=database)
    is_first = [person.name for person in people.list_people(opened)] == [people.STAND_IN]
    usual = people.Role.OWNER if is_first else people.Role.ANNOTATOR
    person = people.add_person(opened, name, people.Role(role or usual))
    if role:
        people.set_role(opened, person.name, people.Role(role))
    print(people.invitation_link(opened, person.name, url))
    print(f"It signs in {printable(person.name)}, as {role or person.role}.", file=sys.stderr)
