"""Telling ordinary words from names, whatever their letter case and accents."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# The lexicon has these in small letters too, but hardly anybody means the word.
_MOSTLY_NAMES = """john peter maria harry henry jack joe jane carl martin matt nick tom tommy bob
    bobby billy jenny sally molly eric alex smith lee ken ted ben sam dan mike paul anna frank"""


class _Folding(dict[int, str]):
    def __missing__(self, point: int) -> str:
        letter = unicodedata.normalize("NFD", chr(point).lower())[0]
        is_hangul = "\uac00" <= chr(point) <= "\ud7af"
        self[point] = chr(point) if is_hangul or "\u3040" <= chr(point) <= "\u30ff" else letter
        return self[point]


_FOLDING = _Folding(zip(map(ord, "øØłŁđĐı’"), "oollddi'", strict=True))


def bare(text: str) -> str:
    """In small letters without accents, and of the same length."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def is_ordinary(word: str) -> bool:
    """Whether a `bare` word is an English one, as "mark" is and "mira" is not."""
    return word in _ordinary_words()


@cache
def _ordinary_words() -> frozenset[str]:
    """From the lexicon of TextBlob's tagger, read without the second that importing it takes."""
    package = find_spec("textblob")
    lexicon = Path(str(package and package.origin)).parent / "en" / "en-lexicon.txt"
    words = (line.partition(" ")[0] for line in lexicon.read_text("utf-8").splitlines())
    return frozenset(filter(str.islower, words)) - set(_MOSTLY_NAMES.split())
