"""Which stream a person starts with, and which one follows."""

from threadwise.queueing import ordered_queue, uncertainties
from threadwise.store.access import Visitor
from threadwise.store.assignments import assignments_of
from threadwise.store.history import latest_stream, unbegun_streams
from threadwise.store.streams import list_streams
from threadwise.web.editor.adjudicating import disputed_stream
from threadwise.web.editor.document import About, Document, Payload
from threadwise.web.editor.standing import standing_of


def resumed_stream(visitor: Visitor) -> str | None:
    """The stream that the person edited last, unless their queue has moved on."""
    last, waiting = latest_stream(visitor.project, visitor.name), _queued(visitor)
    return waiting[0] if waiting and last not in waiting else last


def following(visitor: Visitor, asked: About) -> Payload:
    """The stream to work on after this one, if any, and how this one stands."""
    document = Document(visitor, asked)
    if document.adjudicating:
        name = disputed_stream(visitor, other_than=asked.stream)
    else:
        name = _next_to_annotate(visitor, asked)
    found = list_streams(visitor.project, ids=[name]) if name is not None else []
    after = {"id": found[0].id, "title": found[0].name} if found else None
    return standing_of(document) | {"next": after}


def _next_to_annotate(visitor: Visitor, asked: About) -> str | None:
    project, after = visitor.project, asked.stream
    if not asked.unassigned and assignments_of(project, visitor.name):
        return next((name for name in _queued(visitor) if name != after), None)
    ahead = unbegun_streams(project, visitor.name, after=after)
    doubt = uncertainties(project, ahead) if visitor.settings.uncertain_first else {}
    return max(ahead, key=lambda name: doubt.get(name, 0), default=None)


def _queued(visitor: Visitor) -> list[str]:
    return [part.stream for part in ordered_queue(visitor.project, visitor.name)]
