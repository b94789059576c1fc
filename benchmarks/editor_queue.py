"""How long saves take while a hundred requests for suggestions are waiting."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from statistics import median

from benchmarks.common import corpora_folder, corpus
from benchmarks.session import session
from threadwise.store.access import Visitor
from threadwise.store.people import add_person
from threadwise.web.editor.document import identity_of

REQUESTS = 100


def main() -> None:
    stream = corpus(corpora_folder(__doc__), "ubuntu-irc/dev")[0]
    with session([stream]) as (project, server, _), ThreadPoolExecutor(REQUESTS) as pool:
        identity, numbers = identity_of(Visitor(project, add_person(project, "Ada"))), count()
        saver, asker = server.client("Ada"), server.client("Bo")

        def save() -> float:
            change = {"message": stream.messages[0].id, "item": "flag", "after": True}
            edit = {
                "client": "c",
                "number": next(numbers),
                "stream": stream.id,
                "changes": [change],
            }
            start = time.perf_counter()
            answer = saver.post("/api/editor/edits", json={"identity": identity, "edits": [edit]})
            assert answer.json() == {"refusals": [None]}
            return 1000 * (time.perf_counter() - start)

        def ask(start: int) -> None:
            wanted = {"stream": stream.id, "start": start, "stop": start + 50}
            asker.get("/api/editor/suggestions", params=wanted, timeout=None).raise_for_status()

        ask(0)
        waits = {"Quiet": [save() for _ in range(50)], "Behind the requests": []}
        asked = [pool.submit(ask, 10 * n) for n in range(REQUESTS)]
        while not all(each.done() for each in asked):
            waits["Behind the requests"].append(save())
            time.sleep(0.1)
    for title, found in waits.items():
        print(f"{title}: median {median(found):.0f} ms, longest {max(found):.0f} ms")


if __name__ == "__main__":
    main()
