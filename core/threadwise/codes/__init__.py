"""The learner for a project's own schemes, on messages, sentences or links."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.manifest import loader
from threadwise.progress import Progress, silent

if TYPE_CHECKING:
    from threadwise.codes.model import Coder

__all__ = ["fit", "load"]


def fit(
    method: str,
    streams: Iterable[Stream],
    *,
    scheme: Scheme,
    encoder: str | None = None,
    base: object = None,
    seed: int = 0,
    progress: Progress = silent,
) -> "Coder":
    """Learn `scheme` afresh from the streams' top-level codes. Other items are only context.

    "learned" reads with the named encoder, else with the stock one if that is downloaded, and
    otherwise is the same as "words".
    """
    from threadwise.codes.training import trained
    from threadwise.encoder import STOCK, is_downloaded

    if method not in ("learned", "words"):
        raise InputError(f"There is no method {method!r} for codes.")
    encoder = (encoder or (STOCK if is_downloaded() else None)) if method == "learned" else None
    return trained(method, streams, scheme, encoder, seed, progress)


def load(method: str = "learned", folder: Path | None = None) -> "Coder":
    """The model saved in `folder`. None is shipped, as every project has its own schemes."""
    if folder is None:
        raise InputError("A scheme has no model until one is trained on its decisions.")
    return _read(method, folder)


@loader
def _read(method: str, folder: Path) -> "Coder":
    from threadwise.codes.model import Coder

    return Coder.load(method, folder)
