"""Small annotated streams."""

from tests.builders import stream_of
from threadwise.domain.stream import Annotation, Span

LABELS = {
    "p": "PROBLEM",
    "q": "PROBLEM_QUERY",
    "s": "RESOLUTION_STEP",
    "g": "GREETING",
    "i": "IGNORE",
}


def annotated(links=None, labels=None, *, assisted=(), id="s"):
    """One character a message for each annotator: a distance back (0 starts) or a key of LABELS.

    A dot is unreviewed. `assisted` holds (name, position) pairs.
    """
    links, labels = links or {}, labels or {}

    def answers(name, n):
        back, key = (given[name][n] if name in given else "." for given in (links, labels))
        parents = None if back == "." else (str(n - int(back)),) if int(back) else ()
        helped = (name, n) in assisted
        sentences = () if key == "." else (Span(0, 7, LABELS[key], helped),)
        return Annotation(parents, sentences, assisted=helped and parents is not None)

    def post(n):
        by = {name: a for name in links | labels if (a := answers(name, n)) != Annotation()}
        return {"text": f"Post {n:02}", "sentences": (Span(0, 7),), "by": by}

    size = len(next(iter((links | labels).values())))
    return stream_of(*map(post, range(size)), id=id)
