"""Discourse topics, from `/t/ID.json` and the further pages of `/t/ID/posts.json`."""

import html
from collections import defaultdict
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, as_id, reply_to
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text

_SMALL_ACTION = "3"  # "This topic was closed", and the like.


def recognises(source: Source) -> bool:
    return "post_stream" in source.keys or {"post_number", "cooked"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    topics: dict[tuple[str, str | None], Draft] = {}
    listed: defaultdict[tuple[str, str | None], int] = defaultdict(int)
    for source in sources:
        for topic in source.records():
            stream = topic.get("post_stream") or {}
            for post in stream["posts"] if stream else topic.get("latest_posts", [topic]):
                number = as_id(post.get("topic_id") or topic.get("id"))
                name = f"discourse-{number}" if number else source.name.stem
                # Two forums may use one number, but hardly with one slug.
                key = name, post.get("topic_slug") or topic.get("slug")
                draft = topics.setdefault(
                    key, Draft(name, in_order=True, named_after_file=not number)
                )
                title = topic.get("title") or html.unescape(topic.get("fancy_title") or "")
                draft.title = draft.title or title or post.get("topic_title")
                draft.posts.append(_post(post, context))
                listed[key] = max(listed[key], len(stream.get("stream") or ()))
    for key, draft in topics.items():
        draft.posts.sort(key=lambda post: (len(post.id or ""), post.id or ""))  # By number.
        if (absent := listed[key] - len({post.id for post in draft.posts})) > 0:
            what = "posts that a topic lists but its file lacks; save it with ?print=true"
            context.report.leave_out(what, draft.id, absent)
        yield draft


def _post(post: Record, context: ReadContext) -> DraftPost:
    number, author = as_id(post["post_number"]), post.get("username")
    if author and post.get("name"):
        context.aliases[post["name"]] = author
    cooked = post.get("cooked")
    text = post["raw"] if cooked is None and "raw" in post else html_to_text(post["cooked"] or "")
    return DraftPost(
        text or post.get("action_code") or "",
        author,
        post.get("created_at"),
        number,
        # Discourse records no number for a reply to the first post, nor for one to nobody.
        () if number == "1" else reply_to(post.get("reply_to_post_number")),
        as_id(post.get("post_type")) == _SMALL_ACTION,
        {"accepted": True} if post.get("accepted_answer") is True else {},
    )
