"""One message as one JSON record: the project's own file format."""

from collections.abc import Iterator, Mapping
from typing import Any

from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Annotation, Message, Span, Stream

Record = dict[str, Any]

KNOWN_KEYS = frozenset(
    [
        "stream",
        "id",
        "text",
        "author",
        "time",
        "title",
        "notice",
        "parents",
        "sentences",
        "phrases",
        "by",
        "adjudicated",
        "reference",
        "\0codes",
    ]
)

# Under this key, which no file can use, `Message.extra` lists the unknown keys of spans and answers
# as [place, keys]. A place is a path such as ["by", "Ada", "sentences", [0, 12]].
INNER_KEYS = "\0inner"
# Under this one, a checked record and each source in it hold their codes, as {Item: Answer}.
CODES_KEY = "\0codes"


def to_message(record: Mapping[str, Any]) -> Message:
    """The message in a record that is already known to be valid."""
    get = record.get
    return Message(
        record["id"],
        record["text"],
        get("author"),
        get("time"),
        bool(get("notice")),
        None if get("parents") is None else tuple(record["parents"]),
        None if get("sentences") is None else _to_spans(record["sentences"]),
        _to_spans(record["phrases"]) if get("phrases") else (),
        {name: _to_annotation(x) for name, x in record["by"].items()} if get("by") else {},
        None if get("adjudicated") is None else _to_annotation(record["adjudicated"]),
        None if get("reference") is None else _to_annotation(record["reference"]),
        unknown_keys(record),
        get(CODES_KEY) or {},
    )


def unknown_keys(record: Mapping[str, Any]) -> Record:
    if KNOWN_KEYS.issuperset(record):
        return {}
    return {key: value for key, value in record.items() if key not in KNOWN_KEYS}


def to_record(message: Message) -> Record:
    """The message's own keys; `to_records` adds those of its stream."""
    record: Record = {
        "id": message.id,
        "author": message.author,
        "time": message.time,
        "text": message.text,
    }
    if message.notice:
        record["notice"] = True
    if message.parents is not None:
        record["parents"] = list(message.parents)
    if message.sentences is not None:
        record["sentences"] = _from_spans(message.sentences)
    if message.phrases:
        record["phrases"] = _from_spans(message.phrases)
    if message.by:
        record["by"] = {name: _from_annotation(answers) for name, answers in message.by.items()}
    if message.adjudicated is not None:
        record["adjudicated"] = _from_annotation(message.adjudicated)
    if message.reference is not None:
        record["reference"] = _from_annotation(message.reference)
    if message.extra:
        record.update(message.extra)
        for place, keys in record.pop(INNER_KEYS, ()):
            _at(record, place).update(keys)
    if message.codes:  # A card's fields stay with the people who set them.
        _add_codes(record, {item: x for item, x in message.codes.items() if item.is_coded})
    return record


def to_records(stream: Stream) -> Iterator[Record]:
    for position, message in enumerate(stream.messages):
        title = {"title": stream.title} if position == 0 and stream.title else {}
        yield {"stream": stream.id, **title, **to_record(message)}


def joined_extra(old: Mapping[str, Any], new: Mapping[str, Any]) -> Record:
    """The unknown keys of two copies of a message. Where both have one, `new` wins."""
    places = {str(entry[0]): entry for extra in (old, new) for entry in extra.get(INNER_KEYS, ())}
    return {**old, **new} | _set_only(**{INNER_KEYS: list(places.values())})


def _at(record: Any, place: list[Any]) -> Record:
    """The object at a place, or a loose one if that span or answer has gone."""
    for step in place:
        if isinstance(step, str):
            record = record.get(step, {})
        else:
            record = next((span for span in record if [span["start"], span["end"]] == step), {})
    return record


def _to_spans(spans: list[Record] | None) -> tuple[Span, ...]:
    return tuple(
        Span(span["start"], span["end"], span.get("label"), bool(span.get("assisted")))
        for span in spans or ()
    )


def _from_spans(spans: tuple[Span, ...]) -> list[Record]:
    return list(map(_from_span, spans))


def _from_span(span: Span) -> Record:
    record: Record = {"start": span.start, "end": span.end}
    if span.label:
        record["label"] = span.label
    if span.assisted:
        record["assisted"] = True
    return record


def _to_annotation(record: Record) -> Annotation:
    return Annotation(
        None if record.get("parents") is None else tuple(record["parents"]),
        tuple(span for span in _to_spans(record.get("sentences")) if span.label),
        _to_spans(record.get("phrases")),
        bool(record.get("assisted")),
        record.get("note") or "",
        bool(record.get("flagged")),
        record.get(CODES_KEY) or {},
    )


def _from_annotation(answers: Annotation) -> Record:
    record: Record = {} if answers.parents is None else {"parents": list(answers.parents)}
    if answers.sentences:
        record["sentences"] = _from_spans(answers.sentences)
    if answers.phrases:
        record["phrases"] = _from_spans(answers.phrases)
    if answers.assisted or answers.note or answers.flagged:
        record |= _set_only(assisted=answers.assisted, note=answers.note, flagged=answers.flagged)
    if answers.codes:
        _add_codes(record, answers.codes)
    return record


def _add_codes(record: Record, codes: Mapping[Item, Answer]) -> None:
    spans = {(span["start"], span["end"]): span for span in record.get("sentences", ())}
    for (kind, start, end, parent, scheme), (value, assisted) in codes.items():
        holder = spans.setdefault((start, end), {"start": start, "end": end}) if end else record
        if kind == "card":
            _object(holder, "card")[scheme] = value
        elif kind == "link":
            links = _object(record, "link_codes")
            _object(links, parent)[scheme] = list(value)
            if assisted:
                _object(record, "assisted_link_codes").setdefault(parent, []).append(scheme)
        else:
            _object(holder, "codes")[scheme] = list(value)
            if assisted:
                holder["assisted_codes"] = [*holder.get("assisted_codes", ()), scheme]
    if spans:
        record["sentences"] = [spans[bounds] for bounds in sorted(spans)]


def _object(record: Record, key: str) -> Record:
    """A copy of the object under a key, in place of whatever a user's key of that name held."""
    record[key] = dict(found) if isinstance(found := record.get(key), dict) else {}
    return record[key]


def _set_only(**values: object) -> Record:
    return {key: value for key, value in values.items() if value}
