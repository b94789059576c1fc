"""Texts as arrays: their tokens, what a model knows of words, and what texts share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csc_array, csr_array

from threadwise.links.wang import TERM
from threadwise.text import regions

LONGEST_TEXT = 20_000
TOKEN = re.compile(rf"{TERM.pattern}|\S")
QUOTE_MARK = re.compile(r"\|>|[>|:]|\w{1,4}>")
QUOTED_LINE = re.compile(rf"^((?:[ \t]*(?:{QUOTE_MARK.pattern}))*)(.*)", re.MULTILINE)
RECENT = 300  # Messages in which words are counted and matched.
MOST_MATCHES = 10  # A word is matched with only its latest uses, which keeps time linear.
STEM = 5
BUCKETS = 2**16
CUES = (
    "an opening",
    "a follow-up to one's own message",
    "a reply to the message just before",
    "a late reply",
    "a reply to an opening",
    "a reply to a question",
    "a reply to an answer",
    "a reply to a short message",
    "something that others answer",
    "something that its author adds to",
    "something that is answered at once",
    "something with several replies",
)


class TextParts(NamedTuple):
    """A text in lower case, without its signature."""

    own: str
    quoted: str = ""
    requoted: str = ""  # What the quoted message had itself quoted.


def parts_of(text: str) -> TextParts:
    text = text[:LONGEST_TEXT]
    if not (found := regions(text)):
        return TextParts(text.lower())
    own, quoted, requoted, end = list[str](), list[str](), list[str](), 0
    for region in found:
        if region.kind != "code":
            own.append(text[end : region.start])
            end = region.end
        if region.kind == "quote":
            for marks, line in QUOTED_LINE.findall(text[region.start : region.end]):
                (requoted if len(QUOTE_MARK.findall(marks)) > 1 else quoted).append(line)
    if not end:
        return TextParts(text.lower())
    return TextParts(
        *("\n".join(p).strip().lower() for p in ([*own, text[end:]], quoted, requoted))
    )


def hashes(words: Sequence[str]) -> np.ndarray:
    """Models know words only by these numbers."""
    return np.array([crc32(word.encode("utf-8", "replace")) for word in words], dtype=np.int64)


class Tokens:
    """The tokens of many texts, end to end: `types[kinds[n]]` is a token of text `rows[n]`."""

    def __init__(self, texts: Sequence[str], pattern: re.Pattern[str] = TOKEN) -> None:
        # Most of what stands between spaces recurs, so the pattern reads each such piece once.
        pieces, piece_at, pieces_of_text = _numbered(map(str.split, texts))
        self.types, kinds, tokens_of_piece = _numbered(map(pattern.findall, pieces))
        taken = np.diff(tokens_of_piece)[piece_at]
        self.kinds = kinds[_ranges(tokens_of_piece[piece_at + 1], taken)]
        self.size = len(texts)
        self.lengths = np.diff(np.append(0, taken.cumsum())[pieces_of_text])
        self.rows = np.repeat(np.arange(self.size), self.lengths)
        self.places = np.arange(len(self.rows)) - (self.lengths.cumsum() - self.lengths)[self.rows]
        self.hashes = hashes(self.types)  # Of the types.
        self.is_word = np.array([t.isalnum() or len(t) > 1 for t in self.types], bool)[self.kinds]

    def among(self, words: str) -> np.ndarray:
        """Which tokens are one of these space-separated words."""
        return np.isin(self.hashes, hashes(words.split()), kind="sort")[self.kinds]

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each text's sum of a value per token."""
        return np.bincount(self.rows, values, self.size)


