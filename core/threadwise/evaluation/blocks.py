"""Gold cut into blocks, each of which lies for good in one of four folds.

A block's fold follows from its stream's id and its place in the stream, and from nothing else:
neither more gold nor another seed moves it.
"""

import hashlib
import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from threadwise.domain.excerpt import excerpt, with_context
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.stream import Message, Span, Stream
from threadwise.metrics.scores import scored_links

HELD_OUT_ONE_IN = 4
LONG_STREAM = 100  # A stream of more messages than this is split, a shorter one taken whole.
BLOCK_SIZE = 20
MOST_ITEMS: dict[str, int] = {LINKS: 20_000, SENTENCES: 30_000}
MOST_CODED_ITEMS = 20_000

# A long stream is used in excerpts, so that cost follows the gold and not the stream's length.
_EXCERPT_SIZE, _CONTEXT_BEFORE, _CONTEXT_AFTER = 1000, 200, 100


@dataclass(frozen=True, eq=False)
class Block:
    """A stretch of neighbouring messages, and which of them have gold for one task."""

    task: str
    stream: Stream  # Or an excerpt of it, which neighbouring blocks share.
    positions: tuple[int, ...]
    lot: int  # Decides the fold. The blocks of a short stream share one.
    stretch: range  # All of its messages, in `stream`.
    start: int  # Where the stretch starts in the whole stream.

    @property
    def fold(self) -> int:
        return self.lot % HELD_OUT_ONE_IN

    @property
    def held_out(self) -> bool:
        return self.fold == 0

    @property
    def messages(self) -> list[Message]:
        return [self.stream.messages[position] for position in self.positions]

    @property
    def items(self) -> int:
        return item_count(self.messages, self.task)


def gold_blocks(streams: Iterable[Stream], tasks: Sequence[str]) -> dict[str, list[Block]]:
    """The blocks of these streams' top-level answers, in one pass and bounded memory.

    Past `MOST_ITEMS`, what people reviewed comes first, and then a fixed sample of the reference.
    """
    kept: dict[str, list[tuple[bool, int, int, list[Block]]]] = {task: [] for task in tasks}
    totals, serial = dict.fromkeys(tasks, 0), count()
    for stream in streams:
        for task in tasks:
            for blocks in blocks_at(stream, task, gold_positions(stream, task)):
                reviewed = any(m.by or m.adjudicated for block in blocks for m in block.messages)
                rank = stable_hash("rank", str(blocks[0].lot))
                heapq.heappush(kept[task], (reviewed, rank, next(serial), blocks))
                totals[task] += size(blocks)
                most = MOST_ITEMS.get(task, MOST_CODED_ITEMS)
                while totals[task] - size(kept[task][0][-1]) >= most:
                    totals[task] -= size(heapq.heappop(kept[task])[-1])
    by_rank = {task: sorted(kept[task], key=lambda entry: entry[1:3]) for task in tasks}
    return {task: [block for entry in by_rank[task] for block in entry[-1]] for task in tasks}


def blocks_at(stream: Stream, task: str, positions: Iterable[int]) -> Iterator[list[Block]]:
    """The blocks of these positions, in one list for each excerpt that they share."""
    lot, length = stable_hash(stream.id), len(stream.messages)
    for _, run in groupby(positions, key=lambda n: n // _EXCERPT_SIZE):
        wanted = list(run)
        span = range(wanted[0], wanted[-1] + 1)
        near = with_context(stream, span, before=_CONTEXT_BEFORE, after=_CONTEXT_AFTER)
        parents = (parent for n in wanted for parent in stream.links.get(n, ()))
        part, moved = excerpt(stream, {0, *near, *parents})
        blocks = []
        for index, inside in groupby(wanted, key=lambda n: n // BLOCK_SIZE):
            start, last = index * BLOCK_SIZE, min((index + 1) * BLOCK_SIZE, length) - 1
            own_lot = lot + index * (length > LONG_STREAM)
            stretch = range(moved[start], moved[last] + 1)
            blocks.append(
                Block(task, part, tuple(moved[n] for n in inside), own_lot, stretch, start)
            )
        yield blocks


def size(blocks: Iterable[Block]) -> int:
    return sum(block.items for block in blocks)


def by_stream(blocks: Iterable[Block]) -> list[list[Block]]:
    """Blocks grouped by the stream or excerpt that they share."""
    groups: dict[int, list[Block]] = {}
    for block in blocks:
        groups.setdefault(id(block.stream), []).append(block)
    return list(groups.values())


def only_answers(stream: Stream, task: str, positions: Collection[int]) -> Stream:
    """The stream with the task's answers blanked everywhere but at `positions`."""
    messages = (m if n in positions else _blank(m, task) for n, m in enumerate(stream.messages))
    return replace(stream, messages=tuple(messages))


def digest(message: Message) -> str:
    """Recognises a message in another project or under another stream's name."""
    return f"{stable_hash(message.id, message.time or '', message.text):016x}"


def gold_positions(stream: Stream, task: str) -> list[int]:
    if task == LINKS:
        return list(scored_links(stream))
    return [n for n, message in enumerate(stream.messages) if _items(message, task)]


def item_count(messages: Iterable[Message], task: str) -> int:
    return sum(_items(message, task) for message in messages)


def stable_hash(*parts: str) -> int:
    text = "\0".join(parts).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


def _items(message: Message, task: str) -> int:
    if task == LINKS:
        return int(message.parents is not None)
    if task == SENTENCES:
        return sum(1 for span in message.sentences or () if span.label)
    return sum(item.task == task for item in message.codes)


def _blank(message: Message, task: str) -> Message:
    if not (_items(message, task) or message.phrases):
        return message
    if task == LINKS:
        return replace(message, parents=None)
    if task == SENTENCES:
        spans = message.sentences and tuple(Span(s.start, s.end) for s in message.sentences)
        return replace(message, sentences=spans, phrases=())
    return replace(message, codes={x: y for x, y in message.codes.items() if x.task != task})
