"""What has been handed to the import form, the choices about it, and its latest reading."""

import pickle
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.errors import ThreadwiseError
from threadwise.formats import DateOrderError, ReadOptions, Report
from threadwise.formats.options import ChoiceError, UnknownFormatError
from threadwise.garbage import rare_collections
from threadwise.jobs.apart import apart
from threadwise.progress import Progress
from threadwise.store.imports import ImportSummary, Placement, Placing, add_streams, placements
from threadwise.store.project import Project
from threadwise.store.pseudonyms import Secret

PREVIEW_ROWS = 50
BYTES_WORTH_A_PROCESS = 200_000  # Less is done before one would have started.

T = TypeVar("T")
Choices = dict[str, Any]
"""Values for some fields of `ReadOptions`."""


class Preview(NamedTuple):
    streams: bytes  # Pickled, so that the server need not build them.
    first_streams: list[Stream]
    report: Report
    error: ThreadwiseError | None
    placements: list[Placement]


@dataclass
class Upload:
    identity: object  # Changes whenever the files do. For pasted text, it is that text.
    secret: Secret
    shared: Choices = field(default_factory=dict)
    by_file: dict[str, Choices] = field(default_factory=dict)
    file: str | None = None  # Whose choices are on show.
    date_question: str | None = None  # It stays once answered, so that the answer can change.
    read_with: ReadOptions | None = None
    first_streams: list[Stream] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    error: ThreadwiseError | None = None
    placements: list[Placement] = field(default_factory=list)
    placing: dict[str, str | None] = field(default_factory=dict)  # Where the user disagrees.
    _streams: bytes = b""
    _summary: ImportSummary | None = None
    # A click starts the page anew at once, while its last run may still be reading or storing.
    _turn: threading.Lock = field(default_factory=threading.Lock)

    @property
    def options(self) -> ReadOptions:
        shared = ReadOptions(**self.shared)
        return replace(shared, by_file={x: replace(shared, **y) for x, y in self.by_file.items()})

    @property
    def problem(self) -> str:
        """The error in words that suit a page."""
        return self.error.problem if isinstance(self.error, ChoiceError) else str(self.error)

    def read(self, files: list[BytesIO], project: Project, progress: Progress) -> None:
        with self._turn:
            self._read(files, project, progress)

    def store(self, project: Project, progress: Progress) -> None:
        """Once, however often it is asked for."""
        with self._turn:
            if self._summary is None:
                if self.shared["pseudonyms"]:
                    self.secret.save(self.report)
                work = partial(_stored, self._streams, self.placing, project)
                self._summary = _done(work, len(self._streams), progress)

    def outcome(self) -> ImportSummary | None:
        """What was stored, if anything. It waits for work that is under way."""
        with self._turn:
            return self._summary

    def _read(self, files: list[BytesIO], project: Project, progress: Progress) -> None:
        options, self.read_with = self.options, None
        given = [(file.name, file.getvalue()) for file in files]
        size = sum(len(content) for _, content in given)

        def preview(**chosen: Any) -> Preview:
            work = partial(
                _preview, given, replace(self.secret.applied(options), **chosen), project
            )
            return _done(work, size, progress)

        found = preview()
        if isinstance(found.error, UnknownFormatError) and isinstance(self.identity, str):
            found = preview(format="text")  # Whatever is pasted is text.
        self._streams, self.first_streams, self.report, self.error, self.placements = found
        self.placing = {}
        if isinstance(self.error, DateOrderError):
            self.date_question = self.problem
        if self.error:
            named = (name for name in self.report.layouts if self.problem.startswith(name))
            self.file = max(named, key=len, default=self.file)
        self.read_with = options  # Last, since a click may stop this run halfway.


def _done(work: Callable[[Progress], T], size: int, progress: Progress) -> T:
    return apart(work, progress) if size > BYTES_WORTH_A_PROCESS else work(progress)


@rare_collections()
def _preview(
    given: list[tuple[str, bytes]], options: ReadOptions, project: Project, progress: Progress
) -> Preview:
    files, report = [], Report()
    for name, content in given:
        files.append(file := BytesIO(content))
        file.name = name
    try:
        streams = list(formats.read(files, options, report, progress))
    except ThreadwiseError as error:
        return Preview(b"", [], report, error, [])
    first = list(_beginning(streams))
    return Preview(pickle.dumps(streams), first, report, None, placements(project, streams))


def _beginning(streams: list[Stream]) -> Iterator[Stream]:
    """As much of the streams as holds the first messages that are no notices."""
    room = PREVIEW_ROWS
    for stream in streams:
        spoken = (n for n, message in enumerate(stream.messages) if not message.notice)
        if shown := list(islice(spoken, room)):
            yield replace(stream, messages=stream.messages[: shown[-1] + 1])
            room -= len(shown)


@rare_collections()
def _stored(
    streams: bytes, placing: Placing, project: Project, progress: Progress
) -> ImportSummary:
    return add_streams(project, pickle.loads(streams), placing=placing, progress=progress)
