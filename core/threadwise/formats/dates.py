"""Times as people and programs write them, to ISO 8601."""

import re
import unicodedata
import zoneinfo
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate_tz
from functools import cache, lru_cache
from typing import Any

from threadwise.formats.day_periods import hour_in, is_day_period
from threadwise.formats.options import DateOrder, DateOrderError
from threadwise.formats.report import Report

UNDATED = date(1970, 1, 1)  # Stands in where a log gives only the clock, to keep its gaps.

_CLOCK = re.compile(r"(?<![\d:])T?(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?")
_OTHER_CLOCK = re.compile(  # 9.05, 9 h 05, 9時05分, 9pm, 21 Uhr.
    r"(?<![\d./-])(\d\d?)(?:(?:\.| ?[h時时시] ?)(\d\d)[分분]?(?:(?:\.| min )(\d\d)(?: s\b)?)?"
    r"| ?(?:h\b|Uhr|[時时시])|(?= ?[AaPp]\.? ?[Mm]\b))(?=\D*$)"
)
_ZONE = re.compile(r"(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?\b|\b(?:Z|[A-Z]{2,4}T|UTC|MSK|MES?Z)\b")
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})([/.-]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_INVISIBLE = re.compile("[\u061c\u200e\u200f]")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = 20_000, 80_000
_UNIX_TIMES_FROM = 1e8
_LONGEST = 100  # Characters.
_PATIENCE = 50  # Worded dates that may fail before the slow parser is left alone.
_ADVICE = "Say which with --date-order day-first, month-first or year-first."


def iso(moment: datetime) -> str:
    """In UTC if the zone is known, else as it stands."""
    if moment.tzinfo is None:
        return moment.isoformat()
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def read_times(
    values: Sequence[Any], where: str, report: Report, order: DateOrder | None = None
) -> list[str | None]:
    """One file's times. They are read together, since any one may show where the day stands."""
    texts = ["" if value is None else str(value).strip() for value in values]
    # Seconds into a recording can look like a spreadsheet's days, but not all of them do.
    small = (
        int(x)
        for at, x in enumerate(texts)
        if len(x) < 8 and x.isdecimal() and (x != "0" or not at)
    )
    days = all(_SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1] for number in small)
    times = [_machine_time(text, days=days) for text in texts]
    written = {at: _regular(text) for at, text in enumerate(texts) if text and not times[at]}
    order = _date_order(written.values(), order, where, report)
    failures = 0
    unzoned = defaultdict(list)
    for position, value in written.items():
        moment, unclear_zone = _written_time(value, order, worded=failures < _PATIENCE)
        times[position] = iso(moment) if moment else None
        if moment is None:
            failures += _looks_worded(value)
            report.leave_out("times that name no full date", f"{where}: {value!r}")
        elif moment.date() == UNDATED:
            report.note(f"times without a date were put on {UNDATED}", where)
        elif ":" not in value and re.search(r"\d", _NUMERIC_DATE.sub("", value)) and is_date(value):
            report.leave_out("times of day that could not be read", f"{where}: {value!r}")
        if unclear_zone:
            unzoned[unclear_zone].append(position)
    # Among times that are in UTC, one in an unknown zone would put its message out of order.
    mixed = bool(unzoned) and any(moment and moment.endswith("Z") for moment in times)
    for zone, positions in unzoned.items():
        what = f"times in {zone}, which does not name one time zone"
        if mixed:
            report.leave_out(what, where, len(positions))
            for position in positions:
                times[position] = None
        else:
            report.note(f"{what}, were kept as they stand", where, len(positions))
    return times


def is_clock(text: str) -> bool:
    """Whether a cell is a time of day without a date."""
    text = _regular(text)
    return bool(_CLOCK.search(text)) and not re.search(r"\d|\S+ \S+ \S+ ", _CLOCK.sub("", text))


def is_date(text: str) -> bool:
    """Whether a cell is a numeric date or a Unix time, with little else."""
    found = len(text) < 40 and _NUMERIC_DATE.match(text)
    return bool(found or re.fullmatch(r"1\d{9}(\d{3}|\d{6})?(\.\d+)?", text))


def _regular(text: str) -> str:
    """With plain spaces and digits, and a colon in its clock."""
    text = " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text[:_LONGEST])).split())
    if ":" in text:
        return text
    return _OTHER_CLOCK.sub(lambda m: f"{m[1]}:{m[2] or '00'}:{m[3] or '00'}", text)


def _machine_time(text: str, *, days: bool) -> str | None:
    """ISO 8601, Unix time in any unit, or, with `days`, a spreadsheet's day number."""
    try:
        if not _NUMBER.fullmatch(text) or (len(text) == 8 and text.isdigit()):
            return iso(datetime.fromisoformat(text))
        number = float(text.replace(",", "."))
        if days and _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
            return iso(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400)))
        if len(text) == 14 and text.isdigit():
            return iso(datetime.strptime(text, "%Y%m%d%H%M%S"))
        while 1e11 < number < 1e20:
            number /= 1000
        return iso(datetime.fromtimestamp(number, UTC)) if number > _UNIX_TIMES_FROM else None
    except (ValueError, OverflowError, OSError):
        return None


