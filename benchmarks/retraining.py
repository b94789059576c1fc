"""Does retraining through a real project help, never harm, and finish in time?

A simulated annotator supplies gold from part of a corpus. The shipped model, the new one and
whichever ends up active are then scored on the rest, which is clean and never shown. Name parts
after the corpora folder to run only those: harm, corrections, codebook, schemes, suspects, timing.
"""

import random
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import corpora_folder, corpus
from tests.retraining.annotator import unanswered, work
from threadwise.domain.answers import codebook_of
from threadwise.domain.labels import COLLAPSED, THREE
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.evaluation.blocks import gold_blocks, gold_positions, item_count, only_answers
from threadwise.metrics.scores import Scores
from threadwise.models.prediction import Models
from threadwise.models.records import Recipe, TrainingResult
from threadwise.retraining.checkup import check_up
from threadwise.retraining.evidence import guesses, sift
from threadwise.retraining.gold import readable
from threadwise.retraining.retrain import retrain
from threadwise.retraining.scoring import Sheet
from threadwise.store.imports import add_streams
from threadwise.store.project import Project, open_project
from threadwise.store.versions import active_models, version_folder, with_version

HARM = {"forums/reddit-danish.dev": "links", "support-threads/dev": "sentences"}
TRIALS = {"300 decisions": (300, 0.0), "20% wrong": (1000, 0.2)}


def main() -> None:
    corpora = corpora_folder(__doc__)
    parts = {x.__name__: x for x in (harm, corrections, codebook, schemes, suspects, timing)}
    for name in sys.argv[2:] or parts:
        for line in parts[name](corpora):
            print(line, flush=True)


def harm(corpora: Path) -> Iterator[str]:
    """Little gold, and careless gold, on sources that the shipped models know."""
    for name, task in HARM.items():
        streams = plain(corpora, name)
        for title, (budget, wrong) in TRIALS.items():
            for seed in range(2):
                chance = random.Random(seed)
                shown, unseen = halves(streams, chance)
                gold = [mistaken(x, wrong, chance) for x in first_answers(shown, task, budget)]
                with project_of(gold) as project:
                    [result] = retrain(project, Recipe((task,), seed=seed))
                    yield f"{name}, {title}: {outcome(project, result, unseen)}"


def corrections(corpora: Path) -> Iterator[str]:
    """Only the wrong suggestions are changed, where the shipped models are good already."""
    for name, task in (("support-threads/dev", "sentences"), ("forums/help-threads.dev", "links")):
        shown, unseen = halves(plain(corpora, name), random.Random(0))
        with project_of(list(map(unanswered, shown))) as project:
            made = work(project, shown, task, "corrections", most=200)
            [result] = retrain(project, Recipe((task,)))
            yield f"{name}, {made} corrections: {outcome(project, result, unseen)}"


def codebook(corpora: Path) -> Iterator[str]:
    """Labels by another codebook, in five folds by thread: the model active after `train`."""
    streams = plain(corpora, "bug-reports/brc")
    yield f"brc, shipped: {both_labels(scores(Models(), 'sentences', streams))}"
    for manner in ("blind", "corrections"):
        pooled, taken = Scores(), 0
        for fold in range(5):
            shown = [stream for n, stream in enumerate(streams) if n % 5 != fold]
            with project_of(list(map(unanswered, shown))) as project:
                work(project, shown, "sentences", manner)
                taken += retrain(project, Recipe(("sentences",)))[0].activated
                pooled += scores(active_models(project), "sentences", streams[fold::5])
        yield f"brc, {manner}: {both_labels(pooled)}, took over in {taken} of 5"


def schemes(corpora: Path) -> Iterator[str]:
    """A study that codes thread after thread, and retrains as it goes."""
    for name, task in (("schemes/issue-discussions", "type"), ("schemes/mail-acts", "act")):
        streams = plain(corpora, name)
        shown, unseen = halves(streams, random.Random(0))
        with project_of([]) as project:
            project.configure(codebook=codebook_of(streams))
            add_streams(project, map(unanswered, shown))
            for budget in (30, 100, 150, 300, 450, 1000):
                work(project, list(first_answers(shown, task, budget)), task, "blind")
                [result] = retrain(project, Recipe((task,)))
                yield f"{name}, {budget} decisions: {outcome(project, result, unseen[:60])}"


