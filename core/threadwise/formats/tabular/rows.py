"""A foreign table's cells to posts, once its columns are known."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from threadwise.errors import InputError
from threadwise.formats.draft import Accounts, Draft, DraftPost, ReadContext, marks
from threadwise.formats.options import ReadOptions
from threadwise.formats.record import KNOWN_KEYS
from threadwise.formats.source import Source
from threadwise.formats.tabular.coded import add_codes, join_rows
from threadwise.formats.tabular.columns import plain
from threadwise.formats.tabular.grid import Grid
from threadwise.formats.tabular.sentences import join_sentences
from threadwise.text.html import html_to_text

Columns = dict[str, list[str]]

TRUE = frozenset(["1", "1.0", "true", "yes"])
_NOTHING = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])
_NO_AUTHOR = frozenset(["[deleted]", "NULL", "NaN", "N/A", "#N/A"])
_WHOLE_NUMBER = re.compile(r"(\d{1,3}(?:[., \xa0\u202f]\d{3})+|-?\d+)(?:[.,]00?)?")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_HTML = re.compile(r"\s*<(p|div|span|h\d|ul|ol|blockquote|pre|html)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</\w+>|<(br|p)\b")
_ENTITY = re.compile(r"&(#\d+|#x[\dA-Fa-f]+|amp|lt|gt|quot|nbsp|apos);")
_UNESCAPED = re.compile(r"&(?!#?\w+;)|<(?!/?(a|p|i|b|br|em|strong|pre|code|ul|ol|li|span)\b)")
# DiscordChatExporter's CSV has no column for the kind of message, but words for each kind.
_DISCORD_NOTICE = re.compile(
    r"Pinned a message\.|Joined the server\.|Started a (thread|call that lasted .*)\."
    r"|(Added .* to|Removed .* from|Left) the group\.|Changed the channel (name: .*|name\.|icon\.)"
)
_PRIVATE: dict[str, Callable[[str], bool]] = {
    "privatereplyto": lambda cell: cell not in _NOTHING and cell != "0",
    **dict.fromkeys(("private", "isprivate", "internal", "isinternal"), TRUE.__contains__),
    **dict.fromkeys(("public", "ispublic"), ("0", "false", "no").__contains__),
}
_LINKS = ("url", "link", "permalink", "htmlurl", "weburl")
_MARKS = ("thread", "url", "bot", "accepted", "outcome")  # Keys that have a meaning here.
# An empty cell under these says nothing: Discourse and chats fill them in only for "reply".
_OPTIONAL_REPLY = ("replytopostnumber", "replytomessageid", "replytomsgid", "statedparent")
_REPLY_PREFIX = re.compile(r"^\w+: ")


def drafts_of(
    grid: Grid,
    found: Mapping[str, str],
    options: ReadOptions,
    name: str,
    source: Source,
    context: ReadContext,
) -> Iterator[Draft]:
    """`found` gives each field's column."""
    numbers, blank = grid.numbers, [""] * len(grid.numbers)
    fields = defaultdict(lambda: blank, {field: grid.columns[x] for field, x in found.items()})
    others = defaultdict(lambda: blank, {plain(x): cells for x, cells in grid.columns.items()})
    posts = _posts(fields, others, source, context)
    taken = {*found.values(), *(column.name for column in options.codes)}
    by_sentence = any(column.unit == "sentence" for column in options.codes)
    is_placed = by_sentence and {"start", "end"} <= grid.columns.keys() - taken
    starts = grid.columns["start"] if is_placed and _are_offsets(grid, found["text"]) else blank
    taken |= {"start", "end"} if starts is not blank else set()
    _keep_columns({x: cells for x, cells in grid.columns.items() if x not in taken}, posts, context)
    streams, titles = _streams(fields, posts, source), fields["title"]
    repeats: set[int] = set()
    if coded := {column: grid.columns[column.name] for column in options.codes}:
        add_codes(posts, coded, fields["coder"], options, source)
        repeats = join_rows(posts, streams, fields["coder"], sentences=by_sentence)
    if by_sentence:
        repeats |= join_sentences(posts, streams, starts, repeats, context.report)
    threaded = any(streams)
    if not threaded and len({_REPLY_PREFIX.sub("", title) for title in titles if title}) > 1:
        context.report.leave_out(
            "titles of single rows, as no column names their streams", titles[0]
        )
        titles = blank
    drafts: dict[str, Draft] = {}
    for row, post in enumerate(posts):
        if row in repeats:
            continue
        opening = others["topicmessage"][row]
        if not (post.text.strip() or opening or (post.time and (post.author or post.id))):
            context.report.leave_out("rows without a message", f"{source}, row {numbers[row]}")
            continue
        if threaded and not streams[row]:
            context.report.note(f"rows that name no stream went to {name!r}", f"row {numbers[row]}")
        if (key := streams[row] or name) not in drafts:
            drafts[key] = Draft(
                key, named_after_file=not streams[row], in_order=starts is not blank
            )
        draft = drafts[key]
        if not draft.title or _REPLY_PREFIX.sub("", draft.title) == titles[row]:
            draft.title = titles[row]
        if opening:  # Canvas repeats the topic's own post in the row of every reply.
            if not draft.posts:
                author, time = others["topicauthor"][row], others["topiccreatedat"][row]
                draft.posts.append(DraftPost(html_to_text(opening), author, time, "topic", ()))
            post.parents = post.parents or ("topic",)
        if post.text.strip() or not opening:
            draft.posts.append(post)
    yield from drafts.values()


def _are_offsets(grid: Grid, text: str) -> bool:
    """Whether "start" and "end" count characters, and not the seconds of a recording."""
    rows = zip(grid.columns["start"], grid.columns["end"], grid.columns[text], strict=True)
    bounded = ((a, b, x) for a, b, x in rows if a.isdecimal() and b.isdecimal() and len(a + b) < 15)
    return 2 * sum(int(b) - int(a) == len(x) for a, b, x in bounded) > len(grid.numbers)


