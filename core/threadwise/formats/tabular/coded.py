"""A spreadsheet that people have coded: its code columns become answers about its rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item
from threadwise.domain.scheme import Code, Scheme, folded
from threadwise.domain.stream import Annotation
from threadwise.errors import InputError
from threadwise.formats.draft import DraftPost
from threadwise.formats.json_value import Json, embedded
from threadwise.formats.options import CodeColumn, ColumnsError, ReadOptions
from threadwise.formats.source import Source
from threadwise.words import printable

Codes = tuple[str, ...] | None
"""A cell's codes. None is unreviewed, and () says that none applies."""

_NONE_APPLIES = ("-", "–", "[]", "(none)")
_TICKS = (
    {"": None}
    | dict.fromkeys(("1", "x", "y", "yes", "true"), True)
    | dict.fromkeys(("0", "n", "no", "false"), False)
)


def add_codes(
    posts: list[DraftPost],
    columns: dict[CodeColumn, list[str]],
    coders: list[str],
    options: ReadOptions,
    source: Source,
) -> None:
    """Each row's post gets its codes: a coder's where one is named, and else as reference."""
    sharing = Counter((column.scheme, column.coder) for column in columns)
    used: defaultdict[str, dict[str, str]] = defaultdict(dict)
    units = {column.scheme: column.unit for column in columns}
    for column, cells in columns.items():
        if column.unit != units[column.scheme]:
            raise ColumnsError(
                f"{source}: the scheme {column.scheme!r} cannot be on both {column.unit}s and "
                f"{units[column.scheme]}s."
            )
        is_one_code = sharing[column.scheme, column.coder] > 1 and all(
            x.strip().lower() in _TICKS for x in cells
        )
        if column.unit == "link" and not is_one_code:
            given = list(map(_by_link, cells, posts))
        else:
            given = [[cell] * len(_items(column, x)) for cell, x in zip(cells, posts, strict=True)]
        parts = [part for row in given for part in row]
        meanings = (
            _ticked(column.name, parts) if is_one_code else _listed(parts, options.code_separator)
        )
        spellings = used[column.scheme]
        for post, row, coder in zip(posts, given, coders, strict=True):
            for item, part in zip(_items(column, post), row, strict=True):
                if (codes := meanings[part]) is not None and (
                    codes or item.parent or item.kind != "link"
                ):
                    names = [spellings.setdefault(folded(code), code) for code in codes]
                    _add(post, column.coder or printable(coder).strip(), item, names)
    for scheme, spellings in used.items():
        if not scheme:  # The built-in labels.
            continue
        try:
            Codebook().adding(Scheme(scheme, tuple(map(Code, spellings.values())), units[scheme]))
        except InputError as error:
            raise ColumnsError(
                f"{source}: the codes of {scheme!r} make no scheme. {error}"
            ) from None
        source.report.note(
            f"codes of the scheme {scheme!r}", ", ".join(spellings.values()), len(spellings)
        )


def _items(column: CodeColumn, post: DraftPost) -> list[Item]:
    """What a cell speaks of. A sentence gets its place when the rows of its message are joined."""
    parents = post.parents if column.unit == "link" and post.parents else ("",)
    return [Item(column.unit, parent=parent, scheme=column.scheme) for parent in parents]


def _by_link(cell: str, post: DraftPost) -> list[str]:
    """A cell's part for each parent: between bars if there is one each, and else all of it."""
    links, parts = len(post.parents or ("",)), cell.split("|")
    return parts if len(parts) == links else [cell] * links


def join_rows(
    posts: list[DraftPost], streams: Sequence[str | None], coders: list[str], *, sentences: bool
) -> set[int]:
    """Give the codes of a message's further rows to its first, and tell which rows those were.

    With neither ids nor times, a coder's second "OK" is taken for the second message that says so.
    """
    firsts: dict[object, DraftPost] = {}
    seen: Counter[object] = Counter()
    repeats = set()
    for row, (post, stream, coder) in enumerate(zip(posts, streams, coders, strict=True)):
        key: object = (stream, post.id) if post.id else (stream, post.author, post.time, post.text)
        if sentences or not (post.id or post.time):
            key = key, sentences and post.text
            seen[key, coder] += 1
            key = key, seen[key, coder]
        first = firsts.setdefault(key, post)
        if first is not post and post.text in ("", first.text):
            repeats.add(row)
            if post.parents:  # Each link may have a row.
                first.parents = tuple(dict.fromkeys((*(first.parents or ()), *post.parents)))
            for name, codes in (("", post.codes), *((x, post.by[x].codes) for x in post.by)):
                for item, answer in codes.items():
                    _add(first, name, item, answer.value)
    return repeats


def _add(post: DraftPost, coder: str, item: Item, codes: Iterable[str]) -> None:
    known = post.by.setdefault(coder, Annotation()).codes if coder else post.codes
    earlier = known[item].value if item in known else ()
    known = {**known, item: Answer(tuple(dict.fromkeys((*earlier, *codes))))}
    if coder:
        drawn = post.by[coder].parents
        if item.parent:  # Whoever coded a link has drawn it.
            drawn = tuple(dict.fromkeys((*(drawn or ()), item.parent)))
        post.by[coder] = replace(post.by[coder], parents=drawn, codes=known)
    else:
        post.codes = known


def _ticked(code: str, cells: list[str]) -> dict[str, Codes]:
    ticks = {cell: _TICKS[cell.strip().lower()] for cell in set(cells)}
    return {cell: None if tick is None else (code,) * tick for cell, tick in ticks.items()}


def _listed(cells: list[str], separator: str | None) -> dict[str, Codes]:
    separators = _separators(cells) if separator is None else re.escape(separator)

    def codes(cell: str) -> Codes:
        if cell in ("", *_NONE_APPLIES):
            return () if cell else None
        if type(listed := embedded(cell).value if cell[:2] == '["' else None) is list:
            return tuple(filter(None, (name.text().strip() for name in Json(listed))))
        cell = cell.removeprefix("[").removesuffix("]") if cell[:2] in ('["', "['") else cell
        parts = re.split(separators, cell) if separators else [cell]
        return tuple(filter(None, (" ".join(part.strip(" \t\"'").split()) for part in parts)))

    return {cell: codes(cell.strip()) for cell in set(cells)}


def _separators(cells: list[str]) -> str:
    """A comma separates too, unless it is part of a name that recurs, as in "Agrees, in part"."""
    counts = Counter(cell.strip() for cell in cells)
    if any(re.search(r"[;|\n]", cell) for cell in counts):
        return r"[;|\n]"
    parts = Counter(part.strip() for cell in counts for part in cell.split(","))
    tails = [(cell.rpartition(",")[2].strip(), n) for cell, n in counts.items() if "," in cell]
    return "" if tails and all(parts[tail] == 1 and n > 1 for tail, n in tails) else ","
