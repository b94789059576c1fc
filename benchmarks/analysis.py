"""CPU time of each Analysis view, on made-up forums of 100,000 and 1,000,000 linked messages."""

import argparse
import gc
import resource
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import cpu_seconds
from threadwise.analysis import charts, diagram
from threadwise.analysis.conversations import conversation_table, unanswered_table
from threadwise.analysis.corpus import Corpus
from threadwise.analysis.people import PeopleNetwork
from threadwise.analysis.reading import read_corpus
from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Message, Span, Stream
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.project import open_project

THREAD = 50
MESSAGES_A_PERSON = 20
CIRCLES = 10
ACT = Item("message", scheme="act")


def forum(size: int) -> Iterator[Stream]:
    """A few people write much. Each thread is mostly of one circle, and each message has a code."""
    random, people = np.random.default_rng(0), size // MESSAGES_A_PERSON
    chances = 1 / np.arange(1, people + 1) ** 0.7
    authors = random.choice(people, size, p=chances / chances.sum())
    circle = np.arange(size) // THREAD % CIRCLES
    authors = np.where(random.random(size) < 0.7, authors - authors % CIRCLES + circle, authors)
    steps, codes = random.geometric(0.5, size).tolist(), random.integers(12, size=size).tolist()

    def message(n: int) -> Message:
        text = f"Is message {n} about as long as a line that someone might write in a forum?"
        return Message(
            str(n % THREAD),
            text,
            f"person {authors[n]}",
            datetime.fromtimestamp(1.6e9 + 90 * n, UTC).isoformat(),
            parents=(str(max(0, n % THREAD - steps[n])),) if n % THREAD else (),
            sentences=(Span(0, len(text)),),
            extra={"role": "tutor" if authors[n] < 50 else "student"},
            codes={ACT: Answer((f"code {codes[n]}",))},
        )

    for start in range(0, size, THREAD):
        yield Stream(f"thread {start}", tuple(map(message, range(start, start + THREAD))))


def people_view(corpus: Corpus) -> None:
    network = PeopleNetwork(corpus)
    diagram.people_figure(network)
    _ = network.modularity, network.reciprocity


def conversations_view(corpus: Corpus) -> None:
    table = conversation_table(corpus)
    unanswered_table(corpus)
    charts.activity_figure(corpus)
    for measure in charts.DISTRIBUTIONS:
        charts.distribution_figure(corpus, measure, table)


def codes_view(corpus: Corpus) -> None:
    for figure in (charts.code_figure, charts.transition_figure, charts.transition_network_figure):
        figure(corpus, "act")
    charts.group_figure(corpus, "act", "role")


def timings(size: int, folder: Path) -> dict[str, float]:
    project = open_project(folder / str(size), create=True)
    add_streams(project, forum(size))
    times = {"first reading": cpu_seconds(partial(read_corpus, project))}
    record(project, "Ada", [Edit("thread 0", "5", "parents", [])])
    times["after an edit"] = cpu_seconds(partial(read_corpus, project))
    corpus = read_corpus(project)
    for view in (people_view, conversations_view, codes_view):
        times[view.__name__.removesuffix("_view")] = cpu_seconds(partial(view, corpus.where()))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes = parser.parse_known_args()[0].sizes
    gc.set_threshold(100_000)  # As the command does, which also starts the server.
    with TemporaryDirectory() as folder:
        timings(1_000, Path(folder))  # Loads the libraries.
        for size in sizes:
            times = ", ".join(f"{k} {x:.2f} s" for k, x in timings(size, Path(folder)).items())
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{size:,} messages, CPU: {times}; peak {peak:.1f} GB", flush=True)


if __name__ == "__main__":
    main()
