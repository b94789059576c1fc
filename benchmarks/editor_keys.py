"""Keys a message: a scripted annotator enters Ubuntu dev's gold links in a real browser.

The script sees only what the page shows, and the gold is not in the project.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.common import corpora_folder, corpus
from benchmarks.session import session
from tests.browser.editor import Editor, address
from threadwise.domain.layers import Layer, links_in
from threadwise.domain.stream import Annotation, Stream
from threadwise.store.streams import load_stream

SCREEN = """() => ({
  position: +document.querySelector("article[aria-current]").dataset.position,
  ready: document.querySelector(".editor").dataset.ready === "true",
  inPlay: (document.querySelector("[aria-current] .chip.link").title.match(/(?<=#)\\d+/g) ?? [])
    .map((number) => number - 1),
  keys: [
    ...[...document.querySelectorAll("article .pick:not(:empty)")]
      .map((pick) => [+pick.closest("article").dataset.position, pick.textContent]),
    ...[...document.querySelectorAll(".card:has(.number):has(kbd)")]
      .map((card) => [card.querySelector(".number").textContent.slice(1) - 1, card.dataset.key]),
  ],
})"""


def main() -> None:
    streams = corpus(corpora_folder(__doc__), "ubuntu-irc/dev")
    keys: Counter[bool] = Counter()
    messages: Counter[bool] = Counter()
    with session(map(_unlabelled, streams)) as (project, _, new_page):
        for stream in streams:
            page = new_page()
            page.goto(address(stream.id, message=stream.messages[min(stream.links)].id))
            editor = Editor(page).work_on("Links")
            for position, parents in stream.links.items():
                notice = stream.messages[position].notice
                keys[notice] += _enter(editor, position, set(parents))
                messages[notice] += 1
            editor.saved().page.context.close()
            entered = links_in(load_stream(project, stream.id), Layer.of("Script"))
            assert entered == {n: tuple(sorted(gold)) for n, gold in stream.links.items()}
    print(f"All {messages.total():,} messages: {keys.total() / messages.total():.3f} keys each")
    print(f"The {messages[False]:,} that are no notices: {keys[False] / messages[False]:.3f}")


def _unlabelled(stream: Stream) -> Stream:
    bare = (replace(m.with_answers(Annotation()), by={}) for m in stream.messages)
    return replace(stream, messages=tuple(bare))


def _enter(editor: Editor, position: int, gold: set[int]) -> int:
    """Press the keys for one message, and count them. A key held with Shift counts as one."""
    screen = editor.page.evaluate(SCREEN)
    if screen["position"] != position or not screen["ready"]:
        screen = editor.is_at(position).ready().page.evaluate(SCREEN)
    in_play, keys = set(screen["inPlay"]), dict(screen["keys"])

    def pick(parent: int, modifier: str = "") -> list[str]:
        if parent in keys:
            return [modifier + (f"Digit{key}" if (key := keys[parent]).isdigit() else key)]
        return ["/", *min(_ways_up(position, parent), key=len), f"{modifier}Enter"]

    def toggle(parents: set[int]) -> list[str]:
        return [key for parent in parents for key in pick(parent, "Shift+")]

    if len(gold) < 2 and gold != in_play:
        pressed = pick(min(gold)) if gold else ["0"]
    else:
        pressed = [*toggle(gold ^ in_play), "Enter"]
    for key in pressed:
        editor.press(key)
        if key == "Shift+Enter":
            editor.saved()
    return len(pressed)


def _ways_up(position: int, parent: int) -> Iterator[list[str]]:
    """By arrows through the finder's list, or by typing the parent's number."""
    pages, rest = divmod(position - 1 - parent, 15)
    yield ["PageUp"] * pages + ["ArrowUp"] * rest
    yield ["PageUp"] * (pages + 1) + ["ArrowDown"] * (15 - rest)
    yield list(f"#{parent + 1}")


if __name__ == "__main__":
    main()
