"""A short random check, for when a project has only corrections to judge a new model by."""

from threadwise.errors import InputError
from threadwise.models.tasks import ModelTask
from threadwise.retraining.gold import readable, untouched_blocks
from threadwise.retraining.verdict import NEEDS
from threadwise.store.assignments import Assignment, assign
from threadwise.store.project import Project

TO_SPARE = 1.5  # Times the fewest items that can judge.
MOST_BLOCKS = 300


def assign_check(project: Project, task: ModelTask, annotator: str) -> list[Assignment]:
    """Add random stretches that nobody has touched to a person's queue, as blind work.

    Asked twice, it draws the same ones.
    """
    needs, items = NEEDS[task.family], 0
    parts: list[Assignment] = []
    wanted = max(TO_SPARE * needs.items, 100)
    for block in readable(task, untouched_blocks(project, task, MOST_BLOCKS)[0]):
        if items >= wanted and len(parts) >= TO_SPARE * needs.blocks:
            break
        # A first message has no parent to find.
        asked = (block.stream.messages[n] for n in block.stretch if n or task.codes is not None)
        if count := sum(len(task.items(message)) for message in asked):
            stop = block.start + len(block.stretch)
            parts.append(
                Assignment(annotator, block.stream.id, block.start, stop, True, (task.name,))
            )
            items += count
    if not parts:
        raise InputError(
            "Every thread has been worked on, so there is none left to draw. "
            "Review a few of them in full, or add more."
        )
    assign(project, parts)
    return parts
