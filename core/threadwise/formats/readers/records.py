"""Any JSON or JSON Lines whose objects are messages, read as a table of their keys."""

import json
from collections.abc import Iterator
from typing import Any

from threadwise.domain.stream import Stream
from threadwise.formats.draft import Draft, ReadContext, as_id
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import header_score, plain
from threadwise.formats.tabular.table import Row, read_rows

_REPLY_KEYS = ("replies", "children", "comments", "answers", "responses")


def recognises(source: Source) -> bool:
    return bool(source.keys) and (source.named or header_score(list(source.keys), {}) > 0)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    for source in sources:
        records = [
            flat
            for number, value in enumerate(source.records(), 1)
            for flat in _messages(value, str(number), {}, context)
        ]
        header = list(dict.fromkeys(key for record in records for key in record))
        rows: list[Row] = [
            (number, [_cell(record.get(key)) for key in header])
            for number, record in enumerate(records, 1)
        ]
        yield from read_rows(source, source.name.stem, [(0, header), *rows], context)


def _messages(value: Any, path: str, inherited: Record, context: ReadContext) -> Iterator[Record]:
    """An object as a row, followed by the messages in its lists. `path` stands in for an id."""
    if not isinstance(value, dict):
        context.report.leave_out("JSON values that are not objects", repr(value)[:40])
        return
    flat = dict(_flattened(value))
    lists = {key: items for key, items in flat.items() if _holds_messages(items, context)}
    flat = {key: item for key, item in flat.items() if key not in lists}
    is_message = not lists or (
        any(key in _REPLY_KEYS for key in lists) and _has_text(flat, context)
    )
    own_id = as_id(next((x for key, x in flat.items() if plain(key).endswith("id")), None))
    if is_message:
        own_id = as_id(flat.get("id")) or (path if lists or "parent" in inherited else None)
        yield inherited | flat | ({"id": own_id} if own_id else {})
        lists = {key: items for key, items in lists.items() if key in _REPLY_KEYS}
        inherited = inherited | {"parent": own_id}
    elif title := flat.get("title") or flat.get("name") or flat.get("subject") or own_id:
        inherited = {"stream": own_id or title, "title": title}
    for key, items in lists.items():
        for number, item in enumerate(items, 1):
            # A comment belongs to its post, but need not answer it.
            passed = inherited | ({"parent": None} if key == "comments" else {})
            yield from _messages(item, f"{path}.{number}", passed, context)


def _flattened(value: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, item in value.items():
        if isinstance(item, dict):
            yield from _flattened(item, f"{prefix}{key}.")
        else:
            yield prefix + key, item


def _has_text(record: Record, context: ReadContext) -> bool:
    return header_score(list(record), context.options.columns) > 0


def _holds_messages(items: Any, context: ReadContext) -> bool:
    if not (isinstance(items, list) and items and isinstance(items[0], dict)):
        return False
    flat = dict(_flattened(items[0]))
    return _has_text(flat, context) or any(_holds_messages(item, context) for item in flat.values())


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return value if isinstance(value, str) else as_id(value) or ""
