"""What has been handed to the import form, the choices about it, and its latest reading."""

from dataclasses import dataclass, field, replace
from typing import IO, Any

from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.errors import ThreadwiseError
from threadwise.formats import DateOrderError, ReadOptions, Report
from threadwise.formats.options import ChoiceError, UnknownFormatError
from threadwise.progress import Progress
from threadwise.store.imports import Placement, placements
from threadwise.store.project import Project
from threadwise.store.pseudonyms import Secret

Choices = dict[str, Any]
"""Values for some fields of `ReadOptions`."""


@dataclass
class Upload:
    identity: object  # Changes whenever the files do. For pasted text, it is that text.
    secret: Secret
    shared: Choices = field(default_factory=dict)
    by_file: dict[str, Choices] = field(default_factory=dict)
    file: str | None = None  # Whose choices are on show.
    date_question: str | None = None  # It stays once answered, so that the answer can change.
    read_with: ReadOptions | None = None
    streams: list[Stream] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    error: ThreadwiseError | None = None
    placements: list[Placement] = field(default_factory=list)
    placing: dict[str, str | None] = field(default_factory=dict)  # Where the user disagrees.

    @property
    def options(self) -> ReadOptions:
        shared = ReadOptions(**self.shared)
        return replace(shared, by_file={x: replace(shared, **y) for x, y in self.by_file.items()})

    @property
    def problem(self) -> str:
        """The error in words that suit a page."""
        return self.error.problem if isinstance(self.error, ChoiceError) else str(self.error)

    def read(self, files: list[IO[bytes]], project: Project, progress: Progress) -> None:
        options, self.read_with = self.options, None
        self._read(files, self.secret.applied(options), progress)
        if isinstance(self.error, UnknownFormatError) and isinstance(self.identity, str):
            # Whatever is pasted is text.
            self._read(files, replace(self.secret.applied(options), format="text"), progress)
        if isinstance(self.error, DateOrderError):
            self.date_question = self.problem
        if self.error:
            named = (name for name in self.report.layouts if self.problem.startswith(name))
            self.file = max(named, key=len, default=self.file)
        self.placements, self.placing = placements(project, self.streams), {}
        self.read_with = options  # Last, since a click may stop this run halfway.

    def _read(self, files: list[IO[bytes]], options: ReadOptions, progress: Progress) -> None:
        self.streams, self.report, self.error = [], Report(), None
        for file in files:
            file.seek(0)
        try:
            self.streams = list(formats.read(files, options, self.report, progress))
        except ThreadwiseError as error:
            self.error = error
