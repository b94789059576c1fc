"""Finding the people that a text names, without taking ordinary words for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # In these scripts a name may start at any character.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[^\w\s\x00-\u2500]")
_ADDRESS = re.compile(
    r"(?<![\w.+~=-])[\w.+~=-]{1,64}(?:@|%40)(?:[\w-]+(?:[.:/]+[\w-]+)+|(?= \)))"  # Mail, IRC hosts.
    r"|(?<![\w.+-])[\w.+-]{1,64} at [\w-]+(?:\.[\w-]+)+(?=>| \(| wrote)"  # As pipermail has it.
    r"|(?P<phone>(?<![\w+])\+\d{1,3}(?:[ ()-]{0,2}\d){7,13}(?!\d))"
    r"|(?<![\w/`])(?:@|/?u/)(?P<handle>\w[\w-]+)(?![\w(/-]|\.\w)"
)
_NOT_HANDLES = {"all", "here", "channel", "everyone", "param", "return", "override", "property"}


class Mention(NamedTuple):
    start: int
    end: int
    person: str
    address: bool = False


class Names:
    """Known people, looked up by whole name, by a part of it, or by an address."""

    def __init__(self, people: Mapping[str, str]) -> None:
        """`people` gives the author, or else the one name, behind each name and address."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        self._common = ENGLISH_STOP_WORDS
        self._whole = {name.lower(): person for name, person in people.items()}
        self._bearers: dict[str, str] = {}  # By a part of their name.
        self._parts: defaultdict[str, set[str]] = defaultdict(set)  # By person.
        self._speakers: set[str] = set()
        self._latest_bearers: dict[str, str] = {}
        # By a name's first word: how far before that word it starts, and its length.
        self._shapes: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for name, person in people.items():
            words = list(_WORD.finditer(name))
            if words and not name.isdigit():
                self._shapes[words[0][0].lower()].add((words[0].start(), len(name)))
            for word in words if "@" not in name else ():
                if len(word[0]) > 2 and not word[0].isdigit():
                    self._bearers.setdefault(word[0].lower(), person)
                    self._parts[person].add(word[0].lower())

    def enter_stream(self, authors: Sequence[str]) -> None:
        """The next texts are of a stream with these authors, whose names are the likeliest."""
        self._speakers, self._latest_bearers = set(authors), {}
        for author in reversed(authors):
            self.spoke(author)

    def spoke(self, author: str) -> None:
        """Of two people with one first name, a mention means whoever spoke last."""
        self._latest_bearers |= dict.fromkeys(self._parts[author], author)

    def mentions(self, text: str) -> Iterator[Mention]:
        """In order and apart."""
        found = [*self._named(text), *self._addresses(text)]
        done = 0
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if mention.start >= done:
                done = mention.end
                yield mention

    def _addresses(self, text: str) -> Iterator[Mention]:
        for match in _ADDRESS.finditer(text):
            group = "handle" if match["handle"] else 0
            name = match[group].lower().replace(" at ", "@")
            if name not in _NOT_HANDLES:
                person = self._whole.get(name, name)
                yield Mention(*match.span(group), person, not (match["handle"] or match["phone"]))

    def _named(self, text: str) -> Iterator[Mention]:
        words = list(_WORD.finditer(text))
        inside = {at for word in words for at in range(word.start() + 1, word.end())}
        for word in words:
            key = word[0].lower()
            for lead, length in self._shapes.get(key, ()):
                start = word.start() - lead
                name = text[max(start, 0) : start + length].lower()
                if len(name) == length and name in self._whole and start + length not in inside:
                    person = self._whole[name]
                    ordinary = name.isalpha() and name == key
                    known_here = (
                        person in self._speakers and len(key) > 2 and key not in self._common
                    )
                    if not ordinary or known_here or self._used_as_name(text, word):
                        yield Mention(start, start + length, person)
            if key in self._bearers and self._used_as_name(text, word):
                yield Mention(*word.span(), self._latest_bearers.get(key, self._bearers[key]))

    def _used_as_name(self, text: str, word: re.Match[str]) -> bool:
        """Whether it addresses or thanks somebody, or has a capital as a name does."""
        before, after = (
            text[max(word.start() - 12, 0) : word.start()],
            text[word.end() : word.end() + 1],
        )
        common = word[0].lower() in self._common or len(word[0]) < 3
        if before.endswith("@") or (re.search(r"(^|\n)$", before) and after in (":", ",")):
            return not common or after != ","
        if not common and re.search(r"(?i)\b(hi|hey|hello|dear|thanks|thx),? $", before):
            return True
        mid_sentence = bool(re.search(r"[\w,] $", before)) and len(word[0]) > 1
        return not word[0][0].islower() and (mid_sentence or not common)
