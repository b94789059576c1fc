"""What the benchmarks share: the corpora, a CPU clock and the yardstick."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from threadwise.domain.stream import Stream
from threadwise.formats import read


def corpora_folder(description: str | None = None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder of corpora")
    return parser.parse_known_args()[0].corpora


def corpus(corpora: Path, name: str) -> list[Stream]:
    """The streams of, say, "ubuntu-irc/dev"."""
    return list(read(corpora / f"{name}.jsonl.gz"))


def cpu_seconds(job: Callable[[], object], *, repeats: int = 1) -> float:
    """The least CPU time of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def tfidf_seconds(texts: Sequence[str]) -> float:
    """The yardstick that prediction speed is a multiple of."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return cpu_seconds(lambda: TfidfVectorizer().fit_transform(texts), repeats=3)
