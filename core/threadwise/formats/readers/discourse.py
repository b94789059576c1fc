"""Discourse topics, from `/t/ID.json` and the further pages of `/t/ID/posts.json`."""

import html
from collections import Counter
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, marks, reply_to
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text

_SMALL_ACTION, _WHISPER = "3", "4"  # "This topic was closed" and the like; for staff only.


def recognises(source: Source) -> bool:
    return "post_stream" in source.keys or {"post_number", "cooked"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    topics: dict[tuple[str, str | None], Draft] = {}
    listed: Counter[tuple[str, str | None]] = Counter()
    for source in sources:
        for topic in source.json():
            size = max(len(list(topic["post_stream/stream"])), topic.number("posts_count"))
            title = topic.text("title") or html.unescape(topic.text("fancy_title"))
            for post in topic.under("post_stream").under("posts", "latest_posts"):
                number = post.id("topic_id") or topic.id("id")
                name = f"discourse-{number}" if number else source.name.stem
                # Two forums may use one number, but hardly with one slug.
                key = name, post.id("topic_slug") or topic.id("slug")
                draft = topics.setdefault(
                    key, Draft(name, in_order=True, named_after_file=not number)
                )
                draft.title = draft.title or title or post.text("topic_title")
                draft.private |= topic.text("archetype") == "private_message" and not source.named
                draft.posts.append(_post(post, context))
                listed[key] = max(listed[key], size)
    for key, draft in topics.items():
        draft.posts.sort(key=lambda post: (len(post.id or ""), post.id or ""))  # By number.
        if (present := len({post.id for post in draft.posts})) < listed[key]:
            what = "posts that a topic counts but its file lacks; save it with ?print=true"
            example = f"{draft.id} has {present:,} of {listed[key]:,}"
            context.report.leave_out(what, example, listed[key] - present)
        yield draft


def _post(post: Json, context: ReadContext) -> DraftPost:
    number, author, kind = post.id("post_number"), post.id("username"), post.id("post_type")
    if author and post["name"]:
        context.aliases[post.text("name")] = author
    bot = post.text("user_id").startswith("-")  # The system's own users.
    return DraftPost(
        html_to_text(post.text("cooked")) or post.text("raw", "action_code"),
        author,
        post.id("created_at"),
        number,
        # Discourse records no number for a reply to the first post, nor for one to nobody.
        () if number == "1" else reply_to(post.id("reply_to_post_number")),
        kind == _SMALL_ACTION or (kind == _WHISPER and bool(post["action_code"])),
        marks(url=post.id("post_url"), bot=bot, accepted=post["accepted_answer"].value is True),
        private=kind == _WHISPER,
    )
