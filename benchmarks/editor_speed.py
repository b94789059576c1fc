"""Opening a stream, and key to paint, at three sizes of mixed chat lines and forum posts."""

import random
import time
from statistics import median, quantiles

from playwright.sync_api import Page

from benchmarks.common import corpora_folder, corpus
from benchmarks.session import session
from tests.browser.editor import Editor, address
from threadwise.domain.stream import Message, Stream

SIZES = (100, 1_500, 50_000)
KEYS = ("Enter", "2", "p", "Enter", "ArrowDown", "Enter") * 12

# A task queued from within a frame runs after that frame, graph included, has been painted.
STOPWATCH = """window.delays = [];
addEventListener("keydown", ({ timeStamp }) =>
  requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))),
  true);"""


def main() -> None:
    corpora = corpora_folder(__doc__)
    chat, posts = (
        [message for stream in corpus(corpora, name) for message in stream.messages]
        for name in ("ubuntu-irc/dev", "forums/r-lists.dev")
    )
    streams = [_mixed(chat, posts, size) for size in (5, *SIZES)]
    with session(streams) as (_, _, new_page):
        page = new_page()
        page.add_init_script(STOPWATCH)
        print(f"First page of a new server and browser: {_open(page, streams[0])[1]:.2f} s")
        print("Messages  transcript  suggestions  again   key to paint: median  95%  CPU a key")
        for stream in streams[1:]:
            shown, suggested = _open(page, stream)
            again, _ = _open(page, stream)
            delays, cpu = _type(page)
            print(
                f"{len(stream.messages):8,}  {shown:8.2f} s  {suggested:9.2f} s  {again:4.2f} s"
                f"  {median(delays):17.0f} ms  {quantiles(delays, n=20)[-1]:3.0f} ms"
                f"  {cpu:4.0f} ms"
            )


def _mixed(chat: list[Message], posts: list[Message], size: int) -> Stream:
    draw = random.Random(size)
    picked = (draw.choice(posts if draw.random() < 0.15 else chat) for _ in range(size))
    messages = (Message(str(n), each.text, each.author) for n, each in enumerate(picked))
    return Stream(f"mixed-{size}", tuple(messages))


def _open(page: Page, stream: Stream) -> tuple[float, float]:
    """Seconds from a full page load to the transcript, and to its suggestions."""
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address(stream.id, message=len(stream.messages) // 4), wait_until="commit")
    times = []
    for selector in ("article[aria-current]", ".editor[data-ready=true]"):
        page.wait_for_function("(s) => document.querySelector(s)", arg=selector, timeout=120_000)
        times.append(time.perf_counter() - start)
    return times[0], times[1]


def _type(page: Page) -> tuple[list[float], float]:
    """Milliseconds from each key to its paint, and the page's CPU time a key."""
    editor, browser = Editor(page), page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})
    for key in KEYS:
        editor.press(key).page.wait_for_timeout(200)
    metrics = {x["name"]: x["value"] for x in browser.send("Performance.getMetrics")["metrics"]}
    browser.detach()
    editor.saved()
    return page.evaluate("delays"), 1000 * metrics["TaskDuration"] / len(KEYS)


if __name__ == "__main__":
    main()
