"""One mail: its sender, its ancestors and its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

import webencodings

from threadwise.formats.assemble import digest
from threadwise.formats.dates import iso
from threadwise.formats.draft import DraftPost, ReadContext, marks
from threadwise.formats.source import encoding_of
from threadwise.text.html import html_to_text, quoted

_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_ADDRESS_FIRST = re.compile(r"(\S+(?:@| at )\S+)\s*(?:\((.*)\))?")
_NAME_FIRST = re.compile(r"(.*)<([^<>]*)>.*")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?: (?==\?))?)+")
_SCRUBBED = re.compile(r"\n-{14} next part -{14}\nAn? .* was scrubbed\.\.\.(?:\n.+)*")
_MOST_REFERENCES = 200


@dataclass(slots=True)
class Letter:
    post: DraftPost
    key: str  # Its Message-ID, or a stand-in.
    subject: str
    sender: tuple[str, str]  # A name and an address; either may be empty.
    answered: list[str]  # Whatever In-Reply-To has in angle brackets.
    references: list[str]  # Oldest first.


def read_letter(data: bytes, context: ReadContext) -> Letter:
    # The old policy is several times faster, and does not fail on malformed headers.
    mail = message_from_bytes(data, policy=policy.compat32)
    headers = {name.lower(): value for name, value in reversed(list(mail.raw_items()))}

    def header(name: str) -> str:
        raw = _decoded(headers.get(name, "").encode("ascii", "surrogateescape"), None)
        return _ENCODED_WORDS.sub(_decoded_words, " ".join(raw.split()))

    name, address = _mailbox(header("from"))
    if " via " in name:  # A list took the sender's place, to pass DMARC.
        name = name.rpartition(" via ")[0].strip("'\" ")
        others = [_mailbox(header(key)) for key in ("x-original-from", "reply-to", "cc")]
        address = next((x for who, x in others if x and x != address and who in (name, "")), "")
    for recipient, _ in getaddresses([header("to"), header("cc")]):
        if " " in recipient:
            context.aliases.setdefault(recipient, recipient)
    id = next(iter(_ids(header("message-id"))), header("message-id")) or None
    text = _SCRUBBED.sub("", "\n\n".join(_texts(mail, context)))
    text = "\n".join(line if line == "-- " else line.rstrip() for line in text.split("\n"))
    extra = marks(
        url=header("archived-at").strip("<>"), bot=header("auto-submitted") == "auto-replied"
    )
    post = DraftPost(text, None, _time(header("date")), id, extra=extra)
    references = _ids(header("references"))
    references[_MOST_REFERENCES:-1] = []
    key = id or digest(name or address or None, post.time, text)
    return Letter(
        post, key, header("subject"), (name, address), _ids(header("in-reply-to")), references
    )


def _ids(value: str) -> list[str]:
    return [id.replace(" ", "") for id in _MESSAGE_ID.findall(value)]


def _mailbox(value: str) -> tuple[str, str]:
    name, address = value[:300], ""
    if match := _NAME_FIRST.fullmatch(name):
        name, address = match.groups()
    elif match := _ADDRESS_FIRST.fullmatch(name):
        address, name = match[1], match[2] or ""
    return re.sub(r"\\(.)", r"\1", name.strip(" \"'")), address.replace(" at ", "@")


def _time(value: str) -> str | None:
    try:
        return iso(parsedate_to_datetime(value))
    except (ValueError, OverflowError):
        return value or None  # The reader of hand-written dates may know it.


def _texts(part: Message, context: ReadContext) -> Iterator[str]:
    """The text of each part that is meant to be read; of alternatives, the plain one."""
    kind = part.get_content_type()
    if part.is_multipart() and kind.startswith(("multipart/", "message/rfc822")):
        parts = [x for x in part.get_payload() if isinstance(x, Message)]
        if kind == "multipart/alternative":
            parts.sort(key=lambda x: x.get_content_type() != "text/plain")
        texts = filter(str.strip, ("\n\n".join(_texts(x, context)) for x in parts))
        if kind == "multipart/alternative":
            yield next(texts, "")
        else:
            yield from map(quoted, texts) if kind == "message/rfc822" else texts
        return
    data = part.get_payload(decode=True)
    readable = kind.startswith(("text/plain", "text/html", "multipart/")) or kind == "text/enriched"
    if (
        not readable
        or not isinstance(data, bytes)
        or part.get_content_disposition() == "attachment"
    ):
        context.report.leave_out("attachments", kind)
        return
    text = _decoded(data, part.get_content_charset()).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    yield html_to_text(text) if kind == "text/html" else text


def _unflowed(text: str, *, delete_space: bool) -> str:
    """A line that ends in a space goes on in the next one at its depth of quoting (RFC 3676)."""
    pieces, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(words := line.lstrip(">"))
        words = words.removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(x if isinstance(x, str) else _decoded(x, label) for x, label in parts)


def _decoded(data: bytes, label: str | None) -> str:
    """A label means what it does in a browser: ISO-8859-1 is windows-1252, and GB2312 is GBK."""
    # US-ASCII is what mailers say when they have not looked.
    stated = webencodings.lookup(label) if label and label != "us-ascii" else None
    return (
        webencodings.decode(data, stated)[0]
        if stated
        else data.decode(encoding_of(data), "replace")
    )
