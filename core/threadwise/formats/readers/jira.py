"""Jira: the REST API's issues, or the CSV export with all fields. An issue is a stream."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import (
    Accounts,
    Draft,
    DraftPost,
    ReadContext,
    marks,
    paragraphs,
    reply_to,
)
from threadwise.formats.json_value import Json
from threadwise.formats.readers.csv import read_csv
from threadwise.formats.source import Source
from threadwise.formats.tabular.grid import HEADER_WITHIN
from threadwise.text.html import quoted

_CSV_HEADER = re.compile(r"(?i)(?=.*\bIssue key[\",;\t])(?=.*\bSummary[\",;\t])")
_CSV_COMMENT = re.compile(r"([^;]*\d:\d\d[^;]*);([^;]*);(.*)", re.DOTALL)
_CODE_MARK = re.compile(r"\s*\{(?:code|noformat)(?::[^{}]*)?\}\n?")
_QUOTE = re.compile(r"\{quote\}(.{0,10000}?)\{quote\}", re.DOTALL)
_MENTION = re.compile(r"\[~(?:accountid:)?([^\[\]]+)\]")


def recognises(source: Source) -> bool:
    if source.keys:
        return {"key", "fields", "summary"} <= source.keys or {
            "updateAuthor",
            "body",
        } <= source.keys
    return any(map(_CSV_HEADER.match, source.first_lines[:HEADER_WITHIN]))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    drafts: dict[str | None, Draft] = {}  # By the issue's number, which a comment's address has.
    for source in sources:
        if not source.keys:
            yield from _csv_issues(source, people, context)
            continue
        for item in (x for page in source.json() for x in page.under("issues", "comments")):
            number = re.search(r"/issue/(\w+)", item.text("self"))
            key = (number and number[1]) or item.id("key") or str(source)
            draft = drafts.setdefault(key, Draft(source.name.stem, named_after_file=True))
            if "fields" in item:
                _add_issue(item, draft, people, context)
            else:
                draft.posts.append(_comment(item, None, people))
    for draft in drafts.values():
        for post in draft.posts:
            post.text = _from_wiki(post.text, people)
        yield draft


def _add_issue(issue: Json, draft: Draft, people: Accounts, context: ReadContext) -> None:
    fields, key = issue["fields"], issue.id("key")
    site, is_api, _ = issue.text("self").partition("/rest/")
    url = f"{site}/browse/{key}" if is_api else None
    draft.id, draft.title, draft.named_after_file = key or draft.id, fields.text("summary"), not key
    author = _person(fields["reporter"] or fields["creator"], people)
    text = paragraphs(_text(fields["description"]) or draft.title, _text(fields["environment"]))
    draft.posts.insert(
        0, DraftPost(text, author, fields.id("created"), "issue", (), extra=marks(url=url))
    )
    comments = [_comment(x, url, people) for x in fields["comment"].under("comments")]
    draft.posts += comments
    if (absent := fields.number("comment/total") - len(comments)) > 0:
        context.report.leave_out(
            "comments that an issue counts but does not hold", draft.id, absent
        )


def _comment(comment: Json, url: str | None, people: Accounts) -> DraftPost:
    id, author = comment.id("id"), comment["author"]
    return DraftPost(
        _text(comment["body"]),
        _person(author, people),
        comment.id("created"),
        id,
        reply_to(comment.id("parentId")),
        extra=marks(
            url=url and f"{url}?focusedCommentId={id}", bot=author.text("accountType") == "app"
        ),
        private=bool(comment["visibility"])
        or comment["jsdPublic"].value is False
        or any(x["value/internal"] for x in comment["properties"]),
    )


def _person(user: Json, people: Accounts) -> str | None:
    return people.name(
        user.id("accountId", "name"), user.id("displayName"), user.id("emailAddress")
    )


def _text(node: Json) -> str:
    """A string, or a tree in the Atlassian Document Format."""
    kind, parts = node.text("type"), [_text(inner) for inner in node["content"]]
    match kind:
        case "codeBlock":
            return f"```\n{''.join(parts)}\n```"
        case "blockquote":
            return quoted("\n".join(parts))
        case "hardBreak":
            return "\n"
        case "listItem":
            return "- " + "\n".join(parts)
    joint = "" if kind in ("paragraph", "heading") else "\n\n" if kind == "doc" else "\n"
    words = joint.join(parts) or node.text() or node.text("attrs/text", "attrs/url")
    links = (f" ({url})" for url in node["marks"].texts(("href",)) if url != words)
    return paragraphs(node.text("attrs/title"), words) if parts else words + "".join(links)


def _from_wiki(text: str, people: Accounts) -> str:
    text = _QUOTE.sub(
        lambda quote: f"\n{quoted(quote[1].strip())}\n", _CODE_MARK.sub("\n```\n", text)
    )
    return _MENTION.sub(lambda mention: f"@{people.name(mention[1])}", text)


def _csv_issues(source: Source, people: Accounts, context: ReadContext) -> Iterator[Draft]:
    """Each comment has a column of its own, as "time;account;text"."""
    columns = {name.capitalize(): cells for name, cells in read_csv(source).columns.items()}
    rows = [
        Json(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
    for row in rows:
        for role in ("Reporter", "Assignee", "Creator"):
            people.name(row.id(f"{role} id"), row.id(role))
    drafts = []
    for row in rows:
        author = people.name(row.id("Reporter id", "Reporter", "Creator"))
        opening = paragraphs(row.text("Description", "Summary"), row.text("Environment"))
        posts = [DraftPost(opening, author, row.id("Created"), "issue", ())]
        for cell in (
            row.text(x) for x in columns if re.fullmatch(r"Comment( \(\d+\))?", x) and row[x]
        ):
            time, account, text = (
                found.groups() if (found := _CSV_COMMENT.match(cell)) else (None, None, cell)
            )
            posts.append(DraftPost(text, people.name(account), time))
        for post in posts:
            post.text = _from_wiki(post.text, people)
        drafts.append(
            Draft(row.text("Issue key") or source.name.stem, posts, row.text("Summary"), True)
        )
    context.settle_times([post for draft in drafts for post in draft.posts], source)
    return iter(drafts)
