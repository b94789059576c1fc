"""`--output`, for every command that prints data. Windows PowerShell's `>` would re-encode it."""

import inspect
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from threadwise.errors import InputError

OutputFile = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="Write to this file."),
]


def with_output(command: Callable[..., None]) -> Callable[..., None]:
    """The command with an `--output` option, which takes whatever it prints.

    A command that wants to know the file declares the option itself.
    """
    option = inspect.Parameter(
        "output", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=OutputFile
    )
    own = inspect.signature(command).parameters
    parameters = [*own.values(), *([] if "output" in own else [option])]

    @wraps(command)
    def redirected(*, output: Path | None, **arguments: Any) -> None:
        with printing_to(output):
            return command(**arguments, **({"output": output} if "output" in own else {}))

    redirected.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    redirected.__annotations__ = {p.name: p.annotation for p in parameters}
    return redirected


def printing_to(path: Path | None) -> AbstractContextManager[None]:
    if path:
        return _printing_to_file(path)
    return _printing_harmlessly() if sys.stdout.isatty() else nullcontext()


class _Defused(io.RawIOBase):
    """A terminal that obeys no escapes in users' names and texts. Only bold type gets through."""

    def __init__(self, terminal: BinaryIO) -> None:
        self._terminal = terminal

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._terminal.write(re.sub(rb"\x1b(?!\[[01]m)|\xc2[\x80-\x9f]", b" ", bytes(data)))
        self._terminal.flush()
        return len(data)


@contextmanager
def _printing_harmlessly() -> Iterator[None]:
    defused = io.BufferedWriter(_Defused(sys.stdout.buffer))
    with io.TextIOWrapper(defused, "utf-8", line_buffering=True) as text, redirect_stdout(text):
        yield


@contextmanager
def _printing_to_file(path: Path) -> Iterator[None]:
    """A command that fails leaves an earlier file as it was, even if that was its input."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
            yield
    except BaseException:
        if not is_device and draft.exists():
            if not draft.stat().st_size:
                draft.unlink()
            else:
                typer.echo(f"What was written so far is in {draft}.", err=True)
        raise
    if not is_device:
        draft.replace(path)
