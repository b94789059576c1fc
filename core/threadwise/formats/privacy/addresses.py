"""Finding what reaches a person: mail addresses, handles, profiles and phone numbers."""

import re
from collections.abc import Iterator

from threadwise.formats.privacy.words import is_ordinary

_HOST = r"[\w-]+(?:\.[\w-]+)+"
_NETWORKS = r"(?:twitter|x|facebook|instagram)\.com|t\.me|wa\.me|youtube\.com/c|keybase\.io"
_ADDRESS = re.compile(
    rf"""
      (?<![\w.+~=-]) (?P<mail> [\w.+~=-]{{1,64}} (?:
          (?:@|%40) (?:[\w-]+(?:[.:/]+[\w-]+)+ | (?=\ \)))              # Mail, and IRC's hosts.
        | \ at\ {_HOST} (?=>|\ \(|\ wrote)                              # As pipermail has it.
        | (?:\ ?[\[({{](?i:at|a)[\])}}]\ ? | \ AT\ | _at_ | \ @\ (?=[a-z]))
          [\w-]+ (?:(?:\.|\ DOT\ |\ ?[\[({{](?i:dot|\.)[\])}}]\ ?)[A-Za-z][\w-]*)+ ))
    | (?<![\w.+-]) (?P<spelt> [\w.+-]{{1,64}} \ at\ (?:[\w-]+(?:\.|\ dot\ ))+ [a-z]{{2,}}\b )
    | (?<![\w+./-]) (?P<phone>
          \+\d{{1,3}} (?:[\ ()-]{{0,2}}\d){{7,13}}
        | (?!\d\d[./-]\d\d[./-](?:\d\d)?\d\d\b(?![./-])) \(?00?[1-9] (?:[\ ()./-]{{0,2}}\d){{7,11}}
        | (?:\([2-9]\d\d\)\ ?|[2-9]\d\d[\ .-]) \d{{3}}[\ .-]\d{{4}}
        | 1[3-9]\d [\ -]\d{{4}}[\ -]\d{{4}} ) (?![\w:]|[.-]\d)
    | \b(?i:call|ring|phone|tel|telefon|mobile|cell|whatsapp)\b
          (?:\W{{1,2}}(?:me|us|on|at|is|number)\b){{0,3}} \W{{1,3}}
          (?P<called> \d (?:[\ -]?\d){{6,11}} ) (?![\w:]|[.-]\d)
    | (?: (?<![\w/`])(?:@|/?u/) | /[~@] | \\Users\\ | linkedin\.com/in/ | \b(?:{_NETWORKS})/
        | /(?:u|users?|people|profiles?|members?|home|Users)/(?:\d+/)?
        | git(?:hub|lab)\.com/(?=[\w-]+/?(?![\w/-]))
      ) (?P<handle> \w[\w-]+ )
    """,
    re.VERBOSE,
)
_NOT_A_MENTION = re.compile(r"[(/]|\.\w")  # What follows a decorator or a package's scope.
_NOT_HANDLES = {
    *("all", "here", "channel", "everyone", "param", "return", "override", "property"),
    *("user", "username", "public", "shared", "default", "index", "me"),
}


def addresses(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """Each one's start and end, its usual spelling, and whether it is a mail address."""
    for match in _ADDRESS.finditer(text):
        kind = str(match.lastgroup)
        name = match[kind].lower()
        if kind == "spelt" and is_ordinary(name.partition(" ")[0]):  # "Look at example.org."
            continue
        is_code = match[0].startswith("@") and _NOT_A_MENTION.match(text, match.end())
        if name not in _NOT_HANDLES and not is_code:
            usual = name.replace(" at ", "@").replace(" dot ", ".")
            yield *match.span(kind), usual, kind in ("mail", "spelt")
