"""Finding messages that the browser may not have loaded: by words, by doubt, by conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from threadwise.domain.conversation import conversations
from threadwise.domain.item import LINKS
from threadwise.domain.layers import GOLD, links_in
from threadwise.store.access import Visitor
from threadwise.web.editor.document import About, Document, Payload
from threadwise.web.editor.standing import Work, work_of
from threadwise.web.editor.suggesting import suggest, tasks_named

PAGE = 60
MARKS = ("#flag", "#note")
LEAD, SNIPPET = 40, 200
MOST_DOUBTS = 300
# Predicting a whole archive would take too long, so these many messages are ranked at a time,
RANKED = 1_500
# and suggested links count towards a conversation this far on either side.
CONVERSATION_REACH = 300


@dataclass(frozen=True, kw_only=True)
class Search(About):
    words: str = ""
    before: int


@dataclass(frozen=True, kw_only=True)
class Around(About):
    position: int
    work: str = ""  # As in `Wanted`.


def search(visitor: Visitor, asked: Search) -> Payload:
    """A page of the messages before a position that hold every word, latest first.

    Words are sought in the author, the text and the notes. "#12" finds the twelfth message, and
    "#flag" and "#note" those that have one. `finder.js` searches loaded messages in the same way.
    """
    document = Document(visitor, asked)
    earlier = range(document.size)[: max(0, asked.before)]
    words = asked.words.lower().split()[:20]
    if numbered := re.fullmatch(r"#([1-9][0-9]{0,8})", asked.words.strip()):
        earlier, words = earlier[int(numbered[1]) - 1 : int(numbered[1])], []

    matches = ((n, _match(document, n, words)) for n in reversed(earlier))
    found = dict(islice(((n, match) for n, match in matches if match), PAGE))
    quotes = [quote | found[quote["position"]] for quote in document.quotes(found)]
    return {"quotes": quotes, "more": len(quotes) == PAGE}


def doubts(visitor: Visitor, asked: Around) -> Payload:
    """Unreviewed items near a position, those with the least confident suggestion first."""
    document = Document(visitor, asked)
    start = max(0, min(asked.position, document.size - RANKED))
    span = range(start, min(start + RANKED, document.size))
    ranked = sorted(_confidences(document, span, tasks_named(document, asked.work)))[:MOST_DOUBTS]
    return {"doubts": [{"position": position, "item": item} for _, position, item in ranked]}


def conversation(visitor: Visitor, asked: Around) -> Payload:
    """The positions of a message's conversation, by the links that its editor shows."""
    document = Document(visitor, asked)
    if document.adjudicating:
        links = links_in(document.stream, GOLD)
    else:
        start = max(0, asked.position - CONVERSATION_REACH)
        near = range(document.size)[start : start + 2 * CONVERSATION_REACH]
        suggested = {
            s["position"]: s["answers"]["parents"] for s in suggest(document, near, [LINKS])
        }
        links = suggested | dict(document.view.known_links)
    found = (each for each in conversations(links, document.size) if asked.position in each)
    return {"positions": next(found, [])}


def _match(document: Document, position: int, words: list[str]) -> Payload:
    """How a message shows among the results. Empty if it lacks a word."""
    message = document.stream.messages[position]
    remarks = document.remarks(message) if message.by or message.adjudicated else []
    notes = " ".join(remark.note for remark in remarks if remark.note)
    flagged = any(remark.flagged for remark in remarks)
    marks = dict(zip(MARKS, (flagged, notes), strict=True))
    haystack = f"{message.author or ''} {message.text} {notes}".lower()
    if not all(marks.get(word, word in haystack) for word in words):
        return {}
    at = message.text.lower().find(words[0]) if words else 0
    far = f"…{message.text[at - LEAD :][:SNIPPET]}" if at > LEAD else None
    in_notes = notes and any(word not in message.text.lower() for word in words)
    return {"flagged": flagged, "match": f"Note: {notes}" if in_notes else far}


def _confidences(
    document: Document, span: range, tasks: Sequence[str]
) -> Iterator[tuple[float, int, str]]:
    work = [work_of(document, task) for task in tasks]
    wants_links = any(
        task == LINKS or document.codebook.scheme(task).unit == "link" for task in tasks
    )
    for suggestion in suggest(document, span, tasks):
        position = suggestion["position"]
        if all(bits[position] != Work.ASKED for bits in work):
            continue
        decided = document.answers(document.decided(document.stream.messages[position]))
        for item, confidence in suggestion["confidence"].items():
            if (
                (wants_links or item != "parents")
                and confidence is not None
                and item not in decided
            ):
                yield confidence, position, item
