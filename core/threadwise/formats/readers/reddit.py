"""Reddit: the API's listings, and dumps of comments and submissions. A submission is a stream."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from threadwise.formats.draft import Draft, DraftPost, ReadContext, marks
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.text.html import unescaped

_ENVELOPES = ("json", "data", "children", "things")
_CODE_OR_ENTITY = re.compile(
    r"```.*?```|`[^`\n]*`|^ {4}[^\n]*|(&#?\w{1,10};)", re.DOTALL | re.MULTILINE
)


def recognises(source: Source) -> bool:
    keys = source.keys
    return {"link_id", "body"} <= keys or {"selftext", "title"} <= keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    threads: dict[str, Draft] = {}
    for source in sources:
        for item in _items(source.json(), context):
            is_comment = "link_id" in item or "body" in item
            root = _full_name(item.text("link_id" if is_comment else "id"), "t3")
            draft = threads.get(root) or threads.setdefault(root, Draft(f"reddit-{root[3:]}"))
            if is_comment:
                draft.title = draft.title or unescaped(item.text("link_title"))
                draft.posts.append(_post(item, item.text("body"), root, "t1", _parents(item, root)))
            else:
                draft.title = unescaped(item.text("title"))
                text = item.text("selftext", "title" if item["is_self"] else "url", "title")
                draft.posts.insert(0, _post(item, text, root, "t3", ()))
    return iter(threads.values())


def _items(things: Iterable[Json], context: ReadContext) -> Iterator[Json]:
    for thing in things:
        if thing.text("kind") == "more":
            hidden = thing.number("data/count") or 1
            context.report.leave_out('comments behind "more", which the file lacks', count=hidden)
        elif "body" not in thing and (inner := thing.under(*_ENVELOPES)) is not thing:
            yield from _items(inner, context)
        else:
            yield thing
            if "replies" in thing or "comments" in thing:
                replies = (*thing["replies"], *thing["comments"])
                yield from _items(filter(Json.values, replies), context)


def _post(
    item: Json, text: str, root: str, kind: str, parents: tuple[str, ...] | None
) -> DraftPost:
    author, id = item.id("author"), _full_name(given := item.text("id"), kind)
    url = f"https://www.reddit.com/comments/{root[3:]}" + (f"/_/{id[3:]}" if kind == "t1" else "")
    return DraftPost(
        _decoded(text),
        None if author == "[deleted]" else author,
        item.id("created_utc"),
        id if given else None,
        parents,
        extra=marks(url=url, bot=author == "AutoModerator"),
    )


def _decoded(text: str) -> str:
    """Under the API's escapes lies Markdown, which has entities of its own."""
    if "&" not in text:
        return text
    text = _CODE_OR_ENTITY.sub(lambda x: unescape(x[1]) if x[1] else x[0], unescaped(text))
    return re.sub("(?m)^\u200b$\n*", "", text)  # The editor's empty paragraphs.


def _parents(item: Json, root: str) -> tuple[str, ...] | None:
    parent = item.id("parent_id")
    if parent is None:  # A null is how some dumps mark a reply to the submission.
        return (root,) if "parent_id" in item else None
    if parent.isdecimal() and len(parent) < 20:
        from numpy import base_repr

        parent = base_repr(int(parent), 36).lower()
    return (root if parent == root[3:] else _full_name(parent, "t1"),)


def _full_name(id: str, kind: str) -> str:
    return id if id.startswith(("t1_", "t3_")) else f"{kind}_{id}"
