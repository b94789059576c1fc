"""Rebuild the shipped sentence models. Build the link model first: these learn from its links."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from threadwise import formats, sentences
from threadwise.domain.labels import IGNORE, RICH
from threadwise.domain.stream import Stream
from threadwise.models.prediction import predict_many, shipped_models, with_parents

SMALL_TALK = {IGNORE, "GREETING"}


def build(corpora: Path) -> None:
    threads = formats.read(corpora / "support-threads/train.jsonl.gz")
    linked = list(predict_many(threads, shipped_models(), only="links"))
    sentences.fit("stacked", [*linked, *small_talk(linked)], labels=RICH).save(sentences.SHIPPED)
    for method in ("paper", sentences.PHRASE_METHOD):
        sentences.fit(method, linked).save(sentences.SHIPPED)


def small_talk(threads: Iterable[Stream]) -> Iterator[Stream]:
    """The idle lines of each chat thread, as a conversation of their own.

    Every thread in the corpus opens with a problem, but much of a real channel does not.
    """
    for thread in threads:
        idle = [m for m in thread.messages if {x.label for x in m.sentences or ()} <= SMALL_TALK]
        if idle and thread.id.startswith("ubuntu-irc"):
            talk = replace(thread, messages=tuple(idle[:4]))
            yield with_parents(talk, {n: (n - 1,) if n else () for n in range(len(talk.messages))})
