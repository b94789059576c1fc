"""What a card's correction form asks of the server."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from threadwise.errors import InputError
from threadwise.solutions.corrections import LONGEST, Correction, Worksheet
from threadwise.solutions.html import rendered
from threadwise.store.access import Visitor, require
from threadwise.web.routing import route
from threadwise.web.solutions.listing import view_of


@dataclass(frozen=True)
class CardPlace:
    stream: str
    message: str


@dataclass(frozen=True)
class CorrectionRequest(CardPlace):
    request: Annotated[str, Meta(pattern=r"\A[0-9a-z]{8,40}\Z")]
    correction: Correction


def worksheet(me: Visitor, asked: CardPlace) -> dict[str, str]:
    require(me.adjudicates)
    return _drawn(Worksheet(me.project, asked.stream, asked.message), me)


def correct(me: Visitor, asked: CorrectionRequest) -> dict[str, str]:
    """A refusal comes with the card as it stands, since that is usually the reason."""
    require(me.adjudicates)
    sheet = Worksheet(me.project, asked.stream, asked.message)
    try:
        return _drawn(sheet.corrected(asked.correction, by=me.name, request=asked.request), me)
    except InputError as error:
        return _drawn(sheet, me) | {"refusal": str(error)}


def _drawn(sheet: Worksheet, me: Visitor) -> dict[str, str]:
    longest = {item.scheme: length for item, length in LONGEST.items()}
    form = rendered("worksheet", sheet=sheet, longest=longest)
    return {"card": view_of(sheet.card, me).html(), "form": form}


ROUTES = [
    route("/api/solutions/worksheet", worksheet, CardPlace),
    route("/api/solutions/correct", correct, CorrectionRequest, "POST"),
]
