"""Threads whose every sentence is given with its label."""

from tests.builders import stream_of
from threadwise.domain.stream import Span


def thread(*posts, id="s", title=None, labelled=True):
    """Each post is an author and (label, sentence) pairs. It replies to the post before it."""
    messages = []
    for n, (author, *sentences) in enumerate(posts):
        text, spans = "", []
        for label, sentence in sentences:
            spans.append(Span(len(text), len(text) + len(sentence), label if labelled else None))
            text += f"{sentence}\n"
        parents = (str(n - 1),) if n else ()
        messages.append(
            {"author": author, "text": text, "sentences": tuple(spans), "parents": parents}
        )
    return stream_of(*messages, id=id, title=title)


ASKS = (
    "ann",
    ("GREETING", "Hello all."),
    ("PROBLEM", "My printer shows error 49 whenever I print a PDF."),
    ("PROBLEM_QUERY", "How can I make it print again?"),
)
MISSES = ("bob", ("RESOLUTION_SUGGESTION", "Try restarting the spooler."))
RETURNS = ("ann", ("PROBLEM_FOLLOWUP", "I tried that, but I still get the same error."))
FIXES = (
    "cy",
    ("RESOLUTION_STEP", "You need to update the firmware to version 4."),
    ("RESOLUTION_STEP", "Then run lpadmin -x office and add the printer again."),
)
CONFIRMS = ("ann", ("CONFIRMATION", "Thanks, that fixed it, it works now!"))
SOLVED = (ASKS, MISSES, RETURNS, FIXES, CONFIRMS)
