"""Each page, command and library call, on a small input and on 10 and 100 times as much.

The input is Ubuntu test, which nothing was tuned on, cut into streams of 25 messages and repeated.
Name `library`, `commands`, `pages` or `memory` after the corpora folder to run only those.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page
from tabulate import tabulate

import threadwise as tw
from benchmarks.archive import measured
from benchmarks.common import corpora_folder, corpus, cpu_seconds
from benchmarks.session import session
from tests.browser.editor import Editor, address
from threadwise.domain.stream import Annotation, Message, Stream

LENGTH = 25
ANNOTATED_STREAMS = 200
QUERY = "no sound after the upgrade"
# What shows that each page has drawn its content.
PAGES = {
    "Streams": "[data-testid=stPageLink]",
    "Annotate": ".editor[data-ready=true]",
    "Graph": "canvas",
    "Analysis": ".people-network canvas",
    "Agreement": "table",
    "Adjudicate": ".editor[data-ready=true]",
    "Models": "[role=tab]",
    "Solutions": "article.card",
    "Project": "[role=tab]",
}

Timings = Iterator[tuple[str, float]]


def streams_of(source: list[Stream], messages: int) -> list[Stream]:
    """The first 5,000 messages keep their three annotators' links."""
    labelled = [m for stream in source for m in stream.messages if m.parents is not None]
    pieces = [labelled[n : n + LENGTH] for n in range(0, len(labelled), LENGTH)]

    def cut(piece: list[Message], annotated: bool) -> Iterator[Message]:
        inside = {message.id for message in piece}
        for message in piece:
            by = {
                name: Annotation(tuple(p for p in answers.parents if p in inside))
                for name, answers in message.by.items()
            }
            parents = tuple(p for p in message.parents if p in inside)
            yield replace(
                message, parents=parents if annotated else None, by=by if annotated else {}
            )

    chosen = enumerate(islice(cycle(pieces), messages // LENGTH))
    return [Stream(str(n), tuple(cut(piece, n < ANNOTATED_STREAMS))) for n, piece in chosen]


def library(streams: list[Stream], folder: Path) -> Timings:
    project = tw.open_project(folder / "project", create=True)
    calls = {
        "write": partial(tw.write, streams, folder / "in.jsonl"),
        "read": partial(tw.read, folder / "in.jsonl"),
        "predict": partial(tw.predict, streams),
        "cards": partial(tw.cards, streams),
        "evaluate": partial(tw.evaluate, streams),
        "reply_graph": lambda: list(map(tw.reply_graph, streams)),
        "add_streams": partial(tw.add_streams, project, streams),
        "gold_streams": lambda: list(tw.gold_streams(project)),
        "measure_agreement": lambda: tw.measure_agreement(project).figures(),
        "analyse": lambda: tw.analyse(project).table("people"),
        "retrain": partial(tw.retrain, project),
    }
    yield from ((name, cpu_seconds(call)) for name, call in calls.items())


def commands(streams: list[Stream], folder: Path) -> Timings:
    file, project = folder / "in.jsonl", ("--project", folder / "project")
    tw.write(streams, file)
    runs = {name: (name, file) for name in ("convert", "predict", "solutions", "evaluate")}
    runs |= {"import": ("import", file, *project)}
    runs |= {name: (name, *project) for name in ("export", "agreement")}
    runs |= {"analyse": ("analyse", "--table", "people", *project)}
    runs |= dict.fromkeys(("search, first", "search"), ("search", QUERY, *project))
    runs |= {"train": ("train", *project), "backup": ("backup", folder / "backup", *project)}
    runs |= {"--help": ("--help",)}
    yield from ((name, measured(*arguments)[0]) for name, arguments in runs.items())


def pages(streams: list[Stream], folder: Path) -> Timings:
    with session(streams) as (_, _, new_page):
        page = new_page("Owner")
        page.goto("/account")
        page.get_by_text("You are signed in").wait_for()
        for title in PAGES:
            start = time.perf_counter()
            _open(page, title)
            yield title, time.perf_counter() - start
            _open_account(page)


def _open(page: Page, title: str) -> None:
    page.get_by_role("link", name=title, exact=False).first.click()
    # These keep running while they work off a backlog.
    idle = "" if title in ("Solutions", "Analysis") else "[data-test-script-state=notRunning] "
    drawn = f"{idle}[data-testid=stMain] {PAGES[title]}"
    while not page.locator(drawn).count():  # Playwright's own waits sleep for up to a second.
        page.wait_for_timeout(20)


def _open_account(page: Page) -> None:
    page.get_by_role("link", name="Owner").click()
    page.get_by_text("You are signed in").wait_for()


def memory(source: list[Stream]) -> None:
    """The server's resident memory over 20,000 edits and 500 page changes, in fifths."""
    stream = max(source, key=lambda stream: len(stream.messages))
    with session([stream]) as (_, server, new_page):
        page, process = new_page("Owner"), psutil.Process(server.process.pid)
        for fifth in range(1, 6):
            for turn in range(4):
                page.goto(address(stream.id, message=stream.messages[10].id))
                Editor(page).work_on("Links").press(f"{1 + turn % 2} " * 1_000).saved()
            for title in islice(cycle(PAGES), 50):
                _open_account(page)
                _open(page, title)
            megabytes = process.memory_info().rss / 2**20
            print(
                f"{4_000 * fifth:,} edits, {100 * fifth} page changes: {megabytes:.0f} MB",
                flush=True,
            )


def table(timed: Callable[[list[Stream], Path], Timings], source: list[Stream], small: int) -> str:
    sizes, columns = [small, 10 * small, 100 * small], []
    for size in [small, *sizes] if timed is library else sizes:  # An extra round loads the imports.
        with TemporaryDirectory() as folder:
            columns.append(dict(timed(streams_of(source, size), Path(folder))))
    rows = [[name, *(column[name] for column in columns[-3:])] for name in columns[0]]
    header = [timed.__name__, *(f"{size:,} messages" for size in sizes), "Last step"]
    return tabulate([[*row, row[3] / row[2]] for row in rows], header, "github", floatfmt=".2f")


if __name__ == "__main__":
    test = corpus(corpora_folder(__doc__), "ubuntu-irc/test")
    wanted = sys.argv[2:] or ["library", "commands", "pages", "memory"]
    for timed, small in ((library, 500), (commands, 500), (pages, 5_000)):
        if timed.__name__ in wanted:
            print(table(timed, test, small), end="\n\n", flush=True)
    if "memory" in wanted:
        memory(test)
