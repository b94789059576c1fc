import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import CHROMIUM, launch, signed_in_page

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """`visit(server, name, path)` opens a page. A request to any other host fails the test."""
    pages, outside = [], []

    def visit(server, name="Ada", path="/", **looks):
        page = signed_in_page(browser, server, name, **looks)
        own = (server.url, "data:", "blob:", "file:")
        page.context.on("request", lambda r: r.url.startswith(own) or outside.append(r.url))
        pages.append(page)
        page.goto(path)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not outside
