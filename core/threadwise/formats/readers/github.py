"""GitHub's issues, pull requests and discussions, from REST, GraphQL or `gh --json`."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, marks, reply_to
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source

_ISSUE_URL = re.compile(r"(?<![^/])([^/]+/[^/]+)/(?:issues|pulls?|discussions)/(\d+)")
_URL_KEYS = ("issue_url", "pull_request_url", "html_url", "url")
_LISTS = ("comments", "reviews", "reviewThreads", "timelineItems")


def recognises(source: Source) -> bool:
    keys = source.keys
    rest = not keys.isdisjoint(("issue_url", "comments_url", "pull_request_url"))
    gh = "authorAssociation" in keys or {"number", "title"} <= keys or {"login", "title"} <= keys
    return "body" in keys and (rest or gh)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    issues: dict[str, Draft] = {}
    stated: dict[str, int] = {}
    for source in sources:
        for position, item in enumerate(x for value in source.json() for x in _items(value)):
            if "event" in item and not item["body"]:
                context.report.leave_out("events, such as an issue's closing", item.text("event"))
                continue
            comments = [post for key in _LISTS for post in _comments(item[key], item, context)]
            known = _name(item, *_nodes(item["comments"])[:1])
            name = known or f"{source.name.stem}-{item.id('number') or position + 1}"
            key = known or f"{source} {name}"
            draft = issues.setdefault(key, Draft(name, named_after_file=not known))
            if "title" in item or "number" in item or comments:
                draft.title = item.text("title")
                opening = _post(item)
                opening.text, opening.id, opening.parents = opening.text or draft.title, "issue", ()
                draft.posts.insert(0, opening)
                stated[key] = item.number("comments")
            elif item["body"] or "state" not in item:  # An approval need not say anything.
                comments = [_post(item)]
            draft.posts += comments
    for key, count in stated.items():
        _note_absent(count + 1 - len(issues[key].posts), issues[key].id, context)
    return iter(issues.values())


def _items(value: Json) -> Iterator[Json]:
    """Issues and comments, out of whatever a search or a GraphQL query wrapped them in."""
    if any(key in value for key in ("body", "title", "event", "comments")):
        yield value
    else:
        for inner in (item for field in value.values() for item in field):
            yield from _items(inner)


def _nodes(connection: Json) -> list[Json]:
    return [x.under("node") for x in connection.under("nodes", "edges") if x.values()]


def _comments(connection: Json, issue: Json, context: ReadContext) -> Iterator[DraftPost]:
    nodes = [node for node in _nodes(connection) if "totalCount" not in node]
    _note_absent(connection.number("totalCount") - len(nodes), issue.text("url"), context)
    for node in nodes:
        post = _post(node)
        replies = [
            x for key in ("replies", "comments") for x in _comments(node[key], issue, context)
        ]
        if issue["answer"] and node.id("id") == issue.id("answer/id"):
            post.extra |= marks(accepted=True)
        if post.text:
            yield post
        if post.text and replies and "replies" in node:  # Later ones may answer each other.
            replies[0].parents = reply_to(post.id)
        yield from replies


def _note_absent(absent: int, where: str, context: ReadContext) -> None:
    if absent > 0:
        what = "comments that an issue counts but the files lack; add its comments file"
        context.report.leave_out(what, where, absent)


def _name(*items: Json) -> str | None:
    urls = (item.text(key) for item in items for key in _URL_KEYS)
    match = next(filter(None, map(_ISSUE_URL.search, urls)), None)
    return match and f"{match[1]}#{match[2]}"


def _post(item: Json) -> DraftPost:
    in_url = re.search(r"#issuecomment-(\d+)", item.text("url"))
    user, url = item["user"] or item["author"] or item["actor"], item.text("html_url", "url")
    bot = (
        user["is_bot"] or user.text("type", "__typename") == "Bot" or "[bot]" in user.text("login")
    )
    return DraftPost(
        item.text("body", "bodyText"),
        user.id("login"),
        item.id("created_at", "createdAt", "submitted_at", "submittedAt"),
        # The number in the address is the id that REST gives, so both kinds of export agree.
        in_url[1] if in_url else item.id("id"),
        reply_to(item.id("in_reply_to_id")),  # Only comments on a diff have one.
        extra=marks(url=None if "//api." in url else url, bot=bot, accepted=item["isAnswer"]),
    )
