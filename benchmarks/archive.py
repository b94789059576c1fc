"""Wall time and peak memory of `predict` and `solutions`, by size of archive and by cores."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus
from threadwise import formats

RUNS = ((1, None), (300, None), (3_000, 1), (3_000, 2), (10_000, 2))  # Threads and --jobs.


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process. Needs Linux."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "threadwise", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(corpora: Path, path: Path) -> None:
    threads = corpus(corpora, "forums/urho3d.dev") + corpus(corpora, "forums/r-lists.dev")
    for size, jobs in RUNS:
        copies = [replace(x, id=str(n)) for n, x in enumerate(islice(cycle(threads), size))]
        with path.open("wb") as file:
            formats.write(copies, file)
        messages = sum(len(thread.messages) for thread in copies)
        for command in ("predict", "solutions"):
            seconds, megabytes = measured(command, path, *(["--jobs", jobs] if jobs else []))
            print(
                f"{command}, {size:,} threads, {messages:,} messages, jobs {jobs or 'default'}: "
                f"{seconds:.1f} s, {megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(corpora_folder(__doc__), Path(scratch) / "archive.jsonl")
