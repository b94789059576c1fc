"""Mail and news: mbox, pipermail and single messages. Each thread is a stream."""

import re
from collections.abc import Iterator

from threadwise.formats.assemble import digest
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.mail.letter import read_letter
from threadwise.formats.mail.senders import name_senders
from threadwise.formats.mail.threads import threads
from threadwise.formats.source import Source

# A body may have lines that start with "From ", so this wants a date, and a header below.
_SEPARATOR = re.compile(
    rb"^From (?:.{1,200}\d:\d\d.{1,20}\d{4}.{0,60}|-?\d* *)\n(?=>?From |[\w-]+:)", re.MULTILINE
)
_APPLE_LENGTH = r"(\d{1,10}) *\r?\n"  # An .emlx file is a length, the mail, and a property list.
_FIELD = re.compile(r"^([A-Za-z][\w-]*):", re.MULTILINE)
_MAIL_FIELDS = {"subject", "message-id", "date", "to", "newsgroups", "received", "mime-version"}


def recognises(source: Source) -> bool:
    header = re.sub(rf"\A{_APPLE_LENGTH}", "", source.head.partition("\n\n")[0])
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
    name_senders(letters, context)
    for root, thread in threads(letters).items():
        yield Draft(f"mail-{digest(root)}", [letter.post for letter in thread], thread[0].subject)


def _mails(source: Source) -> list[bytes]:
    source.check_size()
    data = source.path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):  # Saved again by an editor.
        data = source.text().encode()
    if re.match(_APPLE_LENGTH.encode(), data):
        mail = data.partition(b"\n")[2]
        data = mail.rpartition(b"<?xml")[0] if mail.rstrip().endswith(b"</plist>") else mail
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").lstrip()
    if not data.startswith(b"From "):
        return [data]
    mails = (mail for mail in _SEPARATOR.split(data) if mail.strip())
    return [re.sub(rb"(?m)^>(>*From )", rb"\1", mail) for mail in mails]
