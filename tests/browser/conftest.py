import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import CHROMIUM, launch, signed_in_page
from tests.browser.firefox import FIREFOX, Tab, firefox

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
        # Else a route that is still being answered would fail the next test.
        for tab in page.context.pages:
            tab.unroute_all(behavior="ignoreErrors")
        page.context.close()
    assert not outside


@pytest.fixture(scope="module")
def send_to_firefox(tmp_path_factory):
    if FIREFOX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on PATH")
    with firefox(tmp_path_factory.mktemp("firefox")) as send:
        yield send


@pytest.fixture
def visit_in_firefox(send_to_firefox):
    tabs = []

    def visit(server, name, path):
        tabs.append(Tab(send_to_firefox, server, name))
        tabs[-1].goto(path)
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.close()
