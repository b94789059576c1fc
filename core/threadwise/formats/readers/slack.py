"""Slack exports: a folder a channel, a file a day, and the names in users.json."""

import re
from collections import defaultdict
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks, paragraphs
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.text.html import quoted, unescaped

COMPANIONS = re.compile(
    r"(users|org_users|channels|groups|dms|mpims|integration_logs|canvases|lists"
    r"|file_conversations|huddle_transcripts)\.json"
)

_CHANNEL_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_PRIVATE_FOLDER = re.compile(r"D(?=.*\d)[A-Z0-9]{5,}|mpdm-.*")
_TIMESTAMP = re.compile(r'"ts"\s*:\s*"\d{9,}\.\d{6}"')
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_SPOKEN = ("", "bot_message", "file_share", "file_comment", "me_message", "slackbot_response")
_NAMES = ("display_name", "real_name", "name")
_WORDS = ("pretext", "title", "text", "value", "footer")


def recognises(source: Source) -> bool:
    return "ts" in source.keys and bool(_TIMESTAMP.search(source.head))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)  # A user's id is the same in every workspace.
    listed: dict[object, dict[str, Json]] = defaultdict(dict)  # Channels, by folder and name or id.
    for source in sources:
        if source.name.name.endswith("users.json"):
            for user in (user for value in source.json() for user in value.under("members")):
                _name(user.id("id"), people, user["profile"], user)
        elif source.name.name in _CHANNEL_LISTS:
            for channel in (x for value in source.json() for x in value.under("channels")):
                private = source.name.name != "channels.json" or _is_private(channel)
                about = Json(
                    {"id": channel.id("id"), "name": channel.id("name"), "is_private": private}
                )
                listed[source.name.parent] |= {channel.text(key): about for key in ("id", "name")}
    met: dict[str | None, object] = {}  # Each user's latest profile, which all their posts repeat.
    channels: dict[object, tuple[Draft, list[Json], dict[str, Json]]] = {}
    for done, source in enumerate(x for x in sources if not COMPANIONS.fullmatch(x.name.name)):
        context.progress(done / len(sources), f"Reading {source}")
        folder, by_day = source.name.parent, _DAY.fullmatch(source.name.stem)
        name = (folder.name or "slack") if by_day else source.name.stem
        known = listed.get(folder) or listed[folder.parent]
        for page in source.json():
            if (key := folder if by_day else source) not in channels:
                channels[key] = _channel(name, known.get(name, page), source), [], known
            channels[key][1].extend(_messages(page, people, met, source))
    for draft, messages, known in channels.values():
        draft.posts = [_post(message, draft, people, known) for message in messages]
        draft.accounts = people.by_name
        yield draft


def _is_private(channel: Json) -> bool:
    return any(channel[key] for key in ("is_private", "is_im", "is_mpim"))


def _channel(name: str, about: Json, source: Source) -> Draft:
    id = about.id("channel_id") or (None if "ts" in about else about.id("id"))
    private = _is_private(about) or bool(_PRIVATE_FOLDER.fullmatch(name) or (id or "")[:1] == "D")
    return Draft(
        name,
        named_after_file=True,
        source_id=id and f"slack:{id}",
        private=private and not source.named,
    )


def _messages(
    page: Json, people: Accounts, met: dict[str | None, object], source: Source
) -> Iterator[Json]:
    """Guests are named only in their own posts, so names are learnt before any text is read."""
    for message in page.under("messages"):
        if "subtype" in message and message.text("subtype") in (
            "message_changed",
            "message_deleted",
        ):
            source.report.leave_out("records of edits and deletions", str(source))
            continue
        if "user_profile" in message or "bot_profile" in message:
            user, profile = message.id("user"), message["user_profile"] or message["bot_profile"]
            if met.get(user) != profile.value:
                met[user] = profile.value
                _name(user, people, profile, message["bot_profile"])
        yield message
        for reply in message["slackdump_thread_replies"]:
            if reply.id("ts") != message.id("ts"):
                yield from _messages(reply, people, met, source)


def _name(user: str | None, people: Accounts, *profiles: Json) -> None:
    people.name(user, *(profile.id(key) for profile in profiles for key in _NAMES))


def _post(message: Json, draft: Draft, people: Accounts, channels: dict[str, Json]) -> DraftPost:
    def shown(markup: re.Match[str]) -> str:
        """A mention or a link as Slack shows it."""
        target, label = markup.groups()
        if target.startswith("@"):
            return f"@{people.name(target[1:], label)}"
        if target.startswith("#"):
            return f"#{label or channels.get(target[1:], Json()).id('name') or target[1:]}"
        if target.startswith("!"):
            return "@" + (label or target[1:]).lstrip("@")
        return f"{label} ({target})" if label and label not in target else label or target

    subtype, ts, user = (
        message.text("subtype"),
        message.id("ts"),
        message.id("user", "comment/user"),
    )
    channel = (draft.source_id or "").removeprefix("slack:")
    url = f"https://slack.com/archives/{channel}/p{ts.replace('.', '')}" if channel and ts else None
    bot = message.id("bot_id") or subtype == "bot_message" or user == "USLACKBOT"
    return DraftPost(
        unescaped(_MARKUP.sub(shown, _text(message))),
        people.name(user) or message.id("username", "bot_profile/name", "bot_id"),
        ts,
        ts,
        notice=subtype not in _SPOKEN and not subtype.endswith("_broadcast"),
        extra=marks(thread=message.id("thread_ts"), url=url, bot=bot),
    )


def _text(message: Json) -> str:
    """`text` may repeat the blocks or only sum them up. Shares and previews become quotes."""
    text = message.text("text")
    has_more = "attachments" in message or "files" in message
    if text.strip() and not has_more and _is_repeated(message["blocks"], text):
        return text
    parts = [text]
    for block in message["blocks"]:
        if not text or not _is_repeated(block, text):
            parts.append(_block(block))
    for attached in message["attachments"]:
        words = "\n".join(dict.fromkeys(attached.texts(_WORDS))) or attached.text("fallback")
        borrowed = attached["is_share"] or attached["from_url"] or attached["is_msg_unfurl"]
        parts.append(quoted(words) if borrowed else words)
    for file in message["files"]:  # Of mails and snippets, the export itself has the words.
        if words := file.text("plain_text", "preview"):
            parts.append(quoted(paragraphs(file.text("subject"), words)))
    files = (f"[{file.id('name') or 'file'}]" for file in message["files"])
    return paragraphs(*parts) or "\n".join(files)


def _block(block: Json) -> str:
    kind = block.text("type")
    if kind in ("rich_text", "rich_text_list"):
        return "\n".join(map(_block, block["elements"]))
    if kind.startswith("rich_text_"):
        words = "".join(map(_inline, block["elements"]))
        return f"```\n{words}\n```" if kind == "rich_text_preformatted" else words
    return "" if kind == "actions" else "\n".join(block.texts(("text",)))


def _inline(element: Json) -> str:
    if user := element.id("user_id"):
        return f"<@{user}>"
    if url := element.id("url"):
        return f"<{url}|{element.text('text')}>"
    return element.text("text") or (f":{element.text('name')}:" if element["name"] else "")


def _is_repeated(block: Json, text: str) -> bool:
    """Whether the text has all the block's words, with or without marks of emphasis."""
    unmatched = [words for words in block.texts(("text",)) if words not in text]
    said = _letters(text) if unmatched else ""
    return all(_letters(words) in said for words in unmatched)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unescaped(text))
