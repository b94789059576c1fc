"""How far one person's work on a stream has come."""

from enum import IntEnum

from threadwise.domain.item import LINKS
from threadwise.domain.stream import Message
from threadwise.store.access import Visitor
from threadwise.store.activity import open_items
from threadwise.store.assignments import assignments_of
from threadwise.store.rows import stream_row
from threadwise.store.versions import active_version
from threadwise.web.editor.adjudicating import dispute_payloads
from threadwise.web.editor.document import About, Document, Payload, positions_in
from threadwise.web.editor.schemes import codebook_stamp


class Status(IntEnum):
    """The bits of a message."""

    NOTICE = 1
    FLAGGED = 2


class Work(IntEnum):
    """The bits of one task on a message."""

    ASKED = 1
    DONE = 2


def standing(visitor: Visitor, asked: About) -> Payload:
    return standing_of(Document(visitor, asked))


def pulse(visitor: Visitor, asked: About) -> Payload:
    """What can change under an open editor. A deleted stream is not found."""
    with visitor.project.database.reading() as connection:
        stream_row(connection, asked.stream)
    assigned = assignments_of(visitor.project, visitor.name, asked.stream)
    return {
        "model": active_version(visitor.project),
        "codebook": codebook_stamp(visitor.settings.codebook),
        "blind": [(part.start, part.stop) for part in assigned if part.blind],
    }


def standing_of(document: Document) -> Payload:
    book = document.codebook
    disputes = dispute_payloads(document) if document.adjudicating else []
    options = (option["answers"] for dispute in disputes for option in dispute["alternatives"])
    return {
        "overview": [_status(document, message) for message in document.stream.messages],
        "work": {book.task_id(task): work_of(document, task) for task in book.tasks},
        "wanted": [book.task_id(task) for task in _wanted(document)],
        "disputes": disputes,
        "quotes": document.quotes({n for answers in options for n in positions_in(answers)}),
    }


def work_of(document: Document, task: str) -> list[int]:
    """The `Work` bits of every message.

    Without assignments the whole stream is the work. A task that none of them wants can still be
    taken up, on the assigned messages.
    """
    bits, messages = [0] * document.size, document.stream.messages
    if document.adjudicating:
        return bits
    assigned, name, book = document.assigned, document.visitor.name, document.codebook
    parts = [part for part in assigned if task in part.tasks] or assigned
    unit = "link" if task == LINKS else book.scheme(task).unit
    for span in [range(part.start, part.stop) for part in parts] or [range(document.size)]:
        for position, message in zip(span, messages[span.start : span.stop], strict=False):
            if unit == "link" or (message.sentences if unit == "sentence" else not message.notice):
                done = name in message.by and not open_items(message, name, [task], book)
                bits[position] = Work.ASKED | Work.DONE * done
    return bits


def _wanted(document: Document) -> list[str]:
    parts = document.assigned
    return [task for task in document.codebook.tasks if any(task in part.tasks for part in parts)]


def _status(document: Document, message: Message) -> int:
    is_decided = message.by or message.adjudicated
    flagged = is_decided and any(remark.flagged for remark in document.remarks(message))
    return Status.NOTICE * message.notice | (Status.FLAGGED if flagged else 0)
