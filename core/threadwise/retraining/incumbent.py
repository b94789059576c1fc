"""The model in use for a task, and the ones whose suggestions people saw before it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from threadwise.errors import ThreadwiseError
from threadwise.evaluation.blocks import Block
from threadwise.models.interface import Model
from threadwise.models.methods import find_method
from threadwise.models.records import GUESSING, Version
from threadwise.models.tasks import ModelTask
from threadwise.retraining.evidence import Guessed, guesses
from threadwise.store import versions
from threadwise.store.project import Project
from threadwise.store.tally import last_assisted
from threadwise.store.versions import HeldOutAnswers


@dataclass(frozen=True)
class Incumbent:
    name: str  # A version's, or such as `links-shipped`, or GUESSING.
    model: Model | None  # None for a scheme that has none yet.
    version: Version | None = None
    seen: set[str] = field(default_factory=set)
    held_out: HeldOutAnswers = field(default_factory=HeldOutAnswers)
    stands_in: bool = False  # For a version that is damaged or missing.


def incumbent_of(project: Project, task: ModelTask) -> Incumbent:
    """The active model. If it is damaged, the shipped one takes its place."""
    try:
        if version := versions.version_in_use(project, task.id):
            model, seen = task.try_out(_load(project, version)), versions.seen_by(project, version)
            held_out = versions.held_out_answers(project, version)
            return Incumbent(version.name, model, version, seen, held_out)
        is_damaged = False
    except ThreadwiseError:
        is_damaged = True
    shipped = _shipped(task)
    return Incumbent(f"{task.id}-shipped" if shipped else GUESSING, shipped, stands_in=is_damaged)


def suggestions_shown(
    project: Project, incumbent: Incumbent, task: ModelTask, blocks: Sequence[Block]
) -> Guessed:
    """What was suggested in each block, by the model in use when someone last worked there."""
    history = versions.history(project, task.id)
    worked = last_assisted(project, task.id) if history and blocks else {}
    by_model: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        times = [worked.get((block.stream.id, message.id), 0) for message in block.messages]
        when = max(times, default=0) or float("inf")
        by_model[bisect_right(history, when, key=lambda change: change[0])].append(block)
    found: Guessed = {}
    for changes, some in by_model.items():
        model = incumbent.model
        if changes < len(history):
            number = history[changes - 1][1] if changes else None
            with suppress(ThreadwiseError):  # It has since been removed, and the next is close.
                name = f"{task.family}-{number}"
                model = (
                    _load(project, versions.find_version(project, name))
                    if number
                    else _shipped(task)
                )
        found |= guesses(task, model, some) if model else {}
    return found


def _load(project: Project, version: Version) -> Model:
    folder = versions.version_folder(project, version) / versions.MODEL
    return find_method(version.family, version.method).load(folder)


def _shipped(task: ModelTask) -> Model | None:
    return None if task.family == "codes" else find_method(task.family).load()
