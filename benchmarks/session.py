"""A temporary project, its server and a browser, for the pages' benchmarks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.chromium import launch, signed_in_page
from tests.server import Server
from threadwise.domain.stream import Stream
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.project import Project, open_project


@contextmanager
def session(streams: Iterable[Stream]) -> Iterator[tuple[Project, Server, Callable[..., Page]]]:
    """With a way to get a page in a new profile, signed in as an annotator or as Owner."""
    expect.set_options(timeout=60_000)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        project = open_project(Path(folder, "project"), create=True)
        add_person(project, "Owner")
        project.configure(learn_by_itself=False)
        add_streams(project, streams)
        server = Server(project.folder, log=Path(folder, "server.log"))
        server.start()
        try:
            browser = launch(playwright)
            yield project, server, lambda name="Script": signed_in_page(browser, server, name)
        finally:
            server.kill()
            project.database.engine.dispose()
