"""WhatsApp's "Export chat" text, from Android and iOS, in any locale."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, named_after
from threadwise.formats.readers.logs import gathered
from threadwise.formats.source import Source

_INVISIBLE = re.compile("[\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DATE = r"\d{1,4}[/.-] ?\d\d?[/.-] ?\d{1,4}\.?"
_CLOCK = r"(?:[^\s\d]{2}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\s\d\]–-]{1,6}(?:\s?[mM]\.?)?)?"
_STAMP = rf"(?:{_DATE}[,،]?\s(?:(?:à|um|at|às|klo)\s)?{_CLOCK}|{_CLOCK},\s{_DATE})"
_START = re.compile(rf"\s*(?:\[({_STAMP})\]\s|({_STAMP})(?:\s[-–—]|:)\s)(.*)")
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
_NOT_WHATSAPP = re.compile(r"<[^>\s]+>|\*|-\S+- ")  # How IRC lines go on after such a time.


def recognises(source: Source) -> bool:
    starts = [_start(line) for line in source.first_lines]
    rests = [start[3] for start in starts if start]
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
    return _START.match(_INVISIBLE.sub("", _MARK.sub(f": {_MARKED}", line, count=1)))


def _is_sentence(name: str) -> bool:
    """Whether the colon belongs to a notice, as in: Ada created the group "Help: builds"."""
    open_quote = len(re.findall('["“”„«»]', name)) % 2 == 1
    return open_quote or (name.count(" ") > 2 and bool(_NOTICE.search(name)))


def _post(start: re.Match[str], more: list[str]) -> DraftPost:
    time, spoken = start[1] or start[2], _SPOKEN.match(start[3])
    if spoken and _is_sentence(spoken[1]):
        spoken = None
    first = (spoken[2] if spoken else start[3]).strip()
    text = "\n".join(_INVISIBLE.sub("", x).rstrip() for x in (first.replace(_MARKED, "", 1), *more))
    if not spoken or (first.startswith(_MARKED) and text[:1] != "<" and _NOTICE.search(text)):
        return DraftPost(text, None, time, notice=True)
    return DraftPost(text, spoken[1].lstrip("~ \u202f"), time)
