"""Mattermost: the bulk export, or the API's posts. A channel is a stream."""

from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks, paragraphs
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source


def recognises(source: Source) -> bool:
    keys = source.keys
    is_bulk = bool(keys) and source.head[:100].replace(" ", "").startswith('{"type":"version"')
    return is_bulk or (
        {"create_at", "message"} <= keys
        and not keys.isdisjoint(("channel", "channel_id", "channel_members"))
    )


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    drafts: dict[str, Draft] = {}
    closed, bots = set(), set()
    for line in (line for source in sources for line in source.json()):
        if line.text("channel/type") == "P":
            closed.add(f"{line.text('channel/team')}/{line.text('channel/name')}")
        elif user := line["user"] or line["bot"]:
            full_name = f"{user.text('first_name')} {user.text('last_name')}"
            people.name(
                user.id("username"),
                user.id("username"),
                full_name,
                user.id("nickname"),
                user.id("email"),
            )
            bots |= {user.id("username")} if "bot" in line else set()
        for root in (*line["post"], *line["direct_post"], *line["posts"].values()):
            members = ",".join(sorted(member.text() for member in root["channel_members"]))
            key = root.id("channel_id") or members or f"{root.text('team')}/{root.text('channel')}"
            closed |= {key} if members else set()
            draft = Draft(root.id("channel") or key, source_id=f"mattermost:{key}")
            first = _post(root, root.id("root_id"), people, bots)
            replies = [_post(reply, first.id, people, bots) for reply in root["replies"]]
            drafts.setdefault(key, draft).posts += [first, *replies]
    for key, draft in drafts.items():
        draft.private = key in closed
        yield draft


def _post(post: Json, thread: str | None, people: Accounts, bots: set[str | None]) -> DraftPost:
    user, time = post.id("user", "user_id"), post.id("create_at")
    attached = "\n".join(post["props/attachments"].texts(("pretext", "title", "text", "value")))
    files = (f"[{file.text('path').rpartition('/')[2] or 'file'}]" for file in post["attachments"])
    return DraftPost(
        paragraphs(post.text("message"), attached) or "\n".join(files),
        post.id("props/override_username") or people.name(user),
        time,
        post.id("id") or time,  # The bulk format has no ids.
        notice=post.text("type").startswith("system_"),
        extra=marks(
            thread=thread, bot=user in bots or post["props/from_bot"] or post["props/from_webhook"]
        ),
    )
