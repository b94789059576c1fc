"""Taking in a browser's outbox."""

import hashlib
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any, cast

from msgspec import Meta

from threadwise.domain.item import Kind
from threadwise.domain.labels import RICH, THREE
from threadwise.errors import ForbiddenError
from threadwise.store.access import Visitor
from threadwise.store.log import Edit, Step, record
from threadwise.web.editor.document import Payload, Task

ITEM = r"^([a-z]+)(?::([0-9]{1,9})-([0-9]{1,9}))?$"
STALE = "It was changed elsewhere, perhaps in another tab, and that answer stands."


@dataclass(frozen=True)
class Change:
    message: str
    item: Annotated[str, Meta(pattern=ITEM)]
    before: Any  # What the tab showed as decided. Parents are ids: positions shift on import.
    after: Any
    shown: Any = None  # The suggestion or reference that was on screen.


@dataclass(frozen=True)
class Action:
    """What one key did. Its changes are stored together or not at all."""

    client: Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]
    number: Annotated[int, Meta(ge=0, lt=2**31)]
    stream: str
    changes: list[Change]
    task: Task = "annotate"
    step: Step = "do"


@dataclass(frozen=True)
class Outbox:
    identity: str
    edits: Annotated[list[Action], Meta(max_length=1000)]


def identity_of(visitor: Visitor) -> str:
    """Names the outbox of one person in one project. It grants nothing: the sign-in does that."""
    return hashlib.sha256(f"{visitor.settings.id} {visitor.first_name}".encode()).hexdigest()[:16]


def save(visitor: Visitor, outbox: Outbox) -> Payload:
    """Settle every action, and say for each why it is not in force, or None if it is."""
    if outbox.identity != identity_of(visitor):
        raise ForbiddenError("These edits were made under another name or in another project.")
    refusals = {(a.client, a.number): _objection(visitor, a) for a in outbox.edits}
    allowed = [action for action in outbox.edits if not refusals[action.client, action.number]]
    for client, actions in groupby(allowed, lambda action: action.client):
        edits = [_edit(action, change) for action in actions for change in action.changes]
        receipt = record(visitor.project, visitor.name, edits, client=f"{outbox.identity}-{client}")
        for edit, reason in (*((edit, STALE) for edit in receipt.stale), *receipt.refused):
            refusals[client, cast(int, edit.number)] = reason
    return {"refusals": [refusals[action.client, action.number] for action in outbox.edits]}


def _objection(visitor: Visitor, action: Action) -> str | None:
    if action.task == "adjudicate" and not visitor.adjudicates:
        return "Your role in this project does not allow adjudicating."
    known = (None, *visitor.settings.labels.names, *RICH.names, *THREE.names)
    labels = [change.after for change in action.changes if ":" in change.item]
    # Undoing may bring back a label of a set that the project has since left.
    if action.step == "do" and any(label not in known for label in labels):
        return "This project has no such label. Reload the page to get its current labels."
    return None


def _edit(action: Action, change: Change) -> Edit:
    kind, start, end = cast(re.Match[str], re.match(ITEM, change.item)).groups("0")
    return Edit(
        action.stream,
        change.message,
        cast(Kind, kind),
        change.after,
        int(start),
        int(end),
        suggestion=change.shown,
        adjudication=action.task == "adjudicate",
        previous=change.before,
        number=action.number,
        step=action.step,
    )
