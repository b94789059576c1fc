"""How often search puts a duplicate report in the top ten, and how fast on 100,000 cards."""

import json
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from threadwise.models.prediction import shipped_models
from threadwise.solutions.card import Card
from threadwise.solutions.extract import cards_of
from threadwise.solutions.index import CardIndex, StreamCards, open_index
from threadwise.solutions.search import closest

SIZES = (1_000, 10_000, 100_000)


def recall(index: CardIndex, reports: dict[str, str], queries: list[dict], joint: str) -> str:
    """Settings were chosen on one half of the queries. Reports of one bug share a half."""
    halves: list[list[bool]] = [[], []]
    for query in queries:
        hits = closest(index, reports[query["id"]].replace("\n", joint), limit=11)
        top_ten = [hit.card.stream for hit in hits if hit.card.stream != query["id"]][:10]
        half = zlib.crc32(min(query["id"], *query["duplicates"]).encode()) % 2
        halves[half].append(not set(top_ten).isdisjoint(query["duplicates"]))
    parts = {"all": halves[0] + halves[1], "tuning half": halves[0], "other half": halves[1]}
    return ", ".join(f"{name} {fmean(part):.1%} of {len(part)}" for name, part in parts.items())


def speed(index: CardIndex, cards: list[Card], reports: list[str]) -> None:
    """The index is filled with copies of the cards."""
    kinds = {
        "title": [report.partition("\n")[0] for report in reports[::40]],
        "report": reports[::40],
        "common words": ["error", "file not found", "java org apache hadoop"],
        "300 reports at once": [" ".join(reports[:300])],
    }
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        copies = (replace(cards[n % len(cards)], stream=str(n)) for n in range(before, size))
        entries = [StreamCards(card.stream, "", [card]) for card in copies]
        adding = cpu_seconds(partial(index.update, entries))
        print(f"{size:,} cards, added at {len(entries) / adding:,.0f} a second")
        for kind, queries in kinds.items():
            times = [1000 * cpu_seconds(partial(closest, index, query)) for query in queries]
            print(f"  {kind}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main(corpora: Path, scratch: Path) -> None:
    all_cards, all_reports = [], []
    for name in ("hadoop", "seamonkey"):
        streams = corpus(corpora, f"duplicates/{name}")
        reports = {stream.id: f"{stream.title}\n{stream.messages[0].text}" for stream in streams}
        lines = (corpora / f"duplicates/{name}.queries.jsonl").read_text("utf-8").splitlines()
        cards = [card for cards in cards_of(streams, shipped_models()) for card in cards]
        with open_index(scratch / name) as index:
            index.update([StreamCards(card.stream, "", [card]) for card in cards])
            for form, joint in (("as written", "\n"), ("on one line", " ")):
                print(
                    f"{name}, {form}: {recall(index, reports, list(map(json.loads, lines)), joint)}"
                )
        all_cards += cards
        all_reports += reports.values()
    with open_index(scratch / "large") as index:
        speed(index, all_cards, all_reports)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(corpora_folder(__doc__), Path(scratch))
