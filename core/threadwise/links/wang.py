"""The five methods of Wang, Joshi, Cohen and Rosé (2008), as published, and their tuning.

The paper's streams have no notices. Here a notice starts a conversation and is otherwise left out.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from threadwise.domain.stream import Stream
from threadwise.domain.suggestion import Candidate, LinkSuggestion
from threadwise.errors import InputError
from threadwise.links.predictor import NOTICE, TOO_FEW, LinkPredictor, LinkQuery
from threadwise.manifest import Manifest, read_model, write_model
from threadwise.metrics.scores import scored_links
from threadwise.progress import Progress, silent

# Chinese and Japanese are written without spaces, so each of their characters is a term.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
TERM = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
CELLS_AT_ONCE = 2_000_000
ROOT = LinkSuggestion((), (Candidate(None, None, "is the first message"),))
THRESHOLDS = (0.005, 0.01, 0.015, *(n / 40 for n in range(1, 29)))
WINDOWS: dict[str, tuple[float, ...]] = {
    "similarity": (0,),
    "fixed-window": (2, 3, 4, 5, 6, 8, 10, 15, 20),
    "dynamic-window": (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0),
    "time-distance": (0,),
}

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Children, their earlier messages, and a weight for each pair."""


@lru_cache(maxsize=1)  # The editor asks for one span after another of the same stream.
def term_vectors(texts: Sequence[str]) -> csr_array:
    """A unit vector for each text, of unstemmed terms weighted by the paper's Okapi TF.IDF:

    tf / (tf + 0.5 + 1.5 * length / mean length) * log(N / df), with N and df from these texts.
    """
    columns: dict[str, int] = {}
    terms = [[columns.setdefault(t, len(columns)) for t in TERM.findall(x.lower())] for x in texts]
    lengths = np.array([len(message) for message in terms])
    places = np.repeat(np.arange(len(texts)), lengths), [t for message in terms for t in message]
    vectors = csr_array((np.ones(lengths.sum()), places), shape=(len(texts), len(columns)))
    rows = np.repeat(np.arange(len(texts)), np.diff(vectors.indptr))
    tf, df = vectors.data, np.bincount(vectors.indices)[vectors.indices]
    weights = tf / (tf + 0.5 + 1.5 * lengths[rows] / lengths.mean()) * np.log(len(texts) / df)
    norms = np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors.data = np.divide(weights, norms, out=np.zeros(len(rows)), where=norms > 0)
    return vectors


