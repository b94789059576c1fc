"""Accuracy, confidence and speed of the shipped sentence labellers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import corpora_folder, corpus, cpu_seconds, tfidf_seconds
from threadwise import sentences
from threadwise.domain.labels import PROBLEM, RESOLUTION, RICH, THREE, LabelSet
from threadwise.domain.stream import Message, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.metrics.calibration import calibration_error
from threadwise.metrics.labels import label_counts
from threadwise.models.prediction import predict_many, shipped_models
from threadwise.text import with_sentences

REVIEWED = 0.3

Pairs = list[tuple[str, LabelSuggestion]]


def linked(corpora: Path, name: str) -> list[Stream]:
    return list(predict_many(corpus(corpora, name), shipped_models(), only="links"))


def answers(
    labeller: sentences.Labeller, streams: Sequence[Stream], labels: LabelSet = THREE
) -> Pairs:
    """Each labelled sentence's gold, with the suggestion for it."""
    spans = (span for stream in streams for m in stream.messages for span in m.sentences or ())
    found = labeller.predict_many(streams, [stream.links for stream in streams], labels=labels)
    suggestions = (suggestion for rows in found for row in rows for suggestion in row)
    return [(labels.show(s.label), x) for s, x in zip(spans, suggestions, strict=True) if s.label]


def f1(pairs: Pairs, names: Sequence[str] = (PROBLEM, RESOLUTION)) -> np.ndarray:
    counts = label_counts([gold for gold, _ in pairs], [found.label for _, found in pairs])
    return np.array([100 * (counts[name].f1 or 0) for name in names])


def shown(scores: np.ndarray) -> str:
    return " / ".join(f"{score:.1f}" for score in scores)


def report_confidence(pairs: Pairs) -> None:
    confidence = np.array([found.confidence for _, found in pairs])
    wrong = np.array([gold != found.label for gold, found in pairs])
    caught = wrong[np.argsort(confidence)[: int(REVIEWED * len(pairs))]].sum() / wrong.sum()
    print(f"The least confident {REVIEWED:.0%} hold {caught:.1%} of the errors")
    print(f"Calibration error {calibration_error(confidence, ~wrong):.3f}")


def report_speed(name: str, streams: Sequence[Stream]) -> None:
    raw = [
        Stream(s.id, tuple(Message(m.id, m.text, m.author, m.time, m.notice) for m in s.messages))
        for s in streams
    ]
    messages = (m for stream in raw for m in with_sentences(stream).messages)
    texts = [m.text[span.start : span.end] for m in messages for span in m.sentences or ()]
    yardstick, links = tfidf_seconds(texts), [stream.links for stream in streams]
    alone = cpu_seconds(lambda: list(sentences.load().predict_many(raw, links)), repeats=2)
    both = cpu_seconds(lambda: list(predict_many(raw, shipped_models())))
    print(
        f"{name}: {len(texts) / alone:,.0f} sentences a second, {alone / yardstick:.0f} times"
        f" TF-IDF; {both / yardstick:.0f} times with link prediction"
    )


def main() -> None:
    corpora = corpora_folder(__doc__)
    dev, brc = linked(corpora, "support-threads/dev"), linked(corpora, "bug-reports/brc")
    print("PROBLEM / RESOLUTION F1 on dev, and on brc")
    for method in (*sentences.METHODS, *sentences.RULES):
        scores = (shown(f1(answers(sentences.load(method), streams))) for streams in (dev, brc))
        print(f"{method:12}", *scores, sep="   ")
    rich = f1(answers(sentences.load(), dev, RICH), RICH.names)
    print(", ".join(f"{name} {score:.0f}" for name, score in zip(RICH.names, rich, strict=True)))
    report_confidence(answers(sentences.load(), dev))
    report_speed("support-threads/dev", dev)
    report_speed("ubuntu-irc/dev", linked(corpora, "ubuntu-irc/dev"))


if __name__ == "__main__":
    main()
