"""A title that names the problem."""

import re
from collections.abc import Iterable

from threadwise.solutions.terms import terms

TITLE_LENGTH = 120
TELLING_TERMS = 4  # A sentence with this many says what it is about.
# A mailing list's tag, a mail address, a pseudonym or a phone number.
_ASIDE = re.compile(
    r"\A\s*\[[\w.-]+]|[\w.+-]{1,64}@[\w-]+\.[a-z]\S+|\buser[0-9a-f]+\b|\d{2,5}[ /-]\d[\d /-]{5,}"
)
_PREAMBLE = re.compile(
    r"\A(?:[#>*\s-]+|@\S+\s|(?:hi|hello|hey|dear|greetings|good \w+)\b(?: \w+){0,2}\s?[,.!:]+"
    r"|(?:hi|hey)\s|(?:so+|ok|okay|well|also|quick question|question)[,.:]+\s)+",
    re.IGNORECASE,
)
_SAYS_NOTHING = frozenset(
    terms(
        """about advice again all also anybody anyone ask beginner both bug code curious error
        everyone experience fix following folks get getting got guys having hello help here hey hi
        idea issue just know like little ll need new newbie no noob not please problem question
        quick re really right same see seem seen similar simple some someone something strange
        stupid subject sure thanks thing too trouble try untitled urgent us ve very want way weird
        wonder work wrong"""
    )
)


def title_of(subject: str | None, sentences: Iterable[str]) -> str:
    """The thread's subject if it says anything, else the first sentence that says enough."""
    if subject and telling_terms(subject):
        return subject
    lines = (_PREAMBLE.sub("", _without_addresses(text[: 4 * TITLE_LENGTH])) for text in sentences)
    best = max(lines, key=lambda line: min(telling_terms(line), TELLING_TERMS), default="")
    return _shortened(_capitalised(best.rstrip(":"))) or subject or ""


def telling_terms(text: str) -> int:
    """How many of its words could tell one problem from another."""
    return len(set(terms(_ASIDE.sub("", text))) - _SAYS_NOTHING)


def _capitalised(line: str) -> str:
    """Only a word such as "the" changes, since `npm` and `iPhone` must not."""
    first, space, rest = line.partition(" ")
    return line if terms(first) or not first.islower() else first.capitalize() + space + rest


def _without_addresses(text: str) -> str:
    return " ".join(re.sub(r"\(?\bhttps?://[^\s`]+", "…", text).split())


def _shortened(line: str) -> str:
    return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
