"""The format that a file's name asks for, where none was chosen."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from threadwise.formats.writers import WRITERS


def format_for(path: Path | None, formats: Mapping[str, Any] = WRITERS) -> str:
    """The first of `formats` with the file's suffix, else JSON Lines. Any text may be `.txt`."""
    suffix = path.suffix.lower() if path else ""
    return next((name for name, x in formats.items() if x.suffix == suffix != ".txt"), "jsonl")
