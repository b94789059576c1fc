"""Who works on a project, in which role, and the invitations that sign them in."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from threadwise.errors import InputError, NotFoundError
from threadwise.store.project import Project
from threadwise.store.rows import new_stamp
from threadwise.store.schema import assignments, decisions, people, streams
from threadwise.store.settings import read_settings, write_settings

MAX_NAME_LENGTH = 60
STAND_IN = "owner"  # The name under which a team server's first start invites its owner.

_HOLDER = people.select().filter_by(token_hash=sa.bindparam("hash"))


class Role(StrEnum):
    READER = "reader"
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    OWNER = "owner"

    @property
    def adjudicates(self) -> bool:
        return self in (Role.ADJUDICATOR, Role.OWNER)


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    invited: bool = False  # Holds an invitation that has not been revoked.


def list_people(project: Project) -> list[Person]:
    with project.database.reading() as connection:
        return _select(connection)


def find_person(project: Project, name: str) -> Person | None:
    """The person who has, or once had, that name in any letter case."""
    with project.database.reading() as connection:
        exact = _select(connection, people.c.name == name.replace("\0", ""))
        return exact[0] if exact else _bearer(connection, name)


def holder_of(project: Project, token: str) -> Person | None:
    with project.database.glancing() as connection:
        row = connection.execute(_HOLDER, {"hash": _hashed(token)}).first()
    return _person(row) if row else None


def add_person(
    project: Project, name: str, role: Role = Role.ANNOTATOR, *, exist_ok: bool = True
) -> Person:
    """The person of that name, added if new. A project's first is its owner."""
    name = _tidied(name)
    with project.database.writing() as connection:
        if known := _bearer(connection, name):
            if not exist_ok:
                raise InputError(_taken(name, known.name))
            return known
        person = Person(_spelt(connection, name), role if _select(connection) else Role.OWNER)
        connection.execute(people.insert(), {"name": person.name, "role": person.role.value})
    return person


def set_role(project: Project, name: str, role: Role) -> None:
    with project.database.writing() as connection:
        _update(connection, name, role=role.value)
        _keep_an_owner(connection)


def rename_person(project: Project, name: str, new_name: str) -> None:
    """Move everything of theirs to a new name.

    The old name stays reserved, so that their sign-in, unsent edits and old exports find them.
    """
    new_name = _tidied(new_name)
    with project.database.writing() as connection:
        other = _spelt(connection, new_name)
        if other != name and other in _names(connection):
            raise InputError(_taken(new_name, other))
        _update(connection, name, name=new_name)
        theirs = sa.select(decisions.c.stream).filter_by(annotator=name).distinct()
        for key in connection.scalars(theirs).all():
            stamps = {"edition": new_stamp(), "revision": new_stamp()}
            connection.execute(streams.update().filter_by(pk=key).values(stamps))
        for table in (decisions, assignments):
            connection.execute(table.update().filter_by(annotator=name).values(annotator=new_name))
        moved, settings = {name: new_name}, read_settings(connection)
        former = {old: moved.get(now, now) for old, now in settings.former_names.items()}
        compared = {moved.get(who, who): counts for who, counts in settings.compared.items()}
        write_settings(connection, former_names=former | moved, compared=compared)


def remove_person(project: Project, name: str) -> None:
    """End their access and empty their queue. Their decisions stay, under their name."""
    with project.database.writing() as connection:
        _update(connection, name, token_hash=None)
        connection.execute(people.delete().filter_by(name=name))
        connection.execute(assignments.delete().filter_by(annotator=name))
        _keep_an_owner(connection)


def former_names(connection: sa.Connection) -> dict[str, str]:
    """Today's name for each one that a rename replaced, oldest first."""
    return dict(read_settings(connection).former_names)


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


def _tidied(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(c) == "Cc" for c in name):
        raise InputError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def _taken(name: str, bearer: str) -> str:
    if name.casefold() == bearer.casefold():
        return f"{bearer} is in this project already."
    return f"{name} is an earlier name of {bearer}. Choose another."


def _names(connection: sa.Connection) -> list[str]:
    """Of the people, and then of anyone whose decisions are here."""
    deciders = sa.select(decisions.c.annotator).distinct()
    return [*connection.scalars(sa.select(people.c.name)), *connection.scalars(deciders)]


def _spelt(connection: sa.Connection, name: str) -> str:
    """The name as the project knows it today, so that one person's work stays together."""
    names = _names(connection)
    known = former_names(connection) | {name: name for name in reversed(names)}
    alike = (now for old, now in known.items() if old.casefold() == name.casefold())
    return name if name in names else next(alike, name)


def _bearer(connection: sa.Connection, name: str) -> Person | None:
    former = {old.casefold(): now for old, now in former_names(connection).items()}
    wanted = former.get(name.casefold(), name).casefold()
    return next((x for x in _select(connection) if x.name.casefold() == wanted), None)


def _keep_an_owner(connection: sa.Connection) -> None:
    if not _select(connection, people.c.role == Role.OWNER.value):
        raise InputError("A project needs an owner. Make someone else an owner first.")


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _select(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Person]:
    rows = connection.execute(people.select().where(*where).order_by(people.c.name))
    return list(map(_person, rows))


def _person(row: sa.Row[Any]) -> Person:
    return Person(row.name, Role(row.role), row.token_hash is not None)


def _update(connection: sa.Connection, who: str, /, **values: str | None) -> None:
    if not connection.execute(people.update().filter_by(name=who).values(values)).rowcount:
        raise NotFoundError(f"Nobody in this project is called {who!r}.")
