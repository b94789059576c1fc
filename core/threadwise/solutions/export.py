"""Cards as JSON Lines, CSV, Markdown and HTML, written one at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import msgspec

from threadwise.formats.tabular.spreadsheet import write_csv
from threadwise.solutions.card import Card
from threadwise.solutions.html import offline_page
from threadwise.solutions.outline import CardLine, facts_of, pieces_of, sections_of, top_answer

_FACTS = ("stream", "message", "title", "outcome", "review", "author", "time", "replies")
_PARTS = ("problem", "resolution", "failed", "confirmation")
_MORE_FACTS = ("opening", "summary", "url", "confidence", "unsure")
CARD_COLUMNS = [*_FACTS, *_PARTS, "top_answer", *_MORE_FACTS]
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=#*\s*$)")
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+=#>]|(?<=\d)[.)](?=\s|$))")


def _write_jsonl(cards: Iterable[Card], file: BinaryIO) -> None:
    file.writelines(msgspec.json.encode(card) + b"\n" for card in cards)


def card_row(card: Card) -> list[object]:
    """The card as plain cells, under `CARD_COLUMNS`."""
    parts = [*(getattr(card, part) for part in _PARTS), top_answer(card)]
    texts = ("\n".join(quotation.plain for quotation in part) for part in parts)
    return [*(getattr(card, x) for x in _FACTS), *texts, *(getattr(card, x) for x in _MORE_FACTS)]


def _write_csv(cards: Iterable[Card], file: BinaryIO) -> None:
    write_csv(file, CARD_COLUMNS, map(card_row, cards))


def _write_html(cards: Iterable[Card], file: BinaryIO) -> None:
    file.writelines(piece.encode() for piece in offline_page(cards))


def _write_markdown(cards: Iterable[Card], file: BinaryIO) -> None:
    for card in cards:
        file.write("".join(f"{block}\n\n" for block in _blocks(card)).encode())


def _blocks(card: Card) -> Iterator[str]:
    yield f"## {_prose(card.title)}"
    facts = map(
        _escaped, (card.review, *facts_of(card), f"stream {card.stream}, message {card.message}")
    )
    yield " · ".join([f"**{card.verdict}**", *facts, *([f"<{card.url}>"] if card.url else [])])
    if card.summary:
        yield _prose(card.summary)
    for section in sections_of(card):
        yield f"### {section.heading}"
        for turn in section.turns:
            if by := ", ".join(
                chain(filter(None, [turn.author]), ["likeliest answer"] * turn.is_top)
            ):
                yield f"*{_escaped(by).strip()}:*"
            yield from map(_paragraph, _paragraphs(turn.lines))
    if not card.resolution:
        yield "No fix found."


def _paragraphs(lines: list[CardLine]) -> list[list[CardLine]]:
    """Sentences that stood side by side stay so. Each step and each block of code starts anew."""
    paragraphs: list[list[CardLine]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        one, other = before and before.quotation, line.quotation
        follows = one and one.message == other.message and other.start - one.end <= 1
        if one and follows and not (one.code or other.code or line.number):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _paragraph(lines: list[CardLine]) -> str:
    first, text = lines[0], " ".join(line.text for line in lines)
    if first.quotation.code:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}\n{text}\n{fence}"
    return f"{first.number}. {_prose(text)}" if first.number else _prose(text)


def _prose(text: str) -> str:
    """One line that Markdown shows as the page does: no images, no HTML, and links as addresses."""
    forms = {"code": "`{}`".format, "link": "<{}>".format, "text": _escaped}
    pieces = (forms[kind](piece) for kind, piece in pieces_of(" ".join(text.split())))
    return _STARTS_A_BLOCK.sub(r"\1\\\2", "".join(pieces))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


@dataclass(frozen=True)
class CardFormat:
    title: str
    suffix: str
    mime: str
    write: Callable[[Iterable[Card], BinaryIO], None]


FORMATS = {
    "html": CardFormat("Searchable web page", ".html", "text/html", _write_html),
    "markdown": CardFormat("Markdown", ".md", "text/markdown", _write_markdown),
    "csv": CardFormat("CSV", ".csv", "text/csv", _write_csv),
    "jsonl": CardFormat("JSON Lines", ".jsonl", "application/jsonl", _write_jsonl),
}
