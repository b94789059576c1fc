"""The append-only log of decisions. An edit is acknowledged only once it is on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from types import EllipsisType
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import FLAG, NOTE, PARENTS, Item, Kind
from threadwise.domain.layers import ADJUDICATED, Layer
from threadwise.errors import InputError, NotFoundError
from threadwise.store import boundaries
from threadwise.store.database import Database
from threadwise.store.decision import by_id, item_of, layer_of
from threadwise.store.group_commit import GroupCommit
from threadwise.store.project import Project
from threadwise.store.rows import decision_row, new_stamp, stored_message, stream_row
from threadwise.store.schema import decisions, messages, streams
from threadwise.store.settings import Settings, read_settings

Step = Literal["do", "undo", "redo"]

MAX_NOTE_LENGTH = 10_000
MAX_PARENTS = 100

# Built once: building a query costs more than running it.
_MESSAGE = messages.select().where(
    streams.c.id == sa.bindparam("name"),
    messages.c.stream == streams.c.pk,
    messages.c.id == sa.bindparam("id"),
)
_LOG = decisions.select().filter_by(stream=sa.bindparam("stream"), message=sa.bindparam("id"))
_POSITIONS = (
    sa.select(messages.c.position)
    .filter_by(stream=sa.bindparam("stream"))
    .where(messages.c.id.in_(sa.bindparam("ids")))
)
_SENT = sa.select(decisions.c.number, decisions.c.part, decisions.c.stale).where(
    decisions.c.client == sa.bindparam("client"), decisions.c.number >= sa.bindparam("first")
)
_APPEND = decisions.insert()
_REVISE = streams.update().filter_by(pk=sa.bindparam("key"))


@dataclass(frozen=True)
class Edit:
    """A new answer to one `Item`. Schemes and codes go by id, so a rename cannot misdirect it."""

    stream: str
    message: str
    kind: Kind
    value: Any  # As `Item` describes; for "boundaries", [start, end] pairs. None withdraws.
    start: int = 0
    end: int = 0
    suggestion: Any = None  # The suggestion that was on screen, if any.
    adjudication: bool = False
    previous: Any | EllipsisType = ...  # The value that the person saw, to catch a stale tab.
    number: int | None = None  # Its place in its client's order. One action's edits share it.
    step: Step = "do"
    parent: str = ""
    scheme: str = ""


@dataclass
class Receipt:
    """Every edit of a batch is settled: those not listed here are stored and in force."""

    stale: list[Edit] = field(default_factory=list)  # Kept, but a newer answer stands.
    refused: list[tuple[Edit, str]] = field(default_factory=list)
    # Kept, but its sentence has since been joined to one without the same answer.
    reopened: list[Edit] = field(default_factory=list)


class _Batch(NamedTuple):
    annotator: str
    edits: Sequence[Edit]
    client: str | None
    whole: bool


def record(
    project: Project,
    annotator: str,
    edits: Sequence[Edit],
    *,
    client: str | None = None,
    whole: bool = False,
) -> Receipt:
    """Append edits in order, in one transaction. A client's resent edits are not stored again.

    Each edit stands or falls alone, unless `whole` asks that each action does so as one. An edit
    of a sentence that has since been split or joined is carried to the new sentences.
    """
    return _group_commit(project.database)(_Batch(annotator, edits, client, whole))


@lru_cache(maxsize=8)
def _group_commit(database: Database) -> GroupCommit[_Batch, Receipt]:
    return GroupCommit(database, _append_all)


def _append_all(connection: sa.Connection, batches: list[_Batch]) -> list[Receipt]:
    settings, receipts, touched = read_settings(connection), [], set[int]()
    for annotator, edits, client, whole in batches:
        settled = _settled(connection, client, edits)
        recorder = _Recorder(connection, settings, annotator, client, settled)
        for action in _actions(edits):
            recorder.append(action, whole=whole)
        receipts.append(recorder.receipt)
        touched |= recorder.touched
    if touched:
        connection.execute(_REVISE, [{"key": key, "revision": new_stamp()} for key in touched])
    return receipts


def _actions(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    seen = set()
    for number, group in groupby(edits, lambda edit: edit.number):
        if number is None:
            yield from ([edit] for edit in group)
        elif number not in seen:
            seen.add(number)
            yield list(group)


def _settled(
    connection: sa.Connection, client: str | None, edits: Sequence[Edit]
) -> dict[tuple[int | None, int], bool]:
    """Whether each part of these actions that is already in the log was stale."""
    numbers = [edit.number for edit in edits if edit.number is not None]
    if client is None or not numbers:
        return {}
    sent = connection.execute(_SENT, {"client": client, "first": min(numbers)})
    return {(number, part): stale for number, part, stale in sent}


class _Subject:
    """A message that an action is about, as it stands in the transaction."""

    def __init__(self, connection: sa.Connection, stream_id: str, message_id: str) -> None:
        asked = {"name": stream_id.replace("\0", ""), "id": message_id.replace("\0", "")}
        row = connection.execute(_MESSAGE, asked).first()
        if row is None or row.id != message_id:
            stream_row(connection, stream_id)  # Which tells if it is the stream that has gone.
            raise NotFoundError(f"This stream has no message {message_id!r}.")
        self.connection, self.stream = connection, row.stream
        self._key = {"stream": row.stream, "id": row.id}
        self.position, self.message = row.position, stored_message(row.record, by_id)
        self.cut = set(boundaries.cut_of(self.message))
        self.log = self.read_log()
        self.latest = {(layer_of(row), item_of(row)): row.value for row in self.log}
        # A suggestion cannot be unseen: an undo, say, does not make the decision blind again.
        self.assisted = {(layer_of(row), item_of(row)) for row in self.log if row.assisted}

    def read_log(self) -> boundaries.Log:
        rows = self.connection.execute(_LOG, self._key)
        return sorted((row for row in rows if not row.stale), key=lambda row: row.seq)

    def is_former(self, item: Item) -> bool:
        return item.follows_sentence and (item.start, item.end) not in self.cut

    def standing(self, layer: Layer, item: Item) -> Any:
        if item.kind == "boundaries":
            return [list(bounds) for bounds in sorted(self.cut)]
        if self.is_former(item):
            return boundaries.chosen_value(self.message, self.log, layer, item)
        return self.latest.get((layer, item))

    def has_place_for(self, item: Item) -> bool:
        span = item.start, item.end
        if "\0" in item.scheme or (item.kind == "card" and not item.scheme):
            return False
        match item:
            case Item("sentence" | "card", parent="") if item.end:
                return span in self.cut or span in boundaries.former_sentences(self.log)
            case Item("phrase", parent="", scheme=""):
                return 0 <= item.start < item.end <= len(self.message.text)
            case Item("link", 0, 0):
                return bool(item.scheme) and self.follows([item.parent])
            case Item("message" | "card", 0, 0, ""):
                return bool(item.scheme)
        return item in (PARENTS, NOTE, FLAG, Item("boundaries"))

    def follows(self, ids: Any) -> bool:
        """Whether these are the ids of earlier messages."""
        if not _are_distinct_texts(ids) or len(ids) > MAX_PARENTS:
            return False
        # Comparing positions here keeps the database on the index of ids.
        asked = {"stream": self.stream, "ids": list(ids)}
        found = self.connection.scalars(_POSITIONS, asked) if ids else ()
        return sum(position < self.position for position in found) == len(ids)


class _Recorder:
    def __init__(
        self,
        connection: sa.Connection,
        settings: Settings,
        annotator: str,
        client: str | None,
        settled: dict[tuple[int | None, int], bool],
    ) -> None:
        self.connection, self.client, self.settled = connection, client, settled
        self.annotator = settings.former_names.get(annotator, annotator)
        self.codebook = settings.codebook
        self.receipt = Receipt()
        self.touched: set[int] = set()

    def append(self, action: list[Edit], *, whole: bool) -> None:
        subjects: dict[tuple[str, str], _Subject] = {}
        valid: list[tuple[Edit, _Subject, dict[str, Any]]] = []
        refused = []
        for part, edit in enumerate(action):
            if (was_stale := self.settled.get((edit.number, part))) is not None:
                self.receipt.stale += [edit] * was_stale
                continue
            try:
                if edit.kind == "boundaries" and len(action) > 1:
                    raise InputError("Mending sentences is an action of its own.")
                if (place := (edit.stream, edit.message)) not in subjects:
                    subjects[place] = _Subject(self.connection, *place)
                valid.append((edit, subjects[place], self._row(subjects[place], edit, part)))
            except (InputError, NotFoundError) as error:
                refused.append((edit, str(error)))
        if whole and refused:
            refused, valid = [(edit, refused[0][1]) for edit in action], []
        if whole and any(row["stale"] for *_, row in valid):
            valid = [(edit, subject, row | {"stale": True}) for edit, subject, row in valid]
        self.receipt.refused += refused
        self.receipt.stale += [edit for edit, _, row in valid if row["stale"]]
        if valid:
            self.connection.execute(_APPEND, [row for *_, row in valid])
        for subject in subjects.values():
            applied = [edit for edit, about, row in valid if about is subject and not row["stale"]]
            self._follow_up(subject, applied)

    def _row(self, subject: _Subject, edit: Edit, part: int) -> dict[str, Any]:
        item, layer = item_of(edit), self._layer(edit)
        if not subject.has_place_for(item):
            raise InputError(f"This message has no such {edit.kind} (any more).")
        if item.is_coded:
            _check_codes(self.codebook, item, edit.value)
        elif item.kind == "boundaries":
            boundaries.check(subject.message, edit.value)
        elif edit.value is not None and not _fits(subject, item, edit.value):
            raise InputError(f"That is not a valid answer for this message's {edit.kind}.")
        standing = subject.standing(layer, item)
        mends = item.kind == "boundaries"
        return decision_row(
            *(subject.stream, edit.message, self.annotator, item, edit.value),
            adjudication=edit.adjudication,
            assisted=edit.suggestion is not None or (layer, item) in subject.assisted,
            suggestion=edit.suggestion,
            previous=boundaries.with_reference(subject.message) if mends else standing,
            step=edit.step,
            stale=self._is_stale(edit, item, standing),
            client=self.client,
            number=edit.number,
            part=part,
        )

    def _is_stale(self, edit: Edit, item: Item, standing: Any) -> bool:
        # The log still holds the codes of a link that was undrawn, but a tab does not show them.
        if edit.previous is ... or (item.kind == "link" and edit.previous is None):
            return False
        if standing in (edit.previous, edit.value):
            return False
        seen = [x for x in (edit.previous, edit.value) if _is_nameable(item, x)]
        today = self.codebook.named
        return all(today(item, value) != today(item, standing) for value in seen)

    def _follow_up(self, subject: _Subject, applied: list[Edit]) -> None:
        if not applied:
            return
        self.touched.add(subject.stream)
        if applied[0].kind == "boundaries":
            place = subject.stream, subject.position, subject.message
            boundaries.mend(self.connection, *place, subject.read_log())
        elif late := {item_of(e): e for e in applied if subject.is_former(item_of(e))}:
            log, layer = subject.read_log(), self._layer(applied[0])
            unplaced = boundaries.catch_up(self.connection, subject.message, log, layer, late)
            self.receipt.reopened += [late[x] for x in unplaced if late[x].value is not None]

    def _layer(self, edit: Edit) -> Layer:
        return ADJUDICATED if edit.adjudication else Layer.of(self.annotator)


def _fits(subject: _Subject, item: Item, value: Any) -> bool:
    match item.kind:
        case "parents":
            return subject.follows(value)
        case "flag":
            return value is True
    return isinstance(value, str) and 0 < len(value) <= MAX_NOTE_LENGTH and "\0" not in value


def _check_codes(codebook: Codebook, item: Item, value: Any) -> None:
    """Retired and merged codes pass: the tab may have been open since before the change."""
    scheme = codebook.by_id.get(item.scheme)
    if scheme is None or scheme.unit != item.kind:
        raise InputError(f"This project has no such scheme for a {item.kind}.")
    if value is None:
        return
    if not (_are_distinct_texts(value) and scheme.by_id.keys() >= {*value}):
        raise InputError(f"{scheme.name} has no such code.")
    if len(value) > 1 and not scheme.several:
        raise InputError(f"{scheme.name} takes one code for each {scheme.unit}.")


def _is_nameable(item: Item, value: Any) -> bool:
    return value is None or (
        _are_distinct_texts(value) if item.is_coded else isinstance(value, str)
    )


def _are_distinct_texts(values: Any) -> bool:
    return (
        isinstance(values, list | tuple)
        and all(isinstance(value, str) and "\0" not in value for value in values)
        and len({*values}) == len(values)
    )
