"""What a project keeps so that its next import gets the same pseudonyms as its last."""

import secrets
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from threadwise.errors import ProjectError
from threadwise.formats import ReadOptions, Report
from threadwise.store.project import Project
from threadwise.store.schema import messages


class Secret:
    """A project's key, and the names that it has replaced. Nothing is written before `save`."""

    def __init__(self, folder: Path) -> None:
        self._key_file = folder / "pseudonym.key"
        self._names_file = folder / "pseudonym-names.key"  # A keyed hash and a pseudonym a line.
        self._key = secrets.token_bytes(32)

    @property
    def is_saved(self) -> bool:
        return self._key_file.exists()

    def is_in_use(self, project: Project) -> bool:
        """Whether an import was pseudonymised. Older projects show it only by their authors."""
        if not self.is_saved or self._names_file.exists():
            return self.is_saved
        disguised = messages.c.record.regexp_match('"author":"user[0-9a-f]{10}"')
        with project.database.reading() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(disguised))))

    def applied(self, options: ReadOptions) -> ReadOptions:
        if not options.pseudonyms:
            return options
        self._key = self._saved_key() or self._key
        return replace(options, pseudonym_key=self._key, known_names=self._known_names())

    def save(self, report: Report) -> None:
        """Before the streams are stored. People are then replaced even when they no longer post."""
        self._key_file.touch(mode=0o600)
        if not self._saved_key():
            self._key_file.write_bytes(self._key)
        if self._saved_key() != self._key:
            raise ProjectError("Another import has just set the pseudonyms. Add the files again.")
        known = self._known_names()
        self._names_file.touch(mode=0o600)
        with self._names_file.open("a", encoding="ascii") as file:
            file.writelines(f"{x} {y}\n" for x, y in report.known_names.items() if x not in known)

    def _saved_key(self) -> bytes:
        return self._key_file.read_bytes() if self.is_saved else b""

    def _known_names(self) -> dict[str, str]:
        text = self._names_file.read_text("ascii", "ignore") if self._names_file.exists() else ""
        return {pair[0]: pair[1] for pair in map(str.split, text.splitlines()) if len(pair) == 2}