def cosines(vectors: csr_array, rows: range, reach: int) -> Iterator[Pairs]:
    """The non-zero entries of W within `reach` of the diagonal, a block of `rows` at a time.

    The root, row 0, stays out of the matrix. Blocks keep memory linear in the stream's length.
    """
    step = max(1, CELLS_AT_ONCE // (min(reach, rows.stop) + 1000))
    for start in range(max(rows.start, 2), rows.stop, step):
        stop, first = min(start + step, rows.stop), max(1, start - reach)
        block = (vectors[start:stop] @ vectors[first:stop].T).tocoo()
        children, parents = block.row + start, block.col + first
        near = (parents < children) & (children - parents <= reach)
        # Rounded, so that a cosine of exactly the threshold does not pass it by float error.
        yield children[near], parents[near], block.data[near].round(12)


@dataclass(frozen=True)
class WangMethod(LinkPredictor):
    """One of the paper's methods with its parameters."""

    method: str
    threshold: float = 0.0
    window: float = 0.0  # s messages for `fixed-window`; the share p for `dynamic-window`.

    def answer(self, queries: Iterable[LinkQuery]) -> Iterator[list[LinkSuggestion]]:
        return (self._suggestions(stream, asked) for stream, asked, _ in queries)

    def _suggestions(self, stream: Stream, asked: range) -> list[LinkSuggestion]:
        posts = post_positions(stream)
        rows = range(bisect_left(posts, asked.start), bisect_left(posts, asked.stop))
        found = self._candidates(stream, posts, rows) if rows else {}
        suggestions = dict.fromkeys(asked, NOTICE)
        for row in rows:
            candidates = found.get(row) or [Candidate(posts[0], None, "the first post, by default")]
            parents = tuple(sorted(c.parent for c in candidates if c.parent is not None))
            suggestions[posts[row]] = LinkSuggestion(parents, tuple(candidates)) if row else ROOT
        return list(suggestions.values())

    def _candidates(
        self, stream: Stream, posts: list[int], rows: range
    ) -> dict[int, list[Candidate]]:
        if self.method == "previous":
            return {row: [Candidate(posts[row - 1], None, "comes just before")] for row in rows}
        vectors = term_vectors(tuple(stream.messages[post].text for post in posts))
        found = defaultdict(list)
        for pairs in cosines(vectors, rows, self.reach(len(posts) - 1)):
            (children, parents, _), weights = pairs, self.penalised(pairs, len(posts) - 1)
            passed = np.flatnonzero(weights > self.threshold)
            for best in passed[np.lexsort((-parents[passed], -weights[passed]))]:
                reason = f"similarity {weights[best]:.2f}"
                found[children[best]].append(Candidate(posts[parents[best]], None, reason))
        return found

    def reach(self, replies: int) -> int:
        """The greatest distance at which a link is possible. Windows are strict."""
        limit = {
            "fixed-window": self.window,
            "dynamic-window": round(self.window * replies, 9),  # In floats, 0.1 * 30 > 3.
            "time-distance": 1 / self.threshold if self.threshold > 0 else replies,
        }.get(self.method, replies)
        return max(0, int(np.ceil(min(limit, replies))) - 1)

    def penalised(self, pairs: Pairs, replies: int) -> np.ndarray:
        """These entries of W as this method weighs them: the paper's matrices A, B and C."""
        children, parents, weights = pairs
        distances = children - parents
        if self.method == "time-distance":
            return weights / distances
        return weights * (distances <= self.reach(replies))

    def save(self, folder: Path) -> None:
        constants = {"threshold": self.threshold, "window": self.window}
        write_model(folder, f"links-{self.method}", Manifest(constants=constants))

    @classmethod
    def load(cls, method: str, folder: Path) -> "WangMethod":
        manifest, _ = read_model(folder, f"links-{method}")
        saved = manifest.settings if manifest.format == 1 else manifest.constants
        return cls(method, saved["threshold"], saved["window"])


# As published, but for the last: its printed 0.65 is out of reach of all but adjacent messages.
DEFAULTS = {
    settings.method: settings
    for settings in (
        WangMethod("previous"),
        WangMethod("similarity", threshold=0.165),
        WangMethod("fixed-window", threshold=0.125, window=3),
        WangMethod("dynamic-window", threshold=0.125, window=0.1),
        WangMethod("time-distance", threshold=0.065),
    )
}


def post_positions(stream: Stream) -> list[int]:
    return [position for position, message in enumerate(stream.messages) if not message.notice]


@dataclass(frozen=True)
class SettingGrid:
    """How every setting of one method does on every thread."""

    settings: list[WangMethod]
    counts: np.ndarray  # Threads x settings x (correct, gold, predicted).
    lengths: np.ndarray  # Each thread's scored messages, which are its weight.

    @property
    def f(self) -> np.ndarray:
        return 2 * self.counts[..., 0] / (self.counts[..., 1] + self.counts[..., 2])

    @property
    def best(self) -> WangMethod:
        return self.settings[int(np.argmax(self.lengths @ self.f))]

    @property
    def best_without_each(self) -> np.ndarray:
        """For each thread, the number of the setting that is best on all the others."""
        return np.argmax(self.lengths @ self.f - self.lengths[:, None] * self.f, axis=1)


def tuned(method: str, streams: Sequence[Stream], *, progress: Progress = silent) -> WangMethod:
    """The setting with the best F, averaged over threads weighted by their length."""
    return grid(method, scorable(streams), progress=progress).best


def scorable(streams: Sequence[Stream]) -> list[Stream]:
    if not (threads := [stream for stream in streams if scored_links(stream, notices=False)]):
        raise InputError(TOO_FEW)
    return threads


def grid(method: str, threads: Sequence[Stream], *, progress: Progress = silent) -> SettingGrid:
    settings = [WangMethod(method, t, w) for w in WINDOWS.get(method, ()) for t in THRESHOLDS]
    counts = []
    for number, thread in enumerate(threads):
        progress(number / len(threads), f"Tuning {method}")
        counts.append(_counts(settings[:: len(THRESHOLDS)], thread))
    lengths = np.array([len(scored_links(thread, notices=False)) for thread in threads])
    return SettingGrid(settings or [WangMethod(method)], np.array(counts), lengths)


def _counts(windows: list[WangMethod], thread: Stream) -> np.ndarray:
    """Counts for each window at every threshold, from one sweep over the matrix."""
    posts, links = np.array(post_positions(thread)), scored_links(thread, notices=False)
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
