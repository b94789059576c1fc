"""Train the weights that judge a conversation's outcome and rank its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from threadwise import sentences
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Annotation, Stream
from threadwise.formats import read
from threadwise.models.prediction import Models, all_completed_links, with_parents
from threadwise.solutions.card import Outcome
from threadwise.solutions.exchanges import stream_exchanges
from threadwise.solutions.judge import SHIPPED
from threadwise.solutions.posts import posts_of
from threadwise.solutions.teaching import Lesson, fit

FOLDS = 3


def build(corpora: Path) -> None:
    parts = (corpora / f"support-threads/{name}.jsonl.gz" for name in ("train", "wider.train"))
    fit(held_out_lessons([thread for part in parts for thread in read(part)])).save(SHIPPED)


def held_out_lessons(threads: Sequence[Stream]) -> list[Lesson]:
    """Each thread as labelled by a model that never saw it. Thread n is in fold n % FOLDS.

    The judge will meet a model's mistakes in use, so it has to learn from such labels.
    """
    linked = list(map(with_parents, threads, all_completed_links(threads, Models().links)))
    found: dict[int, Lesson] = {}
    for fold in range(FOLDS):
        others = [thread for n, thread in enumerate(linked) if n % FOLDS != fold]
        labeller = sentences.fit("stacked", others, labels=RICH)
        places = range(fold, len(threads), FOLDS)
        found.update(zip(places, lessons(threads[fold::FOLDS], labeller), strict=True))
    return [found[n] for n in range(len(threads))]


def lessons(threads: Sequence[Stream], labeller: sentences.Labeller) -> Iterator[Lesson]:
    """Each thread's first conversation by predicted links and labels, with the true answers."""
    streams = list(map(unlabelled, threads))
    links = all_completed_links(streams, Models().links)
    readings = labeller.read_many(streams, links, labels=RICH)
    for thread, stream, its_links, reading in zip(threads, streams, links, readings, strict=True):
        first = stream_exchanges(stream, its_links, reading.suggestions, reading.outcomes)[0]
        yield Lesson(
            posts_of(first, stream, None),
            first.ending,
            Outcome(thread.messages[0].extra["outcome"]),
            next((m.id for m in thread.messages if m.extra.get("accepted")), None),
        )


def unlabelled(thread: Stream) -> Stream:
    blank = (replace(message.with_answers(Annotation()), extra={}) for message in thread.messages)
    return replace(thread, messages=tuple(blank))
