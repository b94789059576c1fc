"""`download`: install a pretrained encoder for this user."""

from pathlib import Path
from typing import Annotated

import typer


def download(
    name: Annotated[
        str | None, typer.Argument(help="Another sentence encoder: its hub name, or its folder.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="A copy of the hub's files, to use offline."),
    ] = None,
) -> None:
    """Fetch the sentence encoder from huggingface.co, once for each user. Safe to repeat."""
    from threadwise import encoder
    from threadwise.sentences import SHIPPED_CHANGES

    name = name or encoder.STOCK
    folder = encoder.download(name, source=source)
    if name == encoder.STOCK:
        encoder.load(changes=SHIPPED_CHANGES)  # Now, while the folder is sure to be writable.
    print(f"{name} is ready, in {folder}")
