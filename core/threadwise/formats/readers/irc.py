"""IRC logs: Ubuntu's, ZNC, irssi, WeeChat, HexChat, mIRC and the bots that write alike."""

import re
from collections.abc import Iterator

from threadwise.formats.dates import worded_date
from threadwise.formats.draft import Draft, DraftPost, ReadContext, named_after
from threadwise.formats.readers.logs import DayClock
from threadwise.formats.source import Source

_STAMP = re.compile(
    r"\[?(?:(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})(?:T|,?\s+)|(?P<day>[^\W\d]{3,4}\.? [ \d]\d) )?"
    r"(?P<clock>\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[APap][Mm]\b)?(?:Z|[+-]\d\d:?\d\d)?)\]?"
)
_SAID = re.compile(r"\s*<(?!--) *[@+%~&!]?(?P<nick>[^\s<>][^<>\t]{0,60})>(?:\s|$)(?P<text>.*)")
_ACTED = re.compile(r"\s*(?:\*|===)\s+[@+%~&!]?(?P<nick>[^\s<>*=:-][^\s<>]*)(?:\s|$)(?P<text>.*)")
_TABBED = re.compile(r"\t[@+%~&!]?(?P<nick>(?!ℹ)[\w\[\]\\`^{|}][^\s]*)(?:\t|\s*$)(?P<text>.*)")
_EVENT = re.compile(
    r"(?:[\[(].*[\])]\s+)?(?:has (?:(?:joined|left)(?: [#&(]|$)|quit|kicked|changed the topic)"
    r"|(?:entered|left) the (?:room|channel)\b(?:\.?$| \()|(?:joined|left) [#&]"
    r"|is now known as|was kicked|sets (?:mode|ban|channel)|changed the topic|gives (?:chan|voice))"
    r"|.*\btopic (?:for|of) #|by \S+ on |talking [io]n #|for #\S+ (?:is|set)|is \x27"
)
_NICK_IN_EVENT = re.compile(r"(?<!\S)\S+(?= +[\[(]\S*@| is now known| has quit)|(?<=known as )\S+")
_MARKER = re.compile(r"\s*(?:\*{1,3}|-!-|===|-->|<--|--|ℹ)\s+")
_NEW_DAY = re.compile(
    r"(?:--- (?:Log opened|Day changed)|\*{4} BEGIN LOGGING AT|Session (?:Start|Time):) (.*)"
)
_BOOKKEEPING = re.compile(r"--- Log closed|\*{4} ENDING LOGGING|Session (?:Close|Ident):")
_COLOURS = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")


def recognises(source: Source) -> bool:
    lines = source.first_lines
    stamps = [_STAMP.match(line) for line in lines]
    rests = [x[stamp.end() :] if stamp else x for x, stamp in zip(lines, stamps, strict=True)]
    plain = sum(bool(_SAID.match(x) or _MARKER.match(x)) for x in rests)
    # WeeChat's columns: a full time, a nick, the text. Zoom's have a colon after the name.
    tabbed = sum(
        bool(stamp and stamp["date"] and _TABBED.match(x) and ":\t" not in x)
        for x, stamp in zip(rests, stamps, strict=True)
    )
    surely = any(map(_SAID.match, rests)) or sum(map(bool, stamps)) * 2 > len(lines)
    return surely and (plain + tabbed * bool(stamps[0])) * 2 > len(lines)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        yield named_after(source, [post for post in read_lines(source, context) if post])


def read_lines(source: Source, context: ReadContext) -> list[DraftPost | None]:
    """The post of each line; None for an empty one and for the logger's own."""
    clock = DayClock(source, context)
    posts: list[DraftPost | None] = []
    time = year = None
    for line in map(str.strip, source.lines()):
        if (new_day := _NEW_DAY.match(line)) and (day := worded_date(new_day[1])):
            clock.set_day(day)
            year = day.year
        if new_day or not line or _BOOKKEEPING.match(line):
            posts.append(None)
            continue
        if stamp := _STAMP.match(line):
            if stamp["day"] and year and (day := worded_date(f"{stamp['day']} {year}")):
                clock.set_day(day)
            time, line = clock.at(stamp["clock"], stamp["date"]), line[stamp.end() :]
        posts.append(_post(_COLOURS.sub("", line), time, context))
    context.settle_times([post for post in posts if post], source)
    return posts


def _post(rest: str, time: str | None, context: ReadContext) -> DraftPost:
    if said := _SAID.match(rest) or _TABBED.match(rest):
        return DraftPost(said["text"], said["nick"], time)
    acted = _ACTED.match(rest)
    if acted and not _EVENT.match(" ".join(acted["text"].strip("\0").split())):
        return DraftPost(f"* {acted['nick']} {acted['text']}", acted["nick"], time)
    marker = _MARKER.match(rest)
    text = rest[marker.end() :] if marker else rest
    context.aliases |= {nick: nick for nick in _NICK_IN_EVENT.findall(text)}
    return DraftPost(text, None, time, notice=True)
