"""Microsoft Teams, as Microsoft Graph gives a channel's or a chat's messages."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import (
    Accounts,
    Draft,
    DraftPost,
    ReadContext,
    marks,
    paragraphs,
    reply_to,
)
from threadwise.formats.json_value import Json, embedded
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text

_MENTION = re.compile(r"(?<!</at>&nbsp;)(?<!</at> )<at\b")  # A name may be a tag for each word.
_EMOJI = re.compile(r'<emoji\b[^<>]*? alt="([^"]*)"[^<>]*>')


def recognises(source: Source) -> bool:
    keys = source.keys
    in_teams = not keys.isdisjoint(("messageType", "channelIdentity", "chatId", "replyToId"))
    return in_teams and {"createdDateTime", "body"} <= keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    drafts: dict[str, Draft] = {}
    for source in sources:
        for page in source.json():
            for root in page.under("value", "messages"):
                channel, chat = root.id("channelIdentity/channelId"), root.id("chatId")
                name = f"teams-{id}" if (id := channel or chat) else source.name.stem
                draft = Draft(name, title=source.name.stem, named_after_file=not id)
                draft.source_id, draft.accounts = id and f"teams:{id}", people.by_name
                draft.private = bool(chat and not channel)
                posts = drafts.setdefault(name, draft).posts
                posts.append(_post(root, root.id("replyToId"), people))
                posts += [_post(reply, root.id("id"), people) for reply in root["replies"]]
    return iter(drafts.values())


def _post(message: Json, root: str | None, people: Accounts) -> DraftPost:
    """`replyToId` is always the root, so it names the thread. Only a quote names a parent."""
    text = message.text("body/content")
    if message.text("body/contentType") == "html":
        text = html_to_text(_EMOJI.sub(r"\1", _MENTION.sub("@<at", text)))
    contents = [
        (x.text("contentType"), embedded(x.text("content"))) for x in message["attachments"]
    ]
    quotes = (x.id("messageId") for kind, x in contents if kind == "messageReference")
    cards = ("\n".join(x.texts(("title", "text", "value"))) for _, x in contents)
    forwards = (html_to_text(x.text("originalMessageContent")) for _, x in contents)
    files = (f"[{x.text('name')}]" for x in message["attachments"] if x["name"])
    sender = message["from/user"] or message["from/application"]
    event = re.sub(r".*\.|EventMessageDetail", "", message.text("eventDetail/@odata.type"))
    return DraftPost(
        paragraphs(message.text("subject"), text, *cards, *forwards) or "\n".join(files) or event,
        people.name(sender.id("id"), sender.id("displayName")),
        message.id("createdDateTime"),
        message.id("id"),
        reply_to(next(quotes, None)),
        message.text("messageType") not in ("", "message") or bool(message["deletedDateTime"]),
        marks(thread=root, url=message.id("webUrl"), bot=message["from/application"]),
    )
