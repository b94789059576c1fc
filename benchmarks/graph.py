"""Times the Graph page on Ubuntu chat of up to 200,000 messages; with --browser, in Chromium."""

import argparse
import statistics
import time
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from tests.browser.chromium import launch, signed_in_page
from tests.server import Server
from threadwise.domain.stream import Stream
from threadwise.graph import analytics, reply_graph
from threadwise.store.access import Visitor
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.project import open_project
from threadwise.web.graph.layers import REFERENCE, WORKING, Layers
from threadwise.web.graph.network import network_data
from threadwise.web.graph.routes import FIRST_SCREEN

SIZES = (1_250, 200_000)

PRESS = """async (button) => {
  const start = performance.now();
  button.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def chat(logs: list[Stream], size: int) -> Stream:
    """The linked parts of the logs, end to end, and over again until there are enough."""
    messages = (
        replace(
            message,
            id=f"{n} {message.id}",
            parents=tuple(f"{n} {p}" for p in message.parents if log.positions[p] in log.links),
        )
        for n, log in enumerate(cycle(logs))
        for message in log.messages
        if message.parents is not None
    )
    return Stream(f"chat-{size}", tuple(islice(messages, size)))


def every_table(stream: Stream) -> None:
    graph = reply_graph(stream)
    analytics.conversation_shapes(graph)
    analytics.unanswered_questions(graph)
    analytics.discussion_starters(graph)
    analytics.who_replies_to_whom(graph)


def browser_timings(page: Page, stream: Stream) -> str:
    start = time.perf_counter()
    page.goto(f"/graph?stream={stream.id}")
    page.wait_for_selector(".threadwise-graph[aria-busy=false]", timeout=300_000)
    timings = [f"open {time.perf_counter() - start:.2f} s"]
    page.get_by_role("tab").first.wait_for(timeout=300_000)
    timings.append(f"with tables {time.perf_counter() - start:.2f} s")
    for name in ("Overview", "Tree", "Timeline", "Zoom out"):
        button = page.get_by_role("button", name=name, exact=True)
        timings.append(
            f"{name} {statistics.median(button.evaluate(PRESS) for _ in range(3)):.0f} ms"
        )
    return ", ".join(timings)


def server_timings(me: Visitor, stream: Stream) -> str:
    loading = cpu_seconds(partial(me.view, stream.id))
    view, replies = me.view(stream.id), []

    def answer(layers: Layers, name: str) -> float:
        return cpu_seconds(lambda: replies.append(msgspec.json.encode(network_data(layers[name]))))

    first = answer(Layers(view, 0, FIRST_SCREEN), WORKING)
    part, reference = (answer(Layers(view), name) for name in (WORKING, REFERENCE))
    tables = cpu_seconds(partial(every_table, Layers(view)[REFERENCE].trimmed))
    return (
        f"loading {loading:.2f} s, first screen {first:.2f} s ({len(replies[0]) / 1e3:.0f} kB), "
        f"predicted part {part:.1f} s ({len(replies[1]) / 1e6:.1f} MB), "
        f"part without prediction {reference:.2f} s, tables {tables:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--browser", action="store_true")
    logs = corpus(corpora_folder(__doc__), "ubuntu-irc/train")
    streams = [chat(logs, size) for size in (50, *SIZES)]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        project = open_project(Path(folder) / "project", create=True)
        project.configure(learn_by_itself=False)
        add_streams(project, streams)
        me = Visitor(project, add_person(project, "Ada"))
        server_timings(me, streams.pop(0))  # Loads libraries and models.
        for stream in streams:
            print(f"{stream.id}, CPU: {server_timings(me, stream)}", flush=True)
        if not parser.parse_known_args()[0].browser:
            return
        server = Server(project.folder, log=Path(folder) / "server.log")
        server.start()
        try:
            page = signed_in_page(launch(playwright), server, "Ada")
            for stream in streams:
                for visit in ("first", "second"):
                    print(f"{stream.id}, {visit} visit: {browser_timings(page, stream)}")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
