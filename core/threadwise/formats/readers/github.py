"""GitHub issues and their comments, from the REST API or from `gh --json`."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, as_id, reply_to
from threadwise.formats.record import Record
from threadwise.formats.source import Source

_ISSUE_URL = re.compile(r"([^/]+/[^/]+)/(?:issues|pulls?|discussions)/(\d+)")
_URL_KEYS = ("issue_url", "pull_request_url", "html_url", "url")


def recognises(source: Source) -> bool:
    keys = source.keys
    rest = not keys.isdisjoint(("issue_url", "comments_url", "pull_request_url"))
    gh = "authorAssociation" in keys or {"number", "title"} <= keys or {"login", "title"} <= keys
    return "body" in keys and (rest or gh)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    issues: dict[str, Draft] = {}
    stated = {}
    for source in sources:
        for position, item in enumerate(x for r in source.records() for x in r.get("items", [r])):
            reviews = [review for review in _listed(item.get("reviews")) if review.get("body")]
            comments = [*_listed(item.get("comments")), *reviews]
            known = _name(item, comments)
            name = known or f"{source.name.stem}-{as_id(item.get('number')) or position + 1}"
            key = known or f"{source} {name}"
            draft = issues.setdefault(key, Draft(name, named_after_file=not known))
            if "title" in item or "number" in item or comments:
                draft.title = item.get("title")
                opening = _post(item, item.get("body") or item.get("title"))
                opening.id, opening.parents = "issue", ()
                draft.posts.insert(0, opening)
                if isinstance(item.get("comments"), int):
                    stated[key] = item["comments"]
            else:
                comments = [item]
            draft.posts += [_post(comment, comment["body"]) for comment in comments]
    for key, count in stated.items():
        if (absent := count + 1 - len(issues[key].posts)) > 0:
            what = "comments that an issue counts but the files lack; add its comments file"
            context.report.leave_out(what, issues[key].id, absent)
    return iter(issues.values())


def _listed(comments: object) -> list[Record]:
    if isinstance(comments, dict):  # GraphQL.
        comments = comments.get("nodes")
    return comments if isinstance(comments, list) else []


def _name(item: Record, comments: list[Record]) -> str | None:
    urls = (record.get(key) or "" for record in (item, *comments[:1]) for key in _URL_KEYS)
    match = next(filter(None, map(_ISSUE_URL.search, urls)), None)
    return match and f"{match[1]}#{match[2]}"


def _post(item: Record, text: str | None) -> DraftPost:
    in_url = re.search(r"#issuecomment-(\d+)", item.get("url") or "")
    return DraftPost(
        text or "",
        (item.get("user") or item.get("author") or {}).get("login"),
        item.get("created_at") or item.get("createdAt") or item.get("submittedAt"),
        # The number in the address is the id that REST gives, so both kinds of export agree.
        in_url[1] if in_url else as_id(item.get("id")),
        reply_to(item.get("in_reply_to_id")),  # Only comments on a diff have one.
    )
