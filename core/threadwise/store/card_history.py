"""The corrections made on one card, read back from the log so that they can be undone."""

import hashlib
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from threadwise.domain.item import Item
from threadwise.store.decision import item_of
from threadwise.store.project import Project
from threadwise.store.rows import stream_row
from threadwise.store.schema import decisions

_UNDO = " undone"


@dataclass(frozen=True)
class Replacement:
    message: str
    item: Item
    value: Any
    previous: Any


@dataclass(frozen=True)
class CardAction:
    client: str
    replacements: list[Replacement]

    @property
    def undoing_client(self) -> str:
        return self.client + _UNDO


def card_client(stream_id: str, message_id: str, request: str = "") -> str:
    """The log's `client` for one request on a card. A request that is sent twice counts once."""
    digest = hashlib.sha256(repr((stream_id, message_id)).encode()).hexdigest()[:16]
    return f"card {digest} {request}"


def card_actions(project: Project, stream_id: str, message_id: str) -> list[CardAction]:
    """Everyone's actions on the card that have not been undone, latest first."""
    with project.database.reading() as connection:
        query = decisions.select().filter_by(stream=stream_row(connection, stream_id).pk)
        on_card = decisions.c.client.startswith(card_client(stream_id, message_id))
        rows = connection.execute(query.where(on_card).order_by(decisions.c.seq.desc())).all()
    clients = {row.client for row in rows}
    return [
        CardAction(client, list(map(_replacement, run)))
        for client, run in groupby(rows, lambda row: row.client)
        if not client.endswith(_UNDO) and client + _UNDO not in clients
    ]


def _replacement(row: Any) -> Replacement:
    return Replacement(row.message, item_of(row), row.value, row.previous)
