"""Slack exports: a folder a channel, a file a day, and the names in users.json."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, as_id
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.text.html import unescaped

COMPANIONS = re.compile(
    r"(users|org_users|channels|groups|dms|mpims|integration_logs|canvases|lists"
    r"|file_conversations|huddle_transcripts)\.json"
)

_TIMESTAMP = re.compile(r'"ts"\s*:\s*"\d{9,}\.\d{6}"')
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_SPOKEN = (None, "bot_message", "file_share", "file_comment", "me_message", "slackbot_response")


def recognises(source: Source) -> bool:
    return "ts" in source.keys and bool(_TIMESTAMP.search(source.head))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    workspaces: dict[object, _Workspace] = {}
    for source in sources:
        if source.name.name.endswith("users.json"):
            workspaces.setdefault(source.name.parent, _Workspace(context)).add_users(source)
        elif source.name.name in ("channels.json", "groups.json"):
            workspaces.setdefault(source.name.parent, _Workspace(context)).add_channels(source)
    channels: dict[object, Draft] = {}
    for done, source in enumerate(sources):
        if COMPANIONS.fullmatch(source.name.name):
            continue
        context.progress(done / len(sources), f"Reading {source}")
        folder = source.name.parent
        workspace = workspaces.get(folder) or workspaces.setdefault(
            folder.parent, _Workspace(context)
        )
        by_day = _DAY.fullmatch(source.name.stem)
        name = (folder.name or "slack") if by_day else source.name.stem
        draft = Draft(name, named_after_file=True)
        draft = channels.setdefault(folder if by_day else source, draft)
        for message in (m for value in source.records() for m in value.get("messages", [value])):
            if message.get("subtype") in ("message_changed", "message_deleted"):
                context.report.leave_out("records of edits and deletions", str(source))
            else:
                draft.posts.append(workspace.post(message))
    return iter(channels.values())


class _Workspace:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._accounts = Accounts()
        self._channels: dict[str | None, str | None] = {}

    def add_users(self, source: Source) -> None:
        for user in (u for value in source.records() for u in value.get("members", [value])):
            self._name(user["id"], user | (user.get("profile") or {}))

    def add_channels(self, source: Source) -> None:
        self._channels |= {channel.get("id"): channel.get("name") for channel in source.records()}

    def post(self, message: Record) -> DraftPost:
        subtype, thread = message.get("subtype"), as_id(message.get("thread_ts"))
        if thread and thread != message["ts"]:
            what = 'replies in Slack threads name their thread in "thread", but have no parent'
            self._context.report.note(what)
        return DraftPost(
            unescaped(_MARKUP.sub(self._shown, _text(message))),
            self._author(message),
            message["ts"],
            as_id(message["ts"]),
            notice=subtype not in _SPOKEN and not str(subtype).endswith("_broadcast"),
            extra={"thread": thread} if thread else {},
        )

    def _author(self, message: Record) -> str | None:
        if user := message.get("user") or (message.get("comment") or {}).get("user"):
            return self._name(user, message.get("user_profile") or message.get("bot_profile") or {})
        name = message.get("username") or (message.get("bot_profile") or {}).get("name")
        return name or message.get("bot_id")

    def _name(self, user: str, profile: Record) -> str | None:
        names = [profile[key] for key in ("display_name", "real_name", "name") if profile.get(key)]
        name = self._accounts.name(user, names[0] if names else None)
        self._context.aliases |= dict.fromkeys(names, name or user)
        return name

    def _shown(self, markup: re.Match[str]) -> str:
        """A mention or a link as Slack shows it."""
        target, label = markup.groups()
        if target.startswith("@"):
            return f"@{self._name(target[1:], {'name': label})}"
        if target.startswith("#"):
            return f"#{label or self._channels.get(target[1:]) or target[1:]}"
        if target.startswith("!"):
            return "@" + (label or target[1:]).lstrip("@")
        return f"{label} ({target})" if label and label not in target else label or target


def _text(message: Record) -> str:
    """Bots put their words in attachments or blocks, and a shared file may come with none."""
    attached = (
        part.get("text") or part.get("fallback") for part in message.get("attachments") or ()
    )
    blocks = (block.get("text") for block in message.get("blocks") or ())
    shown = (text.get("text") if isinstance(text, dict) else text for text in blocks)
    files = (f"[{file.get('name') or 'file'}]" for file in message.get("files") or ())
    return message.get("text") or "\n".join(filter(None, (*attached, *shown, *files)))
