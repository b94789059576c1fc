"""Who works on a project, in which role, and the invitations that sign them in."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from threadwise.errors import InputError, NotFoundError
from threadwise.store.project import Project
from threadwise.store.schema import people

MAX_NAME_LENGTH = 60


class Role(StrEnum):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    OWNER = "owner"


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    invited: bool = False  # Holds an invitation that has not been revoked.


def list_people(project: Project) -> list[Person]:
    with project.database.reading() as connection:
        return _select(connection)


def find_person(project: Project, name: str) -> Person | None:
    with project.database.reading() as connection:
        return next(iter(_select(connection, people.c.name == name.replace("\0", ""))), None)


def holder_of(project: Project, token: str) -> Person | None:
    with project.database.reading() as connection:
        return next(iter(_select(connection, people.c.token_hash == _hashed(token))), None)


def add_person(project: Project, name: str, role: Role = Role.ANNOTATOR) -> Person:
    """The person of that name in any letter case, added if new. A project's first is its owner."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(c) == "Cc" for c in name):
        raise InputError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    with project.database.writing() as connection:
        known = _select(connection)
        for person in known:
            if person.name.casefold() == name.casefold():
                return person
        role = role if known else Role.OWNER
        connection.execute(people.insert(), {"name": name, "role": role.value})
    return Person(name, role)


def set_role(project: Project, name: str, role: Role) -> None:
    with project.database.writing() as connection:
        _update(connection, name, role=role.value)
        if not _select(connection, people.c.role == Role.OWNER.value):
            raise InputError("A project needs an owner. Make someone else an owner first.")


def invite(project: Project, name: str) -> str:
    """A new sign-in token, which ends the person's earlier one. Only its hash is stored."""
    token = secrets.token_urlsafe(32)
    with project.database.writing() as connection:
        _update(connection, name, token_hash=_hashed(token))
    return token


def invitation_link(project: Project, name: str, server_url: str) -> str:
    return f"{server_url.rstrip('/')}/join?token={invite(project, name)}"


def revoke(project: Project, name: str) -> None:
    """End the person's invitation and every sign-in made with it. Their decisions stay."""
    with project.database.writing() as connection:
        _update(connection, name, token_hash=None)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _select(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Person]:
    rows = connection.execute(people.select().where(*where).order_by(people.c.name))
    return [Person(row.name, Role(row.role), row.token_hash is not None) for row in rows]


def _update(connection: sa.Connection, name: str, **values: str | None) -> None:
    if not connection.execute(people.update().where(people.c.name == name).values(values)).rowcount:
        raise NotFoundError(f"Nobody in this project is called {name!r}.")
