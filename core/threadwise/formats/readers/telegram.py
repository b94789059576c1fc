"""Telegram Desktop's result.json, of one chat or of a whole account."""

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
from threadwise.text.html import quoted

_MESSAGE_KEYS = ("from_id", "actor_id", "text_entities", "date_unixtime")
_MEDIA_KEYS = ("photo", "file", "location_information", "contact_information")
_PRIVATE = ("private_", "personal_chat", "saved_messages", "bot_chat", "replies", "verification")


def recognises(source: Source) -> bool:
    keys = source.keys
    account = "personal_information" in keys or {"about", "list"} <= keys
    return account or ("messages" in keys and not keys.isdisjoint(_MESSAGE_KEYS))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        people = Accounts(context)
        for export in source.json():
            chats = [*export["chats/list"], *export["left_chats/list"]]
            for chat in chats or [export]:
                number, title = chat.id("id"), chat.id("name")
                name = f"telegram-{number}" if number else title or source.name.stem
                posts = list(_posts(chat, people, context))
                draft = Draft(name, posts, title, True, named_after_file=not number)
                draft.private = bool(chats) and chat.text("type").startswith(_PRIVATE)
                draft.source_id = f"telegram:{number}" if _is_shared(chat) else None
                draft.accounts = people.by_name
                yield draft


def _is_shared(chat: Json) -> bool:
    """Whether its messages have the same ids for every member."""
    return bool(chat["id"]) and chat.text("type").endswith(("supergroup", "channel"))


def _posts(chat: Json, people: Accounts, context: ReadContext) -> Iterator[DraftPost]:
    linkable = _is_shared(chat)
    topics: dict[str | None, str] = {}  # By the id of each message in one.
    for message in chat["messages"]:
        id, parent = message.id("id"), message.id("reply_to_message_id")
        service = message.text("type") == "service"
        role = "actor" if service else "from"
        context.aliases |= {member.text(): member.text() for member in message["members"]}
        if "reply_to_peer_id" in message:  # The id then counts in another chat.
            context.report.leave_out("links to messages in other chats", f"message {id}")
            parent = None
        if message.text("action") == "topic_created":
            topics[id] = f"topic {id}"
        elif parent in topics:
            topics[id] = topics[parent]
        # A message that answers nobody in a topic "replies" to the topic's creation.
        answers = not service and topics.get(parent) != f"topic {parent}"
        yield DraftPost(
            _text(message)
            or f"{message.text('action').replace('_', ' ')} {message.text('title')}".strip(),
            people.name(message.id(f"{role}_id"), message.id(role)),
            message.id("date_unixtime", "date"),
            id,
            reply_to(parent) if answers else None,
            service,
            marks(
                thread=topics.get(id),
                url=f"https://t.me/c/{chat.id('id')}/{id}" if linkable else None,
            ),
        )


def _text(message: Json) -> str:
    listed = message["poll"] or message["todo_list"]
    answers = "\n".join(f"- {answer.text()}" for answer in listed["answers"])
    place = message.text("place_name"), message.text("address")
    text = "".join(map(_entity, message["text"] or message["text_entities"]))
    medium = message.id("media_type") or next((x for x in _MEDIA_KEYS if x in message), None)
    stand_in = message.text("sticker_emoji") or (f"[{medium.replace('_', ' ')}]" if medium else "")
    return paragraphs(text, listed.text("question", "title"), answers, *place) or stand_in


def _entity(part: Json) -> str:
    text = part.text()
    match part.text("type"):
        case "pre":
            return f"\n```\n{text}\n```\n"
        case "code":
            return f"`{text}`"
        case "blockquote":
            return quoted(text)
        case "text_link":
            return f"{text} ({part.text('href')})"
    return text
