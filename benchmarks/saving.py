"""How long saves wait while many annotators work: quietly, and during an import and a retrain.

PostgreSQL is measured too if THREADWISE_TEST_POSTGRES names a server.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import urlencode

import msgspec
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.common import corpora_folder, corpus
from benchmarks.formats import repeated, save
from tests import postgres
from tests.browser import chromium, widgets
from tests.server import Server
from threadwise import encoder
from threadwise.domain.layers import Layer, links_in
from threadwise.domain.stream import Stream
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.imports import add_streams
from threadwise.store.project import Project, open_project
from threadwise.store.streams import load_stream
from threadwise.web.editor.document import identity_of

TEAMS = ((20, 5), (100, 1))  # Annotators, and the edits that each makes a second.
QUIET_SECONDS = 20
IMPORTED_MESSAGES = 100_000
EDITS_A_LOOK_AHEAD = 50
SECONDS_A_PULSE = 15
_serial = count()


@dataclass
class Study:
    project: Project
    server: Server
    streams: list[Stream]
    archive: list[Stream]

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [sys.executable, "-m", "threadwise", *arguments, "--project", self.project.folder]

    def new_file(self) -> Path:
        path = self.project.folder.with_name(f"{(number := next(_serial))}.jsonl")
        save([replace(stream, id=f"{number}-{stream.id}") for stream in self.archive], path)
        return path


class Annotator:
    """Asks what the editor asks, through a client that leaves the cores to the server."""

    def __init__(self, study: Study, stream: Stream) -> None:
        self.name, self.stream, self.port = f"A{next(_serial)}", stream, study.server.port
        person = people.add_person(study.project, self.name)
        self.identity = identity_of(Visitor(study.project, person))
        with closing(study.server.client(token=people.invite(study.project, self.name))) as client:
            self.headers = {"Cookie": "; ".join(map("=".join, client.cookies.items()))}

    def connection(self) -> "closing[HTTPConnection]":
        return closing(HTTPConnection("127.0.0.1", self.port))

    def send(self, connection: HTTPConnection, edit: object) -> None:
        body = msgspec.json.encode({"identity": self.identity, "edits": [edit]})
        connection.request("POST", "/api/editor/edits", body, self.headers)
        assert msgspec.json.decode(connection.getresponse().read()) == {"refusals": [None]}

    def ask(self, route: str, **query: object) -> None:
        address = f"/api/editor/{route}?{urlencode({'stream': self.stream.id, **query})}"
        with self.connection() as connection:
            connection.request("GET", address, headers=self.headers)
            connection.getresponse().read()

    def work(self, start: float, rate: int, share: float, over: Event) -> list[float]:
        """Seconds from when each edit was due until it was acknowledged, so a backlog counts.

        `share` is its place in the team, from 0 to 1, which spreads the requests over time.
        """
        messages, name, waits = self.stream.messages, self.stream.id, []
        with ThreadPoolExecutor(2) as background, self.connection() as connection:
            for n in range(1, len(messages)):
                due = start + (n - 1 + share) / rate
                if over.wait(due - time.perf_counter()):
                    break
                change = {"message": messages[n].id, "item": "parents", "before": None}
                change["after"] = [messages[n - 1].id]
                edit = {"client": "c", "number": n, "stream": name, "changes": [change]}
                self.send(connection, edit)
                waits.append(time.perf_counter() - due)
                if n % EDITS_A_LOOK_AHEAD == int(share * EDITS_A_LOOK_AHEAD):
                    ahead = {"start": n, "stop": n + EDITS_A_LOOK_AHEAD}
                    background.submit(self.ask, "suggestions", **ahead)
                if n % (pace := rate * SECONDS_A_PULSE) == int(share * pace):
                    background.submit(self.ask, "pulse")
        return waits


Activity = Callable[[], object]


@contextmanager
def quiet(_: Study) -> Iterator[Activity]:
    yield lambda: time.sleep(QUIET_SECONDS)


@contextmanager
def import_by_command(study: Study) -> Iterator[Activity]:
    path = study.new_file()
    with retraining(study):
        yield lambda: subprocess.run(study.command("import", path), check=True, capture_output=True)


@contextmanager
def import_by_page(study: Study) -> Iterator[Activity]:
    def importing() -> None:
        widgets.upload(page, path)
        page.get_by_role("button", name=re.compile("Import$")).click()
        page.get_by_text("New streams:").wait_for()

    path = study.new_file()
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        # The owner's browser would be on another computer, so here it gets what the cores spare.
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        os.setpriority(os.PRIO_PGRP, os.getpgid(processes["processInfo"][0]["id"]), 19)
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(people.invitation_link(study.project, "owner", study.server.url))
        page.get_by_role("button", name="Add streams").click()
        page.locator("input[type=file]").wait_for(state="attached")
        with retraining(study):
            yield importing


@contextmanager
def retraining(study: Study) -> Iterator[None]:
    """One retrain after another, for as long as the block lasts."""
    over = Event()

    def again_and_again() -> None:
        while not over.is_set():
            subprocess.run(study.command("train"), check=True, capture_output=True)

    with ThreadPoolExecutor(1) as pool, ExitStack() as ending:
        ending.callback(pool.submit(again_and_again).result)
        ending.callback(over.set)
        yield


def measure(study: Study, size: int, rate: int, load: Callable[[Study], Any]) -> str:
    """Only the edits that are due while the activity lasts are counted."""
    team = [Annotator(study, study.streams[n % len(study.streams)]) for n in range(size)]
    with load(study) as activity, ThreadPoolExecutor(size) as pool:
        start, over = time.perf_counter(), Event()
        runs = [pool.submit(x.work, start, rate, n / size, over) for n, x in enumerate(team)]
        try:
            activity()
        finally:
            over.set()
        seconds = time.perf_counter() - start
    waits = 1000 * np.concatenate([run.result() for run in runs])
    mine = ((load_stream(study.project, x.stream.id), Layer.of(x.name)) for x in team)
    stored = sum(len(links_in(stream, layer)) for stream, layer in mine)
    median, slow, worst = np.percentile(waits, [50, 95, 100])
    return (
        f"{stored} of {len(waits)} stored, median {median:.0f} ms, 95% within {slow:.0f} ms, "
        f"worst {worst:.0f} ms, over {seconds:.0f} s"
    )


def main() -> None:
    corpora = corpora_folder(__doc__)
    if not encoder.is_downloaded():
        sys.exit("Run `threadwise download` first.")
    streams = corpus(corpora, "ubuntu-irc/dev")
    archive = repeated(corpus(corpora, "ubuntu-irc/train"), IMPORTED_MESSAGES)
    databases = {"SQLite": nullcontext} | (
        {"PostgreSQL": postgres.new_database} if postgres.SERVER else {}
    )
    for title, database in databases.items():
        for (size, rate), load in (
            (team, load) for team in TEAMS for load in (quiet, import_by_command, import_by_page)
        ):
            with TemporaryDirectory() as folder, database() as url:
                project = open_project(Path(folder, "project"), database=url, create=True)
                add_streams(project, streams + corpus(corpora, "support-threads/dev"))
                project.configure(learn_by_itself=False)  # Or there would be no quiet run.
                people.add_person(project, "owner")
                server = Server(project.folder, ["--team"], log=Path(folder, "log"))
                server.start()
                try:
                    result = measure(Study(project, server, streams, archive), size, rate, load)
                    print(f"{title}, {size} annotators, {load.__name__}: {result}", flush=True)
                finally:
                    server.kill()


if __name__ == "__main__":
    main()
