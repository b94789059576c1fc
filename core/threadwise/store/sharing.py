"""Plans for sharing work out. A plan changes nothing until it is passed to `assign`."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from threadwise.domain.answers import answers_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.stream import Message, Stream
from threadwise.errors import InputError
from threadwise.store.activity import begun_streams, open_items
from threadwise.store.assignments import Assignment, assignments_of
from threadwise.store.people import Role, list_people
from threadwise.store.project import Project
from threadwise.store.streams import load_streams

SHORTEST_BLOCK, LONGEST_BLOCK = 20, 200

Tasks = tuple[str, ...]
Runs = list[tuple[range, Tasks]]


@dataclass(frozen=True)
class Sharing:
    """What the owner asks for."""

    annotators: Sequence[str]
    tasks: Tasks
    parts: Mapping[str, range]  # Positions, by the stream's id.
    overlap: float  # The share of messages that everyone gets.
    blind: bool = True  # Whether the overlap comes without suggestions.
    again: bool = False  # A second opinion: only the overlap, drawn from all work, new or not.
    seed: int = 0


@dataclass
class _Block:
    stream: str
    size: int = 0  # Of what there is to give.
    runs: dict[str, Runs] = field(default_factory=dict)  # What each annotator would get.
    begun: Counter[str] = field(default_factory=Counter)  # Messages that each has worked on.
    helped: set[str] = field(default_factory=set)  # Those who saw a suggestion here.


def plan(project: Project, sharing: Sharing) -> list[Assignment]:
    """Share out what is new: each task of a message that is in nobody's queue and that nobody did.

    About `overlap` of it goes to everyone, and the rest evenly to one each. Long streams are cut
    into blocks. A block that an annotator has begun stays theirs alone.
    """
    _check(project, sharing)
    held: dict[str, list[Assignment]] = defaultdict(list)
    for part in assignments_of(project):
        held[part.stream].append(part)
    blocks = _blocks(project, sharing, held)
    random.Random(sharing.seed).shuffle(blocks)

    before = Counter[str]()
    for part in (part for parts in held.values() for part in parts):
        before[part.annotator] += len(part.positions)
    load = Counter(dict.fromkeys(sorted(sharing.annotators, key=before.__getitem__), 0))
    wanted, shared = sharing.overlap * sum(block.size for block in blocks), 0
    planned: list[Assignment] = []
    for block in sorted(blocks, key=lambda block: sharing.again or not block.begun):
        # A block is shared if that comes closer to the overlap, and some block always is.
        is_wanted = shared + block.size / 2 <= wanted or bool(wanted and not shared)
        if is_wanted and (sharing.again or (len(load) > 1 and not block.begun)):
            shared += block.size
            blind = {name: sharing.blind and name not in block.helped for name in load}
        elif not sharing.again:
            name = min(load, key=lambda name: (-block.begun[name], load[name]))
            load[name] += block.size
            blind = {name: False}
        else:
            continue
        planned += [
            Assignment(name, block.stream, run.start, run.stop, blind[name], tasks)
            for name in blind
            for run, tasks in block.runs[name]
        ]
    return planned


def _check(project: Project, sharing: Sharing) -> None:
    if not (sharing.annotators and sharing.tasks and 0 <= sharing.overlap <= 1):
        raise InputError("Choose an annotator, a task, and an overlap from 0 to 100%.")
    if unknown := set(sharing.tasks) - set(project.settings.codebook.tasks):
        raise InputError(f"This project has no task {min(unknown)!r}.")
    able = {person.name for person in list_people(project) if person.role is not Role.READER}
    if unable := set(sharing.annotators) - able:
        raise InputError(f"{min(unable)} cannot annotate in this project.")


def _blocks(
    project: Project, sharing: Sharing, held: Mapping[str, list[Assignment]]
) -> list[_Block]:
    codebook, total = project.settings.codebook, sum(map(len, sharing.parts.values()))
    size = max(SHORTEST_BLOCK, min(LONGEST_BLOCK, total // (4 * len(sharing.annotators))))

    def cut(name: str, stream: Stream | None) -> list[_Block]:
        parts = held.get(name, [])
        return [
            _block(sharing, name, x, parts, stream, codebook)
            for x in _cut(sharing.parts[name], size)
        ]

    begun = load_streams(project, begun_streams(project, among=sharing.parts))
    found = {stream.id: cut(stream.id, stream) for stream in begun}
    return [x for name in sharing.parts for x in found.get(name) or cut(name, None) if x.size]


def _block(
    sharing: Sharing,
    name: str,
    positions: range,
    held: list[Assignment],
    stream: Stream | None,
    codebook: Codebook,
) -> _Block:
    """`stream` is None where nobody has decided anything."""
    block = _Block(name)
    held = [part for part in held if part.start < positions.stop and positions.start < part.stop]

    def left(position: int, whose: str | None) -> Tasks:
        """The tasks that this person, or anyone, neither holds nor has done."""
        theirs = (x for x in held if position in x.positions and whose in (None, x.annotator))
        taken = {task for part in theirs for task in part.tasks}
        tasks = tuple(task for task in sharing.tasks if task not in taken)
        return _undone(stream.messages[position], tasks, whose, codebook) if stream else tasks

    def runs(whose: str | None) -> Runs:
        if not (held or stream):
            return [(positions, sharing.tasks)]
        return list(_runs(positions, lambda position: left(position, whose)))

    if sharing.again:
        block.runs = {annotator: runs(annotator) for annotator in sharing.annotators}
    else:
        block.runs = dict.fromkeys(sharing.annotators, runs(None))
    block.size = max(sum(len(run) for run, _ in own) for own in block.runs.values())
    if stream:
        _note_earlier_work(block, stream.messages[positions.start : positions.stop])
    return block


def _note_earlier_work(block: _Block, messages: Sequence[Message]) -> None:
    offered = {task for own in block.runs.values() for _, tasks in own for task in tasks}
    # Links and labels always come with suggestions, which are seen even if they are not decided.
    any_help_counts = not offered.isdisjoint((LINKS, SENTENCES))
    for message in messages:
        for name in (name for name in block.runs if name in message.by):
            answers = answers_of(message.by[name])
            given = [answer for item, answer in answers.items() if item.task in offered]
            if any(x.assisted for x in (answers.values() if any_help_counts else given)):
                block.helped.add(name)
            if given or name in block.helped:
                block.begun[name] += 1


def _undone(message: Message, tasks: Tasks, whose: str | None, codebook: Codebook) -> Tasks:
    """Those of the tasks that are not done. One that asks nothing here goes along with the rest."""
    names = [name for name in message.by if whose in (None, name)]
    asking = {task for task in tasks if open_items(message, "", [task], codebook)}
    done = {
        x for x in asking if any(not open_items(message, name, [x], codebook) for name in names)
    }
    return tuple(task for task in tasks if task not in done) if asking - done else ()


def _runs(positions: range, tasks_at: Callable[[int], Tasks]) -> Iterator[tuple[range, Tasks]]:
    for tasks, group in groupby(positions, tasks_at):
        if tasks:
            run = list(group)
            yield range(run[0], run[-1] + 1), tasks


def _cut(positions: range, size: int) -> Iterator[range]:
    """Blocks of near-equal length, none shorter than `size` unless the whole is."""
    count = max(1, len(positions) // size)
    for index in range(count if positions else 0):
        yield positions[index * len(positions) // count : (index + 1) * len(positions) // count]
