"""Replacing people's names and addresses, as authors and in the text, so that mentions hold."""

import hmac
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace

from threadwise.domain.answers import Answers
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.formats.draft import ReadContext
from threadwise.formats.privacy.names import LETTERS, Mention, Names, likely_names, parts_of
from threadwise.formats.privacy.words import bare, is_ordinary
from threadwise.formats.record import INNER_KEYS
from threadwise.formats.report import Report

_KEPT_KEYS = ("accepted", "bot", "outcome", "thread")  # Any other key might hold a name.
_QUOTE = re.compile(r"""(?<!\w)(?:'(?:\\.|[^'\\])*(?:'|$)|"[^"]*'[^"]*")""")  # As `repr` writes.
_HARMLESS = re.compile(r"\W*|\d{1,4}[/.-]\d\d?[/.-]\d{1,4}[\d:,. APMapm]*")
_KEYED = re.compile(r"user[0-9a-f]{10}( \(\d+\))?")  # A later namesake is numbered.


class _Pseudonyms:
    """Without a key people are numbered, as anyone could try names against a plain hash."""

    def __init__(self, key: bytes | None) -> None:
        self._key = key
        self._given: dict[str, str] = {}

    def of(self, name: str, kind: str = "user") -> str:
        if _KEYED.fullmatch(name):
            return name
        name = name.casefold() if kind == "user" else f"{kind} {name}"
        if name not in self._given:
            self._given[name] = f"{kind}{self.hashed(name)[:10] or len(self._given) + 1}"
        return self._given[name]

    def hashed(self, name: str) -> str:
        data = name.encode(errors="replace")
        return hmac.digest(self._key, data, "sha256")[:10].hex() if self._key else ""


def with_pseudonyms(streams: list[Stream], context: ReadContext) -> Iterator[Stream]:
    """All the streams come at once, since one may mention somebody who writes only in another."""
    options, report = context.options, context.report
    pseudonyms = _Pseudonyms(options.pseudonym_key)
    authors = dict.fromkeys(m.author for stream in streams for m in stream.messages if m.author)
    for author in authors:
        pseudonyms.of(author)
    added = {name.strip().title(): name.strip() for name in options.more_names}
    people = added | context.aliases | {author: author for author in authors}
    people = {name: person for name, person in people.items() if not _KEYED.fullmatch(name)}
    earlier = _met_before(streams, people, pseudonyms, options.known_names)
    names = Names(people | earlier)
    names.learn_everyday((m for s in streams for m in s.messages if not m.notice), added | earlier)
    report.likely_names.update(sorted(x for x in names.everyday if not is_ordinary(x)))
    for part, person in names.personal_parts.items() if options.pseudonym_key else ():
        report.known_names[pseudonyms.hashed(f"part {part}")] = pseudonyms.of(person)
    for stream in streams:
        # An export of the project itself must come back as it is, or its decisions would not fit.
        speakers = [message.author for message in stream.messages if message.author]
        if not (speakers and all(map(_KEYED.fullmatch, speakers))):
            stream = _StreamRewriter(stream, names, pseudonyms, context).rewritten()
        report.likely_names.update(x for m in stream.messages for x in likely_names(m.text))
        yield stream
    _finish(report, _StreamRewriter(Stream("", ()), names, pseudonyms, context), len(authors))


def unquoted(message: str, context: ReadContext) -> str:
    """Without the words that it quotes from a file, whose authors may not be known yet."""
    layouts = context.report.layouts.values()
    options = [context.options, *context.options.by_file.values()]
    own: set[str | None] = {
        name for layout in layouts for name in (*layout.columns, *layout.sheets)
    }
    own |= {name for x in options for name in (x.sheet, x.encoding, x.format, *x.columns.values())}
    own |= {name for x in options for code in x.codes for name in (code.name, code.scheme)}

    def shown(quote: re.Match[str]) -> str:
        is_harmless = quote[0][1:-1] in own or _HARMLESS.fullmatch(quote[0][1:-1])
        return quote[0] if is_harmless else "'…'"

    return _QUOTE.sub(shown, message)


