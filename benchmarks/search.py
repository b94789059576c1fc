"""How often search finds a described thread or a duplicate, and how fast on 100,000 cards."""

import json
import random
import zlib
from collections import defaultdict
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from scripts.solution_models import unlabelled
from threadwise import encoder
from threadwise.domain.stream import Stream
from threadwise.encoder.cache import forget
from threadwise.models.prediction import Models
from threadwise.solutions.card import Outcome
from threadwise.solutions.extract import cards_of
from threadwise.solutions.index import CardFilter, CardIndex, IndexedCard, StreamCards, open_index
from threadwise.solutions.refresh import indexed
from threadwise.solutions.search import closest

SIZES = (1_000, 10_000, 100_000)
ENCODERS = {"words alone": None, "with meaning": encoder.load()}


def fill(index: CardIndex, streams: list[Stream], models: Models) -> list[IndexedCard]:
    made = [
        [indexed(card, None, index, encoder.load()) for card in cards]
        for cards in cards_of(list(map(unlabelled, streams)), models)
    ]
    index.update([StreamCards(x.id, "", cards) for x, cards in zip(streams, made, strict=True)])
    return [card for cards in made for card in cards]


def report(title: str, found: list[tuple[str, bool]]) -> None:
    """Settings were chosen on one half of the queries. Those about one problem share a half."""
    halves = defaultdict(list)
    for problem, is_found in found:
        halves["all"].append(is_found)
        halves["other half" if zlib.crc32(problem.encode()) % 2 else "tuning half"].append(is_found)
    shares = (f"{name} {fmean(x):.1%} of {len(x)}" for name, x in sorted(halves.items()))
    print(f"{title}: {', '.join(shares)}")


def mistyped(query: str) -> str:
    """Two neighbouring letters swapped in every word of six or more."""
    chance = random.Random(query)

    def slip(word: str) -> str:
        at = chance.randrange(1, len(word) - 2)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    return " ".join(slip(word) if len(word) > 5 else word for word in query.split())


def described(index: CardIndex, queries: list[dict]) -> None:
    natural = [query for query in queries if query["kind"] == "natural"]
    queries += [x | {"kind": "natural, mistyped", "query": mistyped(x["query"])} for x in natural]
    for name, reader in ENCODERS.items():
        found = defaultdict(list)
        for x in queries:
            top = {hit.card.stream for hit in closest(index, x["query"], limit=5, encoder=reader)}
            found[x["kind"]].append((x["stream"], x["stream"] in top))
        for kind, results in found.items():
            report(f"{kind}, {name}", results)


def duplicates(index: CardIndex, title: str, reports: dict[str, str], queries: list[dict]) -> None:
    for name, reader in ENCODERS.items():
        found = []
        for x in queries:
            hits = closest(index, reports[x["id"]], limit=11, encoder=reader)
            top = [hit.card.stream for hit in hits if hit.card.stream != x["id"]][:10]
            found.append((min(x["id"], *x["duplicates"]), not {*top}.isdisjoint(x["duplicates"])))
        report(f"{title}, {name}", found)


def speed(index: CardIndex, cards: list[IndexedCard], typed: list[str], pasted: list[str]) -> None:
    """The index is filled with copies of the cards and their vectors."""
    search = partial(closest, index, encoder=encoder.load())
    filtered = partial(search, only=CardFilter([Outcome.SOLVED], since=date(2020, 1, 1)))
    kinds = {
        "typed": (search, typed[::4]),
        "typed, with filters": (filtered, typed[::4]),
        "a whole report": (search, pasted[::70]),
        "a whole report, words alone": (partial(closest, index), pasted[::70]),
        "common words": (search, ["error", "file not found", "java org apache hadoop"]),
    }
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        copies = ((str(n), cards[n % len(cards)]) for n in range(before, size))
        entries = [
            StreamCards(name, "", [replace(x, card=replace(x.card, stream=name))])
            for name, x in copies
        ]
        adding = cpu_seconds(partial(index.update, entries))
        first = cpu_seconds(partial(search, "first"))
        print(f"{size:,} cards, added at {len(entries) / adding:,.0f} a second")
        print(f"  the first query, which reads the vectors: {1000 * first:.0f} ms")
        for kind, (run, queries) in kinds.items():
            forget()
            times = [1000 * cpu_seconds(partial(run, query)) for query in queries]
            print(f"  {kind}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main(corpora: Path, scratch: Path) -> None:
    def queries(name: str) -> list[dict]:
        lines = (corpora / f"{name}.queries.jsonl").read_text("utf-8").splitlines()
        return list(map(json.loads, lines))

    threads = corpus(corpora, "support-threads/train") + corpus(corpora, "support-threads/dev")
    with open_index(scratch / "threads") as index:
        cards = fill(index, threads, Models())
        described(index, queries("support-threads/dev"))
    pasted: list[str] = []
    for name in ("hadoop", "seamonkey"):
        streams = corpus(corpora, f"duplicates/{name}")
        reports = {stream.id: f"{stream.title}\n{stream.messages[0].text}" for stream in streams}
        with open_index(scratch / name) as index:
            cards += fill(index, streams, Models(sentence_method="stacked"))
            duplicates(index, name, reports, queries(f"duplicates/{name}"))
        pasted += reports.values()
    with open_index(scratch / "large") as index:
        speed(index, cards, [x["query"] for x in queries("support-threads/dev")], pasted)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(corpora_folder(__doc__), Path(scratch))
