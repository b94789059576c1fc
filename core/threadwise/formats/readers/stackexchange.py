"""A Stack Exchange dump's Posts.xml, Comments.xml and Users.xml. A question is a stream."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.parsers import expat

from threadwise.errors import InputError
from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks
from threadwise.formats.source import Source
from threadwise.text.html import html_to_text, xml_safe

COMPANIONS = re.compile(r"(?i)(users|badges|posthistory|postlinks|tags|votes)\.xml")

Rows = defaultdict[str, list[dict[str, str]]]

_ROOT = re.compile(r"<(posts|comments|users)[\s>]")
_ILLEGAL_REFERENCE = re.compile(r"&#x0*(?:[0-8BCEF]|1[\dA-F]|D[89A-F]\w\w|FFF[EF]);", re.IGNORECASE)
_SITE = re.compile(r"[a-z0-9.-]+\.(com|net)\b")
_QUESTION, _ANSWER = "1", "2"


def recognises(source: Source) -> bool:
    return source.head.startswith("<") and bool(_ROOT.search(source.head)) and "<row" in source.head


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    sites: defaultdict[PurePosixPath, Rows] = defaultdict(lambda: defaultdict(list))
    for source in sources:
        if COMPANIONS.fullmatch(source.name.name) and not recognises(source):
            context.report.leave_out("a dump's files that hold no messages", source.name.name)
        else:
            _add_rows(source, sites[source.name.parent])
    for folder, rows in sites.items():
        site = _SITE.match(folder.name)  # A dump is named after its site.
        yield from _questions(rows, site and site[0], context)


def _add_rows(source: Source, rows: Rows) -> None:
    """Each row's attributes, under the name of the root element."""
    elements: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if elements:
            rows[elements[0]].append(defaultdict(str, attributes))
        else:
            elements.append(name)

    def refuse(*_: object) -> None:
        raise InputError(f"{source} declares a document type or entities, which are never loaded.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, refuse
    try:
        parser.Parse(_ILLEGAL_REFERENCE.sub("", xml_safe(source.text().lstrip())), True)
    except expat.ExpatError as error:
        raise InputError(f"{source} is not valid XML: {error}.") from None


def _questions(rows: Rows, site: str | None, context: ReadContext) -> Iterator[Draft]:
    accounts = Accounts(context)
    names = {user["Id"]: user.get("DisplayName") for user in rows["users"]}

    def post(row: dict[str, str], text: str, id: str, parent: str | None) -> DraftPost:
        user = row.get("OwnerUserId") or row.get("UserId")
        shown = row.get("OwnerDisplayName") or row.get("UserDisplayName")
        author = accounts.name(user, names.get(user or "") or shown or (user and f"user{user}"))
        time = row.get("CreationDate")
        page = f"posts/comments/{row['Id']}" if "PostId" in row else f"q/{id}"
        extra = marks(
            url=site and f"https://{site}/{page}", bot=user == "-1", accepted=id in accepted
        )
        return DraftPost(
            text,
            author,
            time and f"{time.rstrip('Z')}Z",
            id,
            (parent,) if parent else (),
            extra=extra,
        )

    drafts: dict[str, Draft] = {}
    draft_of: dict[str, Draft] = {}
    accepted = {row.get("AcceptedAnswerId") for row in rows["posts"]}
    for done, row in enumerate(rows["posts"]):
        context.progress(done / len(rows["posts"]), "Reading the posts")
        if row["PostTypeId"] not in (_QUESTION, _ANSWER):
            context.report.leave_out(
                "tag wikis and other posts outside questions", f"post {row['Id']}"
            )
            continue
        question = row.get("ParentId") or row["Id"]
        draft = draft_of[row["Id"]] = drafts.setdefault(question, Draft(f"question-{question}"))
        draft.title = row.get("Title") or draft.title
        draft.posts.append(post(row, html_to_text(row["Body"]), row["Id"], row.get("ParentId")))
    for row in rows["comments"]:
        on = row["PostId"]
        if on not in draft_of:
            context.report.note("comments on posts that Posts.xml lacks stand alone", f"post {on}")
            draft_of[on] = drafts.setdefault(on, Draft(f"post-{on}"))
        draft_of[on].posts.append(post(row, row["Text"], f"c{row['Id']}", on))
    return iter(drafts.values())
