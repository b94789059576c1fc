"""Text to search terms. Cards, queries and highlights all go through here, so they agree."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase

import Stemmer

# Thai, kana, Han and Hangul do not mark where a word ends: they are indexed by ones and twos.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(
    rf"[{_UNSPACED}]{{1,200}}"
    r"|\d{1,8}(?:\.\d{1,8}){1,4}"  # 2.53.1
    r"|[A-Za-z]{1,2}-[A-Za-z]{2,20}\b"  # Wi-Fi and e-mail, which others write as one word.
    r"|[cCfF](?:\+\+|#)"
    rf"|[^\W{_UNSPACED}]{{1,80}}"
)
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_HASH = re.compile(r"[a-z]*[0-9a-f]{10,}")  # Or a pseudonym. Its digits are no error numbers.
_PLURAL_ACRONYM = re.compile(r"[b-df-hj-np-tv-z]{3,}s")  # Such as PDFs, which the stemmer leaves.
_NOT_IN_A_TERM = re.compile(r"[^\w.+#]")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a am an and any are as at be been but by can could did do does for from had has have how
        i if in into is it its m me my of on or our s should so t that the their them then there
        these they this to was we were what when which why will with would you your""",
    )
)
# These help a little to rank, but marking them would only clutter a card.
_UNMARKED = frozenset({"no", "not", "don", "doesn", "isn", "cannot", "get", "after", "onli", "all"})


def terms(text: str) -> list[str]:
    """The text's stemmed words in order, with the parts of identifiers such as `getFileStatus`."""
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


def marked(text: str, wanted: Collection[str]) -> list[tuple[str, bool]]:
    """The whole text in pieces, each with whether it is a match for one of the wanted terms."""
    matches = [False] * len(text)
    for word in _WORD.finditer(text if wanted else ""):
        for start, end, term in _located_terms(word[0]):
            if term in wanted and term not in _UNMARKED:
                matches[word.start() + start : word.start() + end] = [True] * (end - start)
    runs = groupby(zip(text, matches, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), match) for match, run in runs]


def near_misses(word: str) -> dict[str, str]:
    """The spellings one slip of the finger from a word, by their terms. A real word has none."""
    if word in _english_words():
        return {}
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    spellings = [left + right[1::-1] + right[2:] for left, right in cuts]
    spellings += [left + right[1:] for left, right in cuts]
    spellings += [
        left + letter + right[skipped:]
        for left, right in cuts[1:]
        for letter in ascii_lowercase
        for skipped in (0, 1)
    ]
    stems = Stemmer.Stemmer("english", 0).stemWords(spellings)
    return dict(reversed(list(zip(stems, spellings, strict=True))))


@cache
def _english_words() -> frozenset[str]:
    """TextBlob's spelling list, read as a file, since importing TextBlob takes a second."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-spelling.txt")))
    return frozenset(re.findall("^[a-z]+", path.read_text("utf-8"), re.MULTILINE))


@lru_cache(maxsize=2**15)
def _terms_of(word: str) -> tuple[str, ...]:
    return tuple(term for _, _, term in _located_terms(word))


def _located_terms(word: str) -> list[tuple[int, int, str]]:
    size = len(word)
    if _UNSPACED_RUN.match(word):
        spans = [(at, at + width) for at in range(size) for width in (1, 2) if at + width <= size]
        return [(start, end, word[start:end]) for start, end in spans]
    spans = [(0, size)]
    if word.isascii() and not word[0].isdigit() and not _HASH.fullmatch(word):
        spans += [part.span() for part in _IDENTIFIER_PART.finditer(word) if part[0] != word]
    return [(start, end, term) for start, end in spans if (term := _stem(word[start:end]))]


@lru_cache(maxsize=2**15)
def _stem(word: str) -> str:
    """The word without case, accents or ending; empty for a word that tells nothing."""
    plain = _NOT_IN_A_TERM.sub("", unicodedata.normalize("NFKD", word).casefold())
    if _PLURAL_ACRONYM.fullmatch(plain):
        return plain[:-1]
    # A stemmer cannot be shared between threads, and costs next to nothing to make.
    return "" if plain in _STOP_WORDS else Stemmer.Stemmer("english", 0).stemWord(plain)
