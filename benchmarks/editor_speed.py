"""Opening a stream, and key to paint, on mixed chat lines and forum posts.

The project is measured plain and with three schemes of its own. `--against FOLDER` adds another
checkout. All take turns, round by round, so that their ratios hold on a busy machine too.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import corpora_folder, corpus
from tests.browser.chromium import launch, signed_in_page
from tests.browser.editor import Editor, address
from tests.server import Server
from threadwise.domain.stream import Message
from threadwise.store.codebook import revise
from threadwise.store.project import open_project
from threadwise.text import split_sentences

HERE = Path(__file__).parents[1]
ROUNDS = 3
KEYS = ("Enter", "2", "p", "Enter", "ArrowDown", "Enter") * 3
CODES = ("Praise", "Query", "Claim", "Joke", "Order", "Thanks", "Guess", "Help")

# A task queued from within a frame runs after that frame, graph included, has been painted.
STOPWATCH = """window.delays = [];
addEventListener("keydown", ({ timeStamp }) =>
  requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))),
  true);"""


def main() -> None:
    corpora, parser = corpora_folder(__doc__), argparse.ArgumentParser()
    parser.add_argument("--against", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1_500, 50_000])
    options = parser.parse_known_args()[0]
    chat, posts = (
        [message for stream in corpus(corpora, name) for message in stream.messages]
        for name in ("ubuntu-irc/dev", "forums/r-lists.dev")
    )
    sites = {"plain": HERE, "three schemes": HERE}
    sites |= {"other checkout": options.against} if options.against else {}
    # A stream is opened once only, so that the server has not read it yet.
    names = [(size, f"{size}-{n}") for size in (5, *options.sizes) for n in range(_rounds(size))]
    with TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as stack:
        browser, pages = launch(playwright), {}
        for site, checkout in sites.items():
            coded = site == "three schemes"
            records = (x for size, name in names for x in _mixed(chat, posts, size, name, coded))
            server = _serve(Path(folder, site), checkout, records, coded)
            stack.callback(server.kill)
            pages[site] = signed_in_page(browser, server, "Script")
            pages[site].add_init_script(STOPWATCH)
        figures: dict[tuple[int, str], dict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for size, name in names:
            for site, page in pages.items():
                for measure, values in _round(page, name, size).items():
                    figures[size, site][measure] += values
    print("Messages  Project         transcript  suggestions  key to paint  95% within  CPU a key")
    for (size, site), found in figures.items():
        if size in options.sizes:
            shown, suggested, delay, cpu = map(median, found.values())
            slow = quantiles(found["delay"], n=20)[-1]
            print(
                f"{size:8,}  {site:14}  {shown:8.2f} s  {suggested:9.2f} s"
                f"  {delay:9.1f} ms  {slow:7.0f} ms  {cpu:6.1f} ms"
            )


def _rounds(size: int) -> int:
    return ROUNDS if 5 < size < 10_000 else 1


def _mixed(
    chat: list[Message], posts: list[Message], size: int, name: str, coded: bool
) -> Iterator[dict[str, Any]]:
    """Coded messages come with an answer for everything, so that every chip is drawn."""
    draw = random.Random(name)
    for n in range(size):
        message = draw.choice(posts if draw.random() < 0.15 else chat)
        record = {"stream": name, "id": str(n), "author": message.author, "text": message.text}
        if coded:
            code, parents = [CODES[n % len(CODES)]], [str(n - 1)] if n else []
            record |= {"parents": parents, "codes": {"act": code}}
            record["link_codes"] = {parent: {"stance": code} for parent in parents}
            record["sentences"] = [
                {"start": span.start, "end": span.end, "codes": {"move": code}}
                for span in split_sentences(message.text)
            ]
        yield record


def _serve(folder: Path, checkout: Path, records: Iterator[dict[str, Any]], coded: bool) -> Server:
    env = os.environ | {"PYTHONPATH": str(checkout / "core")}
    source = folder.with_suffix(".jsonl")
    source.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    command = [sys.executable, "-m", "threadwise", "import", str(source), "--project", str(folder)]
    subprocess.run(command, env=env, check=True, capture_output=True)
    if checkout == HERE:
        project = open_project(folder)
        project.configure(learn_by_itself=False)
        revise(project, "Labels", lambda book: book.retiring("sentences", retired=coded))
    server = Server(folder, log=folder.with_suffix(".log"))
    server.start(env=env)
    return server


def _round(page: Page, stream: str, size: int) -> dict[str, list[float]]:
    """Seconds from a full page load, then milliseconds for each key and its CPU time."""
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address(stream, message=size // 4), wait_until="commit")
    found = {}
    for selector in ("article[aria-current]", ".editor[data-ready=true]"):
        page.wait_for_function("(s) => document.querySelector(s)", arg=selector, timeout=120_000)
        found[selector] = [time.perf_counter() - start]
    page.wait_for_load_state("networkidle")
    editor, browser = Editor(page), page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})
    for key in KEYS if size > 5 else ():
        editor.press(key).page.wait_for_timeout(200)
    metrics = {x["name"]: x["value"] for x in browser.send("Performance.getMetrics")["metrics"]}
    browser.detach()
    found |= {"delay": page.evaluate("delays"), "cpu": [1000 * metrics["TaskDuration"] / len(KEYS)]}
    editor.saved().page.goto("about:blank")
    return found


if __name__ == "__main__":
    main()
