"""Sentences as tokens, with people's names and rare words masked."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from threadwise.sentences.discussions import Discussion

WRITERS_NEEDED = 3  # A word is kept once this many people have written it in lower case.
NAMESAKE_WRITERS_NEEDED = 12  # The same for a word that is also in someone's name, like "will".
TEXT_LIMIT = 600  # The start of a long log or listing says what it is.

TOKEN = re.compile(
    r"https?://\S+|www\.\S+|@\w+|\w+(?:[-'./:@\\]+\w+)*|```|\.\.+|[:;]-?[)(DP](?!\w)|[^\w\s]"
)
PLAIN = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)?")
NAME_PART = re.compile(r"[^\W\d_]{2,}")
ADDRESS = re.compile(r"(@\w+|\S{1,40}(?=[:,]\s))[:,]?\s+(?=\S)")
PERSON, TERM = "<person>", "<term>"


def tokens_of(text: str) -> list[str]:
    return TOKEN.findall(text[:TEXT_LIMIT].replace("’", "'"))


def unaddressed(text: str, names: Container[str]) -> str:
    """A sentence without its opening "ann:". Left in, it would pass for a greeting."""
    address = ADDRESS.match(text)
    is_name = address and (text[0] == "@" or address[1].lower() in names)
    return text[address.end() :] if address and is_name else text


def names_in(discussion: Discussion) -> set[str]:
    """The handles of those who take part, and the words in them, in lower case."""
    authors = {message.author.lower() for message in discussion.messages if message.author}
    return authors.union(*map(NAME_PART.findall, authors))


def common_words(discussions: Sequence[Discussion]) -> frozenset[str]:
    """The words that a model may hold. Names stay out: they are capitalised, rare or a handle."""
    writers: dict[str, set[object]] = defaultdict(set)
    everyone: set[str] = set()
    for discussion in discussions:
        names = names_in(discussion)
        everyone |= names
        for (n, _), text in zip(discussion.sentences, discussion.texts, strict=True):
            writer = discussion.messages[n].author or (
                discussion.stream.id,
                discussion.positions[n],
            )
            for token in set(tokens_of(unaddressed(text, names))) - names:
                writers[token].add(writer)
    return frozenset(
        word
        for word, people in writers.items()
        if len(people) >= (NAMESAKE_WRITERS_NEEDED if word in everyone else WRITERS_NEEDED)
        and word == word.lower()
        and shape(word) in ("<word>", word)
    )


def masked(tokens: Iterable[str], common: Container[str], names: set[str]) -> list[str]:
    """Each token in lower case if it is a common word, or else its shape."""
    return [
        lower if (lower := token.lower()) in common else PERSON if lower in names else shape(token)
        for token in tokens
    ]


@lru_cache(maxsize=1 << 16)
def shape(token: str) -> str:
    if PLAIN.fullmatch(token):
        if token[1:] == token[1:].lower():
            return "<Word>" if token[0].isupper() else "<word>"
        return "<WORD>" if token.isupper() else TERM
    if token.startswith(("http", "www.")):
        return "<link>"
    if "@" in token[:-1]:
        return PERSON
    if token[0].isdigit():
        return "<number>"
    if token[0].isalpha() or token[0] == "_":
        return "<path>" if "/" in token or "\\" in token else TERM
    return token[:3]


def frequent(rows: Iterable[Iterable[str]], least: int) -> list[str]:
    """The features that are in at least `least` rows, in a fixed order."""
    counts = Counter(feature for row in rows for feature in set(row))
    return sorted(feature for feature, count in counts.items() if count >= least)


def incidence(
    rows: Iterable[Iterable[Any]], index: Mapping[Any, int], width: int | None = None
) -> csr_array:
    """Ones where a row holds a feature of the index. Prediction does without scikit-learn."""
    found = [sorted({index[key] for key in row if key in index}) for row in rows]
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(found), np.int32)
    shape = (len(found), len(index) if width is None else width)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape)


def numbered(keys: Iterable[Any]) -> dict[Any, int]:
    return {key: n for n, key in enumerate(dict.fromkeys(keys))}
