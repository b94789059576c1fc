"""Discord, as DiscordChatExporter's JSON or the API's own. Its CSV is read as a table."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, as_id, reply_to
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import plain

_SPOKEN = ("default", "reply", "chatinputcommand", "contextmenucommand", "0", "19", "20", "23")
_MENTION = re.compile(r"<@!?(\d+)>")


def recognises(source: Source) -> bool:
    keys = source.keys
    return {"guild", "channel", "messages"} <= keys or {"channel_id", "mention_everyone"} <= keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    channels: dict[str, Draft] = {}  # A large channel is exported in parts.
    accounts = Accounts()
    for source in sources:
        for export in source.records():
            channel = export.get("channel") or {"id": export["channel_id"]}
            name = f"discord-{as_id(channel['id'])}"
            title = channel.get("name") and f"#{channel['name']}"
            draft = channels.setdefault(name, Draft(name, title=title))
            draft.posts += [_post(x, accounts, context) for x in export.get("messages", [export])]
    return iter(channels.values())


def _post(message: Record, accounts: Accounts, context: ReadContext) -> DraftPost:
    def name(user: Record) -> str | None:
        keys = ("nickname", "global_name", "name", "username")
        names = [user[key] for key in keys if user.get(key)]
        shown = accounts.name(user.get("id"), names[0] if names else None)
        context.aliases |= dict.fromkeys(names, shown or "")
        return shown

    author = name(message.get("author") or {})
    mentioned = {as_id(user.get("id")): name(user) for user in message.get("mentions") or ()}
    text = _MENTION.sub(lambda x: f"@{mentioned.get(x[1], x[1])}", _text(message))
    spoken = plain(as_id(message.get("type")) or "default") in _SPOKEN
    reference = message.get("reference") or message.get("message_reference") or {}
    # A pin or a forward refers to a message too, but does not answer it.
    answers = spoken and reference.get("type") not in ("Forward", 1)
    parent = reference.get("messageId") or reference.get("message_id")
    parents = reply_to(parent) if answers else None
    return DraftPost(text, author, message["timestamp"], as_id(message["id"]), parents, not spoken)


def _text(message: Record) -> str:
    embeds = (e.get(key) for e in message.get("embeds") or () for key in ("title", "description"))
    files = (
        f"[{item.get('fileName') or item.get('filename') or item.get('name') or 'file'}]"
        for item in (*(message.get("attachments") or ()), *(message.get("stickers") or ()))
    )
    return message["content"] or "\n".join(filter(None, (*embeds, *files)))
