"""Where a user's encoders are kept, and whether one is there in full."""

import hashlib
import os
import re
from pathlib import Path

import msgspec

from threadwise.errors import ThreadwiseError

STOCK = "sentence-transformers/all-MiniLM-L6-v2"
WITHOUT_IT = (
    "The small models are in use. `threadwise download` (91 MB) adds more accurate sentence"
    " labels, better suggestions for your own codes, and search by meaning."
)
MANIFEST, TOKENIZER, GRAPH = "encoder.json", "tokenizer.json", "model.onnx"
WEIGHTS, CONFIG = "model.safetensors", "config.json"


class EncoderError(ThreadwiseError):
    """An encoder is missing or damaged, or could not be fetched."""


class Installation(msgspec.Struct, frozen=True):
    """What `download` put in an encoder's folder."""

    sizes: dict[str, int]
    checksums: dict[str, str]
    longest: int  # Tokens read of a text.
    pools_first_token: bool  # Otherwise a text's vector is the mean over its tokens.


def folder_of(name: str) -> Path:
    from typer import get_app_dir

    home = os.environ.get("THREADWISE_ENCODERS") or Path(get_app_dir("threadwise"), "encoders")
    readable = re.sub(r"[^\w.-]", "-", Path(name).name)[:60]
    source = str(source_folder(name) or name)
    return Path(home, f"{readable}-{hashlib.sha256(source.encode()).hexdigest()[:8]}")


def source_folder(name: str) -> Path | None:
    """The folder that `name` stands for, or None if it is a name on the hub."""
    path = Path(name).expanduser()
    return path.resolve() if name != STOCK and (path.is_absolute() or path.is_dir()) else None


def installation(name: str) -> Installation | None:
    """None unless every file is there at its full size. Cheap enough to ask on every page."""
    folder = folder_of(name)
    try:
        found = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Installation)
        is_whole = all((folder / file).stat().st_size == n for file, n in found.sizes.items())
    except (OSError, msgspec.DecodeError):
        return None
    return found if is_whole else None


def is_downloaded(name: str = STOCK) -> bool:
    return installation(name) is not None


def require(name: str = STOCK) -> Installation:
    if found := installation(name):
        return found
    raise EncoderError(f"The encoder {name} is not installed. Run {download_command(name)}.")


def download_command(name: str) -> str:
    return "`threadwise download`" if name == STOCK else f"`threadwise download {name}`"
