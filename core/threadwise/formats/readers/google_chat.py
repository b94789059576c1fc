"""Google Chat, from Takeout: a folder a space, with messages.json and group_info.json."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks, reply_to
from threadwise.formats.json_value import Json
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
        said: dict[
            tuple[str, str], str | None
        ] = {}  # A quote has its original's words, not its id.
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
            quote = message["quoted_message_metadata"]
            post = DraftPost(
                message.text("text") or "\n".join(files),
                people.name(creator.id("email"), creator.id("name"), creator.id("email")),
                _posted(message),
                id,
                reply_to(quote.id("message_id") or said.get(_words(quote))),
                extra=marks(
                    thread=root if root != id else None, bot=creator.text("user_type") == "Bot"
                ),
            )
            posts.append(post)
            if message["text"]:  # A quote of words that were said twice names neither.
                said[_words(message)] = None if _words(message) in said else id
        context.settle_times(posts, source)
        space = next(
            (post.id.partition("/")[0] for post in posts if post.id and "/" in post.id), None
        )
        folder = source.name.parent
        name = f"google-chat-{space}" if space else folder.name or source.name.stem
        private = folder.name.startswith("DM ") and not source.named
        draft = Draft(name, posts, titles.get(folder), named_after_file=not space, private=private)
        draft.source_id, draft.accounts = space and f"google-chat:{space}", people.by_name
        yield draft


def _posted(message: Json) -> str | None:
    """An edited message may have its first date only in its first version."""
    versions = (message, *message["previous_message_versions"])
    return next(filter(None, (x.id("created_date") for x in versions)), message.id("updated_date"))


def _words(message: Json) -> tuple[str, str]:
    return message.text("creator/email", "creator/name"), message.text("text")
