"""Rebuild the shipped link models from the corpora's training sets."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.common import corpus
from scripts.link_variants import archives, quieter_chats, sometimes_bare, without_quotes
from threadwise import links
from threadwise.domain.conversation import conversations
from threadwise.domain.stream import Message, Stream
from threadwise.links.ranker.training import Schedule, fit_ranker, fit_words
from threadwise.progress import silent

SEED = 0
FORUMS = ("usenet", "r-lists", "urho3d", "reddit-danish", "help-threads")
SCORING = ("support-threads/dev", "support-threads/wider.dev", *(f"forums/{x}.dev" for x in FORUMS))
SCHEDULES = {
    "learned": Schedule(passes=((1, 48), (1, 128), (2, 128)), quick_epochs=4, rate=5e-3, decay=0.3),
    "text-only": Schedule(
        passes=((1, 32), (2, 96)), quick_epochs=2, epochs=3, rate=5e-3, decay=0.3
    ),
}


def build(corpora: Path) -> None:
    logs, threads = training_sets(corpora)
    for method, schedule in SCHEDULES.items():
        train(method, schedule, logs, threads).save(links.SHIPPED)


def training_sets(corpora: Path) -> tuple[list[Stream], dict[str, list[Stream]]]:
    """Chat logs and each forum's threads, less whatever a shipped model is scored on.

    The corpora overlap under different ids and with different cleaning.
    """
    scoring = [stream for name in SCORING for stream in corpus(corpora, name)]
    openings = {stream.messages[0].text for stream in scoring}
    posted = {(m.author, m.time) for stream in scoring for m in stream.messages if m.time}

    def is_unscored(messages: Iterable[Message]) -> bool:
        return not any(m.text in openings or (m.author, m.time) in posted for m in messages)

    def unscored_part(log: Stream) -> Stream:
        groups = conversations(log.links, len(log.messages))
        kept = (n for c in groups if is_unscored(log.messages[n] for n in c) for n in c)
        return replace(log, messages=tuple(log.messages[n] for n in sorted(kept)))

    forums = {name: corpus(corpora, f"forums/{name}.train") for name in FORUMS}
    threads = {name: [x for x in forums[name] if is_unscored(x.messages)] for name in FORUMS}
    return list(map(unscored_part, corpus(corpora, "ubuntu-irc/train"))), threads


def train(
    method: str, schedule: Schedule, logs: list[Stream], threads: dict[str, list[Stream]]
) -> links.LinkPredictor:
    """A ranker from chat logs, each forum's threads, and altered copies of both."""
    random = Random(SEED)
    originals = [*logs, *(thread for source in threads.values() for thread in source)]
    lexicon = fit_words([message for stream in originals for message in stream.messages], SEED)
    streams = originals + [chat for log in logs for chat in quieter_chats(log, random)]
    for name, source in threads.items():
        streams += _variants(name, source, random)
    return fit_ranker(
        method, streams, seed=SEED, progress=silent, schedule=schedule, lexicon=lexicon
    )


def _variants(name: str, threads: list[Stream], random: Random) -> list[Stream]:
    if name == "reddit-danish":  # Small, and the only source of wide, branching threads.
        return threads + [sometimes_bare(thread, random, 0.3) for thread in 3 * threads]
    if name == "help-threads":  # The only forums whose replies to the first post are labelled.
        return threads + [sometimes_bare(without_quotes(x), random, 0.2) for x in threads]
    if name == "urho3d":
        return threads + [sometimes_bare(without_quotes(x), random, 0.1) for x in 2 * threads]
    unquoted = list(map(without_quotes, threads))
    merged = [
        *archives(threads[: len(threads) // 2], random),
        *archives(unquoted[-len(threads) // 3 :], random),
    ]
    copies = threads if name == "usenet" else []  # The R lists are too easy to need more weight.
    return [sometimes_bare(stream, random, 0.12) for stream in unquoted + merged + copies]
