"""A project's gold, and the stretches that nobody has touched, as blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from threadwise.domain.answers import annotations_of, answers_of
from threadwise.domain.item import LINKS
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.stream import Stream
from threadwise.evaluation.blocks import (
    BLOCK_SIZE,
    Block,
    blocks_at,
    by_stream,
    gold_blocks,
    stable_hash,
)
from threadwise.models.prediction import Models, fully_linked
from threadwise.models.tasks import LabelTask, LinkTask, ModelTask, SchemeTask
from threadwise.progress import Progress, silent
from threadwise.store.project import Project
from threadwise.store.settings import Settings
from threadwise.store.streams import count_streams, load_streams, revisions


def tasks_of(settings: Settings, names: Sequence[str] = ()) -> list[ModelTask]:
    """The tasks of these names, or else all that the project works on."""
    book = settings.codebook

    def task(name: str) -> ModelTask:
        if name == LINKS:
            return LinkTask()
        if (scheme := book.scheme(name)) is book.labels:
            return LabelTask(book.labels, settings.glossary)
        return SchemeTask(scheme, settings.encoder)

    return list(map(task, names or book.tasks))


def gold_streams(project: Project, progress: Progress = silent) -> Iterator[Stream]:
    total = count_streams(project)[0]
    for done, stream in enumerate(load_streams(project)):
        progress(done / max(total, 1), "Reading the gold")
        yield in_layer(stream, GOLD)


def project_blocks(
    project: Project, tasks: Sequence[ModelTask], progress: Progress = silent
) -> dict[str, list[Block]]:
    return gold_blocks(gold_streams(project, progress), [task.name for task in tasks])


def untouched_blocks(project: Project, task: ModelTask, most: int) -> tuple[list[Block], bool]:
    """A fixed random sample of the blocks where nobody has answered, and whether that is all."""
    names = sorted(revisions(project), key=lambda name: stable_hash("sample", name))
    found: list[Block] = []
    while names and len(found) <= most:
        some, names = names[: most + 1], names[most + 1 :]
        for stream in load_streams(project, some):
            stream = in_layer(stream, GOLD)
            for blocks in blocks_at(stream, task.name, _untouched(stream, task)):
                found += (replace(block, positions=()) for block in blocks)
    found.sort(key=lambda block: stable_hash("sample", block.stream.id, str(block.start)))
    return found[:most], len(found) <= most


def readable(task: ModelTask, blocks: Sequence[Block]) -> list[Block]:
    """Labels and codes are read along the reply graph, so its gaps are filled.

    The shipped link model does that, and not the active one, so that a new model depends on the
    gold and the seed alone.
    """
    if task.name == LINKS or not blocks:
        return list(blocks)
    groups = by_stream(blocks)
    linked = fully_linked([group[0].stream for group in groups], Models().links)
    return [
        replace(block, stream=stream)
        for group, stream in zip(groups, linked, strict=True)
        for block in group
    ]


def _untouched(stream: Stream, task: ModelTask) -> Iterator[int]:
    for start in range(0, len(stream.messages), BLOCK_SIZE):
        stretch = range(start, min(start + BLOCK_SIZE, len(stream.messages)))
        given = (x for n in stretch for x in annotations_of(stream.messages[n]))
        if not any(item.task == task.name for x in given for item in answers_of(x)):
            yield from stretch