def _posts(
    fields: Columns, others: Columns, source: Source, context: ReadContext
) -> list[DraftPost]:
    ids, accounts = _ids(fields["id"], source), Accounts(context)
    optional = any(others[name] is fields["parent"] for name in _OPTIONAL_REPLY)
    is_discord = all(name in others for name in ("authorid", "content", "attachments"))
    posts = [
        DraftPost(
            text,
            None if author in _NO_AUTHOR else accounts.name(account, author) if account else author,
            f"{day} {hour}".strip() if hour and ":" not in day and not day.isdigit() else day,
            id,
            parents,
            notice.strip().lower() in TRUE
            or deleted in TRUE
            or (is_discord and bool(_DISCORD_NOTICE.fullmatch(text))),
        )
        for text, author, account, day, hour, id, parents, notice, deleted in zip(
            _texts(fields["text"], others, context),
            fields["author"],
            _ids(fields["account"], None),
            (day.removesuffix("T00:00:00") for day in fields["time"]),
            fields["hour"],
            ids,
            _parents(fields["parent"], set(ids), source, optional=optional),
            fields["notice"],
            others["deleted"],
            strict=True,
        )
    ]
    for name, is_private in _PRIVATE.items():
        for post, cell in zip(posts, others.get(name, ()), strict=False):
            post.private |= is_private(cell.strip().lower())
    context.settle_times(posts, source)
    return posts


def _keep_columns(unmapped: Columns, posts: list[DraftPost], context: ReadContext) -> None:
    """The user's own columns travel with their messages, and come back in exports."""
    for name, cells in unmapped.items():
        if not any(cells) or plain(name) in ("topicmessage", "parent"):
            continue
        if context.options.pseudonyms:
            context.report.leave_out("other columns, which might hold names", name)
            continue
        context.report.note("other columns were kept with their messages", name)
        key = f"{name} (column)" if name in KNOWN_KEYS or name in _MARKS else name
        for post, cell in zip(posts, cells, strict=True):
            if cell and cell != "[]":
                post.extra |= (plain(name) in _LINKS and marks(url=cell)) or {key: cell}


def _texts(texts: list[str], others: Columns, context: ReadContext) -> list[str]:
    """A column of HTML becomes text; a stray tag or entity is what somebody wrote."""
    filled = sum(map(bool, texts))
    with_markup = [text for text in texts if "<" in text or "&" in text]
    marked = sum(bool(_HTML.match(text)) for text in with_markup)
    escaped = sum(bool(_ENTITY.search(text)) for text in with_markup)
    all_escaped = escaped * 10 > filled and not any(map(_UNESCAPED.search, with_markup))
    if marked * 2 > filled or all_escaped or "1" in others["messageformat"]:
        context.report.note("HTML cells were turned into text", count=max(marked, escaped))
        texts = [
            html_to_text(x) if _TAG.search(x) else html.unescape(x) if _ENTITY.search(x) else x
            for x in texts
        ]
    return [text or files for text, files in zip(texts, others["attachments"], strict=True)]


def _ids(cells: list[str], source: Source | None) -> list[str | None]:
    """Ids without what a spreadsheet adds to numbers. With a source, damaged ones are refused."""
    ids = {cell: _id(cell) for cell in set(cells)}
    if source and (rounded := next(filter(_ROUNDED.fullmatch, ids), None)):
        raise InputError(
            f"{source}: a spreadsheet has rounded the id {rounded}. Use the export as it came, "
            "or open its ids as text."
        )
    return [ids[cell] for cell in cells]


def _id(cell: str) -> str | None:
    cell = cell.strip()
    if not (cell.isalnum() and cell.isascii()) and (number := _WHOLE_NUMBER.fullmatch(cell)):
        return unicodedata.normalize("NFKC", re.sub(r"[^\d-]", "", number[1]))
    return None if cell.lower() in _NOTHING else cell


def _streams(fields: Columns, posts: list[DraftPost], source: Source) -> list[str | None]:
    """Each row's stream. Where its cell is empty, the table's other rows often tell."""
    stated = _ids(fields["stream"], source)
    names = set(stated) - {None}
    once_each = len(names) == len(stated) - stated.count(None)  # As in merged cells.
    of_post = {post.id: name for post, name in zip(posts, stated, strict=True) if name}
    streams: list[str | None] = []
    for post, name in zip(posts, stated, strict=True):
        if name is None and names:
            name = post.id if post.id in names else of_post.get((post.parents or ("",))[0])
            name = name or (streams[-1] if once_each and streams else None)
            of_post.setdefault(post.id, name or "")
        streams.append(name)
    return streams


def _parents(
    cells: list[str], ids: set[str | None], source: Source, *, optional: bool
) -> list[tuple[str, ...] | None]:
    """An empty cell starts a conversation, unless naming a parent was optional or nobody did."""
    if not any(map(str.strip, cells)):
        return [None] * len(cells)
    return [
        (whole,)
        if whole and whole in ids
        else _listed(cell, ids) or (None if optional and cell != "[]" else ())
        for cell, whole in zip(cells, _ids(cells, source), strict=True)
    ]


def _listed(cell: str, ids: set[str | None]) -> tuple[str, ...]:
    if not cell:
        return ()
    parts = (_id(part) for part in re.split(r"""[\s,;|\[\]"']+""", cell))
    # Tables scraped from Reddit put the parent's kind before its id.
    parents = (x if x in ids else re.sub(r"^t[13]_", "", x) for x in parts if x)
    return tuple(parent for parent in parents if parent in ids or parent not in ("0", "-1"))
