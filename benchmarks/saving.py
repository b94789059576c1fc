"""Twenty annotators at five edits a second for a minute, quietly and during retraining.

PostgreSQL is measured too if THREADWISE_TEST_POSTGRES names a server.
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import corpora_folder, corpus
from tests import postgres
from tests.server import Server
from threadwise.domain.layers import Layer, links_in
from threadwise.domain.stream import Stream
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.imports import add_streams
from threadwise.store.project import Project, open_project
from threadwise.store.streams import load_stream
from threadwise.web.editor.document import identity_of

ANNOTATORS, RATE, SECONDS = 20, 5, 60
EDITS = RATE * SECONDS
EDITS_A_LOOK_AHEAD = 50


def annotate(
    project: Project, server: Server, name: str, stream: Stream, delay: float
) -> list[float]:
    """Seconds from when each edit was due until it was acknowledged, so a backlog counts."""
    person = people.add_person(project, name)
    client = server.client(token=people.invite(project, name))
    identity, waits = identity_of(Visitor(project, person)), []
    begun = time.perf_counter() + 2 + delay
    with ThreadPoolExecutor(1) as background:
        for n in range(1, EDITS + 1):
            time.sleep(max(0, begun + n / RATE - time.perf_counter()))
            parents = [stream.messages[n - 1].id]
            change = {
                "message": stream.messages[n].id,
                "item": "parents",
                "before": None,
                "after": parents,
            }
            edit = {"client": "c", "number": n, "stream": stream.id, "changes": [change]}
            answer = client.post("/api/editor/edits", json={"identity": identity, "edits": [edit]})
            assert answer.json() == {"refusals": [None]}
            waits.append(time.perf_counter() - begun - n / RATE)
            if n % EDITS_A_LOOK_AHEAD == 1 + int(delay * RATE * (EDITS_A_LOOK_AHEAD - 2)):
                ahead = {"stream": stream.id, "start": n, "stop": n + EDITS_A_LOOK_AHEAD}
                background.submit(client.get, "/api/editor/suggestions", params=ahead)
    return waits


def measure(project: Project, server: Server, streams: list[Stream], *, retraining: bool) -> str:
    work = {f"{retraining}-{n}": streams[n % len(streams)] for n in range(ANNOTATORS)}
    train = [sys.executable, "-m", "threadwise", "train", "--project", str(project.folder)]
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        runs = [
            pool.submit(annotate, project, server, name, stream, n / ANNOTATORS / RATE)
            for n, (name, stream) in enumerate(work.items())
        ]
        while retraining and not runs[0].done():
            subprocess.run(train, check=True, capture_output=True)
    waits = 1000 * np.concatenate([run.result() for run in runs])
    stored = sum(
        len(links_in(load_stream(project, s.id), Layer.of(name))) for name, s in work.items()
    )
    median, slow = np.percentile(waits, [50, 95])
    return f"{stored} of {len(waits)} stored, median {median:.0f} ms, 95% within {slow:.0f} ms"


def main() -> None:
    corpora = corpora_folder(__doc__)
    streams = corpus(corpora, "ubuntu-irc/dev")
    databases = {"SQLite": nullcontext} | (
        {"PostgreSQL": postgres.new_database} if postgres.SERVER else {}
    )
    for title, database in databases.items():
        with TemporaryDirectory() as folder, database() as url:
            project = open_project(Path(folder, "project"), database=url, create=True)
            add_streams(project, streams + corpus(corpora, "support-threads/dev"))
            people.add_person(project, "owner")
            server = Server(project.folder, ["--team"], log=Path(folder, "log"))
            server.start()
            try:
                for retraining in (False, True):
                    result = measure(project, server, streams, retraining=retraining)
                    print(f"{title}{', retraining' * retraining}: {result}", flush=True)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
