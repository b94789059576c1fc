"""Does retraining through a real project help, never harm, and finish in time?

A simulated annotator supplies gold from half of a corpus, in order. The shipped model, the new one
and whichever ends up active are then scored on the other half, which is clean and never shown.
"""

import random
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus
from threadwise.domain.labels import COLLAPSED, THREE
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.evaluation.blocks import gold_blocks, gold_positions, only_answers
from threadwise.metrics.labels import label_counts
from threadwise.models.prediction import Models, Task, predict_many
from threadwise.models.records import Recipe
from threadwise.retraining.checkup import suspects
from threadwise.retraining.retrain import retrain
from threadwise.retraining.scoring import answer_sheets, score
from threadwise.retraining.tasks import learner_for
from threadwise.store.imports import add_streams
from threadwise.store.project import Project, open_project
from threadwise.store.settings import Settings
from threadwise.store.versions import active_models, version_folder, with_version

CORPORA: dict[str, Task] = {
    "ubuntu-irc/dev": "links",
    "forums/usenet.dev": "links",
    "forums/reddit-danish.dev": "links",
    "support-threads/dev": "sentences",
    "bug-reports/brc": "sentences",
}
ALL = sys.maxsize
TRIALS = {"20 decisions": (20, 0.0), "20% wrong": (ALL, 0.2), "clean": (ALL, 0.0)}
SEEDS = range(2)


def main() -> None:
    corpora = corpora_folder(__doc__)
    print(timing(corpora))
    for name in ("ubuntu-irc/dev", "support-threads/dev"):
        print(f"{name}: {planted_mistakes(corpus(corpora, name), CORPORA[name])}", flush=True)
    print(five_folds(corpus(corpora, "bug-reports/brc")), flush=True)
    print("corpus, gold: mean F1 of shipped, new, active; worst change of active; times promoted")
    for name, task in CORPORA.items():
        streams = [without_annotators(stream) for stream in corpus(corpora, name)]
        for title, (budget, wrong) in TRIALS.items():
            runs = [trial(streams, task, budget, wrong, seed) for seed in SEEDS]
            means = (sum(run[n] for run in runs) / len(runs) for n in range(3))
            worst, promoted = min(run[2] - run[0] for run in runs), sum(run[3] for run in runs)
            figures = " ".join(f"{mean:.1f}" for mean in means)
            print(f"{name}, {title}: {figures}; {worst:+.1f}; {promoted}/{len(runs)}", flush=True)


def trial(
    streams: list[Stream], task: Task, budget: int, wrong: float, seed: int
) -> tuple[float, float, float, bool]:
    """F1 on the unseen half for the shipped, the new and the active model, and if it took over."""
    chance = random.Random(seed)
    shuffled = chance.sample(streams, len(streams))
    shown, unseen = shuffled[::2], shuffled[1::2]
    gold = [mistaken(stream, wrong, chance) for stream in first_answers(shown, task, budget)]
    recipe = Recipe((task,), seed=seed)
    learner = learner_for(task, recipe, Settings())
    blocks = learner.prepared(gold_blocks(unseen, [task])[task])

    def f1(models: Models) -> float:
        sheets = answer_sheets(learner, learner.of(models), blocks)
        return 100 * (score(learner, "", sheets).value or 0)

    with project_of(gold) as project:
        [outcome] = retrain(project, recipe)
        shipped = new = f1(Models())
        if version := outcome.version:
            new = f1(with_version(Models(), version, version_folder(project, version)))
    return shipped, new, new if outcome.activated else shipped, outcome.activated


