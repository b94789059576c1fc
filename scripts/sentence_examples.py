"""The threads that the shipped sentence models learn from, and variations made from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from threadwise import formats
from threadwise.domain.labels import IGNORE
from threadwise.domain.stream import Message, Stream
from threadwise.models.prediction import Models, predict_many, with_parents

SMALL_TALK = {IGNORE, "GREETING"}
FAILED, FIX, FOLLOW_UP = "RESOLUTION_SUGGESTION", "RESOLUTION_STEP", "PROBLEM_FOLLOWUP"


def linked(corpora: Path, *names: str) -> list[Stream]:
    """Support threads with the shipped link model's links, as the labellers will meet them."""
    files = (corpora / f"support-threads/{name}.jsonl.gz" for name in names)
    threads = (thread for file in files for thread in formats.read(file))
    return list(predict_many(threads, Models(), only="links"))


def small_talk(threads: Iterable[Stream]) -> Iterator[Stream]:
    """The idle lines of each chat thread, as a conversation of their own.

    Every thread in the corpus opens with a problem, but much of a real channel does not.
    """
    for thread in threads:
        idle = [replace(m, extra={}) for m in thread.messages if _labels(m) <= SMALL_TALK]
        if idle and thread.id.startswith("ubuntu-irc"):
            talk = replace(thread, messages=tuple(idle[:4]))
            yield with_parents(talk, {n: (n - 1,) if n else () for n in range(len(talk.messages))})


def before_failure(threads: Iterable[Stream]) -> Iterator[Stream]:
    """Each thread as it stood before its asker first said that a suggestion had failed.

    The same words are then a standing fix, so a model must learn failure from what follows them.
    """
    for thread in threads:
        for n, report in enumerate(thread.messages):
            answered = {thread.messages[parent].id for parent in thread.links[n]}
            earlier = thread.messages[:n]
            if FOLLOW_UP in _labels(report) and any(
                FAILED in _labels(m) for m in earlier if m.id in answered
            ):
                messages = tuple(_still_standing(m, m.id in answered) for m in earlier)
                yield replace(thread, messages=messages)
                break


def _still_standing(message: Message, is_tried: bool) -> Message:
    """The message with no labels, but for the suggestion that was tried."""
    spans = tuple(
        replace(span, label=FIX if is_tried and span.label == FAILED else None)
        for span in message.sentences or ()
    )
    return replace(message, sentences=spans, extra={})


def _labels(message: Message) -> set[str | None]:
    return {span.label for span in message.sentences or ()}
