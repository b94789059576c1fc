"""Accuracy and confidence of the shipped sentence labellers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import corpora_folder, corpus
from scripts.sentence_examples import FAILED, FIX, FOLLOW_UP, linked
from threadwise import sentences
from threadwise.domain.labels import PROBLEM, RESOLUTION, RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.metrics.calibration import calibration_error
from threadwise.metrics.scores import Scores, score
from threadwise.models.prediction import Models, predict_many

REVIEWED = 0.3
ON_CARDS = (FIX, "CONFIRMATION", FOLLOW_UP, FAILED)

Pairs = list[tuple[str, LabelSuggestion]]


def bug_reports(corpora: Path) -> list[Stream]:
    return list(predict_many(corpus(corpora, "bug-reports/brc"), Models(), only="links"))


def answers(
    labeller: sentences.Labeller, streams: Sequence[Stream], labels: LabelSet = THREE
) -> Pairs:
    """Each labelled sentence's gold, with the suggestion for it."""
    spans = (span for stream in streams for m in stream.messages for span in m.sentences or ())
    found = labeller.predict_many(streams, [stream.links for stream in streams], labels=labels)
    suggestions = (suggestion for rows in found for row in rows for suggestion in row)
    return [(labels.show(s.label), x) for s, x in zip(spans, suggestions, strict=True) if s.label]


def scored(pairs: Pairs) -> Scores:
    return score([gold for gold, _ in pairs], [found.label for _, found in pairs])


def f1(scores: Scores, names: Sequence[str] = (PROBLEM, RESOLUTION)) -> list[float]:
    return [100 * (scores.by_code[name].f1 or 0) for name in names]


def shown(figures: Iterable[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def report_confidence(pairs: Pairs) -> None:
    confidence = np.array([found.confidence for _, found in pairs])
    wrong = np.array([gold != found.label for gold, found in pairs])
    caught = wrong[np.argsort(confidence)[: int(REVIEWED * len(pairs))]].sum() / wrong.sum()
    print(f"  The least confident {REVIEWED:.0%} hold {caught:.1%} of the errors")
    print(f"  Calibration error {calibration_error(confidence, ~wrong):.3f}")


def report_outcomes(name: str, streams: Sequence[Stream]) -> None:
    readings = sentences.load("encoder").read_many(streams, [stream.links for stream in streams])
    found = [sentences.OUTCOMES[np.argmax(x.outcomes[min(x.outcomes)])] for x in readings]
    scores = score([stream.messages[0].extra["outcome"] for stream in streams], found)
    recall, precision = scores.by_code["open"].recall, scores.by_code["solved"].precision
    print(f"Outcome on {name}: {scores.accuracy:.1%} right; open recall {recall:.0%},", end=" ")
    print(f"solved precision {precision:.0%}")


def main() -> None:
    corpora = corpora_folder(__doc__)
    dev, wider, brc = linked(corpora, "dev"), linked(corpora, "wider.dev"), bug_reports(corpora)
    print("PROBLEM / RESOLUTION F1 on dev, wider.dev and brc")
    for method in (*sentences.METHODS, *sentences.RULES):
        found = (answers(sentences.load(method), streams) for streams in (dev, wider, brc))
        print(f"{method:12}", *(shown(f1(scored(pairs))) for pairs in found), sep="   ")
    for method in ("encoder", "stacked"):
        print(f"{method}, on both devs together")
        rich = scored(answers(sentences.load(method), dev + wider, RICH))
        print(f"  {' / '.join(ON_CARDS)}: {shown(f1(rich, ON_CARDS))}")
        report_confidence(answers(sentences.load(method), dev + wider))
    report_outcomes("dev", dev)
    report_outcomes("wider.dev", wider)


if __name__ == "__main__":
    main()