def five_folds(streams: list[Stream]) -> str:
    """What a user gets: `train` on four fifths of the threads, and the active model on the rest."""
    streams = list(map(without_annotators, streams))
    gold, found, promoted = [], [], 0
    for fold in range(5):
        with project_of([s for n, s in enumerate(streams) if n % 5 != fold]) as project:
            promoted += retrain(project, Recipe(("sentences",)))[0].activated
            gold += labels_of(streams[fold::5])
            found += labels_of(predict_many(streams[fold::5], active_models(project)))
    counts = label_counts(gold, found)
    figures = " / ".join(f"{100 * (counts[label].f1 or 0):.1f}" for label in COLLAPSED[:2])
    return f"brc, five folds: {figures}, promoted {promoted}/5"


def labels_of(streams: Iterable[Stream]) -> list:
    spans = (span for s in streams for m in s.messages for span in m.sentences or ())
    return [span.label and THREE.collapse(span.label) for span in spans]


def planted_mistakes(streams: list[Stream], task: Task) -> str:
    """Spoil one answer in twenty, and see how many of the suspects are those."""
    chance = random.Random(0)
    spoiled = [mistaken(without_annotators(stream), 0.05, chance) for stream in streams]
    planted: set[tuple[str, str, int | None]] = set()
    for clean, stream in zip(streams, spoiled, strict=True):
        for before, after in zip(clean.messages, stream.messages, strict=True):
            spans = set(after.sentences or ()) - set(before.sentences or ())
            planted |= {(stream.id, after.id, span.start) for span in spans}
            if before.parents != after.parents:
                planted.add((stream.id, after.id, None))
    learner = learner_for(task, Recipe(), Settings())
    found = suspects(learner, learner.prepared(gold_blocks(spoiled, [task])[task]))
    hits = sum((x.stream, x.message, x.start) in planted for x in found)
    return f"{hits} of {len(found)} suspects are among the {len(planted)} planted mistakes"


def timing(corpora: Path) -> str:
    chat = first_answers(corpus(corpora, "ubuntu-irc/dev"), "links", 2000)
    threads = corpus(corpora, "support-threads/dev") + corpus(corpora, "support-threads/train")
    streams = [*chat, *first_answers(threads, "sentences", 5000)]
    with project_of([without_annotators(stream) for stream in streams]) as project:
        wall, cpu = time.perf_counter(), time.process_time()
        retrain(project)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return f"Retraining on 2,000 messages and 5,000 sentences: {wall:.1f} s ({cpu:.1f} s of CPU)"


def first_answers(streams: list[Stream], task: Task, budget: int) -> Iterator[Stream]:
    """The streams with only their first `budget` answers, give or take one message's."""
    for stream in streams:
        kept = set()
        for position in gold_positions(stream, task):
            if budget > 0:
                kept.add(position)
                budget -= 1 if task == "links" else len(stream.messages[position].answers.sentences)
        if kept:
            yield only_answers(stream, task, kept)


def mistaken(stream: Stream, share: float, chance: random.Random) -> Stream:
    """A share of the answers swapped for another label, or for another of the last ten messages."""

    def answered(position: int, message: Message) -> Message:
        parents, spans = message.parents, list(message.answers.sentences)
        if position and parents is not None and chance.random() < share:
            near = [(m.id,) for m in stream.messages[max(position - 10, 0) : position]]
            parents = chance.choice([other for other in [(), *near] if other != parents])
        for n, span in enumerate(spans):
            if chance.random() < share:
                others = [x for x in COLLAPSED if x != THREE.collapse(span.label or "")]
                spans[n] = replace(span, label=chance.choice(others))
        return message.with_answers(Annotation(parents, tuple(spans)))

    return replace(stream, messages=tuple(answered(*pair) for pair in enumerate(stream.messages)))


def without_annotators(stream: Stream) -> Stream:
    return replace(stream, messages=tuple(replace(m, by={}) for m in stream.messages))


@contextmanager
def project_of(streams: list[Stream]) -> Iterator[Project]:
    with TemporaryDirectory() as folder:
        project = open_project(folder, create=True)
        add_streams(project, streams)
        yield project
        project.database.engine.dispose()


if __name__ == "__main__":
    main()
