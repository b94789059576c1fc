"""How well the shipped link models do on chat and on forums. Add --test for the test sets."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.common import corpora_folder, corpus
from scripts.link_models import FORUMS
from scripts.link_variants import without, without_quotes
from threadwise import links
from threadwise.domain.stream import Stream
from threadwise.evaluation.link_scores import link_scores
from threadwise.metrics.calibration import calibration_error


def percent(score: float | None) -> str:
    return "-" if score is None else f"{100 * score:.1f}"


def forum_f1(predictor: links.LinkPredictor, threads: Sequence[Stream]) -> float:
    return link_scores(predictor, threads, notices=False).f1 or 0


def chat_scores(predictor: links.LinkPredictor, logs: Sequence[Stream]) -> str:
    found = link_scores(predictor, logs)
    scores = f"link F1 {percent(found.f1)}, VI {percent(found.vi)}, "
    scores += f"one-to-one {percent(found.one_to_one)}, exact match {percent(found.exact_match)}"
    if predictor.method in links.PAPER_METHODS:
        return scores
    suggested, gold = predictor.predict_many(logs), [log.links for log in logs]
    pairs = [
        (s[n], parents) for s, g in zip(suggested, gold, strict=True) for n, parents in g.items()
    ]
    confidence = np.array([suggestion.confidence for suggestion, _ in pairs])
    ranks = [[c.parent in (parents or [None]) for c in s.candidates] for s, parents in pairs]
    right = np.array([rank[0] for rank in ranks])
    exactly = np.array([set(suggestion.parents) == set(parents) for suggestion, parents in pairs])
    doubtful = np.argsort(confidence, kind="stable")[: round(0.3 * len(pairs))]
    errors = [(~kind[doubtful]).sum() / (~kind).sum() for kind in (right, exactly)]
    return (
        f"{scores}, top three {percent(fmean(any(rank[:3]) for rank in ranks))}\n"
        f"    first candidate is a parent / all parents are right: calibration error "
        f"{calibration_error(confidence, right):.3f} / {calibration_error(confidence, exactly):.3f}"
        f", errors in the least confident 30% {percent(errors[0])} / {percent(errors[1])}"
    )


def report_chat(corpora: Path, name: str) -> None:
    logs = corpus(corpora, f"ubuntu-irc/{name}")
    for method in ("previous", *links.LEARNED_METHODS):
        print(f"{name}, {method}: {chat_scores(links.load(method), logs)}")
    for field in ("time", "author") if name == "dev" else ():
        bare = [without(log, field) for log in logs]
        print(f"{name}, no {field}: {chat_scores(links.load(), bare)}")


def report_forum(corpora: Path, name: str) -> None:
    threads = corpus(corpora, f"forums/{name}.dev")
    for title, streams in (
        (name, threads),
        (f"{name}, no quotes", list(map(without_quotes, threads))),
    ):
        # The paper's methods are tuned on the very threads that they are scored on.
        predictors = [
            *map(links.load, links.LEARNED_METHODS),
            *(links.fit(m, streams) for m in links.PAPER_METHODS),
        ]
        print(
            f"{title}:",
            ", ".join(f"{p.method} {percent(forum_f1(p, streams))}" for p in predictors),
        )


if __name__ == "__main__":
    folder = corpora_folder(__doc__)
    for chat in ("dev", "test", "linux-channel") if "--test" in sys.argv else ("dev",):
        report_chat(folder, chat)
    for forum in FORUMS:
        report_forum(folder, forum)
