"""The editor as a person uses it, for tests and benchmarks."""

from urllib.parse import urlencode

from playwright.sync_api import expect


def address(stream, task="annotate", **place):
    return f"/{task}?{urlencode({'stream': stream} | place)}"


class Editor:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".editor")
        self.current = page.locator("article[aria-current]")
        self.ready()

    def ready(self):
        """Waits for the transcript, and for the current message's suggestion."""
        expect(self.root).to_have_attribute("data-ready", "true")
        return self

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
        return self

    def work_on(self, work):
        self.page.get_by_role("group", name="Work on").get_by_role("button", name=work).click()
        expect(self.root).to_have_attribute("data-work", work.lower())
        return self.ready()

    def row(self, position):
        return self.page.locator(f"article[data-position='{position}']")

    def is_at(self, position):
        expect(self.current).to_have_attribute("data-position", str(position))
        return self

    def saved(self):
        # A command that waits for the server may not have queued its edit yet.
        expect(self.root).to_have_attribute("aria-busy", "false")
        expect(self.page.locator(".editor .saved")).to_have_attribute("data-state", "saved")
        return self
