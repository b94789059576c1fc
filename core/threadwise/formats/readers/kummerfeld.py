"""Kummerfeld et al.'s IRC corpus: NAME.raw.txt, and links between its line numbers.

NAME.annotation.txt holds the reference, and NAME.annotation.WHO.txt one annotator's links.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from threadwise.domain.stream import Annotation
from threadwise.errors import InputError
from threadwise.formats.draft import Draft, DraftPost, ReadContext
from threadwise.formats.readers import irc
from threadwise.formats.source import Source

COMPANIONS = re.compile(r".+\.(raw|ascii|tok|annotation(\.[^.]+)?)\.txt")

Links = dict[int, set[int]]

_LOG = re.compile(r"(.+)\.(raw|ascii|tok)\.txt")
_ANNOTATION = re.compile(r"(.+?)\.annotation(?:\.(.+))?\.txt")
_LINK = re.compile(r"(?:(.*):)?(\d+(?: +\d+)+) +-\s*")


def recognises(source: Source) -> bool:
    if _LOG.fullmatch(source.name.name):
        return irc.recognises(source)
    return all(map(_LINK.fullmatch, source.first_lines[:20]))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    logs: dict[str, list[Source]] = defaultdict(list)
    links: defaultdict[str, dict[str | None, Links]] = defaultdict(dict)
    for source in sources:
        if source.first_lines and _LINK.fullmatch(source.first_lines[0]):
            _add_links(source, links)
        else:
            log = _LOG.fullmatch(source.name.name)
            logs[log[1] if log else source.name.stem].append(source)
    for name in links.keys() - logs.keys():
        if not logs:
            raise InputError(f"{sources[0]} holds only links. Give {name}.raw.txt with it.")
        context.report.leave_out("annotations whose log is not among the files", name)
    for name, copies in logs.items():
        # The .ascii and .tok files repeat the .raw one, less exactly.
        raw = [x for x in copies if x.name.name.endswith(".raw.txt")]
        for source in raw or copies[:1]:
            yield _annotated(name, source, links[name], context)


def _add_links(source: Source, links: defaultdict[str, dict[str | None, Links]]) -> None:
    named = _ANNOTATION.fullmatch(source.name.name)
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        if not (link := _LINK.fullmatch(line)):
            raise InputError(f"{source}, line {number}: a link looks like '1001 1004 -'.")
        # A file of many logs' links names the log before a colon.
        stated = re.sub(r"\.(annotation|raw|ascii|tok)\..*", "", (link[1] or "").split("/")[-1])
        name, who = named.groups() if named else (stated or source.name.stem, None)
        *parents, child = sorted(map(int, link[2].split()))
        links[name].setdefault(who, {}).setdefault(child, set()).update(parents)


def _annotated(
    name: str, source: Source, links: dict[str | None, Links], context: ReadContext
) -> Draft:
    posts = [post or DraftPost("", notice=True) for post in irc.read_lines(source, context)]
    for number, post in enumerate(posts):
        post.id = str(number)
    for who, answers in links.items():
        for child, earlier in answers.items():
            if child >= len(posts):
                raise InputError(f"{source} has no line {child}, which its annotations name.")
            parents = tuple(str(parent) for parent in sorted(earlier - {child}))
            if who is None:
                posts[child].parents = parents
            else:
                posts[child].by[who] = Annotation(parents)
    return Draft(name, posts, in_order=True)
