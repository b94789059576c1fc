"""Finding messages that the browser may not have loaded: by words, by doubt, by conversation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from threadwise.domain.conversation import conversations
from threadwise.domain.gold import with_gold
from threadwise.store.access import Visitor
from threadwise.web.editor.document import QUOTE_LENGTH, About, Document, Payload, Status
from threadwise.web.editor.suggesting import Work, suggest

PAGE = 60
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
    work: Work = "both"


def search(visitor: Visitor, asked: Search) -> Payload:
    """A page of the messages before a position whose author and text hold every word, latest first.

    "#12" finds the twelfth message.
    """
    document = Document(visitor, asked)
    earlier = range(document.size)[: max(0, asked.before)]
    words = asked.words.casefold().split()[:20]
    if numbered := re.fullmatch(r"#([1-9][0-9]{0,8})", asked.words.strip()):
        earlier, words = earlier[int(numbered[1]) - 1 : int(numbered[1])], []

    def matches(position: int) -> bool:
        message = document.stream.messages[position]
        haystack = f"{message.author or ''} {message.text}".casefold()
        return all(word in haystack for word in words)

    quotes = document.quotes(islice(filter(matches, reversed(earlier)), PAGE))
    for quote in quotes if words else ():
        text = document.stream.messages[quote["position"]].text
        if words[0] not in quote["text"].casefold() and (at := text.lower().find(words[0])) > 0:
            quote["match"] = "…" + text[max(0, at - 40) :][:QUOTE_LENGTH]
    return {"quotes": quotes, "more": len(quotes) == PAGE, "size": document.size}


def doubts(visitor: Visitor, asked: Around) -> Payload:
    """Unreviewed items near a position, those with the least confident suggestion first."""
    document = Document(visitor, asked)
    start = max(0, min(asked.position, document.size - RANKED))
    span = range(start, min(start + RANKED, document.size))
    ranked = sorted(_confidences(document, span, asked.work))[:MOST_DOUBTS]
    return {"doubts": [{"position": position, "item": item} for _, position, item in ranked]}


def conversation(visitor: Visitor, asked: Around) -> Payload:
    """The positions of a message's conversation, by the links that its editor shows."""
    document = Document(visitor, asked)
    if document.adjudicating:
        links = with_gold(document.stream, visitor.settings.labels).links
    else:
        start = max(0, asked.position - CONVERSATION_REACH)
        near = range(document.size)[start : start + 2 * CONVERSATION_REACH]
        suggested = {
            s["position"]: s["answers"]["parents"] for s in suggest(document, near, "links")
        }
        links = suggested | dict(document.view.known_links)
    found = (each for each in conversations(links, document.size) if asked.position in each)
    return {"positions": next(found, [])}


def _confidences(document: Document, span: range, work: Work) -> Iterator[tuple[float, int, str]]:
    for suggestion in suggest(document, span, work):
        position = suggestion["position"]
        if not document.overview[position] & Status.ASSIGNED:
            continue
        decided = document.answers(document.decided(document.stream.messages[position]))
        for item, confidence in suggestion["confidence"].items():
            wanted = work != "sentences" or item != "parents"
            if wanted and confidence is not None and item not in decided:
                yield confidence, position, item
