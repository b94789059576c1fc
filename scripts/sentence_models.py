"""Rebuild the shipped sentence models. Build the link model first: these learn from its links."""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TypeVar

from scripts.sentence_examples import FAILED, before_failure, linked, small_talk
from threadwise import encoder, sentences
from threadwise.domain.labels import PROBLEM, RESOLUTION, RICH
from threadwise.metrics.scores import score
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import labelled_discussions
from threadwise.sentences.labeller import SHIPPED
from threadwise.sentences.stacked.model import Stacked
from threadwise.sentences.tuned.model import Tuned

TRAIN, DEV = ("train", "wider.train"), ("dev", "wider.dev")
CHECKPOINT = Path("build/fine-tuning.pt")
STACKED_SHARES = (0.4, 0.5)
FAILED_WEIGHT = 0.15  # Of the failed suggestions' F1, beside the mean of the two main labels'.
FACTORS = {
    f"kind:{RESOLUTION}": (1.0, 1.3, 1.6, 2.0),
    FAILED: (1.0, 2.0, 3.0, 4.0),
    f"within:{FAILED}": (1.0, 0.7, 0.5),
}

Leaned = TypeVar("Leaned", Stacked, Tuned)


def build_stacked(corpora: Path) -> None:
    threads = linked(corpora, *TRAIN)
    stacked = sentences.fit("stacked", [*threads, *small_talk(threads)], labels=RICH)
    assert isinstance(stacked, Stacked)
    leaned([stacked], corpora).save(SHIPPED)


def build_paper(corpora: Path) -> None:
    threads = linked(corpora, "train")
    for method in ("paper", sentences.PHRASE_METHOD):
        sentences.fit(method, threads).save(SHIPPED)


def fine_tune(corpora: Path) -> None:
    from scripts import fine_tuning

    threads = linked(corpora, *TRAIN)
    examples = [*threads, *small_talk(threads), *before_failure(threads)]
    CHECKPOINT.parent.mkdir(exist_ok=True)
    fine_tuning.fine_tune(encoder.download(), list(labelled_discussions(examples)), CHECKPOINT)


def export(corpora: Path) -> None:
    """Turn the last checkpoint into the `encoder` method."""
    from scripts import fine_tuning

    example = next(labelled_discussions(linked(corpora, DEV[0])))
    features = fine_tuning.export(encoder.download(), CHECKPOINT, example, SHIPPED)
    stacked = Stacked.load(SHIPPED)
    choices = [Tuned(SHIPPED, stacked, features, {}, share) for share in STACKED_SHARES]
    leaned(choices, corpora).save(SHIPPED)


def leaned(choices: list[Leaned], corpora: Path) -> Leaned:
    """The choice and leaning that do best on the dev threads, failed suggestions included."""
    batch = Batch(list(labelled_discussions(linked(corpora, *DEV))))
    kinds = [label and RICH.collapse(label) for label in batch.labels]
    results = []
    for model in choices:
        estimate = model.estimate(batch, ())
        for factors in product(*FACTORS.values()):
            leaning = dict(zip(FACTORS, factors, strict=True))
            found = [RICH.names[n] for n in estimate.choose(RICH, leaning)]
            main = score(kinds, map(RICH.collapse, found)).f1("macro", codes=[PROBLEM, RESOLUTION])
            rare = score(batch.labels, found).f1(codes=[FAILED])
            results.append(
                ((main or 0) + (rare or 0) * FAILED_WEIGHT, replace(model, leaning=leaning))
            )
    return max(results, key=lambda result: result[0])[1]


STEPS = {step.__name__: step for step in (build_stacked, build_paper, fine_tune, export)}


def build(corpora: Path) -> None:
    for step in STEPS.values():
        step(corpora)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("steps", nargs="+", choices=STEPS)
    arguments = parser.parse_args()
    for name in arguments.steps:
        STEPS[name](arguments.corpora)
