"""What the editor needs before it can draw a stream."""

from dataclasses import dataclass, replace
from statistics import mean, median

from threadwise.store.access import Visitor
from threadwise.store.activity import queue
from threadwise.store.history import Change, history
from threadwise.web.editor.document import About, Document, Payload, positions_in
from threadwise.web.editor.schemes import codebook_stamp, scheme_payloads
from threadwise.web.editor.standing import standing_of

CHAT_LENGTH = 160
CHAT_BREAKS = 0.2  # The share of messages with a line break.
SAMPLE = 200


@dataclass(frozen=True, kw_only=True)
class Opened(About):
    message: str | None = None  # Where a deep link points.


def opening(visitor: Visitor, asked: Opened) -> Payload:
    # A random check is an assignment too. Once it is done, the owner's work is everything again.
    unassigned = visitor.is_owner and not queue(visitor.project, visitor.name)
    document = Document(visitor, replace(asked, unassigned=unassigned))
    past = history(visitor.project, visitor.name, asked.stream, adjudication=document.adjudicating)
    undo, redo = (
        [
            [_change(document, x) for x in action]
            for action in stack
            if _is_offered(document, action)
        ]
        for stack in (past.done, past.undone)
    )
    changes = [change for action in (*undo, *redo) for change in action]
    named = {
        n for x in changes for y in ("before", "after") for n in positions_in({x["item"]: x[y]})
    }
    standing = standing_of(document)
    return standing | {
        "unassigned": unassigned,
        "order": document.order,
        "schemes": scheme_payloads(document.codebook),
        "codebook": codebook_stamp(document.codebook),
        "guidelines": visitor.settings.guidelines,
        "compact": _is_chat(document),
        "linked": document.stream.positions.get(asked.message or ""),
        "resume": undo[-1][0]["position"] if undo else 0,
        "undo": undo,
        "redo": redo,
        "quotes": standing["quotes"] + document.quotes(named),
    }


def _is_offered(document: Document, action: list[Change]) -> bool:
    """Not the edits of cards, nor those of a scheme that is now off."""
    return all(document.offers(document.codebook.named(x.item, None)[0]) for x in action)


def _change(document: Document, change: Change) -> Payload:
    return {
        "position": document.stream.positions[change.message],
        "item": document.item_name(change.item),
        "before": document.by_position(change.item, change.before),
        "after": document.by_position(change.item, change.after),
    }


def _is_chat(document: Document) -> bool:
    texts = [message.text for message in document.stream.messages[:SAMPLE]] or [""]
    return median(map(len, texts)) < CHAT_LENGTH and mean("\n" in t for t in texts) < CHAT_BREAKS