def _met_before(
    streams: list[Stream],
    people: Mapping[str, str],
    pseudonyms: _Pseudonyms,
    known: Mapping[str, str],
) -> dict[str, str]:
    """The words that named people in a project's earlier imports, with their pseudonyms."""
    texts = (x for s in streams for x in (s.id, s.title or "", *(m.text for m in s.messages)))
    words = {word for text in texts for word in LETTERS.findall(bare(text))} if known else set()
    words -= {part for name in people for part in parts_of(name)}
    found = {word.title(): known.get(pseudonyms.hashed(f"part {word}")) for word in sorted(words)}
    return {name: pseudonym for name, pseudonym in found.items() if pseudonym}


def _finish(report: Report, rewriter: "_StreamRewriter", authors: int) -> None:
    """The summary quotes ids, texts and file names, so it gets pseudonyms too."""
    for remark in (*report.left_out.values(), *report.notes.values()):
        remark.example = rewriter.plain(unquoted(remark.example, rewriter.context))
    report.skipped = [rewriter.plain(unquoted(x, rewriter.context)) for x in report.skipped]
    report.note("authors were given pseudonyms", count=authors)
    if likely := [name for name, _ in report.likely_names.most_common(20)]:
        what, count = "words that may be names remain", len(report.likely_names)
        report.note(what, ", ".join(likely), count, "--pseudonym-for NAME replaces one.")


class _StreamRewriter:
    def __init__(
        self, stream: Stream, names: Names, pseudonyms: _Pseudonyms, context: ReadContext
    ) -> None:
        self.stream, self.names, self.pseudonyms, self.context = stream, names, pseudonyms, context
        names.enter_stream([message.author for message in stream.messages if message.author])

    def rewritten(self) -> Stream:
        name, title = self.stream.id, self.stream.title
        if self.names.is_spoken_of(name):
            name = self.pseudonyms.of(self.stream.id, "stream")
        is_label = (
            title and " " not in title and self.names.is_spoken_of(title)
        )  # A channel's name.
        title = (
            self.pseudonyms.of(title, "stream")
            if title and is_label
            else title and self.plain(title)
        )
        source_id = self.stream.source_id
        if source_id and self.names.is_spoken_of(source_id):
            source_id = self.pseudonyms.of(source_id, "stream")
        messages = []
        for message in self.stream.messages:
            messages.append(self._message(message))
            if message.author:
                self.names.spoke(message.author)
        of, hashed = self.pseudonyms.of, self.pseudonyms.hashed
        return replace(
            self.stream,
            id=name,
            messages=tuple(messages),
            title=title,
            source_id=source_id,
            accounts={of(who): x for who, id in self.stream.accounts.items() if (x := hashed(id))},
        )

    def _message(self, message: Message) -> Message:
        text, edits = self._replaced(message.text)

        def answers(old: Annotation) -> Annotation:
            return replace(
                old,
                parents=self._ids(old.parents),
                sentences=_moved(old.sentences, edits),
                phrases=_moved(old.phrases, edits),
                note=self.plain(old.note),
                codes=self._codes(old.codes, edits),
            )

        for key in message.extra.keys() - _KEPT_KEYS:
            example = "keys inside spans or answers" if key == INNER_KEYS else key
            self.context.report.leave_out(
                "links to the originals and other keys, which might hold names", example
            )
        extra = {key: message.extra[key] for key in _KEPT_KEYS if key in message.extra}
        if message.thread:
            extra["thread"] = self._id(message.thread)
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
            extra=extra,
        )

    def _codes(self, codes: Answers, edits: list[tuple[int, int, int, int]]) -> Answers:
        moved = {}
        for item, answer in codes.items():
            if item.kind == "card":
                rewrite = self._id if item.scheme in ("approved", "hidden") else self.plain
                answer = answer._replace(value=rewrite(answer.value))
            for span in _moved((Span(item.start, item.end),), edits) if item.end else [Span(0, 0)]:
                parent = item.parent and self._id(item.parent)
                moved[item._replace(start=span.start, end=span.end, parent=parent)] = answer
        return moved

    def _id(self, id: str) -> str:
        """Mail ids hold addresses, and the ids made from content would confirm a guessed name."""
        revealing = "@" in id or re.fullmatch(r"[0-9a-f]{12}(~\d+)?", id)
        is_worded = re.search(r"[^\W\d_]{3}", id) and self.names.has_plain_part(id)
        return self.pseudonyms.of(id, "m") if revealing or is_worded else id

    def _ids(self, ids: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return ids and tuple(map(self._id, ids))

    def plain(self, text: str) -> str:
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
