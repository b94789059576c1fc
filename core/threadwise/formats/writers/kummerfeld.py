"""The links that Kummerfeld et al.'s evaluation scripts read: positions, with a start as a loop."""

from collections.abc import Iterable
from typing import IO

from threadwise.domain.stream import Stream


def write(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    for stream in streams:
        name = "_".join(stream.id.replace(":", " ").split())
        for child, parents in stream.links.items():
            for parent in parents or (child,):
                file.write(f"{name}.annotation.txt:{child} {parent} -\n".encode())
    return []