def suspects(corpora: Path) -> Iterator[str]:
    """Spoil one answer in twenty, and see how many of the suspects are those."""
    for name, task in (("ubuntu-irc/dev", "links"), ("support-threads/dev", "sentences")):
        streams, chance = plain(corpora, name), random.Random(0)
        spoiled = [mistaken(stream, 0.05, chance) for stream in streams]
        planted = set()
        for clean, stream in zip(streams, spoiled, strict=True):
            for before, after in zip(clean.messages, stream.messages, strict=True):
                spans = set(after.sentences or ()) - set(before.sentences or ())
                planted |= {(stream.id, after.id, (x.start, x.end, "")) for x in spans}
                if task == "links" and before.parents != after.parents:
                    planted.add((stream.id, after.id, (0, 0, "")))
        with project_of(spoiled) as project:
            found = check_up(project, Recipe((task,)))[0].suspects
        hits = sum((x.stream, x.message, x.place) in planted for x in found)
        yield f"{name}: {hits} of {len(found)} suspects are among {len(planted)} planted mistakes"


def timing(corpora: Path) -> Iterator[str]:
    """CPU time of a first run, and of a second, which finds its vectors cached."""
    sizes = {
        "links": ("ubuntu-irc/dev", 2000),
        "sentences": ("support-threads/dev", 5000),
        "act": ("schemes/mail-acts", 5000),
    }
    for task, (name, budget) in sizes.items():
        with project_of(list(first_answers(plain(corpora, name), task, budget))) as project:
            times = []
            for _ in range(2):
                start = time.process_time()
                retrain(project, Recipe((task,)))
                times.append(f"{time.process_time() - start:.1f} s")
        yield f"{name}, {budget:,} items: {', then '.join(times)}"


def outcome(project: Project, result: TrainingResult, unseen: Sequence[Stream]) -> str:
    """F1 on the unseen streams for the shipped, the new and the active model."""

    def f1(models: Models) -> str:
        if result.task not in models.tasks:
            return "none"
        task = models.task(result.task)
        found = scores(models, task.name, unseen).f1(task.average, codes=task.codes)
        return f"{100 * (found or 0):.1f}"

    new, book = Models(), project.settings.codebook
    if version := result.version:
        new = with_version(new, version, version_folder(project, version), book)
    active = "the new" if result.activated else f1(active_models(project))
    return f"shipped {f1(Models())}, new {f1(new)}, active {active}"


def scores(models: Models, name: str, streams: Sequence[Stream]) -> Scores:
    task = models.task(name)
    blocks = readable(task, gold_blocks(streams, [name])[name])
    gold, found = sift(task, blocks, lambda *_: {}).gold, guesses(task, models.model(name), blocks)
    return Sheet(task, [[(gold[x], found[x][0]) for x in gold]]).scores


def both_labels(found: Scores) -> str:
    return " / ".join(f"{100 * (found.by_code[label].f1 or 0):.1f}" for label in COLLAPSED[:2])


def halves(streams: list[Stream], chance: random.Random) -> tuple[list[Stream], list[Stream]]:
    shuffled = chance.sample(streams, len(streams))
    return shuffled[::2], shuffled[1::2]


def first_answers(streams: list[Stream], task: str, budget: int) -> Iterator[Stream]:
    """The streams with only their first `budget` answers, give or take one message's."""
    for stream in streams:
        kept = set()
        for position in gold_positions(stream, task):
            if budget > 0:
                kept.add(position)
                budget -= item_count([stream.messages[position]], task)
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


def plain(corpora: Path, name: str) -> list[Stream]:
    """A corpus without its annotators' own answers."""
    streams = corpus(corpora, name)
    return [replace(x, messages=tuple(replace(m, by={}) for m in x.messages)) for x in streams]


@contextmanager
def project_of(streams: list[Stream]) -> Iterator[Project]:
    with TemporaryDirectory() as folder:
        project = open_project(folder, create=True)
        if streams:
            add_streams(project, streams)
        yield project
        project.database.engine.dispose()


if __name__ == "__main__":
    main()
