"""Agreement on Ubuntu test and on ten times as much, through the library, command and page.

Then on made-up studies: with 5 and with 50 annotators, and with 80,000 replies to one message.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from tests.browser.chromium import launch, signed_in_page
from tests.server import Server
from threadwise.agreement.disputes import disputes
from threadwise.agreement.frames import measure_agreement
from threadwise.domain.labels import COLLAPSED
from threadwise.domain.stream import Annotation, Message, Span, Stream
from threadwise.formats import write
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project


def joined(streams: Iterable[Stream]) -> Stream:
    """All the messages and links in one stream."""

    def renamed(message: Message, prefix: str) -> Message:
        by = {
            name: Annotation(tuple(prefix + parent for parent in own.parents or ()))
            for name, own in message.by.items()
        }
        return replace(message, id=prefix + message.id, parents=None, by=by)

    return Stream(
        "all", tuple(renamed(m, stream.id) for stream in streams for m in stream.messages)
    )


def wall_seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def open_agreement(page: Page) -> None:
    page.get_by_role("link", name="Agreement").click()
    page.get_by_text("Intervals resample").wait_for()
    page.locator(".disagreement").first.wait_for()


def choose_figure(page: Page) -> None:
    page.locator("tr", has_text="One-to-one").click()
    page.get_by_text("in different conversations").wait_for()


def page_seconds(folder: Path) -> dict[str, float]:
    """From a click in the menu of a newly started server until intervals are on screen."""
    server = Server(folder, log=folder / "server.log")
    server.start()
    try:
        with sync_playwright() as playwright:
            page = signed_in_page(launch(playwright), server, "Owner")
            page.set_default_timeout(60_000)
            times = {}
            for visit in ("page, first visit", "page, again"):
                page.goto("/account")
                page.locator("[data-test-script-state=notRunning] h1").wait_for()
                times[visit] = wall_seconds(partial(open_agreement, page))
            return times | {"page, a figure clicked": wall_seconds(partial(choose_figure, page))}
    finally:
        server.kill()


def measured(streams: Sequence[Stream]) -> dict[str, float]:
    times = {
        "library (CPU)": cpu_seconds(lambda: measure_agreement(streams).figures()),
        "disputes (CPU)": cpu_seconds(lambda: list(map(disputes, streams))),
    }
    with TemporaryDirectory() as folder:
        add_streams(open_project(Path(folder), create=True), streams)
        command = [sys.executable, "-m", "threadwise", "agreement", "--json", "--project", folder]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        return times | {"command": wall_seconds(run)} | page_seconds(Path(folder))


def made_up(annotators: int, size: int, *, reach: int | None = 4) -> Stream:
    """Everyone links and labels every message. Without `reach`, most reply to the first."""
    draw = random.Random(0)

    def answers(position: int) -> Annotation:
        near = position - draw.randint(1, reach or 1)
        parent = max(0, near) if reach or draw.random() < 0.1 else 0
        label = Span(0, 5, draw.choice(COLLAPSED))
        return Annotation((str(parent),) if position else (), (label,))

    def message(position: int) -> Message:
        by = {f"coder {n}": answers(position) for n in range(annotators)}
        return Message(str(position), "Text.", sentences=(Span(0, 5),), by=by)

    return Stream("made-up", tuple(map(message, range(size))))


def command_cost(stream: Stream, *options: str) -> str:
    """CPU time and peak memory of `threadwise agreement`, and the size of what it writes."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "study.jsonl").open("wb") as file:
            write([stream], file)
        command = [sys.executable, "-m", "threadwise", "agreement", "study.jsonl", *options]
        with (folder / "out.txt").open("wb") as out:
            _, status, used = os.wait4(subprocess.Popen(command, stdout=out, cwd=folder).pid, 0)
        assert status == 0
        written = sum(file.stat().st_size for file in folder.glob("out.*"))
    seconds = used.ru_utime + used.ru_stime
    return f"{seconds:6.2f} s {used.ru_maxrss / 1024:5.0f} MB, writes {written / 1000:6.0f} kB"


def extremes() -> None:
    for options in ((), ("--report", "out.html"), ("--json",)):
        for annotators in (5, 50):
            cost = command_cost(made_up(annotators, 300), *options)
            print(f"{annotators:2} annotators {' '.join(options):18}{cost}", flush=True)
    print(f"{'80,000 replies to one message':32}{command_cost(made_up(2, 80_001, reach=None))}")


def main() -> None:
    usual = corpus(corpora_folder(__doc__), "ubuntu-irc/test")
    tenfold = [replace(stream, id=f"{stream.id}-{n}-") for n in range(10) for stream in usual]
    sizes = {"Ubuntu test": usual, "ten times": tenfold, "ten times, one stream": [joined(tenfold)]}
    base: dict[str, float] = {}
    for name, streams in sizes.items():
        times = measured(streams)
        base = base or times
        print(name)
        for what, seconds in times.items():
            print(f"  {what:24}{seconds:6.2f} s {seconds / base[what]:5.1f}x", flush=True)
    extremes()


if __name__ == "__main__":
    main()
