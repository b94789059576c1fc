"""Reading JSON that other programs wrote."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any


class Json:
    """A JSON value that can be asked for anything: what is absent or null is empty.

    Exports change, and hold odd entries. Through this no value of an unexpected kind raises an
    error, so an exception in a reader is the reader's own fault. A path is keys joined by "/".
    """

    __slots__ = ("value",)

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __getitem__(self, path: str) -> "Json":
        return _EMPTY if (value := self._at(path)) is None else Json(value)

    def __contains__(self, key: str) -> bool:
        return type(self.value) is dict and key in self.value

    def __bool__(self) -> bool:
        return bool(self.value) and self.value not in ("false", "False", "0")

    def __iter__(self) -> Iterator["Json"]:
        """The items of a list, with inner lists opened up. Any other value is its own one item."""
        return iter(() if self.value is None else map(Json, _items(self.value)))

    def under(self, *keys: str) -> "Json":
        """What the first of these envelopes holds; the value itself if it has none."""
        return next((self[key] for key in keys if key in self), self)

    def values(self) -> list["Json"]:
        return list(map(Json, self.value.values())) if type(self.value) is dict else []

    def text(self, *paths: str) -> str:
        """The first text at these paths. Words that are wrapped in a list or an object count."""
        fields = self.value if type(self.value) is dict else {}
        for path in paths:
            value = self._at(path) if "/" in path else fields.get(path)
            if value is not None and (text := value if type(value) is str else _text(value)):
                return text
        return "" if paths else _text(self.value)

    def id(self, *paths: str) -> str | None:
        """The first id, name or time at these paths."""
        value = self.value.get(paths[0]) if paths and type(self.value) is dict else None
        return (value if value and type(value) is str else self.text(*paths)).strip() or None

    def number(self, path: str) -> int:
        digits = self.text(path)
        return int(digits) if digits.isdecimal() and len(digits) < 20 else 0

    def texts(self, keys: Collection[str]) -> list[str]:
        """Every string under one of these keys, at any depth, in the file's order."""
        return _texts(self.value, keys, [])

    def _at(self, path: str) -> Any:
        value = self.value
        if "/" not in path:
            return value.get(path) if type(value) is dict else None
        for key in path.split("/"):
            value = value.get(key) if type(value) is dict else None
        return value


_EMPTY = Json()


def embedded(text: str) -> Json:
    """The JSON that an export has put inside a string; empty if it is none."""
    with suppress(ValueError):
        return Json(json.loads(text))
    return _EMPTY


def _items(value: Any) -> Iterator[Any]:
    for item in value if type(value) is list else (value,):
        if type(item) is list:
            yield from _items(item)
        elif item is not None and item != "":
            yield item


def _texts(value: Any, keys: Collection[str], found: list[str]) -> list[str]:
    if type(value) is list:
        for inner in value:
            _texts(inner, keys, found)
    elif type(value) is dict:
        for key, inner in value.items():
            if type(inner) is not str:
                _texts(inner, keys, found)
            elif inner and key in keys:
                found.append(inner)
    return found


def _text(value: Any) -> str:
    match value:
        case str():
            return value
        case bool() | None:
            return ""
        case list():
            return "".join(map(_text, value))
        case dict():
            return _text(value.get("text"))
    return str(value).removesuffix(".0")
