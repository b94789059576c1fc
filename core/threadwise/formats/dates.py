"""Times as people and programs write them, to ISO 8601."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from threadwise.errors import InputError
from threadwise.formats.options import DateOrder, DateOrderError
from threadwise.formats.report import Report

UNDATED = date(1970, 1, 1)  # Stands in where a log gives only the clock, to keep its gaps.

_MORNING, _AFTERNOON = r"a\.? ?m\.?|vorm\.|上午|午前|오전", r"p\.? ?m\.?|nachm\.|下午|午後|오후"
_HALF = f"{_MORNING}|{_AFTERNOON}"
_CLOCK = re.compile(
    rf"(?:(?P<before>{_HALF}) ?)?(?<![\d:])T?(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>{_HALF})?"
    r" ?(?P<zone>(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|(?-i:Z|[A-Z]{2,3}T|UTC)\b)?",
    re.IGNORECASE,
)
_DOTTED_CLOCK = re.compile(r"(\d\.?,? (?:\w+ )?\d\d?)[.h](\d\d)(?:\.(\d\d))?(?=\D*$)")
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})([/.-]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_PATIENCE = 50  # Worded dates that may fail before the slow parser is left alone.


def iso(moment: datetime) -> str:
    """In UTC if the zone is known, else as it stands."""
    if moment.tzinfo is None:
        return moment.isoformat()
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def read_times(
    values: Sequence[Any], where: str, report: Report, order: DateOrder | None = None
) -> list[str | None]:
    """One file's times. They are read together, since any one may show where the day stands."""
    times = [_machine_time(value) for value in values]
    written = {
        position: " ".join(unicodedata.normalize("NFKC", str(value)).split())
        for position, value in enumerate(values)
        if times[position] is None and value not in (None, "")
    }
    order = order or _date_order(list(written.values()), where, report)
    failures = 0
    for position, value in written.items():
        times[position] = moment = _written_time(value, order, worded=failures < _PATIENCE)
        if moment and moment.startswith(str(UNDATED)):
            report.note(f"times without a date were put on {UNDATED}", where)
        elif moment is None:
            failures += _looks_worded(value)
            report.leave_out("times that name no full date", f"{where}: {value!r}")
    return times


def _machine_time(value: Any) -> str | None:
    """ISO 8601, Unix time in any unit, or a spreadsheet's day number."""
    text = str(value).strip()
    try:
        if not _NUMBER.fullmatch(text) or (len(text) == 8 and text.isdigit()):
            return iso(datetime.fromisoformat(text))
        number = float(text.replace(",", "."))
        if 20_000 < number < 80_000:
            return iso(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400)))
        if len(text) == 14 and text.isdigit():
            return iso(datetime.strptime(text, "%Y%m%d%H%M%S"))
        while 1e11 < number < 1e20:
            number /= 1000
        return iso(datetime.fromtimestamp(number, UTC)) if number > 1e8 else None
    except (ValueError, OverflowError, OSError):
        return None


def _date_order(values: list[str], where: str, report: Report) -> DateOrder:
    dates = {
        match.groups(): value
        for value in values
        if (match := _NUMERIC_DATE.search(value)) and len(match[1]) < 3
    }
    day_first = next((v for (a, _, _, _), v in dates.items() if int(a) > 12), None)
    month_first = next((v for (_, _, b, _), v in dates.items() if int(b) > 12), None)
    if day_first and month_first:
        raise InputError(
            f"{where}: the date {day_first!r} has the day first, but {month_first!r} the month. "
            "Mend one, or say which is meant with --date-order."
        )
    if day_first or month_first:
        return "day-first" if day_first else "month-first"
    for (first, separator, second, _), value in dates.items():
        if int(first) != int(second):
            if separator != ".":
                raise DateOrderError(where, value)
            report.note("dates with dots were read day first; --date-order changes that", value)
            break
    return "day-first"


def _written_time(value: str, order: DateOrder, *, worded: bool) -> str | None:
    if ":" not in value:
        value = _DOTTED_CLOCK.sub(lambda m: f"{m[1]}:{m[2]}:{m[3] or '00'}", value)
    clock = _CLOCK.search(value, max(value.find(":") - 10, 0))
    rest = f"{value[: clock.start()]} {value[clock.end() :]}" if clock else value
    day: date | None
    try:
        if numeric := _NUMERIC_DATE.search(rest):
            day = _numeric_date(numeric[1], numeric[3], numeric[4], order)
        elif clock and not rest.strip():
            day = UNDATED
        else:
            day = worded_date(rest) if worded and _looks_worded(rest) else None
        return iso(datetime.combine(day, _time_of(clock) if clock else time())) if day else None
    except (ValueError, OverflowError):
        return None


def _numeric_date(first: str, second: str, third: str, order: DateOrder) -> date:
    if len(first) == 4 or order == "year-first":
        year, month, day = int(first), int(second), int(third)
    elif order == "day-first":
        year, month, day = int(third), int(second), int(first)
    else:
        year, month, day = int(third), int(first), int(second)
    return date(year + (0 if year > 99 else 1900 if year > 68 else 2000), month, day)


def _time_of(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if (half := clock["half"] or clock["before"]) and hour <= 12:
        hour = hour % 12 + (12 if re.fullmatch(_AFTERNOON, half, re.IGNORECASE) else 0)
    zone = _zone(clock["zone"]) if clock["zone"] else None
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)


def _looks_worded(value: str) -> bool:
    """Whether there are numbers for a day and a year, which "2 days ago" lacks."""
    return len(value) < 80 and len(re.findall(r"\d+", _CLOCK.sub("", value))) in (2, 3)


@lru_cache(maxsize=20_000)
def worded_date(words: str) -> date | None:
    """A date such as "Thursday, 17 October 2024", in any language."""
    import dateparser

    settings: Any = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    moment = dateparser.parse(words.strip(" ,"), settings=settings)
    return moment.date() if moment else None


@lru_cache(maxsize=100)
def _zone(name: str) -> tzinfo | None:
    import dateparser

    moment = dateparser.parse(f"2000-01-01 00:00 {name}", languages=["en"])
    return moment.tzinfo if moment else None