def _numbered(lists: Iterable[list[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct strings, every string's number among them, and the lists' bounds in those."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    strings, bounds = list[str](), [0]
    for found in lists:
        strings += found
        bounds.append(len(strings))
    numbered = np.fromiter(map(numbers.__getitem__, strings), np.int64, len(strings))
    return list(numbers), numbered, np.array(bounds)


def _ranges(stops: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these lengths that end at `stops`, end to end."""
    return np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum())


@dataclass(frozen=True)
class Lexicon:
    """What a model has learnt about common words. It holds their hashes, never the words.

    `rarity` and `topics` have one more row than `words`, which stands for all the others.
    """

    words: np.ndarray  # Sorted hashes.
    rarity: np.ndarray  # Inverse document frequency.
    topics: np.ndarray  # Words that are used together have similar rows.
    cues: np.ndarray  # How much each bucket of words and word pairs sounds like each of CUES.

    @cached_property
    def common(self) -> frozenset[int]:
        return frozenset(self.words.tolist())

    def numbers(self, tokens: Tokens) -> np.ndarray:
        """Each token's row in the arrays."""
        found = np.searchsorted(self.words, tokens.hashes)
        is_known = np.append(self.words, -1)[found] == tokens.hashes
        return np.where(is_known, found, len(self.words))[tokens.kinds]


def phrasing(tokens: Tokens, numbers: np.ndarray) -> csr_array:
    """Each text's words, word pairs, and opening and closing words, hashed into buckets."""
    before = np.where(tokens.places == 0, -1, np.roll(numbers, 1))
    lengths = tokens.lengths[tokens.rows]
    is_last = tokens.places == lengths - 1
    place = np.where(is_last, 5, np.minimum(tokens.places, 4))
    keys = np.column_stack([numbers, (before + 8) << 20 | numbers, (place + 1) << 20 | numbers])
    buckets = (keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)).astype(
        np.int32
    )
    weights = np.repeat(lengths[:, None] ** -0.5, 3, axis=1).astype(np.float32)
    weights[:, 2] = np.where(place == 4, 0, 0.5)
    starts = np.append(0, 3 * tokens.lengths.cumsum()).astype(np.int32)
    return csr_array((weights.ravel(), buckets.ravel(), starts), shape=(tokens.size, BUCKETS))


def topic_vectors(tokens: Tokens, numbers: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Each text's topic, as a unit vector or zero."""
    bags = csr_array(
        (lexicon.rarity[numbers], numbers, np.append(0, tokens.lengths.cumsum())),
        shape=(tokens.size, len(lexicon.rarity)),
    )
    return unit_rows(bags @ lexicon.topics)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


class Overlap(NamedTuple):
    """`shared[child, parent]`, and the most that each message could share in either role."""

    shared: csr_array
    as_child: np.ndarray
    as_parent: np.ndarray


def cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`matrix[rows, columns]` as a dense array, with broadcasting. It is stored by column."""
    shape = np.broadcast_shapes(rows.shape, columns.shape)
    if not matrix.nnz:
        return np.zeros(shape, np.float32, order="F")
    rows, columns = (np.broadcast_to(a.astype(np.int32), shape).ravel() for a in (rows, columns))
    return np.asfortranarray(matrix[rows, columns].reshape(shape))


class Matches:
    """Pairs each child code, key * size + row, with the latest uses of its key among `parents`.

    Both are sorted. A row looks no further back than its floor.
    """

    def __init__(self, children: np.ndarray, parents: np.ndarray, floors: np.ndarray) -> None:
        self.size = len(floors)
        self.rows = (children % self.size).astype(np.int32)
        stop, self.uses = _window(children, parents, floors)
        taken = np.minimum(self.uses, MOST_MATCHES)
        starts = np.append(0, taken.cumsum()).astype(np.int32)
        columns = (parents % self.size).astype(np.int32)[_ranges(stop, taken)]
        pairs = np.ones(len(columns), bool), columns, starts
        self.by_parent = csr_array(pairs, shape=(len(children), self.size)).tocsc()

    def summed(self, weights: np.ndarray) -> csr_array:
        """For each child row and parent row, the total weight of the child codes that match."""
        codes, starts = self.by_parent.indices, self.by_parent.indptr
        pairs = weights.astype(np.float32).take(codes), self.rows.take(codes), starts
        # Turning columns into rows leaves each row in order, which saves a far dearer sort.
        shared = csc_array(pairs, shape=(self.size, self.size)).tocsr()
        shared.sum_duplicates()
        return shared


def word_overlaps(tokens: Tokens, rarity: np.ndarray, roots: np.ndarray) -> dict[str, Overlap]:
    """Shared words, weighted by their general `rarity` and by how rare they are lately.

    The latter needs no statistics of the whole stream, and works in any language.
    """
    size, words = tokens.size, tokens.is_word
    floors = np.maximum(roots, np.arange(size) - RECENT)
    stems = hashes([word[:STEM] for word in tokens.types])
    kinds, rows_of_words, rarity = tokens.kinds[words], tokens.rows[words], rarity[words]
    overlaps = {}
    for name, keys in (("words", tokens.hashes), ("stems", stems)):
        codes, first = _first_uses(keys[kinds], rows_of_words, size)
        matches = Matches(codes, codes, floors)
        rows, uses = matches.rows, matches.uses
        lately = np.log((rows - floors[rows] + 2) / (uses + 1))
        weights = {name: lately * rarity[first] / 10}
        if name == "words":
            weights["rare words"] = 1 / np.maximum(uses, 1)
        for label, weight in weights.items():
            total = np.bincount(rows, weight, size).astype(np.float32)
            overlaps[label] = Overlap(matches.summed(weight), total, total)
    return overlaps


def quote_overlaps(
    own: Tokens, quoted: Tokens, requoted: Tokens, roots: np.ndarray
) -> dict[str, Overlap]:
    """Shared runs of three words, by where the child has them and where the parent does."""
    size = own.size
    said, quotes, requotes = map(_runs, (own, quoted, requoted))
    everything = distinct(np.concatenate([said, quotes, requotes]))
    fresh = said[_window(said, everything, roots)[1] == 0]  # Said here for the first time.
    overlaps = {}
    for name, children, parents in (
        ("quote", quotes, fresh),
        ("echo", said, fresh),
        ("quote within a quote", requotes, fresh),
        ("its quotes requoted", requotes, quotes),
        ("same quote", quotes, quotes),
    ):
        shared = Matches(children, parents, roots).summed(np.ones(len(children)))
        totals = (
            np.bincount(c % size, minlength=size).astype(np.float32) for c in (children, parents)
        )
        overlaps[name] = Overlap(shared, *totals)
    return overlaps


def strongest(matrix: csr_array, count: int, beyond: int) -> np.ndarray:
    """Each row's `count` heaviest columns more than `beyond` before it, padded with -1."""
    entries = matrix.tocoo()
    far = entries.row - entries.col > beyond
    rows, columns, weights = entries.row[far], entries.col[far], entries.data[far]
    best = np.full((matrix.shape[0], count), -1)
    for rank in range(count):
        heaviest = np.zeros(len(best), weights.dtype)
        np.maximum.at(heaviest, rows, weights)
        tied = np.flatnonzero(weights == heaviest.take(rows))
        first = tied[np.diff(rows[tied], prepend=-1) > 0]
        best[rows[first], rank], weights[first] = columns[first], -1
    return best


def _first_uses(keys: np.ndarray, rows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted codes, key * size + row, and where each first occurs. `rows` must be in order."""
    # Sorting keys with their places attached is several times faster than a stable argsort.
    ordered = np.sort(keys << 31 | np.arange(len(keys)))
    places = ordered & (2**31 - 1)
    codes = (ordered >> 31) * size + rows[places]
    is_first = np.diff(codes, prepend=-1) != 0
    return codes[is_first], places[is_first]


def _runs(tokens: Tokens) -> np.ndarray:
    """Sorted codes, key * size + row, of each text's runs of three words."""
    words, rows = tokens.hashes[tokens.kinds[tokens.is_word]], tokens.rows[tokens.is_word]
    keys = (words[:-2] * 1_000_003 + words[1:-1] * 10_007 + words[2:]) % 2**40
    return distinct((keys * tokens.size + rows[2:])[rows[:-2] == rows[2:]])


def distinct(codes: np.ndarray) -> np.ndarray:
    """Sorted and without repeats. None may be negative."""
    codes = np.sort(codes)  # Several times faster than np.unique, which hashes.
    return codes[np.diff(codes, prepend=-1) != 0]


def _window(
    children: np.ndarray, parents: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Where each child code's earlier uses end in `parents`, and how many there are."""
    rows = children % len(floors)
    stop = np.searchsorted(parents, children)
    return stop, stop - np.searchsorted(parents, children - rows + floors[rows])
