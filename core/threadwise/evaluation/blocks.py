"""Gold cut into blocks, each of which is for good either trained on or held out.

A block's side follows from its stream's id and its place in the stream, and from nothing else:
neither more gold nor another seed moves it.
"""

import hashlib
import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from threadwise.domain.stream import Message, Span, Stream
from threadwise.evaluation.link_scores import scored_links
from threadwise.models.prediction import Task

HELD_OUT_ONE_IN = 4
LONG_STREAM = 100  # A stream of more messages than this is split, a shorter one taken whole.
BLOCK_SIZE = 20
MOST_ITEMS: dict[Task, int] = {"links": 20_000, "sentences": 30_000}

# A long stream is used in excerpts, so that cost follows the gold and not the stream's length.
_EXCERPT_SIZE, _CONTEXT_BEFORE, _CONTEXT_AFTER = 1000, 200, 100


@dataclass(frozen=True, eq=False)
class Block:
    """Neighbouring messages that have gold for one task."""

    task: Task
    stream: Stream  # Or an excerpt of it, which neighbouring blocks share.
    positions: tuple[int, ...]
    lot: int  # Decides side and fold. The blocks of a short stream share one.

    @property
    def fold(self) -> int:
        return self.lot % HELD_OUT_ONE_IN

    @property
    def held_out(self) -> bool:
        """No model that is kept ever trains on the first fold."""
        return self.fold == 0

    @property
    def messages(self) -> list[Message]:
        return [self.stream.messages[position] for position in self.positions]

    @property
    def items(self) -> int:
        return item_count(self.messages, self.task)


def gold_blocks(streams: Iterable[Stream], tasks: Sequence[Task]) -> dict[Task, list[Block]]:
    """The blocks of these streams' top-level answers, in one pass and bounded memory.

    Past `MOST_ITEMS`, what people reviewed comes first, and then a fixed sample of the reference.
    """
    kept: dict[Task, list[tuple[bool, int, int, list[Block]]]] = {task: [] for task in tasks}
    totals, serial = dict.fromkeys(tasks, 0), count()
    for stream in streams:
        for task in tasks:
            for blocks in _excerpts(stream, task):
                reviewed = any(m.by or m.adjudicated for block in blocks for m in block.messages)
                rank = _hash("rank", str(blocks[0].lot))
                heapq.heappush(kept[task], (reviewed, rank, next(serial), blocks))
                totals[task] += size(blocks)
                while totals[task] - size(kept[task][0][-1]) >= MOST_ITEMS[task]:
                    totals[task] -= size(heapq.heappop(kept[task])[-1])
    by_rank = {task: sorted(kept[task], key=lambda entry: entry[1:3]) for task in tasks}
    return {task: [block for entry in by_rank[task] for block in entry[-1]] for task in tasks}


def size(blocks: Iterable[Block]) -> int:
    return sum(block.items for block in blocks)


def by_stream(blocks: Iterable[Block]) -> list[list[Block]]:
    """Blocks grouped by the stream or excerpt that they share."""
    groups: dict[int, list[Block]] = {}
    for block in blocks:
        groups.setdefault(id(block.stream), []).append(block)
    return list(groups.values())


def training_streams(blocks: Iterable[Block]) -> list[Stream]:
    """Streams that hold these blocks' answers, and no other answers for the same task."""
    return [
        only_answers(group[0].stream, group[0].task, {n for b in group for n in b.positions})
        for group in by_stream(blocks)
    ]


def only_answers(stream: Stream, task: Task, positions: Collection[int]) -> Stream:
    """The stream with the task's answers blanked everywhere but at `positions`."""
    messages = (m if n in positions else _blank(m, task) for n, m in enumerate(stream.messages))
    return replace(stream, messages=tuple(messages))


def digest(message: Message) -> str:
    """Recognises a message in another project or under another stream's name."""
    return f"{_hash(message.id, message.time or '', message.text):016x}"


def without_seen(blocks: Iterable[Block], seen: Collection[str]) -> list[Block]:
    """The blocks, less the messages whose digest is in `seen`."""
    cut = (
        replace(
            b, positions=tuple(n for n in b.positions if digest(b.stream.messages[n]) not in seen)
        )
        for b in blocks
    )
    return [block for block in cut if block.positions]


def gold_positions(stream: Stream, task: Task) -> list[int]:
    if task == "links":
        return list(scored_links(stream))
    return [n for n, message in enumerate(stream.messages) if _items(message, task)]


def item_count(messages: Iterable[Message], task: Task) -> int:
    return sum(_items(message, task) for message in messages)


def _items(message: Message, task: Task) -> int:
    if task == "links":
        return int(message.parents is not None)
    return sum(1 for span in message.sentences or () if span.label)


def _blank(message: Message, task: Task) -> Message:
    if task == "links":
        return message if message.parents is None else replace(message, parents=None)
    spans = message.sentences and tuple(Span(s.start, s.end) for s in message.sentences)
    return replace(message, sentences=spans, phrases=())


def _excerpts(stream: Stream, task: Task) -> Iterator[list[Block]]:
    lot, is_long = _hash(stream.id), len(stream.messages) > LONG_STREAM
    for _, run in groupby(gold_positions(stream, task), key=lambda n: n // _EXCERPT_SIZE):
        wanted = list(run)
        excerpt, moved = _excerpt(stream, wanted)
        yield [
            Block(task, excerpt, tuple(moved[n] for n in block), lot + index * is_long)
            for index, block in groupby(wanted, key=lambda n: n // BLOCK_SIZE)
        ]


def _excerpt(stream: Stream, wanted: list[int]) -> tuple[Stream, dict[int, int]]:
    """The wanted messages with their context, their parents and the first post; and new places."""
    length = len(stream.messages)
    near = range(max(wanted[0] - _CONTEXT_BEFORE, 0), min(wanted[-1] + _CONTEXT_AFTER, length))
    if len(near) == length:
        return stream, {n: n for n in wanted}
    kept = sorted({0, *near, *(parent for n in wanted for parent in stream.links.get(n, ()))})
    moved = {old: new for new, old in enumerate(kept)}
    messages = tuple(
        stream.messages[n]
        if all(parent in moved for parent in stream.links.get(n, ()))
        else _blank(stream.messages[n], "links")
        for n in kept
    )
    return replace(stream, messages=messages), moved


def _hash(*parts: str) -> int:
    text = "\0".join(parts).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
