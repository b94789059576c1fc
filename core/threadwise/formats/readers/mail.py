"""Mail and news: mbox, pipermail and single messages. Each thread is a stream."""

import re
from collections import defaultdict
from collections.abc import Iterator

from threadwise.formats.assemble import digest
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.mail.letter import Letter, read_letter
from threadwise.formats.source import Source

# A body may have lines that start with "From ", so this wants a date, and a header below.
_SEPARATOR = re.compile(
    rb"^From (?:.{1,200}\d:\d\d.{1,20}\d{4}.{0,60}|-?\d* *)\n(?=>?From |[\w-]+:)", re.MULTILINE
)
_FIELD = re.compile(r"^([A-Za-z][\w-]*):", re.MULTILINE)
_MAIL_FIELDS = {"subject", "message-id", "date", "to", "newsgroups", "received", "mime-version"}
_REPLY_MARK = re.compile(
    r"(?:\[[^\]]*\] *){0,3}\b(?:re|aw|sv|antw|rif)(?:\[\d+\])?\s*:", re.IGNORECASE
)


def recognises(source: Source) -> bool:
    header = source.head.partition("\n\n")[0]
    fields = {name.lower() for name in _FIELD.findall(header)}
    starts_right = header.startswith("From ") or bool(_FIELD.match(header))
    return starts_right and "from" in fields and not fields.isdisjoint(_MAIL_FIELDS)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    letters = []
    for source in sources:
        mails = _mails(source)
        for done, mail in enumerate(mails):
            context.progress(done / len(mails), f"Reading {source}")
            letters.append(read_letter(mail, context))
    letters.sort(key=lambda letter: letter.post.time or "9999")
    for root, thread in _threads(letters).items():
        yield Draft(f"mail-{digest(root)}", [letter.post for letter in thread], thread[0].subject)


def _mails(source: Source) -> list[bytes]:
    source.check_size()
    data = source.path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):  # Saved again by an editor.
        data = source.text().encode()
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").lstrip()
    if not data.startswith(b"From "):
        return [data]
    mails = (mail for mail in _SEPARATOR.split(data) if mail.strip())
    return [re.sub(rb"(?m)^>(>*From )", rb"\1", mail) for mail in mails]


def _threads(letters: list[Letter]) -> dict[str, list[Letter]]:
    """Letters by the id of their thread's first, which need not be in the archive."""
    above: dict[str, str] = {}

    def root_of(key: str) -> str:
        while key in above:
            above[key] = above.get(above[key], above[key])
            key = above[key]
        return key

    by_subject: dict[str, str] = {}
    for letter in letters:
        subject = re.sub(r"\[[^\]]*\]|\s", "", _REPLY_MARK.sub("", letter.subject)).casefold()
        ancestors = letter.ancestors
        if not ancestors and _REPLY_MARK.match(letter.subject):
            letter.post.parents = None  # A reply, but its headers do not say to what.
            ancestors = [by_subject[subject]] if subject in by_subject else []
        for key in (*ancestors[1:], letter.key) if ancestors else ():
            if (root := root_of(key)) != (top := root_of(ancestors[0])):
                above[root] = top
        if subject:
            by_subject[subject] = letter.key
    threads = defaultdict(list)
    for letter in letters:
        threads[root_of(letter.key)].append(letter)
    return threads
