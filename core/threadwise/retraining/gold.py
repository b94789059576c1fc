"""A project's gold, ready to train on and to score against."""

from collections.abc import Iterator, Sequence

from threadwise.domain.gold import with_gold
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import Block, gold_blocks
from threadwise.models.prediction import Task
from threadwise.progress import Progress, silent
from threadwise.store.project import Project
from threadwise.store.streams import count_streams, load_streams


def gold_streams(project: Project, progress: Progress = silent) -> Iterator[Stream]:
    labels, total = project.settings.labels, count_streams(project)[0]
    for done, stream in enumerate(load_streams(project)):
        progress(done / max(total, 1), "Reading the gold")
        yield with_gold(stream, labels)


def project_blocks(
    project: Project, tasks: Sequence[Task], progress: Progress = silent
) -> dict[Task, list[Block]]:
    blocks = gold_blocks(gold_streams(project, progress), tasks)
    if not any(blocks.values()):
        raise InputError(
            f"This project has no gold for {' or '.join(tasks)} yet. Review some messages, "
            "settle disputes, or import a file that has reply links."
        )
    return blocks
