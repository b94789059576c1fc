"""Retraining by itself while people work."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from threadwise.evaluation.blocks import Block
from threadwise.jobs.runner import Job
from threadwise.models.records import Recipe
from threadwise.models.tasks import ModelTask
from threadwise.progress import Progress, part_of
from threadwise.retraining import attempts
from threadwise.retraining.gold import project_blocks, tasks_of
from threadwise.retraining.incumbent import incumbent_of
from threadwise.retraining.retrain import train_versions, training_job
from threadwise.retraining.trial import Learner
from threadwise.store import versions
from threadwise.store.activity import queue
from threadwise.store.people import list_people
from threadwise.store.project import Project
from threadwise.store.tally import decisions_between, last_decision

SECONDS_BETWEEN_LOOKS = 10
# A task is due after this many new decisions, or a sixth more than it has, but at most 500.
FEWEST_NEW = {"links": 50, "sentences": 100, "codes": 20}
GROWTH, MOST_NEW = 1 / 6, 500
REST = 2  # After a run, it rests for twice as long as that took.


def learning_job(project: Project) -> Job:
    return Job(project, "learning", learn)


def keep_learning(project: Project, stop: threading.Event) -> None:
    """A server's thread: starts a background run whenever one is due, until `stop` is set."""
    watch = Watch(project, last_decision(project))
    while not stop.wait(SECONDS_BETWEEN_LOOKS):
        try:
            watch.look()
        except Exception:  # Such as a database that is restarting.
            logging.getLogger(__name__).exception("Could not see whether retraining is due")


@dataclass
class Watch:
    """Counts each task's decisions since its last attempt, reading only the log's new rows."""

    project: Project
    since: int  # The log's place at the start. Decisions imported before it start no run.
    _counted: dict[str, tuple[int, int, int]] = field(default_factory=dict)  # From, to, how many.
    _started: float | None = None
    _rests_until: float = 0.0

    def look(self) -> None:
        job, now = learning_job(self.project), time.monotonic()
        if "running" in (job.status().state, training_job(self.project).status().state):
            return
        if self._started is not None:
            took = now - self._started - SECONDS_BETWEEN_LOOKS
            self._started, self._rests_until = None, now + REST * took
        if now >= self._rests_until and (names := self.due()):
            job.start_quietly(names, cause=names)
            self._started = now

    def due(self) -> list[str]:
        settings = self.project.settings
        if not settings.learn_by_itself:
            return []
        mark = attempts.mark_of(self.project)
        paused = {*versions.restored(self.project), *versions.set_aside(self.project)}
        return [x.name for x in tasks_of(settings) if x.id not in paused and self._is_due(x, mark)]

    def _is_due(self, task: ModelTask, mark: attempts.Mark) -> bool:
        last = attempts.last_attempt(self.project, task)
        if task.family == "codes" and mark.streams[0]:
            # Codes may have come with a file, and a model is as old as the codebook that it knew.
            known = last and (last.mark.streams, last.mark.schemes.get(task.id))
            if known != (mark.streams, mark.schemes[task.id]):
                return True
        had = last.result.version.trained_on if last and last.result.version else 0
        wanted = min(max(FEWEST_NEW[task.family], GROWTH * had), MOST_NEW)
        return self._new(task, last.mark.decision if last else 0, mark.decision) >= wanted

    def _new(self, task: ModelTask, after: int, last: int) -> int:
        start, reached, count = self._counted.get(task.id, (-1, 0, 0))
        if start != after or reached > last:
            reached = max(after, min(self.since, last))
            count = decisions_between(self.project, after, reached, imported=False)[task.id]
        if last > reached:
            count += decisions_between(self.project, reached, last)[task.id]
        self._counted[task.id] = after, last, count
        return count


def learn(project: Project, request: list[str], progress: Progress) -> None:
    """Retrain these tasks in the way that the models in use were trained."""
    tasks, mark = tasks_of(project.settings, request), attempts.mark_of(project)
    blocks = project_blocks(project, tasks, part_of(progress, 0, 0.1))
    awaited = _awaited(project)
    blocks = {task: _without(found, awaited) for task, found in blocks.items()}
    learners = [Learner.of(task, _recipe(project, task)) for task in tasks]
    train_versions(project, learners, blocks, mark, part_of(progress, 0.1, 1), automatic=True)


def _recipe(project: Project, task: ModelTask) -> Recipe:
    """An owner's choice of method stands. Otherwise it is the default, which may have changed."""
    version = incumbent_of(project, task).version
    if version is None:
        return Recipe()
    method = "" if version.by_default else version.method
    return Recipe((), method, method, version.start, version.seed)


def _awaited(project: Project) -> dict[str, list[tuple[str, range]]]:
    """By stream: who has yet to work where with suggestions on screen."""
    found: dict[str, list[tuple[str, range]]] = {}
    for person in list_people(project):
        for part in queue(project, person.name):
            if not part.blind:
                found.setdefault(part.stream, []).append(
                    (person.name, range(part.start, part.stop))
                )
    return found


def _without(blocks: Sequence[Block], awaited: dict[str, list[tuple[str, range]]]) -> list[Block]:
    """A model that had learned one annotator's answers would suggest them to the next."""

    def is_private(block: Block, position: int) -> bool:
        place = block.start + position - block.stretch.start
        deciders = block.stream.messages[position].by.keys()
        return any(
            place in span and deciders - {name} for name, span in awaited.get(block.stream.id, ())
        )

    return [b for b in blocks if not any(is_private(b, n) for n in b.positions)]
