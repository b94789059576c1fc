"""Reading and importing large files, against pandas' parse plus sentence splitting."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.text import split_sentences

SIZES = (20_000, 200_000)
CORPORA = {"chat": "ubuntu-irc/train", "forum": "forums/urho3d.train"}


def repeated(streams: list[Stream], size: int) -> list[Stream]:
    """Copies of the streams under new ids, up to `size` messages."""
    copies: list[Stream] = []
    while size:
        stream = streams[len(copies) % len(streams)]
        copies.append(Stream(f"{stream.id}-{len(copies)}", stream.messages[:size]))
        size -= len(copies[-1].messages)
    return copies


def save(streams: list[Stream], path: Path) -> None:
    """The CSV is a foreign one, with hand-written dates, as that is the slower kind."""
    if path.suffix == ".jsonl":
        with path.open("wb") as file:
            formats.write(streams, file)
        return
    rows = [
        (s.id, m.id, " ".join(m.parents or ()), m.author, m.timestamp, m.text)
        for s in streams
        for m in s.messages
    ]
    table = pd.DataFrame(rows, columns=["Thread", "Post ID", "Parent", "User", "Date", "Body"])
    table["Date"] = pd.to_datetime(table["Date"], unit="s").dt.strftime("%d/%m/%Y %H:%M:%S")
    table.to_csv(path, index=False)


def yardstick(path: Path) -> None:
    if path.suffix == ".jsonl":
        texts = pd.read_json(path, lines=True)["text"]
    else:
        texts = pd.read_csv(path, dtype=str, keep_default_na=False)["Body"]
    for text in texts:
        split_sentences(text)


def imported(path: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of an import, in a process that does nothing else."""
    from threadwise.store.imports import add_streams
    from threadwise.store.project import open_project

    project = open_project(path.with_name(f"{path.name}.project"), create=True)
    seconds = cpu_seconds(lambda: add_streams(project, formats.read(path)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1024**2 if sys.platform == "darwin" else 1024)


def main() -> None:
    corpora = corpora_folder(__doc__)
    print("| File | Messages | MB | Yardstick s | Read s | Import s | Ratio | Peak MB |")
    print("|---|---|---|---|---|---|---|---|")
    # Started first, since a child's peak memory counts what its parent held when it began.
    context = get_context("forkserver")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        pool.submit(int).result()
        for kind, name in CORPORA.items():
            streams = corpus(corpora, name)
            for suffix, size in ((x, n) for x in (".jsonl", ".csv") for n in SIZES):
                with TemporaryDirectory() as folder:
                    save(repeated(streams, size), path := Path(folder, kind + suffix))
                    print(measured(path, size, pool), flush=True)


def measured(path: Path, size: int, pool: ProcessPoolExecutor) -> str:
    base = cpu_seconds(lambda: yardstick(path))
    reading = cpu_seconds(lambda: sum(1 for _ in formats.read(path)))
    seconds, peak = pool.submit(imported, path).result()
    return (
        f"| {path.name} | {size:,} | {path.stat().st_size / 1e6:.0f} | {base:.1f} | {reading:.1f} "
        f"| {seconds:.1f} | {seconds / base:.1f} | {peak:.0f} |"
    )


if __name__ == "__main__":
    main()
