"""The rules of the project's own format. Spans and links are kept exact where sources agree."""

from collections.abc import Container, Iterable
from datetime import datetime
from typing import Any

from threadwise.domain.carrying import on_one_cut
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item
from threadwise.domain.scheme import check_name
from threadwise.domain.stream import Message, Stream
from threadwise.errors import InputError
from threadwise.formats import limits
from threadwise.formats.definitions import DEFINITIONS_KEY, from_definitions
from threadwise.formats.record import CODES_KEY, INNER_KEYS, Record, to_message, unknown_keys
from threadwise.formats.report import Report

_SPAN_KEYS = frozenset(["start", "end", "label", "assisted"])
_ANSWER_KEYS = frozenset(
    ["parents", "sentences", "phrases", "assisted", "note", "flagged", CODES_KEY]
)
_RECUT = "messages whose sources cut their sentences differently, and now share one cut"


class _Invalid(Exception):
    """What is wrong with a record, before its place is added."""


def valid_stream(
    records: Iterable[tuple[int, Record]], where: str, report: Report, codebook: Codebook
) -> Stream:
    """The stream of these numbered records. `where` goes before a number, as in "a.jsonl, line".

    It has `codebook`, the one that its file last defined, unless it defines another.
    """
    messages: dict[str, Message] = {}
    name, title = "", None
    for number, record in records:
        try:
            if type(record) is dict and DEFINITIONS_KEY in record:
                codebook = from_definitions(record.pop(DEFINITIONS_KEY))
            _check_message(record, messages)
        except (_Invalid, InputError) as problem:
            raise InputError(f"{where} {number}: {str(problem).rstrip('.')}.") from None
        message = to_message(record)
        if message.by or message.adjudicated or message.reference:
            aligned = on_one_cut(message)
            if aligned is not message:
                report.note(_RECUT, f"{where} {number}")
            message = aligned
        messages[message.id] = message
        name, title = record["stream"], title or record.get("title")
        if record.get("title") and record["title"] != title:
            report.leave_out("titles after a stream's first", f"{where} {number}")
    return Stream(name, tuple(messages.values()), title or None, codebook=codebook)


def stream_name(record: Any) -> str:
    """The stream that a record belongs to; "" if it names none, which the check then refuses."""
    name = record.get("stream") if type(record) is dict else None
    return str(name) if type(name) in (str, int) else ""


def _check_message(record: Any, earlier: Container[str]) -> None:
    if type(record) is not dict:
        raise _Invalid("a message must be a JSON object")
    for key in ("stream", "id", "text"):
        if record.get(key) is None:
            raise _Invalid(f'"{key}" is missing')
    record["stream"], record["id"] = _id(record["stream"], "stream"), _id(record["id"], "id")
    if record["id"] in earlier:
        raise _Invalid(f"the id {record['id']!r:.80} is used twice in its stream")
    for key in ("text", "author", "time", "title"):
        if key in record:
            _check_text(record[key], key)
    if record.get("time") is not None:
        _check_time(record)
    _check_flag(record.get("notice"), "notice")
    _check_unreserved(record)
    length = len(record["text"])
    inner = _check_answers(record, [], length, earlier)
    by = record.get("by")
    if by is not None and type(by) is not dict:
        raise _Invalid('"by" must be an object with one entry an annotator')
    for name, answers in (by or {}).items():
        _check_text(name, "by")
        if not name.strip():
            raise _Invalid('an annotator under "by" has no name')
        inner += _check_annotation(answers, ["by", name], length, earlier)
    for key in ("adjudicated", "reference"):
        if record.get(key) is not None:
            inner += _check_annotation(record[key], [key], length, earlier)
    for key, value in unknown_keys(record).items():
        _check_carried({key: value}, key, 0)
    if inner:
        record[INNER_KEYS] = inner


def _check_annotation(
    answers: Any, place: list[Any], length: int, earlier: Container[str]
) -> list[Any]:
    """This and the checks that it calls return the unknown keys that they meet."""
    try:
        if type(answers) is not dict:
            raise _Invalid("the answers must be an object")
        _check_unreserved(answers)
        inner = _check_answers(answers, place, length, earlier)
        if card := _taken_card(answers, Item("card")):
            answers[CODES_KEY] = answers.get(CODES_KEY, {}) | card
        _check_text(answers.get("note"), "note")
        _check_flag(answers.get("assisted"), "assisted")
        _check_flag(answers.get("flagged"), "flagged")
    except _Invalid as problem:
        raise _Invalid(f"under {place[-1]!r:.80}, {problem}") from None
    return inner + _unknown(answers, _ANSWER_KEYS, place)


def _check_answers(
    answers: Record, place: list[Any], length: int, earlier: Container[str]
) -> list[Any]:
    if (parents := answers.get("parents")) is not None:
        if type(parents) is not list:
            raise _Invalid('"parents" must be a list of ids')
        answers["parents"] = list({_id(parent, "parents"): None for parent in parents})
        for parent in answers["parents"]:
            if parent not in earlier:
                raise _Invalid(f"the parent {parent!r:.80} is not an earlier message of its stream")
    inner = []
    codes = _taken_codes(answers, Item("message")) if "codes" in answers else {}
    if "link_codes" in answers:
        codes |= _taken_link_codes(answers, earlier)
    for key in ("sentences", "phrases"):
        if answers.get(key) is not None:
            inner += _check_spans(answers[key], key, place, length, codes)
    if codes:
        answers[CODES_KEY] = codes
    return inner


