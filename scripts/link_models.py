"""Rebuild the shipped link models from the corpora's training sets."""

import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.common import corpus
from scripts.link_variants import archives, quieter_chats, sometimes_bare, without_quotes
from threadwise import links
from threadwise.links.learned_fitting import Recipe, fit_ranker
from threadwise.links.lexicon_fitting import fit_words
from threadwise.progress import silent
from threadwise.stream import Stream

SEED = 0
FORUMS = ("usenet", "r-lists", "urho3d", "reddit-danish")
RECIPES = {
    "learned": Recipe(passes=((1, 32), (1, 128), (2, 128)), rate=5e-3, decay=0.3),
    "text-only": Recipe(passes=((1, 32), (1, 64)), quick_epochs=1, epochs=2),
}


def build(corpora: Path) -> None:
    for method, recipe in RECIPES.items():
        train(method, corpora, recipe).save(links.SHIPPED)


def train(
    method: str, corpora: Path, recipe: Recipe, forums: Sequence[str] = FORUMS
) -> links.LinkPredictor:
    random = Random(SEED)
    logs = corpus(corpora, "ubuntu-irc/train")
    threads = {name: corpus(corpora, f"forums/{name}.train") for name in forums}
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
        return [sometimes_bare(without_quotes(thread), random, 0.4) for thread in threads[::3]]
    unquoted = list(map(without_quotes, threads))
    merged = [
        *archives(threads[: len(threads) // 2], random),
        *archives(unquoted[-len(threads) // 3 :], random),
    ]
    return [sometimes_bare(stream, random, 0.15) for stream in unquoted + merged]


if __name__ == "__main__":
    build(Path(sys.argv[1]))
