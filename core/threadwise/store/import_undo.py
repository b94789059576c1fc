"""Taking an import back, for as long as nobody has worked on what it added."""

from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from threadwise.errors import InputError, NotFoundError
from threadwise.store.assignments import move_assignments
from threadwise.store.decision import by_id
from threadwise.store.project import Project
from threadwise.store.rows import (
    described,
    insert_messages,
    message_rows,
    remove_stream,
    stored_message,
    stored_stream,
)
from threadwise.store.schema import decisions, import_parts, messages, streams
from threadwise.store.streams import forget_derived


class PastImport(NamedTuple):
    number: int
    time: float
    new_streams: int
    extended_streams: int


def latest_import(project: Project) -> PastImport | None:
    part = import_parts.c
    counts = sa.func.count() - sa.func.count(part.before), sa.func.count(part.before)
    query = sa.select(part.number, part.time, *counts).group_by(part.number, part.time)
    with project.database.reading() as connection:
        row = connection.execute(query.order_by(part.number.desc()).limit(1)).first()
    return PastImport(*row) if row else None


def undo_import(project: Project, number: int) -> None:
    """Remove what an import added, and put back what it changed. Its schemes stay."""
    query = (
        sa.select(import_parts, streams.c.id).join(streams).where(import_parts.c.number == number)
    )
    with project.database.writing() as connection:
        if not (parts := connection.execute(query).all()):
            raise NotFoundError("That import has been undone already, or its streams are deleted.")
        for part in parts:
            _refuse_if_built_on(connection, part)
            if part.before is None:
                remove_stream(connection, part.stream)
            else:
                _shorten(connection, part)
        connection.execute(import_parts.delete().filter_by(number=number))
    forget_derived(project)


def _refuse_if_built_on(connection: sa.Connection, part: Any) -> None:
    later = import_parts.select().filter_by(stream=part.stream)
    if connection.execute(later.where(import_parts.c.number > part.number)).first():
        raise InputError(f"A later import has extended {part.id!r}. Undo that one first.")
    log = connection.execute(decisions.select().filter_by(stream=part.stream)).all()
    work = [row for row in log if row.imported != part.number]
    if part.before:
        added = set(part.before["added"])
        changed = {*added, *part.before["records"]}
        changed |= {row.message for row in log if row.imported == part.number}
        work = [
            row
            for row in work
            if row.seq > part.before["seq"]
            and (row.message in changed or not added.isdisjoint(_parents_named(row)))
        ]
    if work:
        raise InputError(
            f"{work[0].annotator} has worked on what this import added to {part.id!r}, so it stays."
        )


def _parents_named(row: Any) -> list[str]:
    return (row.value or []) if row.kind == "parents" else [row.parent]


def _shorten(connection: sa.Connection, part: Any) -> None:
    key, added, records = part.stream, set(part.before["added"]), part.before["records"]
    now = stored_stream(connection, key)
    kept = [
        stored_message(records[m.id], by_id) if m.id in records else m
        for m in now.messages
        if m.id not in added
    ]
    title, source_id = part.before["title"], part.before["source_id"]
    then = replace(now, messages=tuple(kept), title=title, source_id=source_id)
    connection.execute(decisions.delete().filter_by(stream=key, imported=part.number))
    connection.execute(messages.delete().filter_by(stream=key))
    insert_messages(connection, list(message_rows(key, kept)))
    move_assignments(connection, key, [*now.positions], [*then.positions])
    connection.execute(streams.update().filter_by(pk=key), described(then))
