"""A scheme's items in one shape, whatever their unit: words, the words around them, and facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import log1p
from pathlib import Path
from typing import NamedTuple

import numpy as np

from threadwise.domain.item import Item
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.sentences import sentence_vectors
from threadwise.text import with_sentences

LONGEST_TEXT = 2_000  # Characters that are read of a sentence or message.
NEAR, FADING = 5, 0.6  # A sentence's context is so many to each side, each weighing so much less.


@dataclass(frozen=True, eq=False)
class Wording:
    """One sentence, or all of a message's, which leaves out its quotes and signature."""

    text: str
    source: "CaseSource"
    rows: slice  # Among the sentences of the whole stream.


class Case(NamedTuple):
    """One item as the learner sees it."""

    position: int
    item: Item
    own: Wording
    context: dict[Wording, float]  # The nearby sentences, or what it replies to; and their weights.
    facts: dict[str, float]


class CaseSource:
    """Makes the cases of one stream."""

    def __init__(self, stream: Stream, scheme: Scheme, changes: Path | None = None) -> None:
        self.stream, self.scheme = with_sentences(stream), scheme
        self.changes = changes  # Our fine-tuning of the stock encoder, if that is read with.
        self.messages = self.stream.messages
        self.first_rows = [0, *accumulate(len(m.sentences or ()) for m in self.messages)]
        self._wholes: dict[int, Wording] = {}
        self.posts = [n for n, message in enumerate(self.messages) if not message.notice]

    @cached_property
    def tuned_vectors(self) -> np.ndarray:
        """Every sentence as the fine-tuned encoder reads it, in its thread."""
        assert self.changes
        return sentence_vectors(self.stream, self.changes)

    def cases(self, *, answered_only: bool = False) -> Iterator[Case]:
        turns = Counter[str | None]()
        for number, position in enumerate(self.posts):
            message = self.messages[position]
            if message.codes or not answered_only:
                for case in self._cases(number, turns[message.author]):
                    if case.item in message.codes or not answered_only:
                        yield case
            turns[message.author] += bool(message.author)

    def _cases(self, number: int, turns: int) -> Iterator[Case]:
        position = self.posts[number]
        facts = self._place(number, turns)
        if self.scheme.unit == "sentence":
            yield from self._sentence_cases(position, facts)
            return
        own, parents = self._whole(position), self.stream.links.get(position)
        facts |= _form(own.text)
        if self.scheme.unit == "message":
            before = self.posts[max(number - 1, 0) : number] if parents is None else parents
            context = {self._whole(parent): 1.0 for parent in before}
            yield Case(position, self.scheme.item(), own, context, facts)
            return
        for parent in parents or ():
            item, theirs = self.scheme.item(parent=self.messages[parent].id), self._whole(parent)
            tie = self._tie(position, parent) | _form(theirs.text, "parent: ")
            yield Case(position, item, own, {theirs: 1.0}, facts | tie)

    def _sentence_cases(self, position: int, facts: dict[str, float]) -> Iterator[Case]:
        message, first = self.messages[position], self.first_rows[position]
        spans = message.sentences or ()
        wordings = [
            Wording(message.text[span.start : span.end][:LONGEST_TEXT], self, slice(row, row + 1))
            for row, span in enumerate(spans, first)
        ]
        for n, (span, own) in enumerate(zip(spans, wordings, strict=True)):
            near = range(max(n - NEAR, 0), min(n + NEAR + 1, len(spans)))
            place = {
                "is the first sentence": n == 0,
                "is the second sentence": n == 1,
                "is the last sentence": n == len(spans) - 1,
                "share of the message before it": n / len(spans),
            }
            context = {wordings[other]: FADING ** abs(other - n) for other in near}
            item = self.scheme.item(span.start, span.end)
            yield Case(position, item, own, context, facts | place | _form(own.text))

    def _whole(self, position: int) -> Wording:
        if position not in self._wholes:
            message, rows = (
                self.messages[position],
                slice(*self.first_rows[position : position + 2]),
            )
            text = "\n".join(message.text[x.start : x.end] for x in message.sentences or ())
            self._wholes[position] = Wording(text[:LONGEST_TEXT], self, rows)
        return self._wholes[position]

    def _place(self, number: int, turns: int) -> dict[str, float]:
        position = self.posts[number]
        return {
            "is in the first post": number == 0,
            "is in the first reply": number == 1,
            "messages before it": log1p(min(number, 100)) / 4,
            "share of the stream before it": number / len(self.posts),
            "author wrote the first post": self._one_author(position, self.posts[0]),
            "author is new": turns == 0,
            "author's earlier messages": log1p(min(turns, 30)) / 2,
            "sentences in the message": log1p(len(self.messages[position].sentences or ())) / 3,
        }

    def _tie(self, child: int, parent: int) -> dict[str, float]:
        grandparents: Sequence[int] = self.stream.links.get(parent, ())
        return {
            "same author": self._one_author(child, parent),
            "comes just after its parent": child - parent == 1,
            "distance": log1p(min(child - parent, 50)) / 2,
            "parent is the first post": parent == self.posts[0],
            "parent's author wrote the first post": self._one_author(parent, self.posts[0]),
            "parent replies to this author": any(self._one_author(child, n) for n in grandparents),
        }

    def _one_author(self, one: int, other: int) -> bool:
        author = self.messages[one].author
        return one == other or (bool(author) and author == self.messages[other].author)


def _form(text: str, prefix: str = "") -> dict[str, float]:
    return {
        f"{prefix}length": log1p(len(text)) / 3,
        f"{prefix}question mark": "?" in text or "？" in text,
        f"{prefix}code marks": "`" in text,
    }
