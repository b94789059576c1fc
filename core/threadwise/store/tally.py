"""How much has been decided for each task, and when, read from the log without loading streams."""

from collections import Counter

import sqlalchemy as sa

from threadwise.domain.item import Item
from threadwise.store.project import Project
from threadwise.store.schema import decisions, streams


def last_decision(project: Project) -> int:
    """The log's place, which grows with every decision."""
    with project.database.reading() as connection:
        return connection.scalar(sa.select(sa.func.max(decisions.c.seq))) or 0


def decisions_between(
    project: Project, after: int, last: int, *, imported: bool = True
) -> Counter[str]:
    """How many decisions each task, by its id, has had between two places in the log."""
    column = decisions.c
    query = sa.select(column.kind, column.scheme, sa.func.count())
    query = query.where(column.seq > after, column.seq <= last, ~column.stale)
    if not imported:
        query = query.where(column.client.is_not(None))
    found: Counter[str] = Counter()
    with project.database.reading() as connection:
        for kind, scheme, count in connection.execute(query.group_by(column.kind, column.scheme)):
            found[Item(kind, scheme=scheme).task] += count
    return found


def last_assisted(project: Project, task_id: str) -> dict[tuple[str, str], float]:
    """When each message, by stream and id, was last decided with a suggestion on screen."""
    column = decisions.c
    places = (streams.c.id, column.message, column.kind, column.scheme)
    query = sa.select(*places, sa.func.max(column.time)).join_from(decisions, streams)
    query = query.where(column.suggestion.is_not(None), ~column.stale).group_by(*places)
    with project.database.reading() as connection:
        return {
            (stream, message): when
            for stream, message, kind, scheme, when in connection.execute(query)
            if Item(kind, scheme=scheme).task == task_id
        }
