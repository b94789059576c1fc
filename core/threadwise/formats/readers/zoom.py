"""Zoom's saved chats and the chats of its recordings."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from threadwise.formats.assemble import digest
from threadwise.formats.draft import Draft, DraftPost, ReadContext, named_after
from threadwise.formats.readers.logs import DayClock, gathered
from threadwise.formats.source import Source

_TIME = r"(?:(?P<date>\d{4}-\d\d-\d\d)\s+)?(?P<clock>\d\d?:\d\d:\d\d)"
_FROM, _TO = "From|Von|De|Da|Van", "to|To|an|a|à|para|aan"
_ADDRESSED = re.compile(
    rf"{_TIME}\s+(?:{_FROM})\s+(?P<author>.{{1,100}}?)"
    rf"(?:\s+(?:{_TO})\s+(?P<to>.{{1,100}}?))?\s?:(?:\s|$)(?P<text>.*)"
)
_TABBED = re.compile(rf"{_TIME}\t(?P<author>[^\t]{{1,100}}):(?P<to>)(?:\t|\s*$)(?P<text>.*)")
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


def recognises(source: Source) -> bool:
    return any(map(_start, source.first_lines[:3]))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    for source in sources:
        clock = DayClock(source, context)
        posts = []
        repeats: Counter[str] = Counter()
        quotable: defaultdict[str, list[tuple[str, DraftPost]]] = defaultdict(list)
        for start, more in gathered(source, _start, context):
            indented = not start["text"].strip()
            lines = [line.removeprefix("\t") if indented else line for line in more]
            text = "\n".join(line.rstrip() for line in (start["text"], *lines)).strip()
            post = DraftPost(text, _words(start["author"]), clock.at(start["clock"], start["date"]))
            post.notice = len(text) < 300 and bool(_REACTION.fullmatch(text))
            repeats[key := digest(post.author, post.time, _words(text))] += 1
            post.id = key if repeats[key] == 1 else f"{key}~{repeats[key]}"
            if re.search(r"(?i)\((direct|privat)", start["to"] or ""):
                context.report.note("direct messages are among the messages", str(source))
            if reply := _REPLY.match(text):
                _link(post, reply, quotable, context)
            if not post.notice:
                words = _words(text[reply.end() :] if reply else text)
                quotable[words[:_KEY_LENGTH]].append((words, post))
            posts.append(post)
        yield named_after(source, posts)


def _start(line: str) -> re.Match[str] | None:
    return _TABBED.match(line) or _ADDRESSED.match(line)


def _link(
    post: DraftPost,
    reply: re.Match[str],
    quotable: dict[str, list[tuple[str, DraftPost]]],
    context: ReadContext,
) -> None:
    """Zoom quotes only the start of the parent, so the link is made if just one message fits."""
    quote = _words(reply[1].removesuffix("...").removesuffix("…"))
    fitting = [x for words, x in quotable[quote[:_KEY_LENGTH]] if words.startswith(quote)]
    if quote == _words(reply[1]):  # Not cut short, so it is the whole of its message.
        fitting = [x for words, x in quotable[quote[:_KEY_LENGTH]] if words == quote] or fitting
    if len(fitting) == 1:
        post.text, post.parents = post.text[reply.end() :].strip(), (str(fitting[0].id),)
    else:
        context.report.leave_out("links whose quote fits no earlier message, or several", quote)


def _words(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())
