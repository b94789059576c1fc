"""The words that make a twelve-hour clock morning or evening, from Unicode CLDR."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

Hours = tuple[float, float]
"""Where a part of the day begins and ends. A night ends before it begins."""

_HALVES: dict[str, Hours] = {"am": (0, 12), "pm": (12, 24)}


@lru_cache(maxsize=1000)
def is_day_period(words: str) -> bool:
    return bool(_meanings(_key(words)))


@lru_cache(maxsize=1000)
def hour_in(words: str, hour: int) -> int:
    """The hour of 24 that "7 abends" means: the one nearer to that part of the day."""
    meanings = _meanings(_key(words))

    def distance(hour: int) -> tuple[int, float]:
        middle = hour + 0.5
        misses = [
            min((start - middle) % 24, (middle - end) % 24)
            for start, end in meanings
            if (middle - start) % 24 >= (end - start) % 24
        ]
        return len(misses), sum(misses)

    return min(hour % 12, hour % 12 + 12, key=distance)


def _key(words: str) -> str:
    return re.sub(r"[\s.'’]", "", unicodedata.normalize("NFKC", words))


def _meanings(key: str) -> list[Hours]:
    if key.lower() in _HALVES:  # Most files need no more, and loading all languages takes a second.
        return [_HALVES[key.lower()]]
    # Letter case comes first: "ÖÖ" is Turkish for morning, and "öö" Estonian for night.
    return (_all_languages().get(key) or _all_languages().get(key.lower(), [])) if key else []


@cache
def _all_languages() -> dict[str, list[Hours]]:
    from babel import Locale, localedata

    meanings: defaultdict[str, list[Hours]] = defaultdict(list)
    # Languages and their scripts. Countries add only other dots and spaces.
    names = (
        x for x in localedata.locale_identifiers() if re.fullmatch(r"[a-z]+(_[A-Z][a-z]+)?", x)
    )
    for locale in map(Locale.parse, names):
        hours = _HALVES | {
            period: (
                rule.get("from", rule.get("at")) / 3600,
                rule.get("before", rule.get("at")) / 3600,
            )
            for period, (rule, *_) in Locale(locale.language).day_period_rules.get(None, {}).items()
        }
        votes = 1 if hours == _HALVES else 3  # CLDR has rules for the widely used languages.
        for widths in locale.day_periods.values():
            for period, word in {*widths["abbreviated"].items(), *widths["wide"].items()}:
                meanings[_key(word)] += [hours[period]] * votes if period in hours else []
    return dict(meanings)
