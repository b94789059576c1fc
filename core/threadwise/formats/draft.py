"""What a reader hands over: posts as the export has them, which `assemble` then puts right."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from threadwise.domain.stream import Annotation
from threadwise.errors import InputError
from threadwise.formats.dates import read_times
from threadwise.formats.options import ReadOptions
from threadwise.formats.report import Report
from threadwise.formats.source import Source
from threadwise.progress import Progress, silent


@dataclass(slots=True)
class DraftPost:
    text: str
    author: str | None = None
    time: Any = None  # In any spelling that `dates.read_times` knows.
    id: str | None = None
    parents: tuple[str, ...] | None = None
    notice: bool = False
    extra: dict[str, Any] = field(default_factory=dict)
    by: dict[str, Annotation] = field(default_factory=dict)
    settled: bool = False  # The time is in ISO 8601 by now.


@dataclass(slots=True)
class Draft:
    id: str
    posts: list[DraftPost] = field(default_factory=list)
    title: str | None = None
    in_order: bool = False  # The file's order is the posting order, whatever the times say.
    named_after_file: bool = False


@dataclass
class ReadContext:
    """One read: its options, and what the readers learn on the way."""

    options: ReadOptions
    report: Report
    progress: Progress = silent
    aliases: dict[str, str] = field(default_factory=dict)  # Other names of people, for pseudonyms.

    def fail(self, error: InputError) -> None:
        """Stop at a bad stream, unless the caller wants the good ones."""
        if not self.options.skip_bad:
            raise error
        self.report.skipped.append(str(error))

    def settle_times(self, posts: list[DraftPost], where: object) -> None:
        """Put times in ISO 8601. Readers of hand-written dates call this for each file."""
        posts = [post for post in posts if not post.settled]
        written = [post.time for post in posts]
        times = read_times(written, str(where), self.report, self.options.date_order)
        for post, time in zip(posts, times, strict=True):
            post.time, post.settled = time, True


class Accounts:
    """One name an account, so that namesakes stay apart and a renamed person stays one."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._bearers: Counter[str] = Counter()

    def name(self, account: Any, name: str | None) -> str | None:
        key = as_id(account)
        if key is None:
            return name
        if key not in self._names:
            name = (name or key).strip()
            self._bearers[name] += 1
            self._names[key] = numbered(name, self._bearers[name])
        return self._names[key]


def numbered(name: str, occurrence: int) -> str:
    return name if occurrence == 1 else f"{name} ({occurrence})"


def as_id(value: Any) -> str | None:
    """An id as text, whether the file holds 12, 12.0 or "12"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).strip() or None


def reply_to(parent: Any) -> tuple[str, ...] | None:
    """The parent that an export names; where it names none, the parent is unknown."""
    key = as_id(parent)
    return None if key is None else (key,)


def named_after(source: Source, posts: list[DraftPost]) -> Draft:
    """A log that is one stream, and has no name but its file's."""
    return Draft(source.name.stem, posts, in_order=True, named_after_file=True)
