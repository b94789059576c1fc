"""Rebuild the shipped link models from the corpora's training sets."""

from pathlib import Path
from random import Random

from benchmarks.common import corpus
from scripts.link_variants import archives, quieter_chats, sometimes_bare, without_quotes
from threadwise import links
from threadwise.domain.stream import Stream
from threadwise.links.learned_fitting import Recipe, fit_ranker
from threadwise.links.lexicon_fitting import fit_words
from threadwise.progress import silent

SEED = 0
FORUMS = ("usenet", "r-lists", "urho3d", "reddit-danish")
RECIPES = {
    "learned": Recipe(passes=((1, 32), (1, 128), (3, 128)), epochs=5, rate=5e-3, decay=0.3),
    "text-only": Recipe(passes=((1, 32), (2, 96)), quick_epochs=2, epochs=3, rate=5e-3, decay=0.3),
}


def build(corpora: Path) -> None:
    logs, threads = training_sets(corpora)
    for method, recipe in RECIPES.items():
        train(method, recipe, logs, threads).save(links.SHIPPED)


def training_sets(corpora: Path) -> tuple[list[Stream], dict[str, list[Stream]]]:
    threads = {name: corpus(corpora, f"forums/{name}.train") for name in FORUMS}
    return corpus(corpora, "ubuntu-irc/train"), threads


def train(
    method: str, recipe: Recipe, logs: list[Stream], threads: dict[str, list[Stream]]
) -> links.LinkPredictor:
    """A ranker from chat logs, each forum's threads, and altered copies of both."""
    random = Random(SEED)
    originals = [*logs, *(thread for source in threads.values() for thread in source)]
    lexicon = fit_words([message for stream in originals for message in stream.messages], SEED)
    streams = originals + [chat for log in logs[::2] for chat in quieter_chats(log, random)]
    for name, source in threads.items():
        streams += _variants(name, source, random)
    return fit_ranker(method, streams, seed=SEED, progress=silent, recipe=recipe, lexicon=lexicon)


def _variants(name: str, threads: list[Stream], random: Random) -> list[Stream]:
    if name == "reddit-danish":  # Small, and the only source of wide, branching threads.
        return threads + [sometimes_bare(thread, random, 0.4) for thread in threads]
    if name == "urho3d":
        return [sometimes_bare(without_quotes(thread), random, 0.1) for thread in threads]
    unquoted = list(map(without_quotes, threads))
    merged = [
        *archives(threads[: len(threads) // 2], random),
        *archives(unquoted[-len(threads) // 3 :], random),
    ]
    copies = threads if name == "usenet" else []  # The R lists are too easy to need more weight.
    return [sometimes_bare(stream, random, 0.12) for stream in unquoted + merged + copies]
