"""Zulip: an organisation's export, or the API's messages. A channel is a stream."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text, quoted

COMPANIONS = re.compile(r"(realm|attachment|analytics|migration_status|records)\.json")

_MENTION = re.compile(r"@_?\*\*([^*|\n]+)(?:\|\d+)?\*\*")
_QUOTE = re.compile(r"(?ms)^(?:@[^\n]*\):\n)?(`{3,}) ?quote\n(.{0,10000}?)\n\1$")
_QUOTED_ID = re.compile(r"\A@[^\n]*/near/(\d+)\):\n`{3,} ?quote")


def recognises(source: Source) -> bool:
    exported = any(key.startswith("zerver_") for key in source.keys)
    return exported or {"sender_full_name", "content", "timestamp"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    bots = set()
    channels: dict[str | None, Json] = {}  # By the id that messages give as their recipient.
    for realm in (x for source in sources if source.name.stem == "realm" for x in source.json()):
        for user in (*realm["zerver_userprofile"], *realm["zerver_userprofile_crossrealm"]):
            people.name(user.id("id"), user.id("full_name"), user.id("delivery_email", "email"))
            bots |= {user.id("id")} if user["is_bot"] else set()
        channels |= {channel.id("recipient"): channel for channel in realm["zerver_stream"]}
    drafts: dict[str, Draft] = {}
    for source in (x for x in sources if not COMPANIONS.fullmatch(x.name.name)):
        for message in (
            x for page in source.json() for x in page.under("zerver_message", "messages")
        ):
            recipient = message.id("recipient", "recipient_id")
            channel = channels.get(recipient, Json())
            unlisted = not channel and (channels or not message.text("subject").strip("\a"))
            direct = message.text("type") in ("private", "direct") or (
                "recipient" in message and unlisted
            )
            title = None if direct else channel.id("name") or message.id("display_recipient")
            name = f"zulip-{recipient}" if recipient else title or source.name.stem
            private = bool(direct or channel["invite_only"])
            draft = Draft(
                name, title=title and f"#{title}", named_after_file=not recipient, private=private
            )
            draft.accounts = people.by_name
            drafts.setdefault(name, draft).posts.append(_post(message, people, bots))
    return iter(drafts.values())


def _post(message: Json, people: Accounts, bots: set[str | None]) -> DraftPost:
    sender, text = message.id("sender", "sender_id"), message.text("content")
    answered = _QUOTED_ID.match(text)
    if message.text("content_type") == "text/html" or text.startswith("<p>"):
        text = html_to_text(text)
    topic = message.text("subject", "topic").strip("\a").removeprefix("✔ ").casefold()
    bot = sender in bots or "-bot@" in message.text("sender_email")
    return DraftPost(
        _MENTION.sub(r"@\1", _QUOTE.sub(lambda quote: quoted(quote[2]), text)),
        people.name(sender, message.id("sender_full_name")),
        message.id("date_sent", "pub_date", "timestamp"),
        message.id("id"),
        (answered[1],) if answered else None,
        extra=marks(thread=topic and f"topic {topic}", bot=bot),
    )
