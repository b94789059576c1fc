"""What a reader hands over: posts as the export has them, which `assemble` then puts right."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Annotation, Span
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
    codes: Mapping[Item, Answer] = field(default_factory=dict)
    sentences: tuple[Span, ...] | None = None  # With these, the text is final.
    reference: Annotation | None = None  # Where `parents` are a model's.
    private: bool = False
    settled: bool = False  # The time is in ISO 8601 by now.


@dataclass(slots=True)
class Draft:
    id: str
    posts: list[DraftPost] = field(default_factory=list)
    title: str | None = None
    in_order: bool = False  # The file's order is the posting order, whatever the times say.
    named_after_file: bool = False
    source_id: str | None = None  # What the export calls it for good, where `id` is only a name.
    accounts: Mapping[str, str] = field(default_factory=dict)  # As `Accounts.by_name`.
    private: bool = False


@dataclass
class ReadContext:
    """One read: its options, and what the readers learn on the way."""

    options: ReadOptions
    report: Report
    progress: Progress = silent
    aliases: dict[str, str] = field(default_factory=dict)  # Other names of people, for pseudonyms.
    # By header, so that one table's columns need not be chosen again for others like it.
    choices: dict[tuple[str, ...], ReadOptions] = field(default_factory=dict)

    def fail(self, error: InputError) -> None:
        """Stop at a bad stream, unless the caller wants the good ones."""
        if not self.options.skip_bad:
            raise error
        self.report.skipped.append(str(error))

    def settle_times(self, posts: list[DraftPost], source: Source) -> None:
        """Put times in ISO 8601. Readers of hand-written dates call this for each file."""
        posts = [post for post in posts if not post.settled]
        written = [post.time for post in posts]
        times = read_times(written, str(source), self.report, source.options.date_order)
        for post, time in zip(posts, times, strict=True):
            post.time, post.settled = time, True


class Accounts:
    """One name an account, so that namesakes stay apart and a renamed person stays one."""

    def __init__(self, context: ReadContext) -> None:
        self._aliases = context.aliases
        self._names: dict[str, str] = {}
        self._bearers: Counter[str] = Counter()
        self.by_name: dict[str, str] = {}  # It grows as more are met.

    def name(self, account: str | None, *names: str | None) -> str | None:
        """The first name that an account was seen with. The others are kept for pseudonyms."""
        given = [name.strip() for name in names if name and name.strip()]
        if not given:
            return account and self._names.get(account, account)
        if account and account not in self._names:
            self._bearers[given[0]] += 1
            self._names[account] = numbered(given[0], self._bearers[given[0]])
            self.by_name[self._names[account]] = account
        shown = self._names[account] if account else given[0]
        for name in given:
            self._aliases.setdefault(name, shown)
        return shown


def numbered(name: str, occurrence: int) -> str:
    return name if occurrence == 1 else f"{name} ({occurrence})"


def reply_to(parent: str | None) -> tuple[str, ...] | None:
    """The parent that an export names; where it names none, the parent is unknown."""
    return (parent,) if parent else None


def marks(
    *,
    thread: str | None = None,
    url: str | None = None,
    bot: object = None,
    accepted: object = None,
) -> dict[str, Any]:
    """A post's `extra`. A `thread` is its first post's id; a topic of many has another name."""
    stated: dict[str, Any] = {"thread": thread} if thread else {}
    if url and url.startswith(("https://", "http://")):
        stated["url"] = url
    if bot:
        stated["bot"] = True
    if accepted:
        stated["accepted"] = True
    return stated


def paragraphs(*parts: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(str.strip, parts)))


def named_after(source: Source, posts: list[DraftPost]) -> Draft:
    """A log that is one stream, and has no name but its file's."""
    return Draft(source.name.stem, posts, in_order=True, named_after_file=True)
