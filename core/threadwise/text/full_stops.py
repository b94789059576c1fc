"""Where sentences begin in a passage of technical prose.

sentencex decides. It reads a copy of the same length in which the marks that would mislead it are
painted over: dots inside names and addresses, list numbers, and quotation marks that open nothing.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from sentencex import get_sentence_boundaries

WINDOW = 4000  # Characters at a time, since sentencex takes quadratic time on some scripts.

_OPENER = r"(?:I|It|The|This|That|Then|There|But|So|If|We|You|My|Any|Please|Thanks?|What|How|Now)\b"
_LETTERED = "drive disk partition volume plan option type column port slot key button grade press"
_ABBREVIATED = """appr resp esp al ver rev min max avg etc fig sec hrs misc std sect ch eq vol pp
    ref tel ext est usw"""
_NEVER_LAST = "approx ca incl excl cf vs bzw ggf evtl"


def _after(words: str, ending: str) -> str:
    """A look back for any of the words. Each length needs its own, and fewer are faster."""
    alike = groupby(sorted(words.split(), key=len), key=len)
    return "|".join(rf"(?<=\b(?:{'|'.join(same)}){ending}\.)" for _, same in alike)


_AFTER_LETTERED = _after(_LETTERED, "[ ][A-Z]")
_AFTER_ABBREVIATED, _AFTER_NEVER_LAST = _after(_ABBREVIATED, ""), _after(_NEVER_LAST, "")
_MISLEADING = re.compile(  # It starts with the mark, which makes the search several times faster.
    rf"""[.?!"'] (?:(?!\Z)|(?<=["'])) (?:
        (?P<glued> (?<=[a-z]{{2}}[.?!]) (?={_OPENER}[ ,']) )                 # It fails.Then I
      | (?P<inside> (?<=\.) (?<!\.\.) (?:(?<!\w\.)\.)? (?=[\w/\\*])          # ASP.NET, ../a
                    (?![A-Za-z]\.(?!\w)) )                                   # But not e.g.
      | (?P<query> (?<=[?!]) (?=[\w&=/%-]|\.\w) | (?<=\ \.) (?=\ [&|;-]) )   # /page?Id=1, . &&
      | (?P<doubled> (?<=\.) (?<!\.\.) \. (?=\ +[A-Z]) )                     # It hangs.. Then
      | (?P<abbreviated> (?=\ [a-z\d\[(]) (?i:{_AFTER_ABBREVIATED})          # max. two
                       | (?<=[a-z]\.) (?!\ {_OPENER}) (?:{_AFTER_NEVER_LAST}) )  # incl. VAT
      | (?P<lettered> (?<=\ [A-Z]\.) (?=\ [A-Z]) (?:(?=\ {_OPENER})|{_AFTER_LETTERED}) )  # drive E.
      | (?P<stray> (?<=')' | (?<=\d") | (?<=')(?<!\w')(?=\d|em\b|til|cause\b) )  # 27", the '90s
    )""",
    re.VERBOSE,
)
_QUOTED_NUMBER = re.compile(r'(?<!\S)"[^"]{0,200}\Z')
_LIST_NUMBER = re.compile(r"([0-9](?:(?<=^.)|(?<=[.:;!?] .))[0-9]?)\.(?= \S)")


def sentence_starts(passage: str) -> Iterator[int]:
    """Where each sentence but the first begins. A list number or a smiley is no sentence."""
    # The splitter cannot take the lone surrogates that broken exports contain.
    whole = passage if passage.isascii() else passage.encode(errors="replace").decode()
    painted = _MISLEADING.sub(_painted, _without_list_numbers(whole))
    offset = 0
    while offset < len(passage):
        starts = list(_starts(painted[offset : offset + WINDOW]))
        yield from (offset + start for start in starts)
        is_last = offset + WINDOW >= len(passage)
        offset += starts[-1] if starts and not is_last else WINDOW


def _starts(painted: str) -> Iterator[int]:
    has_begun = False
    for piece in get_sentence_boundaries("en", painted):
        if any(map(str.isalpha, piece["text"])):
            if has_begun and not piece["text"].startswith(("=", ",")):
                yield piece["start_index"]
            has_begun = True


def _painted(mark: re.Match[str]) -> str:
    match mark.lastgroup:
        case "glued":
            return mark[0]
        case "doubled":
            return "x."
        case "lettered":
            return "!"
        case "stray" if mark[0] == '"' and _QUOTED_NUMBER.search(
            mark.string, max(mark.start() - 200, 0), mark.start()
        ):
            return mark[0]
    return "X" * len(mark[0])


def _without_list_numbers(passage: str) -> str:
    """Numbers that count up, as in "1. Stop it. 2. Start it.", begin sentences and end none."""
    if len(found := _LIST_NUMBER.findall(passage)) < 2:
        return passage
    numbers = set(map(int, found))

    def painted(number: re.Match[str]) -> str:
        counts = not numbers.isdisjoint((int(number[1]) - 1, int(number[1]) + 1))
        return "X" * len(number[0]) if counts else number[0]

    return _LIST_NUMBER.sub(painted, passage)
