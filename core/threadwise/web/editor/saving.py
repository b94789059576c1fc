"""Taking in a browser's outbox."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any, cast

from msgspec import UNSET, Meta

from threadwise.domain.item import Kind
from threadwise.errors import ForbiddenError
from threadwise.store.access import Visitor
from threadwise.store.log import Edit, Receipt, Step, record
from threadwise.web.editor.document import Mode, Payload, identity_of

ITEM = r"(?s)^([a-z]+)(?::([0-9]{1,9})-([0-9]{1,9}))?(?:@(.+))?$"
STALE = "It was changed elsewhere, perhaps in another tab, and that answer stands."
REOPENED = "Someone has since joined its sentence to another, which needs an answer of its own."


@dataclass(frozen=True)
class SentChange:
    """Messages go by id here, as positions shift on import."""

    message: str
    item: Annotated[str, Meta(pattern=ITEM)]
    before: Any = UNSET  # What the tab showed as decided, unless it could not know.
    after: Any = None
    shown: Any = None  # The suggestion or reference that was on screen.
    parent: str = ""  # Of the link that the item is about.


@dataclass(frozen=True)
class Action:
    """What one key did. Each of its changes that still applies is stored."""

    client: Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]
    number: Annotated[int, Meta(ge=0, lt=2**31)]
    stream: str
    changes: list[SentChange]
    task: Mode = "annotate"
    step: Step = "do"


@dataclass(frozen=True)
class Outbox:
    identity: str
    edits: Annotated[list[Action], Meta(max_length=1000)]


def save(visitor: Visitor, outbox: Outbox) -> Payload:
    """Settle every action, and say what became of it, or None if all of it is in force.

    Each report goes on from "Your edit".
    """
    if outbox.identity != identity_of(visitor):
        raise ForbiddenError("These edits were made under another name or in another project.")
    refusals: list[str | None] = []
    for client, group in groupby(outbox.edits, lambda action: action.client):
        actions = list(group)
        edits = [_edit(action, change) for action in actions for change in action.changes]
        judged = [(edit, _objection(visitor, edit)) for edit in edits]
        allowed = [edit for edit, objection in judged if not objection]
        sender = f"{outbox.identity}-{client}"
        receipt = record(visitor.project, visitor.name, allowed, client=sender)
        receipt.refused += [(edit, objection) for edit, objection in judged if objection]
        reports = _reports(edits, receipt)
        refusals += [reports.get(action.number) for action in actions]
    return {"refusals": refusals}


def _objection(visitor: Visitor, edit: Edit) -> str | None:
    if edit.adjudication and not visitor.adjudicates:
        return "Your role in this project does not allow adjudicating."
    is_label = edit.end and not edit.scheme and edit.value
    # Undoing may bring back a label that only an imported file knew.
    if is_label and edit.step == "do" and not visitor.settings.labels.find(str(edit.value)):
        return "This project has no such label."
    return None


def _reports(edits: list[Edit], receipt: Receipt) -> dict[int, str]:
    """By number, for the actions of which some edit is not in force."""
    failed = [
        *receipt.refused,
        *((edit, STALE) for edit in receipt.stale),
        *((edit, REOPENED) for edit in receipt.reopened),
    ]
    kept = Counter(edit.number for edit in edits) - Counter(edit.number for edit, _ in failed)
    return {
        cast(int, edit.number): f"was {outcome}. {reason}"
        for edit, reason in failed
        for outcome in ["applied only in part" if kept[edit.number] else "not applied"]
    }


def _edit(action: Action, change: SentChange) -> Edit:
    kind, start, end, scheme = cast(re.Match[str], re.match(ITEM, change.item)).groups("")
    return Edit(
        action.stream,
        change.message,
        cast(Kind, kind),
        change.after,
        int(start or 0),
        int(end or 0),
        suggestion=change.shown,
        adjudication=action.task == "adjudicate",
        previous=... if change.before is UNSET else change.before,
        number=action.number,
        step=action.step,
        parent=change.parent,
        scheme=scheme,
    )
