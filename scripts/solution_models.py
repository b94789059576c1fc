"""Train the weights that judge a conversation's outcome and rank its answers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threadwise import sentences
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Annotation, Stream
from threadwise.formats import read
from threadwise.models.prediction import (
    all_completed_links,
    completed_links,
    shipped_models,
    with_parents,
)
from threadwise.solutions import judge
from threadwise.solutions.card import Outcome
from threadwise.solutions.posts import posts_by_conversation

FOLDS = 5


def build(corpora: Path) -> None:
    threads = list(read(corpora / "support-threads/train.jsonl.gz"))
    judge.fit(held_out_examples(threads)).save(judge.SHIPPED)


def held_out_examples(threads: Sequence[Stream]) -> list[judge.JudgedThread]:
    """Each thread as labelled by a model that never saw it. Thread n is in fold n % FOLDS.

    The judge will meet a model's mistakes in use, so it has to learn from such labels.
    """
    links = all_completed_links(threads, shipped_models().links)
    threads = list(map(with_parents, threads, links))
    examples = {}
    for fold in range(FOLDS):
        others = [thread for n, thread in enumerate(threads) if n % FOLDS != fold]
        labeller = sentences.fit("stacked", others, labels=RICH)
        for n in range(fold, len(threads), FOLDS):
            examples[n] = example(threads[n], labeller)
    return [examples[n] for n in range(len(threads))]


def example(thread: Stream, labeller: sentences.Labeller) -> judge.JudgedThread:
    """The thread's first conversation by predicted links and labels, with the true answers."""
    blank = [replace(m.with_answers(Annotation()), extra={}) for m in thread.messages]
    stream = replace(thread, messages=tuple(blank))
    links = completed_links(stream, shipped_models().links)
    suggested = labeller.predict(stream, links, labels=RICH)
    return judge.JudgedThread(
        next(posts_by_conversation(stream, links, suggested, RICH)),
        Outcome(thread.messages[0].extra["outcome"]),
        next((m.id for m in thread.messages if m.extra.get("accepted")), None),
    )
