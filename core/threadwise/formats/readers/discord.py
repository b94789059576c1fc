"""Discord, as DiscordChatExporter's JSON or the API's own. Its CSV is read as a table."""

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
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import plain
from threadwise.text.html import quoted

_SPOKEN = ("", "default", "reply", "chatinputcommand", "contextmenucommand", "0", "19", "20", "23")
_THREAD_STARTER = ("21", "threadstartermessage")
_MENTION = re.compile(r"<@!?(\d+)>")
_NAMES = ("nickname", "global_name", "name", "username")


def recognises(source: Source) -> bool:
    keys = source.keys
    return {"guild", "channel", "messages"} <= keys or {"channel_id", "mention_everyone"} <= keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    channels: dict[str, Draft] = {}  # A large channel is exported in parts.
    people = Accounts(context)
    for source in sources:
        for export in source.json():
            id, title = export.id("channel/id", "channel_id"), export.id("channel/name")
            name = f"discord-{id or source.name.stem}"
            private = bool(re.match("Direct|GuildPrivate", export.text("channel/type")))
            draft = Draft(name, title=title and f"#{title}", private=private and not source.named)
            draft.source_id, draft.accounts = id and f"discord:{id}", people.by_name
            guild = export.id("guild/id", "guild_id")
            address = guild and f"https://discord.com/channels/{guild}/{id}"
            posts = [_post(message, address, people) for message in export.under("messages")]
            channels.setdefault(name, draft).posts += posts
    return iter(channels.values())


def _post(message: Json, address: str | None, people: Accounts) -> DraftPost:
    if message.text("type").lower() in _THREAD_STARTER and message["referenced_message"]:
        message = message["referenced_message"]
    for user in (*message["author"], *message["mentions"]):
        people.name(user.id("id"), *map(user.id, _NAMES))
    author, id = message["author"], message.id("id")
    spoken = plain(message.text("type")) in _SPOKEN
    reference = message["reference"] or message["message_reference"]
    # A pin or a forward refers to a message too, but does not answer it.
    answers = spoken and reference.text("type") not in ("Forward", "1")
    return DraftPost(
        _MENTION.sub(lambda mention: f"@{people.name(mention[1])}", _text(message)),
        people.name(author.id("id"), author.id(*_NAMES)),
        message.id("timestamp"),
        id,
        reply_to(reference.id("messageId", "message_id")) if answers else None,
        not spoken,
        marks(url=address and f"{address}/{id}", bot=author["isBot"] or author["bot"]),
    )


def _text(message: Json) -> str:
    """A forward is passed on as the sender's point, but a link's preview is only quoted."""
    content = message.text("content")
    forwards = (*message["forwardedMessage"], *(x["message"] for x in message["message_snapshots"]))
    parts = [content, *map(_text, forwards)]
    for embed in message["embeds"]:
        fields = (f"{field.text('name')}: {field.text('value')}" for field in embed["fields"])
        lines = (embed.text("title"), embed.text("description"), *fields, embed.text("footer"))
        words = "\n".join(filter(None, lines))
        parts.append(quoted(words) if embed["url"] and "http" in content else words)
    parts += [*message["poll"].texts(("text",)), *message["components"].texts(("content",))]
    files = (*message["attachments"], *message["stickers"], *message["sticker_items"])
    names = (f"[{file.id('fileName', 'filename', 'name') or 'file'}]" for file in files)
    return paragraphs(*parts) or "\n".join(names)
