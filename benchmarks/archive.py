"""Wall time and peak memory of `predict` and `solutions`, by size of archive and by cores."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus
from threadwise import formats

# Threads and --jobs, with the encoder and without.
RUNS = {True: ((1, None), (80, None), (800, 1), (800, 2)), False: ((3_000, 1), (3_000, 2))}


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
    """No thread comes twice, since the encoder remembers what it has read."""
    names = ("urho3d.dev", "urho3d.train", "r-lists.dev", "r-lists.train", "help-threads.train")
    mixed = chain(*zip_longest(*(corpus(corpora, f"forums/{name}") for name in names)))
    threads = [replace(x, id=str(n)) for n, x in enumerate(filter(None, mixed))]
    for with_encoder, runs in RUNS.items():
        if not with_encoder:
            os.environ["THREADWISE_ENCODERS"] = str(path.with_name("no encoders"))
        for size, jobs in runs:
            with path.open("wb") as file:
                formats.write(chosen := threads[:size], file)
            messages = sum(len(thread.messages) for thread in chosen)
            for command in ("predict", "solutions"):
                seconds, megabytes = measured(command, path, *(["--jobs", jobs] if jobs else []))
                print(
                    f"{command}{', encoder' * with_encoder}, {len(chosen):,} threads, {messages:,} "
                    f"messages, jobs {jobs or 'default'}: {seconds:.1f} s, {megabytes:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(corpora_folder(__doc__), Path(scratch) / "archive.jsonl")
