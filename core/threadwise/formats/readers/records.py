"""Any JSON or JSON Lines whose objects are messages, read as a table of their keys."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from threadwise.domain.stream import Stream
from threadwise.formats.draft import Draft, ReadContext
from threadwise.formats.json_value import Json
from threadwise.formats.options import ColumnsError
from threadwise.formats.record import Record
from threadwise.formats.source import Source
from threadwise.formats.tabular.columns import header_score, plain
from threadwise.formats.tabular.grid import Grid
from threadwise.formats.tabular.table import read_grid

TOP = "."  # The path of the file's own objects. Below it, ".threads.posts" is a list in a list.

_REPLY_KEYS = ("replies", "children", "comments", "answers", "responses")
_PROSE = re.compile(r"[^\W\d] \w+ \w+ [^\W\d]")


def recognises(source: Source) -> bool:
    return bool(source.keys) and (source.named or header_score(list(source.keys), {}) > 0)


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft | Stream]:
    for source in sources:
        values = list(source.records())
        sizes: Counter[str] = Counter()
        _measure(values, TOP, sizes)
        layout = context.report.layout(source)
        layout.sheets = [path for path, _ in sizes.most_common(50)]
        if (path := source.options.sheet) and (path := "." + path.lstrip(".")) not in sizes:
            raise ColumnsError(
                f"{source} has no list {path!r}.", f"Its lists are: {', '.join(layout.sheets)}"
            )
        if not path and sizes and not _Walk(source, None).holds_messages(values):
            path = layout.sheets[0]
        layout.sheet = path
        records = list(_Walk(source, path).messages(values, TOP, "", {}))
        header = dict.fromkeys(key for record in records for key in record)
        columns = {key: [_cell(record.get(key)) for record in records] for key in header}
        grid = Grid(columns, list(range(1, len(records) + 1)))
        yield from read_grid(grid, source.name.stem, source, context)


@dataclass
class _Walk:
    source: Source
    chosen: str | None  # The path of the messages' list; without one, their keys' names tell.

    def messages(
        self, items: list[Any], path: str, place: str, inherited: Record
    ) -> Iterator[Record]:
        """Each object as a row, then the messages in its lists. `place` stands in for an id."""
        for number, item in enumerate(items, 1):
            if isinstance(item, dict):
                yield from self._object(item, path, f"{place}.{number}".lstrip("."), inherited)
            else:
                self.source.report.leave_out("JSON values that are not objects", repr(item)[:40])

    def _object(self, item: Record, path: str, place: str, inherited: Record) -> Iterator[Record]:
        fields, lists = _split(item)
        if self.chosen:
            is_message = f"{path}.".startswith(f"{self.chosen.rstrip('.')}.")
            inner = [key for key in lists if f"{self.chosen}.".startswith(f"{_below(path, key)}.")]
        else:
            inner = [key for key in lists if self.holds_messages(lists[key])]
            answered = any(_last(key) in _REPLY_KEYS for key in inner)
            is_message = not inner or (answered and self._has_text(fields))
        if is_message:
            inner = [key for key in (lists if self.chosen else inner) if _last(key) in _REPLY_KEYS]
            id = Json(fields).id("id") or (place if inner or "parent" in inherited else None)
            yield inherited | fields | ({"id": id} if id else {})
            inherited = inherited | {"parent": id}
        else:
            id = Json(fields).id(*(key for key in fields if plain(key).endswith("id")), "id")
            if title := Json(fields).id("title", "name", "subject") or id:
                inherited = {"stream": id or title, "title": title}
            if self._has_words({key: x for key, x in fields.items() if x != title}):
                self.source.report.leave_out("texts of the objects around the messages", path)
        for key, items in lists.items():
            if key in inner:
                # A comment belongs to its post, but need not answer it.
                passed = inherited | ({"parent": None} if _last(key) == "comments" else {})
                yield from self.messages(items, _below(path, key), place, passed)
            else:
                self.source.report.leave_out(f"entries of the list {key[:40]!r}", count=len(items))

    def holds_messages(self, items: list[Any]) -> bool:
        parts = (_split(item) for item in items if isinstance(item, dict))
        return any(
            self._has_text(fields) or any(map(self.holds_messages, lists.values()))
            for fields, lists in parts
        )

    def _has_text(self, fields: Record) -> bool:
        return header_score(list(fields), self.source.options.columns) > 0

    def _has_words(self, fields: Record) -> bool:
        """Whether any field is named as the messages' text is, at any depth, or reads as prose."""
        named = _last(self.source.options.columns.get("text", ""))
        return self._has_text(fields) or any(
            isinstance(value, str) and (_last(key) == named or _PROSE.search(value))
            for key, value in fields.items()
        )


def _split(item: Record, prefix: str = "") -> tuple[Record, dict[str, list[Any]]]:
    """An object's fields, with inner objects' as "user.name", and apart its lists of objects."""
    fields: Record = {}
    lists: dict[str, list[Any]] = {}
    for key, value in item.items():
        if isinstance(value, dict) and _is_keyed_by_id(value):
            value = [{"id": id} | inner for id, inner in value.items()]
        if isinstance(value, dict):
            more_fields, more_lists = _split(value, f"{prefix}{key}.")
            fields |= more_fields
            lists |= more_lists
        elif isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
            lists[prefix + key] = value
        else:
            fields[prefix + key] = value
    return fields, lists


def _is_keyed_by_id(value: Record) -> bool:
    return bool(value) and all(
        isinstance(x, dict) and any(map(str.isdigit, key)) for key, x in value.items()
    )


def _measure(items: list[Any], path: str, sizes: Counter[str]) -> None:
    """How much text each list's objects hold. A thousand of each are enough to tell."""
    for fields, lists in (_split(item) for item in items[:1000] if isinstance(item, dict)):
        sizes[path] += sum(len(value) for value in fields.values() if isinstance(value, str))
        for key, inner in lists.items():
            _measure(inner, path if _last(path) == key else _below(path, key), sizes)


def _below(path: str, key: str) -> str:
    return f"{path.rstrip('.')}.{key}"


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _cell(value: Any) -> str:
    if isinstance(value, list | bool):
        return json.dumps(value, ensure_ascii=False)
    return Json(value).text()
