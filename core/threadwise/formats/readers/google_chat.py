"""Google Chat, from Takeout: a folder a space, with messages.json and group_info.json."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks, reply_to
from threadwise.formats.source import Source

COMPANIONS = re.compile(r"(group|user)_info\.json")


def recognises(source: Source) -> bool:
    return {"messages", "creator", "created_date"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    groups = (source for source in sources if source.name.name == "group_info.json")
    titles = {source.name.parent: group.id("name") for source in groups for group in source.json()}
    for source in (x for x in sources if not COMPANIONS.fullmatch(x.name.name)):
        posts = []
        roots: dict[str, str | None] = {}  # Even a message that nobody answers has a topic.
        for message in (x for export in source.json() for x in export.under("messages")):
            if message.text("message_state") == "DELETED":
                context.report.leave_out("deleted messages", str(source))
                continue
            id, topic, creator = (
                message.id("message_id"),
                message.id("topic_id"),
                message["creator"],
            )
            root = roots.setdefault(topic, id) if topic else id
            files = (
                f"[{file.text('original_name') or 'file'}]" for file in message["attached_files"]
            )
            post = DraftPost(
                message.text("text") or "\n".join(files),
                people.name(creator.id("email"), creator.id("name"), creator.id("email")),
                message.id("created_date", "updated_date"),
                id,
                reply_to(message.id("quoted_message_metadata/message_id")),
                extra=marks(
                    thread=root if root != id else None, bot=creator.text("user_type") == "Bot"
                ),
            )
            posts.append(post)
        context.settle_times(posts, source)
        space = next(
            (post.id.partition("/")[0] for post in posts if post.id and "/" in post.id), None
        )
        folder = source.name.parent
        name = f"google-chat-{space}" if space else folder.name or source.name.stem
        private = folder.name.startswith("DM ") and not source.named
        yield Draft(name, posts, titles.get(folder), named_after_file=not space, private=private)
