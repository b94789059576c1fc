"""Times the Graph page on Ubuntu chat of up to 50,000 messages."""

import statistics
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from tests.browser.chromium import launch, signed_in_page
from tests.server import Server
from threadwise.domain.labels import THREE
from threadwise.domain.stream import Stream
from threadwise.graph import analytics, reply_graph
from threadwise.models.prediction import predict, shipped_models
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project
from threadwise.web.graph.layers import Layer
from threadwise.web.graph.network import network_data

SIZES = (1_250, 5_000, 50_000)

PRESS = """async (button) => {
  const start = performance.now();
  button.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def linked_chat(logs: list[Stream], size: int) -> Stream:
    """The linked parts of the logs, end to end."""
    messages = [
        replace(
            message,
            id=f"{log.id} {message.id}",
            parents=tuple(
                f"{log.id} {p}" for p in message.parents if log.positions[p] in log.links
            ),
        )
        for log in logs
        for message in log.messages
        if message.parents is not None
    ]
    return Stream(f"chat-{size}", tuple(messages[:size]))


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


def main() -> None:
    logs = corpus(corpora_folder(__doc__), "ubuntu-irc/train")
    streams = [linked_chat(logs, size) for size in SIZES]
    warm_up = predict(linked_chat(logs, 50), shipped_models())  # Loads libraries and models.
    network_data(Layer("", warm_up), None, THREE)
    for stream in streams:
        network = cpu_seconds(partial(network_data, Layer("", stream), None, THREE))
        tables = cpu_seconds(partial(every_table, stream))
        prediction = cpu_seconds(partial(predict, stream, shipped_models()))
        print(
            f"{stream.id}, CPU: nodes and edges {network:.2f} s, analytics {tables:.2f} s, "
            f"prediction {prediction:.1f} s"
        )
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        project = open_project(Path(folder) / "project", create=True)
        add_streams(project, streams)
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
