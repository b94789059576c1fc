"""Cards as JSON Lines, CSV and Markdown, written one at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import BinaryIO

import msgspec

from threadwise.formats.tabular.spreadsheet import write_csv
from threadwise.solutions.card import Card, Passage

_PARTS = {
    "problem": "Problem",
    "resolution": "Resolution",
    "failed": "Did not work",
    "confirmation": "Confirmation",
}
_FACTS = ("stream", "message", "title", "outcome", "review", "author", "time", "replies")
CARD_COLUMNS = [*_FACTS, *_PARTS, "top_answer", "opening"]
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]|(?<=\d)[.)](?=\s|$)")


def _write_jsonl(cards: Iterable[Card], file: BinaryIO) -> None:
    file.writelines(msgspec.json.encode(card) + b"\n" for card in cards)


def card_row(card: Card) -> list[object]:
    """The card as plain cells, under `CARD_COLUMNS`."""
    parts = [getattr(card, part) for part in _PARTS]
    top = [answer.message for answer in card.answers[:1]]
    parts.append([step for step in card.resolution if step.message in top])
    texts = ("\n".join(passage.plain for passage in part) for part in parts)
    return [*(getattr(card, fact) for fact in _FACTS), *texts, card.opening]


def _write_csv(cards: Iterable[Card], file: BinaryIO) -> None:
    write_csv(file, CARD_COLUMNS, map(card_row, cards))


def _write_markdown(cards: Iterable[Card], file: BinaryIO) -> None:
    for card in cards:
        file.write("".join(f"{block}\n\n" for block in _blocks(card)).encode())


def _blocks(card: Card) -> Iterator[str]:
    yield f"## {_escaped(card.title)}"
    place = _escaped(f"stream {card.stream}, message {card.message}")
    yield f"**{card.outcome.capitalize()}** · {card.review} · {place}"
    if card.opening.strip() and not card.problem:
        yield from ("### First message", _escaped(card.opening))
    for part, heading in _PARTS.items():
        passages: Sequence[Passage] = getattr(card, part)
        if passages:
            yield f"### {heading}"
            marks = (f"{n}. " if part == "resolution" else "- " for n in count(1))
            yield "\n".join(map(_list_item, marks, passages))


def _list_item(mark: str, passage: Passage) -> str:
    if not passage.code:
        return mark + _escaped(passage.text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", passage.plain))])
    return mark + f"\n{' ' * len(mark)}".join([fence, *passage.plain.splitlines(), fence])


def _escaped(text: str) -> str:
    """One line that Markdown shows as it stands: no images, links or HTML."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


@dataclass(frozen=True)
class CardFormat:
    title: str
    suffix: str
    mime: str
    write: Callable[[Iterable[Card], BinaryIO], None]


FORMATS = {
    "jsonl": CardFormat("JSON Lines", ".jsonl", "application/jsonl", _write_jsonl),
    "csv": CardFormat("CSV", ".csv", "text/csv", _write_csv),
    "markdown": CardFormat("Markdown", ".md", "text/markdown", _write_markdown),
}
