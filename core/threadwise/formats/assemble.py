"""From drafts to valid streams: the one path that every foreign format takes."""

import hashlib
import heapq
import re
import unicodedata
from collections import Counter, defaultdict, deque
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from threadwise.domain.answers import Answers
from threadwise.domain.stream import Message, Stream
from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.dates import UNDATED
from threadwise.formats.draft import Draft, DraftPost
from threadwise.formats.report import Report

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CONTROLS = re.compile("[\x01-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_ID = 500  # Characters. PostgreSQL cannot index a value of more than about 2,700 bytes.


def assemble(draft: Draft, report: Report) -> Stream:
    """The stream of a draft whose times are already in ISO 8601."""
    name = _name(draft.id, report)
    authors = {x: _name(x, report) or None for x in {post.author: 0 for post in draft.posts} if x}
    for post in draft.posts:
        if len(post.text) > limits.MESSAGE_LENGTH:
            raise InputError(
                f"stream {name!r} has a message of {len(post.text):,} characters; the limit is "
                f"{limits.MESSAGE_LENGTH:,}."
            )
        if post.sentences is None:
            post.text = clean_text(post.text, report)
        post.author = authors.get(post.author or "")
        if post.extra:
            post.extra = {_storable(key): _storable(value) for key, value in post.extra.items()}
    posts = _with_unique_ids(draft.posts if draft.in_order else _by_time(draft.posts), report)
    if _resolve_parents(posts, report):
        posts = _parents_first(posts, report)
    for post in posts:
        if post.codes or post.by:
            _keep_to_links(post, report)
    messages = tuple(
        Message(
            str(p.id),
            p.text,
            p.author,
            p.time,
            p.notice,
            p.parents,
            p.sentences,
            by=p.by,
            reference=p.reference,
            extra=p.extra,
            codes=p.codes,
        )
        for p in posts
    )
    title = _name(draft.title or (name if len(name) > _LONGEST_ID else ""), report) or None
    return Stream(
        _indexable(name) or "untitled",
        messages,
        title,
        named_after_file=draft.named_after_file,
        source_id=_storable(draft.source_id),
        accounts={
            authors[x] or "": digest(draft.accounts[x]) for x in authors if x in draft.accounts
        },
    )


def joined(drafts: list[Draft], report: Report) -> list[Draft]:
    """Overlapping exports of one stream as one. Sharing an id alone does not make them so."""
    kept: list[Draft] = []
    uses = Counter(draft.id for draft in drafts)
    holders: dict[tuple[object, ...], int] = {}
    for draft in drafts:
        posts = draft.posts if uses[draft.id] > 1 else []
        contents = [(draft.id, p.id, p.author, p.time, p.text) for p in posts]
        overlaps = Counter(holders[content] for content in contents if content in holders)
        holder, shared = next(iter(overlaps.most_common(1)), (0, 0))
        if shared and shared * 2 > min(len(posts), len(kept[holder].posts)):
            report.leave_out("messages that an earlier file already gave", draft.id, shared)
            new = [p for p, x in zip(posts, contents, strict=True) if holders.get(x) != holder]
            _add_coders(kept[holder].posts, posts)
            kept[holder].posts += new
            kept[holder].in_order = kept[holder].in_order and not new
        else:
            holder = len(kept)
            kept.append(draft)
        holders |= dict.fromkeys(contents, holder)
    return kept


def _add_coders(posts: list[DraftPost], copies: list[DraftPost]) -> None:
    """Each coder may have had a copy of the table."""
    coded: defaultdict[object, deque[DraftPost]] = defaultdict(deque)
    for copy in copies if any(copy.by or copy.codes for copy in copies) else ():
        coded[copy.id, copy.author, copy.time, copy.text].append(copy)
    for post in posts if coded else ():
        if alike := coded[post.id, post.author, post.time, post.text]:
            copy = alike.popleft()
            post.by, post.codes = copy.by | post.by, {**copy.codes, **post.codes}


def digest(*parts: object) -> str:
    text = "\0".join(map(str, parts))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def clean_text(text: str, report: Report) -> str:
    if "\0" in text or not text.isascii():
        text, removed = _UNSTORABLE.subn("", text)
        if removed:
            report.leave_out("NUL characters and halves of characters", repr(text[:40]), removed)
        if "\ufffd" in text:
            report.note("texts with unreadable characters", repr(text[:40]))
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _name(name: str, report: Report) -> str:
    """Without the escapes that a terminal would obey."""
    name = clean_text(name, report)
    return name if name.isprintable() else _CONTROLS.sub(" ", name).strip()


def _storable(value: Any) -> Any:
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value


def _indexable(id: str) -> str:
    return id if len(id) <= _LONGEST_ID else f"{id[:80]}… {digest(id)}"


def _by_time(posts: list[DraftPost]) -> list[DraftPost]:
    """Oldest first. A post without a time stays behind its neighbour."""
    moments = [post.time and datetime.fromisoformat(post.time) for post in posts]
    moments = [m if not m or m.tzinfo else m.replace(tzinfo=UTC) for m in moments]
    known = [moment for moment in moments if moment]
    if not known or known[0].date() == UNDATED:  # A bare clock may have passed midnight.
        return posts
    if known[0] > known[-1] and all(a >= b for a, b in pairwise(known)):
        return posts[::-1]
    latest = min(known)
    keys = [latest := moment or latest for moment in moments]
    return [posts[position] for position in sorted(range(len(posts)), key=keys.__getitem__)]


def _with_unique_ids(posts: list[DraftPost], report: Report) -> list[DraftPost]:
    """A post without an id gets one from its content, which a later export repeats."""
    kept: list[DraftPost] = []
    uses: Counter[str] = Counter()
    contents: set[tuple[str, str | None, str]] = set()
    for post in posts:
        given = post.id and _indexable(clean_text(post.id, report))
        if given:
            if (given, post.author, post.text) in contents:
                report.leave_out("repeats of a message, with the same id and text", given)
                continue
            contents.add((given, post.author, post.text))
            if given in uses:
                report.note("different messages shared an id; the later got a suffix", given)
        post.id = key = given or digest(post.author, post.time, post.text)
        while post.id in uses:
            uses[key] += 1
            post.id = f"{key}~{uses[key]}"
        uses[post.id] = 1
        kept.append(post)
    return kept


def _resolve_parents(posts: list[DraftPost], report: Report) -> bool:
    """Drop the links that lead nowhere, and tell whether any parent comes after its reply."""
    positions = {post.id: position for position, post in enumerate(posts)}
    late = False
    for position, post in enumerate(posts):
        if (
            post.parents
            and len(post.parents) == 1
            and positions.get(post.parents[0], position) < position
        ):
            continue  # The usual case.
        if post.parents:
            others = [
                parent
                for parent in dict.fromkeys(map(_indexable, post.parents))
                if parent != post.id
            ]
            post.parents = tuple(parent for parent in others if parent in positions)
            late = late or any(positions[parent] > position for parent in post.parents)
            if missing := len(others) - len(post.parents):
                example = f"message {post.id}"
                report.leave_out("links to messages that are not in the stream", example, missing)
                post.parents = post.parents or None
    return late


def _keep_to_links(post: DraftPost, report: Report) -> None:
    """What was said of a link goes with it."""

    def kept(codes: Answers) -> Answers:
        left = {i: x for i, x in codes.items() if i.kind != "link" or i.parent in parents}
        if lost := len(codes) - len(left):
            report.leave_out("codes of links that the stream lacks", f"message {post.id}", lost)
        return left

    parents = post.parents or ()
    post.codes = kept(post.codes)
    for coder, answers in post.by.items():
        if answers.codes:
            drawn = tuple(parent for parent in answers.parents or () if parent in parents) or None
            post.by[coder] = replace(answers, parents=drawn, codes=kept(answers.codes))


def _parents_first(posts: list[DraftPost], report: Report) -> list[DraftPost]:
    """Hold each reply back until its parents are out. A cycle is cut at its earliest message."""
    positions = {post.id: position for position, post in enumerate(posts)}
    awaited = [{positions[parent] for parent in post.parents or ()} for post in posts]
    replies = defaultdict(list)
    for position, parents in enumerate(awaited):
        for parent in parents:
            replies[parent].append(position)
    ready = [position for position, parents in enumerate(awaited) if not parents]
    stuck = 0
    order: list[int] = []
    while len(order) < len(posts):
        if not ready:
            stuck = next(x for x in range(stuck, len(posts)) if awaited[x])
            child, parent = _link_in_cycle(stuck, awaited)
            post, cut = posts[child], posts[parent].id
            post.parents = tuple(x for x in post.parents or () if x != cut) or None
            report.leave_out("links that closed a cycle", f"message {post.id}")
            replies[parent].remove(child)
            awaited[child].remove(parent)
            ready += [] if awaited[child] else [child]
            continue
        order.append(position := heapq.heappop(ready))
        for reply in replies[position]:
            awaited[reply].remove(position)
            if not awaited[reply]:
                heapq.heappush(ready, reply)
                if reply < position:
                    report.note("replies were moved behind their parents", str(posts[reply].id))
    return [posts[position] for position in order]


def _link_in_cycle(position: int, awaited: list[set[int]]) -> tuple[int, int]:
    steps: dict[int, int] = {}
    while position not in steps:
        steps[position] = min(awaited[position])
        position = steps[position]
    walked = list(steps)
    earliest = min(walked[walked.index(position) :])
    return earliest, steps[earliest]
