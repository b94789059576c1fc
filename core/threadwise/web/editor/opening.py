"""What the editor needs before it can draw a stream."""

from dataclasses import dataclass
from statistics import mean, median

from threadwise.store.access import Visitor
from threadwise.store.history import Change, history
from threadwise.web.editor.adjudicating import dispute_payloads
from threadwise.web.editor.document import About, Document, Payload, item_name

CHAT_LENGTH = 160
CHAT_BREAKS = 0.2  # The share of messages with a line break.
SAMPLE = 200


@dataclass(frozen=True, kw_only=True)
class Opened(About):
    message: str | None = None  # Where a deep link points.


def opening(visitor: Visitor, asked: Opened) -> Payload:
    document = Document(visitor, asked)
    past = history(visitor.project, visitor.name, asked.stream, adjudication=document.adjudicating)
    undo, redo = (
        [[_change(document, change) for change in action] for action in stack]
        for stack in (past.done, past.undone)
    )
    disputes = dispute_payloads(document) if document.adjudicating else []
    changes = [c for action in (*undo, *redo) for c in action if c["item"] == "parents"]
    named = [change[side] for change in changes for side in ("before", "after")]
    named += [each["answers"].get("parents") for d in disputes for each in d["alternatives"]]
    return {
        "overview": document.overview,
        "compact": _is_chat(document),
        "linked": document.stream.positions.get(asked.message or ""),
        "resume": undo[-1][0]["position"] if undo else 0,
        "undo": undo,
        "redo": redo,
        "disputes": disputes,
        "quotes": document.quotes({parent for parents in named for parent in parents or ()}),
    }


def _change(document: Document, change: Change) -> Payload:
    return {
        "position": document.stream.positions[change.message],
        "item": item_name(change.item),
        "before": document.by_position(change.item, change.before),
        "after": document.by_position(change.item, change.after),
    }


def _is_chat(document: Document) -> bool:
    texts = [message.text for message in document.stream.messages[:SAMPLE]] or [""]
    return median(map(len, texts)) < CHAT_LENGTH and mean("\n" in t for t in texts) < CHAT_BREAKS
