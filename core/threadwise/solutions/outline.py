"""What a card says, in reading order. The page and the exports all set this out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from typing import Literal, NamedTuple

from threadwise.solutions.card import WEB_ADDRESS, Card, Outcome, Part, Quotation

_LIST_MARK = re.compile(r"\A(?:step )?\d{1,2}[.):]\s+", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"(?:(?:first(?:ly)?|then|next|now|finally|lastly|afterwards|after that|and|also|just|please"
    r"|you (?:then |also |just )?(?:need to|have to|must|should)),? )*"
    r"(?:add|apply|boot|build|call|change|check|choose|clear|click|close|compile|configure|connect"
    r"|copy|create|delete|disable|download|edit|empty|enable|enter|execute|go to|import|install"
    r"|launch|load|log (?:in|out)|make sure|mount|move|open|paste|plug|press|put|reboot|rebuild"
    r"|reinstall|reload|remove|rename|replace|reset|restart|run|save|select|set|start|stop|switch"
    r"|turn|type|uninstall|unplug|untick|update|upgrade|use)\b(?! (?:is|are|was|of|has)\b)[ :]",
    re.IGNORECASE,
)
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`]{1,1000})(?P=ticks)(?!`)"
    rf"|!?\[(?P<label>[^][]{{0,200}})]\((?=https?://)(?P<target>(?:[^\s<>\"`()]|\(\w*\)){{1,2000}})\)"
    rf"|(?P<address>{WEB_ADDRESS.pattern})",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    kind: Literal["text", "code", "link"]  # A link's text is always its own address.
    text: str


@dataclass(frozen=True)
class CardLine:
    quotation: Quotation
    number: int | None = None  # Of a step.

    @property
    def text(self) -> str:
        return _LIST_MARK.sub("", self.quotation.plain) if self.number else self.quotation.plain


@dataclass(frozen=True)
class CardTurn:
    """What one person said in a row."""

    author: str | None  # None where the card's heading names them already.
    lines: list[CardLine]
    is_top: bool = False  # The likeliest answer of several.


@dataclass(frozen=True)
class CardSection:
    part: Part
    heading: str
    turns: list[CardTurn]

    @property
    def lines(self) -> list[CardLine]:
        return [line for turn in self.turns for line in turn.lines]


def sections_of(card: Card) -> list[CardSection]:
    """Problem, failed suggestions, resolution and confirmation: those that the card has."""
    opening = Quotation(card.opening, card.message, 0, 0, card.author)
    asked = card.problem or ((opening,) if card.opening.strip() else ())
    stands = "Suggestions" if card.outcome is Outcome.OPEN else "Resolution"
    # A model's failed suggestions are right less than half of the time.
    failed = "Did not work" if all(x.reviewed for x in card.failed) else "May not have worked"
    sections = (
        CardSection(
            Part.PROBLEM, "Problem" if card.problem else "First message", _turns(asked, card.author)
        ),
        CardSection(Part.FAILED, failed, _turns(card.failed)),
        CardSection(Part.RESOLUTION, stands, _answers(card)),
        CardSection(Part.CONFIRMATION, "Confirmed", _turns(card.confirmation)),
    )
    return [section for section in sections if section.turns]


def top_answer(card: Card) -> list[Quotation]:
    """The turn that holds the best-ranked reply, or the only turn."""
    best = card.best_steps[:1]
    return next((turn for turn in _runs(card.resolution) if best[0] in turn), [])


def facts_of(card: Card) -> list[str]:
    replies = "1 reply" if card.replies == 1 else f"{card.replies or 'no'} replies"
    return list(filter(None, (card.author, (card.time or "")[:10], replies)))


def pieces_of(prose: str) -> Iterator[Piece]:
    """Prose with its inline code and web addresses set apart."""
    at = 0
    for match in _INLINE.finditer(prose):
        yield Piece("text", prose[at : match.start()])
        at = match.end()
        if match["code"]:
            yield Piece("code", match["code"])
        elif match["target"] and not WEB_ADDRESS.fullmatch(match["target"]):
            yield Piece("text", match[0])
        elif match["target"]:
            label = match["label"].replace("`", "")
            named = label not in ("", match["target"])
            yield Piece("text", f"{label} (" * named)
            yield from (Piece("link", match["target"]), Piece("text", ")" * named))
        else:
            address = _without_punctuation(match["address"])
            at = match.start() + len(address)
            yield Piece("link", address)
    yield Piece("text", prose[at:])


def _without_punctuation(address: str) -> str:
    """Less the sentence's own stop, and a bracket that the address did not open."""
    address = address.rstrip(".,;:!?'*]")
    return address[:-1].rstrip(".") if address.endswith(")") and "(" not in address else address


def _runs(quotations: Sequence[Quotation]) -> list[list[Quotation]]:
    return [list(run) for _, run in groupby(quotations, key=lambda x: x.author or (x.message,))]


def _turns(quotations: Sequence[Quotation], named: str | None = None) -> list[CardTurn]:
    runs = _runs(quotations)
    return [
        CardTurn(
            None if len(runs) == 1 and run[0].author == named else run[0].author,
            list(map(CardLine, run)),
        )
        for run in runs
    ]


def _answers(card: Card) -> list[CardTurn]:
    runs, top = _runs(card.resolution), top_answer(card)
    ranks = len(runs) > 1 and card.outcome is not Outcome.OPEN
    return [CardTurn(run[0].author, _numbered(run), ranks and run == top) for run in runs]


def _numbered(run: list[Quotation]) -> list[CardLine]:
    """Only instructions are steps, and only where one person gives several."""
    steps = [
        not x.code and bool(_LIST_MARK.match(x.plain) or _INSTRUCTION.match(x.plain)) for x in run
    ]
    numbers = count(1)
    return [
        CardLine(quotation, next(numbers) if is_step and sum(steps) > 1 else None)
        for quotation, is_step in zip(run, steps, strict=True)
    ]
