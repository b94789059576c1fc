"""Searching the parameter grids of the paper's methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from threadwise.domain.stream import Links, Stream
from threadwise.errors import InputError
from threadwise.links.paper import PaperMethod, post_positions
from threadwise.links.predictor import TOO_FEW
from threadwise.links.similarity import cosines, term_vectors
from threadwise.progress import Progress, silent

THRESHOLDS = (0.005, 0.01, 0.015, *(n / 40 for n in range(1, 29)))
WINDOWS: dict[str, tuple[float, ...]] = {
    "similarity": (0,),
    "fixed-window": (2, 3, 4, 5, 6, 8, 10, 15, 20),
    "dynamic-window": (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0),
    "time-distance": (0,),
}


@dataclass(frozen=True)
class Grid:
    """How every setting of one method does on every thread."""

    settings: list[PaperMethod]
    counts: np.ndarray  # Threads x settings x (correct, gold, predicted).
    lengths: np.ndarray  # Each thread's scored messages, which are its weight.

    @property
    def f(self) -> np.ndarray:
        return 2 * self.counts[..., 0] / (self.counts[..., 1] + self.counts[..., 2])

    @property
    def best(self) -> PaperMethod:
        return self.settings[int(np.argmax(self.lengths @ self.f))]

    @property
    def best_without_each(self) -> np.ndarray:
        """For each thread, the number of the setting that is best on all the others."""
        return np.argmax(self.lengths @ self.f - self.lengths[:, None] * self.f, axis=1)


def scored_links(stream: Stream) -> Links:
    """The links that the paper would score: not the root's, and it has no notices."""
    return {post: stream.links[post] for post in post_positions(stream)[1:] if post in stream.links}


def tuned(method: str, streams: Sequence[Stream], *, progress: Progress = silent) -> PaperMethod:
    """The setting with the best F, averaged over threads weighted by their length."""
    return grid(method, scorable(streams), progress=progress).best


def scorable(streams: Sequence[Stream]) -> list[Stream]:
    if not (threads := [stream for stream in streams if scored_links(stream)]):
        raise InputError(TOO_FEW)
    return threads


def grid(method: str, threads: Sequence[Stream], *, progress: Progress = silent) -> Grid:
    settings = [PaperMethod(method, t, w) for w in WINDOWS.get(method, ()) for t in THRESHOLDS]
    counts = []
    for number, thread in enumerate(threads):
        progress(number / len(threads), f"Tuning {method}")
        counts.append(_counts(settings[:: len(THRESHOLDS)], thread))
    lengths = np.array([len(scored_links(thread)) for thread in threads])
    return Grid(settings or [PaperMethod(method)], np.array(counts), lengths)


def _counts(windows: list[PaperMethod], thread: Stream) -> np.ndarray:
    """Counts for each window at every threshold, from one sweep over the matrix."""
    posts, links = np.array(post_positions(thread)), scored_links(thread)
    rows, size = np.searchsorted(posts, list(links)), len(thread.messages)
    gold = [
        child * size + parent for child, parents in links.items() for parent in parents or [child]
    ]
    if not windows:
        return np.array(
            [[np.isin(posts[rows] * size + posts[rows - 1], gold).sum(), len(gold), len(rows)]]
        )

    vectors = term_vectors(tuple(thread.messages[post].text for post in posts))
    levels = len(THRESHOLDS) + 1  # A pair's level is the number of thresholds that it passes.
    found, correct = np.zeros((2, len(windows), levels))
    highest = np.zeros((len(windows), len(posts)), int)
    for block in cosines(vectors, range(rows[0], rows[-1] + 1), windows[-1].reach(len(posts) - 1)):
        children, parents, weights = (column[np.isin(block[0], rows)] for column in block)
        is_gold = np.isin(posts[children] * size + posts[parents], gold)
        for n, window in enumerate(windows):
            level = np.searchsorted(
                THRESHOLDS, window.penalised((children, parents, weights), len(posts) - 1)
            )
            found[n] += np.bincount(level, minlength=levels)
            correct[n] += np.bincount(level, is_gold, levels)
            np.maximum.at(highest[n], children, level)

    def passing(by_level: np.ndarray) -> np.ndarray:
        return by_level[:, :0:-1].cumsum(axis=1)[:, ::-1]

    to_root = highest[:, None, rows] <= np.arange(levels - 1)[:, None]
    right = passing(correct) + (to_root & np.isin(posts[rows] * size + posts[0], gold)).sum(axis=2)
    predicted = passing(found) + to_root.sum(axis=2)
    return np.stack([right, np.full_like(right, len(gold)), predicted], axis=2).reshape(-1, 3)
