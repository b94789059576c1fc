"""Telegram Desktop's result.json, of one chat or of a whole account."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, as_id, reply_to
from threadwise.formats.record import Record
from threadwise.formats.source import Source

_MESSAGE_KEYS = ("from_id", "actor_id", "text_entities", "date_unixtime")
_MEDIA_KEYS = ("photo", "file", "location_information", "contact_information")


def recognises(source: Source) -> bool:
    keys = source.keys
    account = "personal_information" in keys or {"about", "list"} <= keys
    return account or ("messages" in keys and not keys.isdisjoint(_MESSAGE_KEYS))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        accounts = Accounts()
        for export in source.records():
            lists = [export[key]["list"] for key in ("chats", "left_chats") if key in export]
            for chat in (chat for chats in lists or [[export]] for chat in chats):
                number = as_id(chat.get("id"))
                name = f"telegram-{number}" if number else chat.get("name") or source.name.stem
                topics = {x["id"] for x in chat["messages"] if x.get("action") == "topic_created"}
                posts = [_post(message, topics, accounts, context) for message in chat["messages"]]
                yield Draft(name, posts, chat.get("name"), True, named_after_file=not number)


def _post(message: Record, topics: set[int], accounts: Accounts, context: ReadContext) -> DraftPost:
    service = message.get("type") == "service"
    role = "actor" if service else "from"
    context.aliases |= {name: name for name in message.get("members") or () if name}
    elsewhere = "reply_to_peer_id" in message  # The id then counts in another chat.
    if elsewhere:
        context.report.leave_out("links to messages in other chats", f"message {message['id']}")
    parent = message.get("reply_to_message_id")
    in_topic = parent in topics  # Every message of a topic "replies" to its creation.
    return DraftPost(
        _text(message) or (message.get("action") or "").replace("_", " "),
        accounts.name(message.get(f"{role}_id"), message.get(role)),
        message.get("date_unixtime") or message.get("date"),
        as_id(message["id"]),
        None if service or elsewhere or in_topic else reply_to(parent),
        service,
    )


def _text(message: Record) -> str:
    text = message.get("text") or ""
    if isinstance(text, list):
        text = "".join(part if isinstance(part, str) else _entity(part) for part in text)
    medium = message.get("media_type") or next((x for x in _MEDIA_KEYS if x in message), None)
    stand_in = message.get("sticker_emoji") or (message.get("poll") or {}).get("question")
    return text or stand_in or (f"[{medium.replace('_', ' ')}]" if medium else "")


def _entity(part: Record) -> str:
    text: str = part["text"]
    match part.get("type"):
        case "pre":
            return f"\n```\n{text}\n```\n"
        case "code":
            return f"`{text}`"
        case "blockquote":
            return re.sub(r"(?m)^", "> ", text)
        case "text_link":
            return f"{text} ({part.get('href')})"
    return text
