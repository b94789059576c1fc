"""Streams that are read in full and split into sentences before a project is touched.

A bad file then changes nothing, and other people's saves do not wait for the slow part.
"""

import pickle
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from dataclasses import replace
from tempfile import SpooledTemporaryFile

from threadwise.domain.stream import Stream
from threadwise.progress import Progress, silent
from threadwise.store.merging import split

MESSAGES_IN_MEMORY = 100_000


class Staged(AbstractContextManager["Staged"]):
    """The streams that have messages. Past a limit they wait in a private temporary file."""

    def __init__(self, incoming: Iterable[Stream], progress: Progress = silent) -> None:
        self._held: list[Stream] = []
        self._file, self._filed = SpooledTemporaryFile(max_size=1), 0  # noqa: SIM115
        total, messages = len(incoming) if isinstance(incoming, Sized) else 0, 0
        for done, stream in enumerate(x for x in incoming if x.messages):
            stream = replace(stream, messages=tuple(map(split, stream.messages)))
            messages += len(stream.messages)
            if messages <= MESSAGES_IN_MEMORY or total:
                self._held.append(stream)
            else:
                pickle.dump(stream, self._file)
                self._filed += 1
            if total and done % (total // 100 + 1) == 0:
                progress(done / total, "Finding the sentences")

    def __len__(self) -> int:
        return len(self._held) + self._filed

    def __iter__(self) -> Iterator[Stream]:
        yield from self._held
        self._file.seek(0)
        yield from (pickle.load(self._file) for _ in range(self._filed))

    def __exit__(self, *_: object) -> None:
        self._file.close()
