"""A made-up forum with habits of its own, which the shipped models cannot know."""

import random

from tests.builders import stream_of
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
