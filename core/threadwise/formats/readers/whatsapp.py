"""WhatsApp's "Export chat" text, from Android and iOS, in any locale."""

import re
from collections.abc import Iterator

from threadwise.formats.day_periods import is_day_period
from threadwise.formats.draft import Draft, DraftPost, ReadContext, named_after
from threadwise.formats.readers.logs import gathered
from threadwise.formats.source import Source

_INVISIBLE = re.compile("[\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DATE = r"\d{1,4}[/.-] ?\d\d?[/.-] ?\d{1,4}(?:\s?[гр])?\.?"
_WORDS = r"[^\s\d\]:–—-][^\d\]:–—]{0,24}?"  # For the part of the day.
_CLOCK = (
    rf"(?:(?P<before>{_WORDS})\s?)??\d\d?(?:[:.]|\s?h\s?)\d\d(?:[:.]\d\d|\smin\s\d\d\ss)?"
    rf"(?:\s?(?P<after>{_WORDS}))??"
)
_AT = r"(?:(?:à|um|at|às|a las?|klo|kl\.?)\s)?"
_STARTS = [
    re.compile(rf"\s*{opening}(?P<time>{stamp}){closing}\s(?P<rest>.*)")
    for stamp in (rf"{_DATE}[,،]?\s+{_AT}{_CLOCK}", rf"{_CLOCK},\s{_DATE}")
    for opening, closing in (("", r"(?:\s[-–—]|:)"), (r"\[", r"\]"))
]
_STAMPED = re.compile(rf"\s*\[?(?:{_DATE}|.{{1,40}},\s{_DATE})")
_SPOKEN = re.compile(r"([^:]{1,80}):(?!//)(.*)")
# iOS files its notices under a name, and marks them only as it marks attachments.
_MARK = re.compile(r":\s\u200e")
_MARKED = "\ufdd0"  # A non-character, which keeps the place of that mark.
_NOTICE = re.compile(
    r"end-to-end|Ende-zu-Ende|extremo a extremo|bout en bout|ponta a ponta|security code"
    r"|\b(created|added|removed|left|joined|changed|turned o(n|ff)|pinned|admin|is a contact"
    r"|erstellt|hinzugefügt|entfernt|verlassen|geändert|beigetreten|creó|añadió|salió|cambió"
    r"|créé|ajouté|criou|adicionou|saiu)\b"
)
_OCLOCK = ("Uhr", "h", "hs", "uur", "น.", "ч.")
_DEED = re.compile(  # A notice's verb with its object, which no contact's name has.
    r" (created|changed|added|removed|pinned) (the|this|a|group|their|you)\b| hat (den|die|das) "
    r"| (creó|cambió) (el|la) | a (créé|modifié|changé) | (criou|mudou|alterou) [oa] "
)
_NOT_WHATSAPP = re.compile(r"<[^>\s]+>|\*|-\S+- ")  # How IRC lines go on after such a time.


def recognises(source: Source) -> bool:
    starts = [_start(line) for line in source.first_lines]
    rests = [start["rest"] for start in starts if start]
    spoken = sum(bool(_SPOKEN.match(x)) and not _NOT_WHATSAPP.match(x) for x in rests)
    return any(starts[:4]) and spoken * 5 > len(rests) and not any(map(_NOT_WHATSAPP.match, rests))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        posts = [_post(start, more) for start, more in gathered(source, _start, context)]
        context.settle_times(posts, source)
        draft = named_after(source, posts)
        if draft.id == "_chat" and source.name.parent.name:  # iOS names only the zip.
            draft.id = source.name.parent.name.removesuffix(".zip")
        yield draft


def _start(line: str) -> re.Match[str] | None:
    line = _INVISIBLE.sub("", _MARK.sub(f": {_MARKED}", line, count=1))
    for start in (layout.match(line) for layout in _STARTS) if _STAMPED.match(line) else ():
        words = start and (start["before"] or start["after"])
        if start and (not words or words in _OCLOCK or is_day_period(words)):
            return start
    return None


def _is_sentence(name: str) -> bool:
    """Whether the colon belongs to a notice, as in: Ada created the group "Help: builds"."""
    open_quote = len(re.findall('["“”„«»]', name)) % 2 == 1
    return open_quote or bool(_DEED.search(name))


def _post(start: re.Match[str], more: list[str]) -> DraftPost:
    time, spoken = start["time"], _SPOKEN.match(start["rest"])
    if spoken and _is_sentence(spoken[1]):
        spoken = None
    first = (spoken[2] if spoken else start["rest"]).strip()
    text = "\n".join(_INVISIBLE.sub("", x).rstrip() for x in (first.replace(_MARKED, "", 1), *more))
    if not spoken or (first.startswith(_MARKED) and text[:1] != "<" and _NOTICE.search(text)):
        return DraftPost(text, None, time, notice=True)
    return DraftPost(text, spoken[1].lstrip("~ \u202f"), time)
