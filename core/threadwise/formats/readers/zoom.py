"""Zoom's saved chats and the chats of its recordings."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from threadwise.formats.assemble import digest
from threadwise.formats.draft import Draft, DraftPost, ReadContext, marks, named_after
from threadwise.formats.readers.logs import DayClock, gathered
from threadwise.formats.source import Source

_TIME = r"(?:(?P<date>\d{4}-\d\d-\d\d)\s+)?(?P<clock>\d\d?:\d\d:\d\d)"
_TO = {"From": "to|To", "Von": "an|An", "De": "a|A|à|À|para|Para", "Da": "a|A", "Van": "aan|naar"}
_ADDRESSED = re.compile(
    rf"{_TIME}\s+(?P<from>[^\s:]+)\s+(?P<who>.{{1,200}}?)\s?[:：](?:\s|$)(?P<text>.*)"
)
_TABBED = re.compile(rf"{_TIME}\t(?P<from>)(?P<who>[^\t]{{1,100}}):(?:\t|\s*$)(?P<text>.*)")
_EVERYONE = re.compile(r"(?i)(everyone|all|alle|todos|tout le monde|tous|tutti|iedereen)\b")
_DIRECT = re.compile(r"(?i)\([^()]*(dire[ckt]|priv|rechtstreeks)[^()]*\)$")
_REACTION = re.compile(
    r"(?:Reacted to .* with \S+|Removed an? \S+ reaction from .*|Hat auf .* reagiert\.?"
    r'|Se ha reaccionado a .*|A réagi à .*|Reagiu a .*|Add "?[^\w\s]+"?)',
    re.DOTALL,
)
_REPLY = re.compile(
    r'(?:Replying to|Antworten auf|Respondiendo a|Répondre à|Respondendo a) ["“„](.{1,200}?)["”“] *'
    r"(?:\n|$)",
    re.DOTALL,
)
_KEY_LENGTH = 8

Quotable = defaultdict[str, list[tuple[str, DraftPost]]]
"""Earlier messages and their words, by how these begin."""


def recognises(source: Source) -> bool:
    joints = _joints(source)
    return any(_start(joints, line) for line in source.first_lines[:3])


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        clock = DayClock(source, context)
        posts = []
        repeats: Counter[str] = Counter()
        quotable: Quotable = defaultdict(list)
        joints = _joints(source)
        entries = list(gathered(source, partial(_start, joints), context))
        people = _people([start for start, _ in entries], joints)
        for (start, more), (author, private) in zip(entries, people, strict=True):
            indented = not start["text"].strip()
            lines = [line.removeprefix("\t") if indented else line for line in more]
            text = "\n".join(line.rstrip() for line in (start["text"], *lines)).strip()
            post = DraftPost(text, author, clock.at(start["clock"], start["date"]), private=private)
            post.notice = len(text) < 300 and bool(_REACTION.fullmatch(text))
            repeats[key := digest(post.author, post.time, _words(text))] += 1
            post.id = key if repeats[key] == 1 else f"{key}~{repeats[key]}"
            if reply := _REPLY.match(text):
                _link(post, reply, quotable, context)
            if not post.notice:
                words = _words(text[reply.end() :] if reply else text)
                quotable[words[:_KEY_LENGTH]].append((words, post))
            posts.append(post)
        yield named_after(source, posts)


def _joints(source: Source) -> dict[str, str]:
    """The words for "to", by those for "from". Other languages show theirs in every heading."""
    headings = [x for x in map(_ADDRESSED.match, source.first_lines) if x]
    names = [x["who"].split() for x in headings]
    openings = {x["from"] for x in headings}
    shared = [x for x in names[0][1:-1] if all(x in n[1:-1] for n in names)] if names else []
    is_worded = len(openings) == 1 and len({x[0] for x in names if x}) > 1
    return {openings.pop(): re.escape(shared[-1])} | _TO if is_worded and shared else _TO


def _start(joints: dict[str, str], line: str) -> re.Match[str] | None:
    addressed = _ADDRESSED.match(line)
    return _TABBED.match(line) or (addressed if addressed and addressed["from"] in joints else None)


def _people(starts: list[re.Match[str]], joints: dict[str, str]) -> Iterator[tuple[str, bool]]:
    """Each message's author, and whether it went to one person. A name may hold "to" as well."""
    splits = [_splits(_words(start["who"]), joints.get(start["from"])) for start in starts]
    always_addressed = all(splits) and (
        any(not start["text"].strip() or start["from"] not in _TO for start in starts)
    )
    authors = {x[-1][0] for x in splits if x and _EVERYONE.match(x[-1][1])}
    for start, ways in zip(starts, splits, strict=True):
        author, to = next(
            (x for x in ways if x[0] in authors and not _EVERYONE.match(ways[-1][1])),
            ways[-1] if ways else ("", ""),
        )
        # In any language, a remark in brackets follows the recipient of a direct message.
        is_marked = always_addressed and to.endswith((")", "）")) and not _EVERYONE.match(to)
        private = is_marked or bool(_DIRECT.search(to)) or to in authors
        addressed = always_addressed or private or _EVERYONE.match(to) or author in authors
        yield author if addressed else _words(start["who"]), private


def _splits(who: str, joint: str | None) -> list[tuple[str, str]]:
    """Every way to read "A to B" as a sender and a recipient."""
    found = re.finditer(rf"(?<= )(?:{joint})(?= )", who) if joint else ()
    return [(who[: x.start() - 1], who[x.end() + 1 :]) for x in found]


def _link(post: DraftPost, reply: re.Match[str], quotable: Quotable, context: ReadContext) -> None:
    """Zoom quotes the start of the thread's root, so only a first reply's parent is known."""
    quote = _words(reply[1].removesuffix("...").removesuffix("…"))
    fitting = [x for words, x in quotable[quote[:_KEY_LENGTH]] if words.startswith(quote)]
    if quote == _words(reply[1]):  # Not cut short, so it is the whole of its message.
        fitting = [x for words, x in quotable[quote[:_KEY_LENGTH]] if words == quote] or fitting
    if len(fitting) != 1:
        example = "" if post.private else quote
        context.report.leave_out("links whose quote fits no earlier message, or several", example)
        return
    [root] = fitting
    post.text = post.text[reply.end() :].strip()
    thread = root.extra.get("thread")
    post.parents = None if thread == root.id else (str(root.id),)
    post.extra = marks(thread=thread or root.id)
    root.extra = dict(post.extra)


def _words(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())
