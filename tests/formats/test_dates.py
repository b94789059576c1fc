from datetime import datetime

import pytest
from babel.dates import format_datetime

from threadwise.errors import InputError
from threadwise.formats import DateOrderError
from threadwise.formats.dates import read_times


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-01-31 21:30", "2024-01-31T21:30:00"),
        ("2024-01-31T22:30:00+01:00", "2024-01-31T21:30:00Z"),
        ("2024-01-31 21:30:00 UTC", "2024-01-31T21:30:00Z"),
        ("2024-01-31 16:30:00 EST", "2024-01-31T21:30:00Z"),
        ("Wed Jan 31 21:30:00 +0000 2024", "2024-01-31T21:30:00Z"),
        ("Wed, 31 Jan 2024 13:30:00 -0800", "2024-01-31T21:30:00Z"),
        (1706736600, "2024-01-31T21:30:00Z"),
        ("1706736600000", "2024-01-31T21:30:00Z"),
        ("45322.8958333", "2024-01-31T21:30:00"),
        ("1/31/24, 9:30\u202fPM", "2024-01-31T21:30:00"),
        ("31/01/2024, 09:30 p.\xa0m.", "2024-01-31T21:30:00"),
        ("31/01/2024 12:30 am", "2024-01-31T00:30:00"),
        ("31.1.2024 21.30", "2024-01-31T21:30:00"),
        ("31.01.24, 21.30.05", "2024-01-31T21:30:05"),
        ("2024/1/31 下午9:30", "2024-01-31T21:30:00"),
        ("31-Jan-24 09:30 PM", "2024-01-31T21:30:00"),
        ("January 31, 2024 at 9:30 pm", "2024-01-31T21:30:00"),
        ("Mittwoch, 31. Januar 2024, 21:30", "2024-01-31T21:30:00"),
    ],
)
def test_spellings(written, expected, report):
    assert read_times([written], "f", report) == [expected]
    assert not report.left_out


def test_no_date_is_made_up(report):
    assert (
        read_times(["yesterday", "2 days ago", "31/31/2024", None], "f", report, "day-first")
        == [None] * 4
    )
    assert [remark.count for remark in report.left_out.values()] == [3]


def test_one_date_settles_the_order_of_the_others(report):
    assert read_times(["01/02/2024", "01/13/2024"], "f", report)[0] == "2024-01-02T00:00:00"


def test_an_unclear_order_is_asked_for(report):
    with pytest.raises(DateOrderError, match=r"01/02/2024.*--date-order"):
        read_times(["01/02/2024"], "f", report)
    assert read_times(["01/02/2024"], "f", report, "day-first") == ["2024-02-01T00:00:00"]
    with pytest.raises(InputError, match=r"13/01/2024.*01/13/2024"):
        read_times(["13/01/2024", "01/13/2024"], "f", report)


@pytest.mark.parametrize(
    "locale", ["de", "pt", "es", "ar", "tr", "zh_TW", "ko", "ja", "hi", "ru", "vi", "fi", "id"]
)
@pytest.mark.parametrize("pattern", ["h:mm B", "a h:mm"])
def test_every_hour_with_its_languages_words(locale, pattern, report):
    moments = [datetime(2024, 1, 31, hour, 30) for hour in range(24)]
    written = [format_datetime(x, f"dd/MM/y {pattern}", locale=locale) for x in moments]
    assert read_times(written, "f", report) == [moment.isoformat() for moment in moments]


def test_a_stated_order_gives_way_where_the_dates_rule_it_out(report):
    assert read_times(["01/13/2024"], "f", report, "day-first") == ["2024-01-13T00:00:00"]


def test_a_zone_that_several_countries_share_is_not_guessed(report):
    assert read_times(["2024-03-14 09:05 IST"], "f", report) == ["2024-03-14T09:05:00"]
    assert read_times(["2024-03-14 09:05 CET"], "f", report) == ["2024-03-14T08:05:00Z"]


def test_seconds_are_no_spreadsheet_days_and_an_unread_clock_is_counted(report):
    assert read_times(["0", "25000"], "f", report) == [None, None]
    assert read_times(["15/04/2024 2130"], "f", report) == ["2024-04-15T00:00:00"]
    assert "times of day that could not be read" in report.left_out
