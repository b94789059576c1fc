"""What a project keeps so that its next import gets the same pseudonyms as its last."""

import secrets
from dataclasses import replace

import sqlalchemy as sa

from threadwise.formats import ReadOptions, Report
from threadwise.store.project import Project
from threadwise.store.schema import messages

KEY_FILE = "pseudonym.key"
NAMES_FILE = "pseudonym.names"  # A keyed hash of each name and its pseudonym, a pair a line.


def is_pseudonymised(project: Project) -> bool:
    if (project.folder / NAMES_FILE).exists():
        return True
    if not (project.folder / KEY_FILE).exists():
        return False
    # A preview makes the key too, so only the stored authors tell.
    disguised = messages.c.record.regexp_match('"author":"user[0-9a-f]{10}"')
    with project.database.reading() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(disguised))))


def for_project(project: Project, options: ReadOptions) -> ReadOptions:
    """The options with this project's secret, made on first use, and the names that it has met."""
    if not options.pseudonyms:
        return options
    path = project.folder / KEY_FILE
    path.touch(mode=0o600)
    if not path.read_bytes():
        path.write_bytes(secrets.token_bytes(32))
    return replace(options, pseudonym_key=path.read_bytes(), known_names=_known_names(project))


def remember_names(project: Project, report: Report) -> None:
    """After an import, so that these people are replaced later too, when they no longer post."""
    known = _known_names(project)
    if new := [f"{x} {y}\n" for x, y in report.known_names.items() if x not in known]:
        with (project.folder / NAMES_FILE).open("a", encoding="ascii") as file:
            file.writelines(new)


def _known_names(project: Project) -> dict[str, str]:
    path = project.folder / NAMES_FILE
    lines = path.read_text("ascii", "ignore").splitlines() if path.exists() else ()
    return {pair[0]: pair[1] for pair in map(str.split, lines) if len(pair) == 2}
