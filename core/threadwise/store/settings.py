"""What the owner chooses for a project."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from threadwise.domain.labels import RICH, THREE, Label, LabelSet

STARTING_GUIDELINES = (Path(__file__).parent / "guidelines.txt").read_text("utf-8")


@dataclass(frozen=True)
class Settings:
    id: str = ""  # Random and fixed: tells this project's cookies and outboxes from another's.
    labels: LabelSet = THREE
    guidelines: str = STARTING_GUIDELINES
    glossary: tuple[str, ...] = ()
    uncertain_first: bool = False  # Queues start with what the models are least sure of.
    opened: bool = False  # Annotators may see each other's decisions, gold and the reference.
    compared: Mapping[str, bool] = field(default_factory=dict)  # Whom agreement counts, or not.
    former_names: Mapping[str, str] = field(default_factory=dict)  # To today's, oldest first.


def to_stored(value: Any) -> Any:
    if isinstance(value, LabelSet):
        return value.name if value in (THREE, RICH) else asdict(value)
    return value


def from_stored(name: str, value: Any) -> Any:
    if name == "labels" and isinstance(value, str):
        return {THREE.name: THREE, RICH.name: RICH}[value]
    if name == "labels":
        return LabelSet(value["name"], tuple(Label(**label) for label in value["labels"]))
    return tuple(value) if name == "glossary" else value
