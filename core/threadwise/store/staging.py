"""Where an import waits until it is ready to be written, or has to be worked out again."""

import os
import pickle
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from threadwise.domain.stream import Stream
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
    """The streams that have messages, split into sentences. Read once, however often iterated."""

    def __init__(self, incoming: Iterable[Stream]) -> None:
        super().__init__()
        self.total = len(incoming) if isinstance(incoming, Sized) else 0  # 0 if it is not known.
        self._unread = (stream for stream in incoming if stream.messages)

    def __iter__(self) -> Iterator[Stream]:
        yield from super().__iter__()
        for read in self._unread:
            stream = replace(read, messages=tuple(map(split, read.messages)))
            # The streams of a list are in memory already.
            self.put(len(self), stream, 0 if self.total else len(stream.messages))
            yield stream

    def read_all(self) -> None:
        deque(self, maxlen=0)
