"""Reddit: the API's listings, and dumps of comments and submissions. A submission is a stream."""

from collections.abc import Iterable, Iterator
from typing import Any

from threadwise.formats.draft import Draft, DraftPost, ReadContext, as_id
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.text.html import unescaped


def recognises(source: Source) -> bool:
    keys = source.keys
    return {"link_id", "body"} <= keys or {"selftext", "title"} <= keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    threads: dict[str, Draft] = {}
    for source in sources:
        for item in _items(source.records(), context):
            is_comment = "link_id" in item or "body" in item
            root = _full_name(item["link_id"] if is_comment else item["id"], "t3")
            draft = threads.get(root) or threads.setdefault(root, Draft(f"reddit-{root[3:]}"))
            if is_comment:
                draft.title = draft.title or unescaped(item.get("link_title") or "")
                draft.posts.append(_post(item, item["body"], "t1", _parents(item, root)))
            else:
                draft.title = unescaped(item["title"] or "")
                link = None if item.get("is_self") else item.get("url")
                draft.posts.insert(0, _post(item, item.get("selftext") or link or item["title"]))
    return iter(threads.values())


def _items(things: Iterable[Record], context: ReadContext) -> Iterator[Record]:
    for thing in things:
        data = thing.get("data")
        if thing.get("kind") == "Listing":
            yield from _items(thing["data"]["children"], context)
        elif thing.get("kind") == "more":
            hidden = thing["data"].get("count") or 1
            context.report.leave_out(
                'comments behind "more", which the file lacks', count=int(hidden)
            )
        elif isinstance(data, list):  # Pushshift's search API.
            yield from _items(data, context)
        else:
            yield (item := data or thing)
            for replies in (item.get("replies"), item.get("comments")):
                if isinstance(replies, dict | list):
                    yield from _items([replies] if isinstance(replies, dict) else replies, context)


def _post(
    item: Record, text: str | None, kind: str = "t3", parents: tuple[str, ...] | None = ()
) -> DraftPost:
    author = None if item.get("author") == "[deleted]" else item.get("author")
    id = _full_name(item["id"], kind)
    return DraftPost(unescaped(text or ""), author, item.get("created_utc"), id, parents)


def _parents(item: Record, root: str) -> tuple[str, ...] | None:
    parent = as_id(item.get("parent_id"))
    if "parent_id" in item and parent is None:  # How some dumps mark a reply to the submission.
        return (root,)
    if parent and parent.isdigit():
        from numpy import base_repr

        parent = base_repr(int(parent), 36).lower()
    if parent is None:
        return None
    return (root if parent == root[3:] else _full_name(parent, "t1"),)


def _full_name(id: Any, kind: str) -> str:
    name = as_id(id) or ""
    return name if name.startswith(("t1_", "t3_")) else f"{kind}_{name}"
