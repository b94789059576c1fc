"""Finding the people that a text names, without taking ordinary words for them."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from threadwise.domain.stream import Message
from threadwise.formats.privacy.addresses import addresses
from threadwise.formats.privacy.words import bare, is_ordinary

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # In these scripts a name may start at any character.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[^\w\s\x00-\u2500]")
LETTERS = re.compile(rf"[^\W\d_{_UNSPACED}]{{2,}}")
_CHINESE_NAME = re.compile("[\u3400-\u9fff]{3}")  # A family name, and two characters of one's own.
_ENDING = re.compile("(?:s|[аеиуыюя]|[ое][ийм]|ым)$")  # Of "Miras", and of Russian's cases.
_BURIED = re.compile(  # A word in TeamMira, or as an address spells it: Zo%C3%AB.
    r"((?<![A-Za-z])(?=[A-Za-z]{0,30}%[C-F])(?:[A-Za-z]|%[89A-F][0-9A-F]){3,90}"
    r"|(?<=[a-z])[A-ZÀ-Þ][a-zß-ÿ]{2,}|[A-ZÀ-Þ][a-zß-ÿ]{2,}(?=[A-Z]))\d*"
)
_SPOKEN_TO = re.compile(r"(?i)\b(ask(ed)?|tell|told|ping(ed)?|thank(ed)?) $")
_SPOKEN_OF = re.compile(r"['’]s\b| (said|says|wrote|thinks|asked|suggest(ed|s)|mentioned|knows)\b")
_MANY = 20  # Writers, and more where the bearer posts enough to be much spoken of.
_NUMBER = re.compile(r"\d+")
_GREETING = re.compile(
    r"(?i)\b(hi|hey|hello|dear|thanks|thx|thank you|regards|cheers|cc|mrs?|ms|dr)[,.:]?\s+$"
)
_ASIDE = re.compile(
    r"(?i)(\b(ok|okay|yes|no|sorry|sure|ask|tell)|,) $"
)  # Before "mark," or "mark!"
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})
_DAYS_AND_MONTHS = {
    *calendar.day_name,
    *calendar.day_abbr,
    *calendar.month_name,
    *calendar.month_abbr,
}


class Mention(NamedTuple):
    start: int
    end: int
    person: str
    address: bool = False


def parts_of(name: str) -> set[str]:
    """What else people write for a name: "mira", "holt", "miraholt", "mholt", or its mailbox."""
    parts = set()
    for spelling in {bare(name), bare(name.lower().translate(_SPELT_OUT))}:
        words = LETTERS.findall(
            spelling.lstrip("@").replace(":", "@").partition("@")[0].replace("'", "")
        )
        parts |= set(re.findall(r"'(\w{3,})", spelling))  # Of O'Neil.
        if "@" in name[1:]:  # Of "print-help@", the parts name nobody.
            words = [word for word in words if not is_ordinary(word)]
        elif len(words) > 1:
            first = words[0]
            joined = [
                x for last in words[1:4] for x in (first + last, first[0] + last, first + last[0])
            ]
            words += [word for word in joined if not is_ordinary(word) and len(word) > 4]
        parts |= {word for word in words if len(word) > 2 or name.istitle()}
    return parts


class Names:
    """Known people, looked up by whole name, by a part of it, or by an address."""

    def __init__(self, people: Mapping[str, str]) -> None:
        """`people` gives the author, or else the one name, behind each name and address."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        self._common = ENGLISH_STOP_WORDS
        given = {x[1:]: person for x, person in people.items() if _CHINESE_NAME.fullmatch(x)}
        people = given | dict(people)
        self._whole = {bare(name): person for name, person in people.items()}
        self._bearers: dict[str, str] = {}  # By a part of their name.
        self._parts: defaultdict[str, set[str]] = defaultdict(set)  # By person.
        self._personal: set[str] = set()  # Parts of real names and mailboxes, not of nicknames.
        self._speakers: set[str] = set()
        self.everyday: set[str] = (
            set()
        )  # Nicknames that name somebody only where they address them.
        self._latest_bearers: dict[str, str] = {}
        # By a name's first word: how far before that word it starts, and its length.
        self._shapes: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for name, person in people.items():
            if (first := _WORD.search(name)) and not name.isdigit():
                self._shapes[bare(first[0])].add((first.start(), len(name)))
            is_personal = " " in name or "@" in name or name.istitle()
            # The parts of a nickname such as "xorg_help" are what its bearer talks about.
            parts = parts_of(name) if is_personal or not re.search(r"[\d_]", name) else set()
            for part in parts:
                self._bearers.setdefault(part, person)
            self._parts[person] |= parts
            self._personal |= parts if is_personal else set()

    @property
    def personal_parts(self) -> dict[str, str]:
        """The parts of real names and mailboxes, with their bearers."""
        return {part: self._bearers[part] for part in self._personal}

    def learn_everyday(self, messages: Iterable[Message], certain: Iterable[str]) -> None:
        """Find nicknames such as "ubuntu", which many write in small letters amid their words.

        Full names, addresses and the `certain` names are never taken for such words.
        """
        full = (name for name in self._whole if " " in name or "@" in name)
        nicks = {*self._whole, *self._bearers} - {
            x for n in (*full, *certain) for x in parts_of(n.title())
        }
        users: defaultdict[str, set[str | None]] = defaultdict(set)
        posts: Counter[str] = Counter()
        for message in messages:
            posts[bare(message.author or "")] += 1
            for word in nicks.intersection(LETTERS.findall(message.text)[1:]):
                users[word].add(message.author)
        self.everyday = {x for x, who in users.items() if len(who) >= _MANY + posts[x] // 4}
        self._personal -= self.everyday

    def has_plain_part(self, id: str) -> bool:
        """Whether an id holds a name that is no ordinary word. It is the same in every stream."""
        words = re.findall(r"(?<![^\W_])[^\W\d_]{3,}(?![^\W_])", bare(id))
        return any(word in self._personal and not is_ordinary(word) for word in words)

    def enter_stream(self, authors: Sequence[str]) -> None:
        """The next texts are of a stream with these authors, whose names are the likeliest."""
        self._speakers, self._latest_bearers = set(authors), {}
        for author in reversed(authors):
            self.spoke(author)

    def spoke(self, author: str) -> None:
        """Of two people with one first name, a mention means whoever spoke last."""
        self._latest_bearers |= dict.fromkeys(self._parts[author], author)

    def is_spoken_of(self, label: str) -> bool:
        """Whether a label such as "ask-mark" holds any part of a name, ordinary word or not."""
        words = set(LETTERS.findall(bare(label))) - self._common
        return bool(self.mentions(label)) or any(
            word in self._latest_bearers and word in self._personal for word in words
        )

    def mentions(self, text: str) -> list[Mention]:
        """In order and apart."""
        found = [*self._whole_names(text), *self._parts_of_names(text), *self._buried_parts(text)]
        for start, end, name, is_mail in addresses(text):
            person = self._whole.get(bare(name)) or self._whole.get(bare(name).replace("-", " "))
            found.append(Mention(start, end, person or self._bearers.get(name, name), is_mail))
        kept: list[Mention] = []
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            gap = mention.start - kept[-1].end if kept else 2
            joins = gap == 1 and text[kept[-1].end] in " ._-" and kept[-1].person == mention.person
            if joins and not (mention.address or kept[-1].address):  # A first and a last name.
                kept[-1] = kept[-1]._replace(end=mention.end)
            elif gap >= 0:
                kept.append(mention)
        return kept

    def _whole_names(self, text: str) -> Iterator[Mention]:
        plain = bare(text)
        for word in _WORD.finditer(plain):
            for lead, length in self._shapes.get(word[0], ()):
                start = word.start() - lead
                name = plain[max(start, 0) : (end := start + length)]
                cuts_a_word = (last := _WORD.match(plain, end - 1, end + 1)) and last.end() > end
                if len(name) == length and name in self._whole and not cuts_a_word:
                    person = self._whole[name]
                    is_one_word = name.isalpha() and name == word[0]
                    known_here = (
                        person in self._speakers and len(name) > 2 and name not in self._common
                    )
                    known_here &= name not in self.everyday
                    if not is_one_word or known_here or self._used_as_name(text, *word.span()):
                        yield Mention(start, end, person)

    def _parts_of_names(self, text: str) -> Iterator[Mention]:
        for word in LETTERS.finditer(bare(text)):
            if (part := word[0]) in self._bearers or (part := self._uninflected(part)):
                is_plain = part in self._personal and len(part) > 2 and not is_ordinary(part)
                if is_plain or self._used_as_name(text, *word.span()):
                    number = _NUMBER.match(
                        text, word.end()
                    )  # Left there, it would alter a pseudonym.
                    person = self._latest_bearers.get(part, self._bearers[part])
                    yield Mention(word.start(), (number or word).end(), person)

    def _buried_parts(self, text: str) -> Iterator[Mention]:
        for word in _BURIED.finditer(text):
            if (part := bare(unquote(word[1]))) in self._personal and not is_ordinary(part):
                yield Mention(*word.span(), self._latest_bearers.get(part, self._bearers[part]))

    def _uninflected(self, word: str) -> str:
        """The part of a real name that this is a form of, if any."""
        stem = _ENDING.sub("", word)
        forms = (stem, stem + "а", stem + "я") if 2 < len(stem) < len(word) else ()
        part = next((form for form in forms if form in self._personal), "")
        return "" if not part or is_ordinary(part) or is_ordinary(word) else part

    def _used_as_name(self, text: str, start: int, end: int) -> bool:
        """Whether it addresses or thanks somebody, or has a capital as a name does."""
        before, after = text[max(start - 12, 0) : start], text[end : end + 1]
        common = text[start:end].lower() in self._common or end - start < 3
        if before.endswith("@") or (re.search(r"(^|\n)$", before) and after in (":", ",")):
            return not common or after != ","
        ends_clause = after in ("", "\n", ",", ".", "!", "?")
        if _GREETING.search(before) and (ends_clause or not common):
            return True
        if (word := text[start:end].lower()) in self.everyday and not is_ordinary(word):
            return False
        if _ASIDE.search(before) and ends_clause and not common:
            return True
        if word not in self._common and (_SPOKEN_TO.search(before) or _SPOKEN_OF.match(text, end)):
            return not before.lower().endswith(("the ", " a "))
        mid_sentence = bool(re.search(r"[\w,] $", before)) and end - start > 1
        return not text[start].islower() and (mid_sentence or not common)


def likely_names(text: str) -> Iterator[str]:
    """Words that look like a name: capitalised and not English, or whoever is greeted."""
    for word in LETTERS.finditer(text):
        start, end = word.span()
        if word[0].istitle() and word[0] not in _DAYS_AND_MONTHS and end - start > 2:
            in_code = re.search(r"[\w./\\]$", text[max(start - 1, 0) : start]) or re.match(
                r"[\w(]|\.\w|'t", text[end : end + 2]
            )
            greeted = (
                _GREETING.search(text[max(start - 12, 0) : start])
                and text[end : end + 1] in ",.!\n"
            )
            if not in_code and (greeted or not is_ordinary(bare(word[0]))):
                yield word[0]
