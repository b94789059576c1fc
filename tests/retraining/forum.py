"""A made-up forum with habits of its own, which the shipped models cannot know."""

import random
from dataclasses import replace

from tests.builders import stream_of
from threadwise.domain.item import Answer, Item
from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION
from threadwise.domain.stream import Span

WORDS = [
    "amber",
    "birch",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "grove",
    "heron",
    "inlet",
    "jetty",
    "kelp",
    "larch",
    "maple",
    "north",
]
MARKS = {PROBLEM: "zorp", RESOLUTION: "quux", IGNORE: "blah"}


def thread(number, size=8, marks=MARKS):
    """Each post answers the one two before it, and its one sentence opens with its label's mark."""
    chance, posts = random.Random(number), []
    for n in range(size):
        label = chance.choice(list(marks))
        text = f"{marks[label]} {' '.join(chance.choices(WORDS, k=6))}."
        parents = (str(max(n - 2, 0)),) if n else ()
        spans = (Span(0, len(text), label),)
        posts.append({"text": text, "author": f"u{n}", "parents": parents, "sentences": spans})
    return stream_of(*posts, id=f"thread-{number}")


def forum(threads=92, first=0, **options):
    return [thread(number, **options) for number in range(first, first + threads)]


ACTS = {"Ask": "zorp", "Tell": "quux", "Thank": "blah"}


def coded_forum(threads, *, units=("message",), marks=ACTS, **options):
    """The marks stand for the codes of own schemes: `act`, `move` and `tie`, one for each unit."""

    def coded(message):
        [span] = message.sentences
        items = {
            "message": [Item("message", scheme="act")],
            "sentence": [Item("sentence", span.start, span.end, scheme="move")],
            "link": [Item("link", parent=parent, scheme="tie") for parent in message.parents],
        }
        codes = {item: Answer((span.label,)) for unit in units for item in items[unit]}
        return replace(message, sentences=(replace(span, label=None),), codes=codes)

    streams = forum(threads, marks=marks, **options)
    return [replace(stream, messages=tuple(map(coded, stream.messages))) for stream in streams]