def _taken_codes(holder: Record, item: Item) -> dict[Item, Answer]:
    """The codes of one item, which leave the record. Anything but an object is a user's own key."""
    if type(holder.get("codes")) is not dict:
        return {}
    assisted = holder.pop("assisted_codes", None) or []
    if type(assisted) is not list:
        raise _Invalid('"assisted_codes" must be a list of schemes')
    codes = {}
    for scheme, given in holder.pop("codes").items():
        if given is not None:
            names = given if type(given) is list else [given]
            if not all(type(name) in (str, int) for name in names):
                raise _Invalid(f"the codes of {scheme!r:.80} must be a list of names")
            check_name(scheme, "scheme")
            for name in (value := tuple(dict.fromkeys(str(name).strip() for name in names))):
                check_name(name, "code")
            codes[item._replace(scheme=scheme)] = Answer(value, scheme in assisted)
    return codes


def _taken_link_codes(answers: Record, earlier: Container[str]) -> dict[Item, Answer]:
    if type(answers["link_codes"]) is not dict:
        return {}
    assisted = answers.pop("assisted_link_codes", None) or {}
    codes: dict[Item, Answer] = {}
    for parent, given in answers.pop("link_codes").items():
        if type(given) is not dict or type(assisted) is not dict:
            raise _Invalid('"link_codes" must give an object of schemes for each parent')
        if parent not in (earlier if answers.get("parents") is None else answers["parents"]):
            raise _Invalid(f'"link_codes" names {parent!r:.80}, which is not one of its parents')
        holder = {"codes": given, "assisted_codes": assisted.get(parent)}
        codes |= _taken_codes(holder, Item("link", parent=parent))
    return codes


def _taken_card(holder: Record, item: Item) -> dict[Item, Answer]:
    """A person's corrections to a card, which leave the record."""
    fields = holder.get("card")
    if type(fields) is not dict or not all(k and x and type(x) is str for k, x in fields.items()):
        return {}
    _check_carried(holder.pop("card"), "card", 0)
    return {item._replace(scheme=name): Answer(value) for name, value in fields.items()}


def _check_unreserved(record: Record) -> None:
    if CODES_KEY in record:
        raise _Invalid("a key holds a NUL character")


def _check_spans(
    spans: Any, key: str, place: list[Any], length: int, codes: dict[Item, Answer]
) -> list[Any]:
    if type(spans) is not list or any(type(span) is not dict for span in spans):
        raise _Invalid(f'"{key}" must be a list of objects with "start" and "end"')
    inner, previous_end = [], 0
    for span in spans:
        start, end = span.get("start"), span.get("end")
        if type(start) is not int or type(end) is not int:
            if not all(type(x) in (int, float) and x % 1 == 0 for x in (start, end)):
                raise _Invalid(f'"start" and "end" in "{key}" must be whole numbers')
            start, end = span["start"], span["end"] = int(start), int(end)
        if not 0 <= start < end <= length:
            raise _Invalid(
                f"the span {start} to {end} is not within the {length} characters of text"
            )
        if key == "sentences" and start < previous_end:
            raise _Invalid(f"the sentence {start} to {end} starts before the previous one ends")
        previous_end = end
        _check_text(span.get("label"), "label")
        _check_flag(span.get("assisted"), "assisted")
        if not span.keys() <= _SPAN_KEYS:
            if key == "sentences":
                codes |= _taken_codes(span, Item("sentence", start, end))
                codes |= _taken_card(span, Item("card", start, end)) if place else {}
            inner += _unknown(span, _SPAN_KEYS, [*place, key, [start, end]])
    return inner


def _unknown(part: Record, known: Container[str], place: list[Any]) -> list[Any]:
    keys = {key: value for key, value in part.items() if key not in known}
    for key, value in keys.items():
        _check_carried({key: value}, key, 0)
    return [[place, keys]] if keys else []


def _id(value: Any, key: str) -> str:
    if type(value) is int:
        return str(value)
    if type(value) is not str or not value:
        raise _Invalid(f'an id in "{key}" must be a string that is not empty, not {value!r:.40}')
    _check_text(value, key)
    return value


def _check_text(value: Any, key: str) -> None:
    if value is None:
        return
    if type(value) is not str:
        raise _Invalid(f'"{key}" must be a string, not {value!r:.40}')
    if len(value) > limits.MESSAGE_LENGTH:
        raise _Invalid(f'"{key}" is over the limit of {limits.MESSAGE_LENGTH:,} characters')
    if "\0" in value:
        raise _Invalid(f'"{key}" holds a NUL character')
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise _Invalid(f'"{key}" holds a lone surrogate, half of a character') from None


def _check_time(record: Record) -> None:
    record["time"] = record["time"].strip() or None
    try:
        if record["time"]:
            datetime.fromisoformat(record["time"])
    except ValueError:
        raise _Invalid(
            f"the time {record['time']!r:.60} is not ISO 8601, such as 2024-01-31T09:30:00Z"
        ) from None


def _check_flag(value: Any, key: str) -> None:
    if value is not None and value not in (True, False):
        raise _Invalid(f'"{key}" must be true or false, not {value!r:.40}')


def _check_carried(value: Any, key: str, depth: int) -> None:
    if depth > limits.NESTING:
        raise _Invalid(f'"{key}" nests deeper than the limit of {limits.NESTING}')
    if type(value) is str:
        _check_text(value, key)
    elif type(value) in (list, dict):
        for item in (*value, *value.values()) if type(value) is dict else value:
            _check_carried(item, key, depth + 1)
