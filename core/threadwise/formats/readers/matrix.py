"""Matrix: Element's export of a room, or the API's events. A room is a stream."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks, reply_to
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source

_REPEATED_PARENT = re.compile(r"\A> (?:\* )?<@.*\n(?:>.*\n)*\n")  # For clients without replies.
_POLLS = ("m.poll", "org.matrix.msc3381.poll.start")
_WORDS = ("body", "org.matrix.msc1767.text", "m.text")


def recognises(source: Source) -> bool:
    return {"origin_server_ts", "sender", "content"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    drafts: dict[str, Draft] = {}
    for source in sources:
        pages = [page for value in source.json() for page in _pages(value)]
        events = [(x, page) for page in pages for x in page.under("messages", "chunk", "events")]
        events.sort(key=lambda event: event[0].number("origin_server_ts"))
        edits = {}
        for event in (*(x for page in pages for x in page["state"]), *(x for x, _ in events)):
            if name := event.id("content/displayname"):
                people.name(event.id("state_key", "sender"), name)
            if event.text("content/m.relates_to/rel_type") == "m.replace":
                original = event.id("content/m.relates_to/event_id"), event.id("sender")
                edits[original] = event.text("content/m.new_content/body")
        known = {(event.id("event_id"), event.id("sender")) for event, _ in events}
        for event, page in events:
            relation, sender = event["content/m.relates_to"], event.id("sender")
            if event.text("type") == "m.room.encrypted":
                context.report.leave_out("messages that are still encrypted", str(source))
            elif (
                relation.text("rel_type") != "m.replace"
                or (relation.id("event_id"), sender) not in known
            ):
                room = event.id("room_id") or page.id("room_id")
                name = f"matrix-{room}" if room else source.name.stem
                draft = Draft(name, title=page.id("room_name"), named_after_file=not room)
                draft.source_id, draft.accounts = room and f"matrix:{room}", people.by_name
                draft.private = bool(page["is_direct"])
                post = _post(event, edits.get((event.id("event_id"), sender)), people)
                drafts.setdefault(name, draft).posts.append(post)
    return iter(drafts.values())


def _pages(value: Json) -> list[Json]:
    """The answer to a sync holds several rooms, and names each only above its events."""
    rooms = value["rooms/join"].value
    if type(rooms) is not dict:
        return [value]
    lists = (x["content"] for x in value["account_data/events"] if x.text("type") == "m.direct")
    direct = {room.text() for by_person in lists for ids in by_person.values() for room in ids}
    return [
        Json(
            {
                "room_id": id,
                "is_direct": id in direct,
                "events": Json(x)["timeline/events"].value,
                "state": Json(x)["state/events"].value,
            }
        )
        for id, x in rooms.items()
    ]


def _post(event: Json, edited: str | None, people: Accounts) -> DraftPost:
    content, relation = event["content"], event["content/m.relates_to"]
    id, room = event.id("event_id"), event.id("room_id")
    poll = "\n".join(dict.fromkeys(x for key in _POLLS for x in content[key].texts(_WORDS)))
    text = edited or content.text("m.new_content/body", *_WORDS) or poll
    # In a thread, a message that answers nobody "falls back" on the one before it.
    parent = None if relation["is_falling_back"] else relation.id("m.in_reply_to/event_id")
    event_text = content.text("membership", "topic", "name", "m.relates_to/key") or event.text(
        "type"
    )
    return DraftPost(
        _REPEATED_PARENT.sub("", text) or event_text,
        people.name(event.id("sender")),
        event.id("origin_server_ts"),
        id,
        reply_to(parent),
        not text and "type" in event,
        marks(
            thread=relation.id("event_id") if relation.text("rel_type") == "m.thread" else None,
            url=room and f"https://matrix.to/#/{room}/{id}",
            bot=content.text("msgtype") == "m.notice",
        ),
    )
