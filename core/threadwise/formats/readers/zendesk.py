"""Zendesk: the JSON export of tickets, or the API's tickets and comments. A ticket is a stream."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text

_ROLES = ("requester", "submitter", "assignee", "collaborator")


def recognises(source: Source) -> bool:
    keys = source.keys
    ticket = {"subject", "description", "via"} <= keys and not keys.isdisjoint(
        ("requester_id", "requester")
    )
    users = {"role", "name"} <= keys and "zendesk.com/api" in source.head.replace("\\/", "/")
    return (
        ticket
        or users
        or ({"author_id", "public"} <= keys and not keys.isdisjoint(("body", "html_body")))
    )


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    people = Accounts(context)
    pages = [(page, source) for source in sources for page in source.json()]
    for page, _ in pages:
        users = (*page["users"], *(user for role in _ROLES for user in page[role]))
        for user in (page,) if "role" in page else users:
            people.name(user.id("id"), user.id("name"), user.id("email"))
    drafts: dict[str, Draft] = {}
    openings = {}
    for page, source in pages:
        for audit in (*page["audits"], *page["ticket_events"]):
            name = f"zendesk-{audit.id('ticket_id')}"
            for event in (*audit["events"], *audit["child_events"]):
                if "public" in event and event.text("body", "html_body"):
                    post = _post(event, None, people)
                    post.time = post.time or audit.id("created_at")
                    drafts.setdefault(name, Draft(name)).posts.append(post)
        for ticket in page.under("tickets", "ticket", "results"):
            if "role" in ticket or not any(key in ticket for key in ("subject", "comments")):
                continue
            # A page of comments does not name its ticket, but its file's name often does.
            in_name = re.search(r"\d+", source.name.stem)
            number = ticket.id("id", "ticket_id") or (in_name and in_name[0])
            name = f"zendesk-{number}" if number else source.name.stem
            draft = drafts.setdefault(name, Draft(name, named_after_file=not number))
            draft.title = ticket.id("subject") or draft.title
            site, is_api, _ = ticket.text("url").partition("/api/")
            url = f"{site}/agent/tickets/{number}" if is_api else None
            draft.posts += [_post(x, url, people) for x in ticket["comments"] or page["comments"]]
            if "description" in ticket:
                openings[name] = _post(ticket, url, people)
    for name, draft in drafts.items():
        if not draft.posts and name in openings:  # Else the first comment repeats it.
            context.report.note("tickets came without their comments", name)
            draft.posts = [openings[name]]
        yield draft


def _post(comment: Json, url: str | None, people: Accounts) -> DraftPost:
    author = comment.id("author_id", "requester_id", "requester/id")
    return DraftPost(
        comment.text("body", "plain_body", "description")
        or html_to_text(comment.text("html_body")),
        people.name(author),
        comment.id("created_at"),
        comment.id("id"),
        extra=marks(url=url, bot=author == "-1"),
        private=comment["public"].value is False,
    )
