"""The editor as a person uses it, for tests and benchmarks. Locators are for Chromium alone."""

from urllib.parse import urlencode

SHOWS = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
# A point in the first letter of some words in the transcript.
SPOT = """(words) => {
  const texts = document.createTreeWalker(document.querySelector(".transcript"), 4);
  const fits = (node) => node.parentElement.closest(".words") && node.data.includes(words);
  while (!fits(texts.nextNode()));
  const range = new Range(), at = texts.currentNode.data.indexOf(words);
  range.setStart(texts.currentNode, at);
  range.setEnd(texts.currentNode, at + 1);
  const { x, y, width, height } = range.getBoundingClientRect();
  return [Math.round(x + width / 4), Math.round(y + height / 2)];
}"""


def address(stream, page="annotate", **place):
    return f"/{page}?{urlencode({'stream': stream} | place)}"


class Editor:
    def __init__(self, page):
        self.page = page
        self.ready()

    @property
    def root(self):
        return self.page.locator(".editor")

    @property
    def current(self):
        return self.page.locator("article[aria-current]")

    def row(self, position):
        return self.page.locator(f"article[data-position='{position}']")

    def shows(self, selector, text=""):
        self.page.wait_for_function(SHOWS, arg=[selector, text])
        return self

    def ready(self):
        """Waits for the transcript, and for the current message's suggestion."""
        return self.shows(".editor[data-ready=true]")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
        return self

    def type(self, text):
        self.page.keyboard.type(text)
        return self

    def spot(self, words):
        return self.page.evaluate(SPOT, words)

    def drag(self, words, to):
        mouse = self.page.mouse
        mouse.move(*self.spot(words))
        mouse.down()
        mouse.move(*self.spot(to))
        mouse.up()
        return self

    def work_on(self, title):
        self.page.evaluate(
            """(title) => [...document.querySelectorAll("[aria-label='Work on'] button")]
                .find((button) => button.textContent === title).click()""",
            title,
        )
        return self.shows(".editor[aria-busy=false]").ready()

    def is_at(self, position):
        return self.shows(f"article[aria-current][data-position='{position}']")

    def saved(self):
        return self.shows(".editor .saved[data-state=saved]")