def _date_order(
    values: Collection[str], stated: DateOrder | None, where: str, report: Report
) -> DateOrder:
    """The stated order, unless the file rules it out; else the one that its dates show."""
    found = ((_NUMERIC_DATE.search(value), value) for value in values)
    dates = {match.groups(): value for match, value in found if match and len(match[1]) < 3}
    day_first = next((v for (a, _, _, _), v in dates.items() if int(a) > 12), None)
    month_first = next((v for (_, _, b, _), v in dates.items() if int(b) > 12), None)
    shown: DateOrder = "month-first" if month_first else "day-first"
    if stated:
        ruled_out = bool(day_first) != bool(month_first) and _days_spanned(dates, stated) is None
        if ruled_out and stated != shown:
            report.note(f"files whose dates can only be {shown} were read so", where)
        return shown if ruled_out else stated
    if day_first and month_first:
        problem = (
            f"{where}: the date {day_first!r} has the day first, but {month_first!r} the month."
        )
        raise DateOrderError(problem, _ADVICE)
    if dates and (by_year := _days_spanned(dates, "year-first")) is not None:
        # 24-03-15 and 24-03-16 are two days running, or lie exactly a year apart.
        (_, separator, _, _), value = next(iter(dates.items()))
        usual = _days_spanned(dates, shown)
        if usual is None or by_year < usual or (by_year == usual and separator == "-"):
            problem = f"{where}: the date {value!r} may have the year first or last."
            raise DateOrderError(problem, _ADVICE)
    for (first, separator, second, _), value in () if day_first or month_first else dates.items():
        if int(first) != int(second):
            if separator != ".":
                problem = f"{where}: the date {value!r} may have the day or the month first."
                raise DateOrderError(f"{problem} No other date tells.", _ADVICE)
            what = "dates with dots were read day first"
            report.note(what, value, advice="--date-order changes that.")
            break
    return shown


def _days_spanned(dates: Collection[tuple[str, ...]], order: DateOrder) -> int | None:
    """From the first date to the last; None if one is impossible in this order."""
    try:
        days = [_numeric_date(first, second, third, order) for first, _, second, third in dates]
    except ValueError:
        return None
    return (max(days) - min(days)).days if days else 0


def _written_time(
    value: str, order: DateOrder, *, worded: bool
) -> tuple[datetime | None, str | None]:
    """The moment, and the name of its zone if that leaves the offset open."""
    clock = _CLOCK.search(value, max(value.find(":") - 3, 0))
    before, after = (value[: clock.start()], value[clock.end() :]) if clock else (value, "")
    period, zone = "", None
    if clock and (after or not before.rstrip(" ,")[-1:].isdigit()):
        if zone := _ZONE.search(after):
            after = after.replace(zone[0], " ", 1)
        period, before, after = _day_period(before, after)
    rest = f"{before} {after}"
    day: date | None
    try:
        if numeric := _NUMERIC_DATE.search(rest):
            day = _numeric_date(numeric[1], numeric[3], numeric[4], order)
        elif clock and not rest.strip():
            day = UNDATED
        else:
            day = worded_date(rest) if worded and _looks_worded(rest) else None
        if day is None:
            return None, None
        hour, minute, second = map(int, clock.groups("0")) if clock else (0, 0, 0)
        hour = hour_in(period, hour) if period and hour <= 12 else hour
        offset = _zone(zone[0].strip()) if zone else None
        moment = datetime.combine(day, time(hour, minute, second), offset)
        if offset:
            iso(moment)  # May overflow.
    except (ValueError, OverflowError):
        return None, None
    return moment, zone[0] if zone and offset is None else None


def _day_period(before: str, after: str) -> tuple[str, str, str]:
    """The words for the part of the day on either side of a clock, and the rest of the sides."""
    words = re.split(r"[\d,()\[\]]", after, maxsplit=1)[0].split()
    for size in range(len(words), 0, -1):
        if is_day_period(period := " ".join(words[:size])):
            return period, before, after.replace(period, "", 1)
    words = re.split(r"[\d,،日]", before)[-1].strip(" .").split()
    for size in range(len(words), 0, -1):
        if is_day_period(period := " ".join(words[-size:])):
            return period, before[: before.rindex(period)], after
    return "", before, after


def _numeric_date(first: str, second: str, third: str, order: DateOrder) -> date:
    if len(first) == 4 or order == "year-first":
        year, month, day = int(first), int(second), int(third)
    elif order == "day-first":
        year, month, day = int(third), int(second), int(first)
    else:
        year, month, day = int(third), int(first), int(second)
    return date(year + (0 if year > 99 else 1900 if year > 68 else 2000), month, day)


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
    """None for a name such as IST, which India, Ireland and Israel share.

    The North American names mean what they mean in mail (RFC 5322).
    """
    if (in_mail := parsedate_tz(f"1 Jan 2000 00:00 {name}")) and name.isalpha() and in_mail[9]:
        return timezone(timedelta(seconds=in_mail[9]))
    if name in ("Z", "UTC", "GMT"):
        return UTC
    if name.isalpha() and len(_offsets_by_name()[name]) > 1:
        return None
    import dateparser

    moment = dateparser.parse(f"2000-01-01 00:00 {name}", languages=["en"])
    return moment.tzinfo if moment else None


@cache
def _offsets_by_name() -> defaultdict[str | None, set[timedelta | None]]:
    offsets = defaultdict(set)
    for zone in map(zoneinfo.ZoneInfo, zoneinfo.available_timezones()):
        for winter_or_summer in (datetime(2024, 1, 1), datetime(2024, 7, 1)):
            offsets[zone.tzname(winter_or_summer)].add(zone.utcoffset(winter_or_summer))
    return offsets
