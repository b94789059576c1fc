"""A message's answers as named values, for the formats that have columns or attributes.

Each answer comes with its source (a person, the file or a model) and a model's confidence.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from threadwise.domain.answers import answers_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import PARENTS, Item
from threadwise.domain.layers import sources_of
from threadwise.domain.stream import Message, Span

SOURCE, CONFIDENCE = ": source", ": confidence"
OF_LINK, OF_SENTENCES = " (link)", " (sentences)"
BETWEEN_CODES, BETWEEN_LINKS = "; ", " | "

Cells = dict[str, Any]


class AnswerCells:
    """The cells of one message. An unreviewed item's are None."""

    def __init__(self, message: Message, codebook: Codebook) -> None:
        self.message, self.codebook = message, codebook
        self.answers, self.sources = answers_of(message.answers), sources_of(message)

    def of_message(self) -> Cells:
        cells = self._answered("parent", [PARENTS])
        for scheme in self._schemes("message"):
            cells |= self._answered(scheme, [Item("message", scheme=scheme)])
        return cells

    def of_links(self, parents: Sequence[str], suffix: str = OF_LINK) -> Cells:
        """Several parents' codes stand in the order of the parents."""
        cells: Cells = {}
        for scheme in self._schemes("link"):
            items = [Item("link", parent=parent, scheme=scheme) for parent in parents]
            cells |= self._answered(scheme + suffix, items)
        return cells

    def of_sentence(self, span: Span) -> Cells:
        """Its codes, and the source of its built-in label."""
        label = Item("sentence", span.start, span.end)
        cells = self._provenance("label", [label])
        for scheme in self._schemes("sentence"):
            cells |= self._answered(scheme, [label._replace(scheme=scheme)])
        return cells

    def of_all_sentences(self) -> Cells:
        """Which codes its sentences have between them."""
        cells: Cells = {}
        for scheme in ("", *self._schemes("sentence")):
            items = [x for x in self.answers if x.kind == "sentence" and x.scheme == scheme]
            values = (self.answers[item].value for item in items)
            codes = dict.fromkeys(code for x in values for code in (x if scheme else [x]))
            name = (scheme or "label") + OF_SENTENCES
            cells |= {name: as_text([*codes]) if items else None} | self._provenance(name, items)
        return cells

    def remarks(self) -> Cells:
        people = {**self.message.by, "(adjudicator)": self.message.adjudicated}
        notes = [f"{name}: {x.note}" for name, x in people.items() if x and x.note]
        flags = [name for name, x in people.items() if x and x.flagged]
        return {"notes": "\n".join(notes) or None, "flagged by": BETWEEN_CODES.join(flags) or None}

    def _schemes(self, unit: str) -> Iterator[str]:
        return (scheme.name for scheme in self.codebook.own if scheme.unit == unit)

    def _answered(self, name: str, items: list[Item]) -> Cells:
        texts = [as_text(self.answers[x].value) if x in self.answers else "" for x in items]
        value = BETWEEN_LINKS.join(texts) if any(texts) else None
        return {name: value} | self._provenance(name, items)

    def _provenance(self, name: str, items: list[Item]) -> Cells:
        """Of several items: every source among them, and the lowest confidence."""
        sources = dict.fromkeys(self.sources[item] for item in items if item in self.sources)
        confidences = [x for item in items if (x := self.message.predicted.get(item)) is not None]
        return {
            name + SOURCE: BETWEEN_CODES.join(sources) or None,
            name + CONFIDENCE: round(float(min(confidences)), 3) if confidences else None,
        }


def as_text(names: Sequence[str]) -> str:
    """Names with semicolons between. None at all, or one that would mislead, gives a JSON list."""
    if names and not any(name.startswith("[") or ";" in name or "|" in name for name in names):
        return BETWEEN_CODES.join(names)
    return msgspec.json.encode(names).decode().replace("|", r"\u007c")


def from_text(text: str) -> Any:
    """The inverse of `as_text`. An empty cell gives None."""
    if (text := text.strip()).startswith("["):
        return msgspec.json.decode(text)
    return [name.strip() for name in text.split(";") if name.strip()] or None
