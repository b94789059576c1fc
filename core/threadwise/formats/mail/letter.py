"""One mail: its sender, its ancestors and its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from threadwise.formats.assemble import digest
from threadwise.formats.dates import iso
from threadwise.formats.draft import DraftPost, ReadContext
from threadwise.formats.source import encoding_of
from threadwise.text.html import html_to_text

_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_ADDRESS_FIRST = re.compile(r"(\S+(?:@| at )\S+)\s*(?:\((.*)\))?")
_NAME_FIRST = re.compile(r"(.*)<([^<>]*)>.*")
_SCRUBBED = re.compile(r"\n-{14} next part -{14}\nAn? .* was scrubbed\.\.\.(?:\n.+)*")
_MOST_REFERENCES = 200


@dataclass(slots=True)
class Letter:
    post: DraftPost
    key: str  # Its Message-ID, or a stand-in.
    subject: str
    ancestors: list[str]  # Oldest first.


def read_letter(data: bytes, context: ReadContext) -> Letter:
    # The old policy is several times faster, and does not fail on malformed headers.
    mail = message_from_bytes(data, policy=policy.compat32)
    headers = {name.lower(): value for name, value in reversed(list(mail.raw_items()))}

    def header(name: str) -> str:
        raw = _decoded(headers.get(name, "").encode("ascii", "surrogateescape"), None)
        value = " ".join(raw.split())
        return str(policy.default.header_factory("subject", value)) if "=?" in value else value

    references, answered = _ids(header("references")), _ids(header("in-reply-to"))
    # Old clients put the sender's address in In-Reply-To too, so References decides between them.
    parent = [x for x in answered if x in references][-1:] or answered[-1:] or references[-1:]
    author = _sender(header("from"), context)
    for name, address in getaddresses([header("to"), header("cc")]):
        if " " in name and address:
            context.aliases.setdefault(name, name)
    id = next(iter(_ids(header("message-id"))), header("message-id")) or None
    text = _SCRUBBED.sub("", "\n\n".join(_texts(mail, context)))
    text = "\n".join(line if line == "-- " else line.rstrip() for line in text.split("\n"))
    post = DraftPost(text, author, _time(header("date")), id, tuple(parent))
    key = id or digest(author, post.time, text)
    return Letter(post, key, header("subject"), references[:_MOST_REFERENCES] + parent)


def _ids(value: str) -> list[str]:
    return [id.replace(" ", "") for id in _MESSAGE_ID.findall(value)]


def _sender(value: str, context: ReadContext) -> str | None:
    """The display name, or else the address."""
    name, address = value[:300], ""
    if match := _NAME_FIRST.fullmatch(name):
        name, address = match.groups()
    elif match := _ADDRESS_FIRST.fullmatch(name):
        address, name = match[1], match[2] or ""
    address = address.replace(" at ", "@")
    author = re.sub(r"\\(.)", r"\1", name.strip(" \"'")) or address
    if address:
        context.aliases[address] = author
    return author or None


def _time(value: str) -> str | None:
    try:
        return iso(parsedate_to_datetime(value))
    except (ValueError, OverflowError):
        return value or None  # The reader of hand-written dates may know it.


def _texts(part: Message, context: ReadContext) -> Iterator[str]:
    """The text of each part that is meant to be read; of alternatives, the plain one."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        parts = [x for x in part.get_payload() if isinstance(x, Message)]
        if part.get_content_subtype() == "alternative":
            parts.sort(key=lambda x: x.get_content_type() != "text/plain")
            yield next(filter(str.strip, ("\n\n".join(_texts(x, context)) for x in parts)), "")
        else:
            for inner in parts:
                yield from _texts(inner, context)
        return
    kind, data = part.get_content_type(), part.get_payload(decode=True)
    readable = kind.startswith(("text/plain", "text/html", "multipart/")) or kind == "text/enriched"
    if (
        not readable
        or not isinstance(data, bytes)
        or part.get_content_disposition() == "attachment"
    ):
        context.report.leave_out("attachments", kind)
        return
    text = _decoded(data, part.get_content_charset()).replace("\r\n", "\n")
    yield html_to_text(text) if kind == "text/html" else text


def _decoded(data: bytes, charset: str | None) -> str:
    try:
        return data.decode(charset or "ascii")
    except (LookupError, ValueError):  # Mail often states no charset, or a wrong one.
        return data.decode(encoding_of(data), "replace")
