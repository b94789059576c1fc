"""What the text logs of chats share: continuation lines, and clocks without a date."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.dates import UNDATED, iso
from threadwise.formats.draft import ReadContext
from threadwise.formats.source import Source

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?([01]\d)[-_./]?([0-3]\d)(?!\d)")
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d))?[.\d]*\s?([AP]M)?", re.IGNORECASE)
_HALF_DAY = timedelta(hours=12)


def gathered(
    source: Source, start_of: Callable[[str], re.Match[str] | None], context: ReadContext
) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each message's first line as `start_of` matches it, and the lines that continue it."""
    first: re.Match[str] | None = None
    more: list[str] = []
    length = 0
    for number, line in enumerate(source.lines(), 1):
        if start := start_of(line):
            if first:
                yield first, more
            first, more, length = start, [], 0
        elif first:
            more.append(line)
            if (length := length + len(line) + 1) > limits.MESSAGE_LENGTH:
                raise InputError(
                    f"{source}, line {number}: a message is over the limit of "
                    f"{limits.MESSAGE_LENGTH:,} characters."
                )
        elif line.strip():
            context.report.leave_out("lines above the first message", f"{source}: {line[:40]!r}")
    if first:
        yield first, more


class DayClock:
    """Dates a log's clock times: from its name or its lines, and on past each midnight."""

    def __init__(self, source: Source, context: ReadContext) -> None:
        self._source, self._context = source, context
        self._start = datetime.combine(UNDATED, time())
        self._dated = False
        self._previous = timedelta()
        self._twelve_hours = True  # Until an hour shows otherwise.
        for year, month, day in _DATE_IN_NAME.findall("/".join(source.name.parts[-4:])):
            with suppress(ValueError):
                self.set_day(date(int(year), int(month), int(day)))

    def set_day(self, day: date) -> None:
        self._start, self._previous = datetime.combine(day, time()), timedelta()
        self._dated = True

    def at(self, clock: str, day: str | None = None) -> str | None:
        if day:
            return f"{day} {clock}"
        if not (match := _CLOCK.match(clock)):
            return None
        if not self._dated:
            self._context.report.note(f"logs without a date start on {UNDATED}", str(self._source))
            self._dated = True
        hour, half = int(match[1]), (match[4] or "").upper()
        hour = hour % 12 + 12 * (half == "PM") if half else hour
        self._twelve_hours = self._twelve_hours and 0 < hour <= 12 and not half
        elapsed = timedelta(hours=hour, minutes=int(match[2]), seconds=int(match[3] or 0))
        if self._previous - elapsed > _HALF_DAY / 2:  # A small step back is a replayed line.
            self._start += _HALF_DAY if self._twelve_hours else 2 * _HALF_DAY
        self._previous = elapsed
        return iso(self._start + elapsed)
