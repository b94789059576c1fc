"""Replacing people's names and addresses, as authors and in the text, so that mentions hold."""

import hmac
import re
import secrets
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from threadwise.domain.answers import Answers
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.formats.draft import ReadContext
from threadwise.formats.privacy.names import Mention, Names
from threadwise.formats.record import INNER_KEYS

_KEPT_KEYS = ("accepted", "outcome", "thread")  # Any other key might hold a name.


def pseudonym_key(project_folder: Path) -> bytes:
    """The project's secret, made on first use, which keeps pseudonyms alike between imports."""
    path = project_folder / "pseudonym.key"
    path.touch(mode=0o600)
    if not path.read_bytes():
        path.write_bytes(secrets.token_bytes(32))
    return path.read_bytes()


class _Pseudonyms:
    """Without a key people are numbered, as anyone could try names against a plain hash."""

    def __init__(self, key: bytes | None) -> None:
        self._key = key
        self._given: dict[str, str] = {}

    def of(self, name: str, kind: str = "user") -> str:
        name = name.casefold() if kind == "user" else f"{kind} {name}"
        if name not in self._given:
            keyed = self._key and hmac.digest(self._key, name.encode(), "sha256")[:5].hex()
            self._given[name] = f"{kind}{keyed or len(self._given) + 1}"
        return self._given[name]


def with_pseudonyms(streams: list[Stream], context: ReadContext) -> Iterator[Stream]:
    """All the streams come at once, since one may mention somebody who writes only in another."""
    pseudonyms = _Pseudonyms(context.options.pseudonym_key)
    authors = dict.fromkeys(m.author for stream in streams for m in stream.messages if m.author)
    for author in authors:
        pseudonyms.of(author)
    names = Names(context.aliases | {author: author for author in authors})
    context.report.note("authors were given pseudonyms", count=len(authors))
    for stream in streams:
        yield _StreamRewriter(stream, names, pseudonyms, context).rewritten()


class _StreamRewriter:
    def __init__(
        self, stream: Stream, names: Names, pseudonyms: _Pseudonyms, context: ReadContext
    ) -> None:
        self.stream, self.names, self.pseudonyms, self.context = stream, names, pseudonyms, context
        names.enter_stream([message.author for message in stream.messages if message.author])

    def rewritten(self) -> Stream:
        name, title = self.stream.id, self.stream.title
        if self._plain(words := name.replace("_", " ")) != words or self._plain(name) != name:
            name = self.pseudonyms.of(self.stream.id, "stream")
        title = title and self._plain(title)
        messages = []
        for message in self.stream.messages:
            messages.append(self._message(message))
            if message.author:
                self.names.spoke(message.author)
        return replace(self.stream, id=name, messages=tuple(messages), title=title)

    def _message(self, message: Message) -> Message:
        text, edits = self._replaced(message.text)

        def answers(old: Annotation) -> Annotation:
            return replace(
                old,
                parents=self._ids(old.parents),
                sentences=_moved(old.sentences, edits),
                phrases=_moved(old.phrases, edits),
                note=self._plain(old.note),
                codes=self._codes(old.codes, edits),
            )

        for key in message.extra.keys() - _KEPT_KEYS:
            example = "keys inside spans or answers" if key == INNER_KEYS else key
            self.context.report.leave_out("values of unknown keys, which might hold names", example)
        return replace(
            message,
            id=self._id(message.id),
            text=text,
            author=message.author and self.pseudonyms.of(message.author),
            parents=self._ids(message.parents),
            sentences=message.sentences and _moved(message.sentences, edits),
            phrases=_moved(message.phrases, edits),
            codes=self._codes(message.codes, edits),
            by={name: answers(old) for name, old in message.by.items()},
            adjudicated=message.adjudicated and answers(message.adjudicated),
            reference=message.reference and answers(message.reference),
            extra={key: message.extra[key] for key in _KEPT_KEYS if key in message.extra},
        )

    def _codes(self, codes: Answers, edits: list[tuple[int, int, int, int]]) -> Answers:
        moved = {}
        for item, answer in codes.items():
            if item.kind == "card":
                rewrite = self._id if item.scheme == "approved" else self._plain
                answer = answer._replace(value=rewrite(answer.value))
            for span in _moved((Span(item.start, item.end),), edits) if item.end else [Span(0, 0)]:
                parent = item.parent and self._id(item.parent)
                moved[item._replace(start=span.start, end=span.end, parent=parent)] = answer
        return moved

    def _id(self, id: str) -> str:
        """Mail ids hold addresses, and the ids made from content would confirm a guessed name."""
        revealing = "@" in id or re.fullmatch(r"[0-9a-f]{12}(~\d+)?", id)
        return self.pseudonyms.of(id, "m") if revealing else id

    def _ids(self, ids: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return ids and tuple(map(self._id, ids))

    def _plain(self, text: str) -> str:
        return self._replaced(text)[0]

    def _replaced(self, text: str) -> tuple[str, list[tuple[int, int, int, int]]]:
        """The new text, and each replacement's start and end, before and after."""
        parts, edits, done, growth = [], [], 0, 0
        for mention in self.names.mentions(text):
            new = self._stand_in(mention)
            start = mention.start + growth
            parts += [text[done : mention.start], new]
            edits.append((mention.start, mention.end, start, start + len(new)))
            done, growth = mention.end, start + len(new) - mention.end
        return "".join([*parts, text[done:]]), edits

    def _stand_in(self, mention: Mention) -> str:
        return self.pseudonyms.of(mention.person) + ("@example.invalid" if mention.address else "")


def _moved(spans: tuple[Span, ...], edits: list[tuple[int, int, int, int]]) -> tuple[Span, ...]:
    """The spans on the new text. A boundary inside a name goes to the pseudonym's end."""

    def moved(offset: int) -> int:
        before = bisect_right(edits, (offset,))
        if not before:
            return offset
        _, old_end, _, new_end = edits[before - 1]
        return new_end + max(offset - old_end, 0)

    shifted = (replace(span, start=moved(span.start), end=moved(span.end)) for span in spans)
    return tuple(span for span in shifted if span.start < span.end)
