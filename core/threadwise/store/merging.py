"""Joining a newly read stream with the copy that a project already holds."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from heapq import merge
from operator import attrgetter

from threadwise.domain.answers import Answers, annotation_of, annotations_of, answers_of, rewritten
from threadwise.domain.carrying import recut, successors
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import PARENTS, Answer, Item
from threadwise.domain.scheme import unused
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.formats.record import joined_extra
from threadwise.store.boundaries import cut_of
from threadwise.store.recognising import Counterparts
from threadwise.text import split_sentences


@dataclass(frozen=True)
class Merged:
    messages: tuple[Message, ...]  # With the reference at the top level, and no decisions.
    added: list[str]
    replaced: list[Message]  # The stored messages that the file has changed, as they were.
    kept_text: list[str]  # Ids of messages whose new text was not taken, as it has decisions.


def in_stored_terms(found: Counterparts) -> Stream:
    """The newly read stream with the stored one's ids and authors' names."""
    stored, incoming = found.stored, _with_whole_texts(found)
    ids, taken = {}, {*stored.positions, *incoming.positions}
    for position, message in enumerate(incoming.messages):
        if position in found.pairs:
            ids[message.id] = stored.messages[found.pairs[position]].id
        elif message.id in stored.positions:
            ids[message.id] = unused(message.id, taken)
            taken.add(ids[message.id])
    ids = {now: then for now, then in ids.items() if now != then}
    if not (names := found.renamed) and not ids:
        return incoming

    def relinked(answers: Answers) -> Answers:
        moved = {i._replace(parent=ids.get(i.parent, i.parent)): x for i, x in answers.items()}
        if parents := moved.get(PARENTS):
            moved[PARENTS] = parents._replace(value=tuple(ids.get(x, x) for x in parents.value))
        return moved

    messages = (
        replace(
            rewritten(m, relinked), id=ids.get(m.id, m.id), author=names.get(m.author, m.author)
        )
        for m in incoming.messages
    )
    accounts = {names.get(name) or name: id for name, id in incoming.accounts.items()}
    return replace(incoming, messages=tuple(messages), accounts=accounts)


def _with_whole_texts(found: Counterparts) -> Stream:
    """A table of sentences has blanks where quotes and line breaks stood. That is no edit."""
    messages = list(found.incoming.messages)
    for position, there in found.pairs.items():
        new, whole = messages[position], found.stored.messages[there]
        if new.text != whole.text and new.sentences and {*cut_of(new)} <= {*cut_of(whole)}:
            words = (word for x in new.sentences for word in whole.text[x.start : x.end].split())
            if list(words) == new.text.split():
                messages[position] = replace(new, text=whole.text)
    return replace(found.incoming, messages=tuple(messages))


def merged(
    stored: Stream, incoming: Stream, decided: Mapping[str, Collection[Item]], codebook: Codebook
) -> Merged:
    """Stored messages keep their order. New ones go where the file, and then their time, says.

    `decided` has, by message, the items that are in the log. Both streams hold `codebook`'s ids.
    """
    current, replaced, kept_text = [], [], []
    for old in stored.messages:
        new = old
        if old.id in incoming.positions:
            arrived = as_stored(incoming.messages[incoming.positions[old.id]])
            if arrived.text != old.text and old.id in decided:
                kept_text.append(old.id)
            elif arrived != old:
                new = _refreshed(old, arrived, decided.get(old.id, ()), codebook)
        current.append(new)
        if new is not old and new != old:
            replaced.append(old)
    added = [message.id for message in incoming.messages if message.id not in stored.positions]
    messages = _with_earlier_parents_only(_interleaved(current, stored, incoming))
    return Merged(messages, added, replaced, kept_text)


def split(message: Message) -> Message:
    """The message with sentences: those that anyone answered for, then the splitter's."""
    if message.sentences is not None:
        return message
    found = () if message.notice else split_sentences(message.text)
    if message.by or message.adjudicated or message.reference:
        items = (item for answers in annotations_of(message) for item in answers_of(answers))
        answered = [Span(item.start, item.end) for item in items if item.follows_sentence]
        taken: list[Span] = []
        for span in (*answered, *found):
            place = bisect_right(taken, span.start, key=attrgetter("end"))
            if place == len(taken) or span.end <= taken[place].start:
                taken.insert(place, span)
        found = tuple(taken)
    return replace(message, sentences=found)


def as_stored(message: Message) -> Message:
    """The message with its reference on top, and nobody's decisions."""
    if message.reference is not None:
        message = message.with_answers(message.reference)
    if message.by or message.adjudicated or message.reference:
        message = replace(message, by={}, adjudicated=None, reference=None)
    return message


def _refreshed(
    old: Message, arrived: Message, decided: Collection[Item], codebook: Codebook
) -> Message:
    """The file's version, keeping the boundaries and any reference that the file lacks."""
    kept, given, shape = answers_of(old.answers), answers_of(arrived.answers), old
    if arrived.text != old.text:
        kept, shape = {item: x for item, x in kept.items() if not item.end}, arrived
    elif (cut := cut_of(old)) != cut_of(arrived):
        # A join sets the reference aside where people had decided on the parts. It stays so.
        parts = (x for x in decided if x.follows_sentence)
        joined = {new for x in parts for new in successors(x, cut) if not _lies_within(new, x)}
        aside = joined - kept.keys() - given.keys()
        given = {i: x for i, x in answers_of(recut(arrived, cut).answers).items() if i not in aside}
    if arrived.phrases:
        kept = {item: answer for item, answer in kept.items() if item.kind != "phrase"}
    for item, answer in given.items():
        # An export shows a merged code as what it joined. Taking that would make the merge final.
        if item not in kept or _reads(codebook, item, kept[item]) != _reads(codebook, item, answer):
            kept[item] = answer
    answers = annotation_of(kept) or Annotation()
    return replace(shape.with_answers(answers), extra=joined_extra(old.extra, arrived.extra))


def _lies_within(inner: Item, outer: Item) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _reads(codebook: Codebook, item: Item, answer: Answer) -> object:
    return codebook.named(item, answer.value)


def _interleaved(current: list[Message], stored: Stream, incoming: Stream) -> Iterator[Message]:
    ahead_of: dict[str | None, list[Message]] = defaultdict(list)
    next_known = None
    for message in reversed(incoming.messages):
        if message.id in stored.positions:
            next_known = message.id
        else:
            ahead_of[next_known].append(as_stored(message))

    def between(old: list[Message], new: list[Message]) -> Iterator[Message]:
        has_times = all(message.time for message in (*old, *new))
        return merge(old, reversed(new), key=lambda m: (m.timestamp or 0) if has_times else 0)

    gap: list[Message] = []
    for message in current:
        if message.id in incoming.positions:
            yield from between(gap, ahead_of[message.id])
            yield message
            gap = []
        else:
            gap.append(message)
    yield from between(gap, ahead_of[None])


def _with_earlier_parents_only(messages: Iterator[Message]) -> tuple[Message, ...]:
    """Two exports may order messages differently; a link that now points ahead becomes unknown."""
    seen: set[str] = set()
    ordered = []
    for message in messages:
        if not seen.issuperset(message.parents or ()):
            codes = {item: x for item, x in message.codes.items() if not item.parent}
            message = replace(message, parents=None, codes=codes)
        ordered.append(message)
        seen.add(message.id)
    return tuple(ordered)
