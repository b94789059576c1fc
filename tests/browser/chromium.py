"""The Chromium on PATH, for tests and benchmarks."""

import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def signed_in_page(browser, server, name, *, width=1280, height=800, scheme="light"):
    """A blank page in a new profile that has picked `name`."""
    context = browser.new_context(
        base_url=server.url, viewport={"width": width, "height": height}, color_scheme=scheme
    )
    if name:
        context.request.post("/sign-in", form={"name": name}, max_redirects=0)
    return context.new_page()
