"""The experiments of Wang et al. (2008), on any streams with links.

As in the paper, scores are worked out for each thread and averaged with threads weighted by length.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from threadwise.domain.stream import Stream
from threadwise.links import PAPER_METHODS
from threadwise.links.predictor import stated_threads
from threadwise.links.wang import TERM, SettingGrid, WangMethod, grid, scorable
from threadwise.metrics.counts import Counts
from threadwise.metrics.scores import scored_links
from threadwise.progress import Progress, silent

THREAD_LENGTHS = {5: "2-5", 13: "6-13", 70: "14-70", np.inf: "over 70"}
MESSAGE_LENGTHS = {40: "up to 40", 60: "41-60", 85: "61-85", 120: "86-120", np.inf: "over 120"}


@dataclass(frozen=True)
class SettingScore:
    method: str
    threshold: float
    window: float
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class LengthScore:
    method: str
    length: str
    links: int
    f: float


@dataclass(frozen=True)
class WangStudy:
    """With one thread, nothing can be left out, and only `best` and `curves` have rows."""

    threads: int
    best: list[SettingScore]  # Each method's best setting, scored on the threads that chose it.
    held_out: list[SettingScore]  # Leave-one-thread-out scores, beside the same best setting.
    curves: list[SettingScore]  # Figure 3: every setting of the grid.
    by_thread_length: list[LengthScore]  # Figure 4, held out. In messages.
    by_message_length: list[LengthScore]  # The mean words of parent and child; links are pooled.


def study(streams: Sequence[Stream], *, progress: Progress = silent) -> WangStudy:
    threads = scorable(stated_threads(streams))
    result = WangStudy(len(threads), [], [], [], [], [])
    for number, method in enumerate(PAPER_METHODS):
        progress(number / len(PAPER_METHODS), f"Tuning {method}")
        table = grid(method, threads)
        curve = [_score(s, table.counts[:, n], table.lengths) for n, s in enumerate(table.settings)]
        result.curves.extend(curve)
        result.best.append(curve[table.settings.index(table.best)])
        if len(threads) > 1:
            chosen = table.best_without_each
            counts = table.counts[np.arange(len(threads)), chosen]
            result.held_out.append(_score(table.best, counts, table.lengths))
            result.by_thread_length.extend(_by_thread_length(table, counts, threads))
            settings = [table.settings[n] for n in chosen]
            result.by_message_length.extend(_by_message_length(settings, threads))
    return result


def _score(setting: WangMethod, counts: np.ndarray, lengths: np.ndarray) -> SettingScore:
    correct, gold, predicted = counts.T
    scores = [correct / predicted, correct / gold, 2 * correct / (gold + predicted)]
    means = np.average(scores, axis=1, weights=lengths).tolist()
    return SettingScore(setting.method, setting.threshold, setting.window, *means)


def _by_thread_length(
    table: SettingGrid, counts: np.ndarray, threads: list[Stream]
) -> Iterator[LengthScore]:
    groups = np.searchsorted(list(THREAD_LENGTHS), [len(thread.messages) for thread in threads])
    for number, name in enumerate(THREAD_LENGTHS.values()):
        if (inside := groups == number).any():
            score = _score(table.best, counts[inside], table.lengths[inside])
            yield LengthScore(score.method, name, int(counts[inside, 1].sum()), score.f)


def _by_message_length(settings: list[WangMethod], threads: list[Stream]) -> Iterator[LengthScore]:
    correct, gold, predicted = Counter[int](), Counter[int](), Counter[int]()
    limits = list(MESSAGE_LENGTHS)
    for setting, thread in zip(settings, threads, strict=True):
        words = [len(TERM.findall(message.text)) for message in thread.messages]
        suggestions = setting.predict(thread)
        for child, parents in scored_links(thread, notices=False).items():
            wanted, found = set(parents or [child]), set(suggestions[child].parents)
            for tally, links in ((correct, wanted & found), (gold, wanted), (predicted, found)):
                tally.update(bisect_left(limits, (words[child] + words[p]) / 2) for p in links)
    for number, name in enumerate(MESSAGE_LENGTHS.values()):
        if (f := Counts(correct[number], gold[number], predicted[number]).f1) is not None:
            yield LengthScore(settings[0].method, name, gold[number], f)
