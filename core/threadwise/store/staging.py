"""Where an import waits until it is ready to be written.

A bad file then changes nothing, and other people's saves do not wait for the slow part.
"""

import os
import pickle
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from threadwise.domain.stream import Stream
from threadwise.progress import Progress, silent
from threadwise.store.merging import split

MESSAGES_IN_MEMORY = 5_000  # More would cost the garbage collector more than the file does.

T = TypeVar("T")


class Spool(Generic[T]):
    """Values by number. Past a limit they wait in a private temporary file."""

    def __init__(self) -> None:
        self._held: dict[int, T | int] = {}  # A value, or its place in the file.
        self._file, self._messages = SpooledTemporaryFile(max_size=1), 0  # noqa: SIM115

    def put(self, key: int, value: T, messages: int) -> None:
        self._messages += messages
        if self._messages <= MESSAGES_IN_MEMORY:
            self._held[key] = value
        else:
            self._held[key] = self._file.seek(0, os.SEEK_END)
            pickle.dump(value, self._file)

    def __getitem__(self, key: int) -> T:
        if not isinstance(held := self._held[key], int):
            return held
        self._file.seek(held)
        return pickle.load(self._file)

    def __contains__(self, key: int) -> bool:
        return key in self._held

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, self._held)

    def close(self) -> None:
        self._file.close()


class Staged(Spool[Stream]):
    """The streams that have messages, read in full and split into sentences."""

    def __init__(self, incoming: Iterable[Stream], progress: Progress = silent) -> None:
        super().__init__()
        total = len(incoming) if isinstance(incoming, Sized) else 0
        for done, stream in enumerate(x for x in incoming if x.messages):
            stream = replace(stream, messages=tuple(map(split, stream.messages)))
            self.put(done, stream, 0 if total else len(stream.messages))  # A list is in memory.
            if total and done % (total // 100 + 1) == 0:
                progress(done / total, "Finding the sentences")
