"""What the owner chooses for a project."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import LabelSet
from threadwise.errors import InputError, ProjectError
from threadwise.formats.definitions import from_definitions, to_definitions
from threadwise.store.database import decoded
from threadwise.store.schema import settings

STARTING_GUIDELINES = (Path(__file__).parent / "guidelines.txt").read_text("utf-8")

_ABOUT_LABELS = re.compile(r"SENTENCE LABELS\n.*?(?=^[A-Z ]+$|\Z)", re.DOTALL | re.MULTILINE)
_TEXTS = sa.select(settings.c.name, settings.c.value.cast(sa.Text))
_CODEBOOK = sa.select(settings.c.value.cast(sa.Text)).filter_by(name="codebook")


@dataclass(frozen=True)
class Settings:
    id: str = ""  # Random and fixed: tells this project's cookies and outboxes from another's.
    codebook: Codebook = field(default_factory=Codebook)  # Changed through `store.codebook`.
    guidelines: str = STARTING_GUIDELINES
    glossary: tuple[str, ...] = ()
    uncertain_first: bool = False  # Queues start with what the models are least sure of.
    opened: bool = False  # Annotators may see each other's decisions, gold and the reference.
    learn_by_itself: bool = True  # Retrain in the background as decisions arrive.
    encoder: str = ""  # For own schemes: a hub name or a folder. Empty is the stock one.
    compared: Mapping[str, bool] = field(default_factory=dict)  # Whom agreement counts, or not.
    former_names: Mapping[str, str] = field(default_factory=dict)  # To today's, oldest first.

    @property
    def labels(self) -> LabelSet:
        return self.codebook.labels


def read_settings(connection: sa.Connection) -> Settings:
    chosen = {name: _parsed(name, text) for name, text in connection.execute(_TEXTS)}
    if not chosen.get("codebook", Codebook).labels_on:
        chosen.setdefault("guidelines", _ABOUT_LABELS.sub("", STARTING_GUIDELINES))
    return Settings(**chosen)


def read_codebook(connection: sa.Connection) -> Codebook:
    """The same object for as long as the codebook stays the same, so caches can compare by `is`."""
    return _parsed_codebook(connection.scalar(_CODEBOOK) or "{}")


def write_settings(connection: sa.Connection, **changes: Any) -> None:
    Settings(**changes)  # Refuses unknown names before they are stored.
    rows = [
        {"name": name, "value": to_definitions(value) if name == "codebook" else value}
        for name, value in changes.items()
    ]
    connection.execute(settings.delete().where(settings.c.name.in_(changes)))
    connection.execute(settings.insert(), rows)


def _parsed(name: str, text: str) -> Any:
    if name == "codebook":
        return _parsed_codebook(text)
    value = decoded(text)
    return tuple(value) if isinstance(value, list) else value


@lru_cache(maxsize=16)
def _parsed_codebook(text: str) -> Codebook:
    try:
        return from_definitions(decoded(text))
    except InputError as error:
        raise ProjectError(f"The project's codebook is damaged. {error}") from error
