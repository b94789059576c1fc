"""What a read took in, and what it left out or decided, and why."""

from collections import Counter
from dataclasses import dataclass, field

from threadwise.domain.stream import Stream
from threadwise.words import counted


@dataclass(slots=True)
class Remark:
    """How often something happened, and the first place."""

    example: str
    count: int = 0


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
    columns: list[str] = field(default_factory=list)  # Of the first table.
    mapping: dict[str, str] = field(default_factory=dict)  # Field to column, in that table.

    def leave_out(self, what: str, example: str = "", count: int = 1) -> None:
        self.left_out.setdefault(what, Remark(example)).count += count

    def note(self, what: str, example: str = "", count: int = 1) -> None:
        self.notes.setdefault(what, Remark(example)).count += count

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

    @property
    def remarks(self) -> list[str]:
        """One line for each kind of thing that was left out or decided."""
        return [
            f"{kind}: {what} ({remark.count:,}{remark.example and '; '}{remark.example:.200})."
            for kind, remarks in (("Left out", self.left_out), ("Note", self.notes))
            for what, remark in remarks.items()
        ] + [f"Skipped: {error}" for error in self.skipped]
