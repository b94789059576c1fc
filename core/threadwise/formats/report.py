"""What a read took in, and what it left out or decided, and why."""

from collections import Counter
from dataclasses import dataclass, field

from threadwise.domain.stream import Stream
from threadwise.words import counted


@dataclass(slots=True)
class Remark:
    """How often something happened, and the first place."""

    example: str
    advice: str = ""  # The flag that changes it, which only commands show.
    count: int = 0


@dataclass
class FileLayout:
    """How a file was read, and what else could be chosen. Filled in as far as the read came."""

    encoding: str | None = None
    separator: str | None = None
    sheets: list[str] = field(default_factory=list)  # Or, in JSON, the paths of its lists.
    sheet: str | None = None
    header_row: int | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)  # With their first cells.
    mapping: dict[str, str] = field(default_factory=dict)  # Field to column.


@dataclass
class Report:
    """Filled in as the streams are read, so it is complete after the last one."""

    files: Counter[str] = field(default_factory=Counter)  # By the format's title.
    streams: int = 0
    messages: int = 0  # Without notices.
    notices: int = 0
    links: int = 0
    left_out: dict[str, Remark] = field(default_factory=dict)
    notes: dict[str, Remark] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # The errors that `skip_bad` passed over.
    layouts: dict[str, FileLayout] = field(default_factory=dict)  # Of tables and logs, by name.
    private: int = 0  # Private messages in an export, whether or not they were read.
    likely_names: Counter[str] = field(default_factory=Counter)  # That pseudonyms left standing.
    known_names: dict[str, str] = field(default_factory=dict)  # For the next read's options.

    def leave_out(self, what: str, example: str = "", count: int = 1, advice: str = "") -> None:
        self.left_out.setdefault(what, Remark(example, advice)).count += count

    def note(self, what: str, example: str = "", count: int = 1, advice: str = "") -> None:
        self.notes.setdefault(what, Remark(example, advice)).count += count

    def layout(self, file: object) -> FileLayout:
        return self.layouts.setdefault(str(file), FileLayout())

    def count(self, stream: Stream) -> None:
        notices = sum(message.notice for message in stream.messages)
        self.streams += 1
        self.notices += notices
        self.messages += len(stream.messages) - notices
        self.links += sum(len(message.parents or ()) for message in stream.messages)

    @property
    def headline(self) -> str:
        files = ", ".join(f"{counted(n, 'file')} ({title})" for title, n in self.files.items())
        return (
            f"Read {counted(self.messages, 'message')}, {counted(self.notices, 'notice')} and "
            f"{counted(self.links, 'reply link')} in {counted(self.streams, 'stream')} "
            f"from {files}."
        )

    def remarks(self, *, advice: bool = True) -> list[str]:
        """One line for each kind of thing that was left out or decided."""
        return [
            f"{kind}: {what} ({remark.count:,}{remark.example and '; '}{remark.example:.200})."
            + (f" {remark.advice}" if advice and remark.advice else "")
            for kind, remarks in (("Left out", self.left_out), ("Note", self.notes))
            for what, remark in remarks.items()
        ] + [f"Skipped: {error}" for error in self.skipped]
