"""Small made-up support threads for the labellers to read and learn from."""

from itertools import product

from tests.builders import stream_of
from threadwise.domain.stream import Span

THINGS = ("printer", "router", "camera", "keyboard", "monitor", "scanner")
FAULTS = ("hangs", "crashes", "freezes", "stalls")


def post(author, parent, *sentences):
    """A message from texts, or from (text, label) pairs."""
    pairs = [(x, None) if isinstance(x, str) else x for x in sentences]
    text = " ".join(words for words, _ in pairs)
    spans = tuple(Span(text.index(x), text.index(x) + len(x), label) for x, label in pairs)
    parents = () if parent is None else (str(parent),)
    return {"text": text, "author": author, "parents": parents, "sentences": spans}


def threads(problem="PROBLEM", fix="RESOLUTION", aside="IGNORE", hello="IGNORE"):
    return [
        stream_of(
            post(f"Zelda{n} Quark", None, ("Hello all.", hello), (f"My {thing} {fault}.", problem)),
            post(
                f"yorick{n}",
                0,
                (f"Update the driver of the {thing}, Zelda.", fix),
                ("You could also reinstall it.", aside),
            ),
            post(f"Zelda{n} Quark", 1, (f"Thanks yorick{n} and Xanthe.", hello)),
            id=f"t{n}",
        )
        for n, (thing, fault) in enumerate(product(THINGS, FAULTS))
    ]


def predicted(labeller, stream, **options):
    return [x.label for row in labeller.predict(stream, stream.links, **options) for x in row]


def gold(stream):
    return [span.label for message in stream.messages for span in message.sentences]
