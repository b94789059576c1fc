"""Coding schemes, and the changes that a study makes to one.

A code's `id` never changes, and is what the log stores. No change removes a code: it is retired, or
merged into another, so every decision still resolves and every change can be taken back.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import count
from string import ascii_lowercase
from typing import Any, Literal, Self, TypeVar, get_args

from threadwise.domain.item import Item
from threadwise.errors import InputError, NotFoundError

Unit = Literal["message", "sentence", "link"]
UNITS: tuple[Unit, ...] = get_args(Unit)

MOST_CODES, LONGEST_NAME = 500, 200
_KEYS = ascii_lowercase + "ADEORSTVWYZBCFGHIJKLMNPQUX"  # The editor has commands on the last.
# Mid tones, which stand out on white and on near-black. Neighbours differ most.
PALETTE = (
    *("#3b82d6", "#e07b1a", "#2a9d68", "#d1495b", "#8e63ce", "#17a2b0", "#c455a8", "#9a9420"),
    *("#a5683c", "#5f7a99", "#6aa832", "#e0689a", "#5d66e0", "#c99400", "#2e8580", "#e2603a"),
)


@dataclass(frozen=True)
class Code:
    name: str
    key: str = ""  # The letter that picks it in the editor. A capital is typed with Shift.
    meaning: str = ""
    _: KW_ONLY
    colour: str = ""  # As "#3b82d6". Left empty, it takes the next of the palette.
    collapses_to: str = ""  # In the built-in scheme only.
    id: str = ""  # Left empty, it is the first name.
    former_names: tuple[str, ...] = ()
    retired: bool = False  # No longer offered. Its decisions stand.
    merged_into: str = ""  # The id of the code that its decisions now count as.

    def __post_init__(self) -> None:
        check_name(self.name, "code")
        if self.key and not (len(self.key) == 1 and self.key in _KEYS):
            raise InputError(f"The key of {self.name} must be one letter, a to z.")
        if self.colour and not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise InputError(f"The colour of {self.name} must be written like #3b82d6.")
        if "\0" in self.meaning:
            raise InputError(f"The meaning of {self.name} holds a NUL character.")
        object.__setattr__(self, "id", self.id or self.name)

    @property
    def offered(self) -> bool:
        return not (self.retired or self.merged_into)


@dataclass(frozen=True)
class Scheme:
    """A named set of codes for one kind of item. Its changes each give a new scheme."""

    name: str
    codes: tuple[Code, ...]  # Retired and merged ones too.
    unit: Unit = "sentence"
    several: bool = False  # Whether an item may have more than one code.
    _: KW_ONLY
    id: str = ""
    former_names: tuple[str, ...] = ()
    retired: bool = False

    def __post_init__(self) -> None:
        check_name(self.name, "scheme")
        if self.unit not in UNITS:
            raise InputError(f"A scheme is on one of these: {', '.join(UNITS)}.")
        if len(self.codes) > MOST_CODES:
            raise InputError(f"A scheme has at most {MOST_CODES} codes, and {self.name} has more.")
        refuse_repeats((code.name for code in self.codes), "Two codes are called")
        refuse_repeats((code.id for code in self.codes), "Two codes have the id")
        refuse_repeats((code.key for code in self.offered if code.key), "Two codes have the key")
        unmerged = {code.id for code in self.codes if not code.merged_into}
        if not unmerged.issuperset(code.merged_into for code in self.codes if code.merged_into):
            raise InputError(f"A code of {self.name} is merged into one that it does not have.")
        object.__setattr__(self, "id", self.id or self.name)
        object.__setattr__(self, "codes", _coloured(self.codes))

    @property
    def title(self) -> str:
        """What pages call it."""
        return self.name

    @property
    def task(self) -> str:
        """The `Item.task` of its items."""
        return self.name

    @cached_property
    def offered(self) -> tuple[Code, ...]:
        """The codes that people can choose."""
        return tuple(code for code in self.codes if code.offered)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(code.name for code in self.offered)

    def item(self, start: int = 0, end: int = 0, parent: str = "") -> Item:
        return Item(self.unit, start, end, parent, self.name)

    def value(self, codes: Iterable[str]) -> Any:
        """The answer that gives an item these codes: today's names, once each, in its order."""
        names = dict.fromkeys(map(self.show, codes))
        return tuple(sorted(names, key=lambda name: self._order.get(name, len(self._order))))

    @cached_property
    def by_id(self) -> dict[str, Code]:
        return {code.id: code for code in self.codes}

    def find(self, name: str) -> Code | None:
        """The code with this name, else this id or former name, in whatever letter case."""
        return self._spellings.get(name) or self._spellings.get(folded(name))

    def code(self, name: str) -> Code:
        if (code := self.find(name)) is None:
            raise NotFoundError(f"{self.title} has no code {name!r}.")
        return code

    def standing(self, code: Code) -> Code:
        """The code itself, or the one that it was merged into."""
        return self.by_id[code.merged_into] if code.merged_into else code

    def show(self, name: str) -> str:
        """Today's name for what a file or a model called `name`. An unknown one stays as it is."""
        code = self.find(name)
        return self.standing(code).name if code else name

    def adding(self, code: Code, *, avoid_keys: Collection[str] = ()) -> Self:
        """With one more code, which gets a key if it has none. A retired namesake comes back."""
        if namesake := next((x for x in self.codes if folded(x.name) == folded(code.name)), None):
            if namesake.offered:
                raise InputError(f"{self.title} already has a code called {namesake.name}.")
            given = {x: getattr(code, x) for x in ("key", "meaning", "colour", "collapses_to")}
            restored = self.restoring(namesake.name)
            return restored.changing(namesake.name, **{x: y for x, y in given.items() if y})
        key = code.key or self.free_key(code.name, avoid_keys)
        id = next(x for x in _numbered(code.id) if folded(x) not in self._folded_ids)
        new = replace(code, id=id, key=key)
        return replace(self, codes=(*self.codes, new))

    def covering(self, codes: Iterable[Code], *, avoid_keys: Collection[str] = ()) -> Self:
        """With those of another scheme's codes that this one does not know. Their keys may move."""
        wider = self
        for code in codes:
            if not code.merged_into and wider.find(code.name) is None:
                key_is_taken = any(x.key == code.key for x in wider.offered)
                colour = "" if any(x.colour == code.colour for x in wider.codes) else code.colour
                new = replace(code, key="" if key_is_taken else code.key, colour=colour)
                wider = wider.adding(new, avoid_keys=avoid_keys)
        return wider

    def coloured_apart(self, others: Iterable[Code]) -> Self:
        """In the colours that `others` use least, unless somebody chose the ones that it has."""
        blank = [replace(code, colour="") for code in self.codes]
        is_chosen = self.codes != _coloured(blank)
        return self if is_chosen else replace(self, codes=_coloured(blank, others))

    def is_kin(self, other: "Scheme") -> bool:
        """Whether one may have grown out of the other. No change takes a code away."""
        ours, theirs = ({code.id for code in x.codes} for x in (self, other))
        return self.unit == other.unit and (ours <= theirs or theirs <= ours)

    def respelling(self, other: Self) -> Self:
        if other.codes == self.codes:
            return other
        return replace(other, codes=respelt(other.codes, self.codes))

    def changing(self, name: str, /, **fields: Any) -> Self:
        """With another name, key, colour or meaning for one code."""
        old = self.code(name)
        new = renamed(old, **fields)
        if (
            (other := self.find(new.name))
            and other != old
            and folded(other.name) == folded(new.name)
        ):
            raise InputError(f"{self.title} already has a code called {other.name}. Merge the two.")
        return replace(self, codes=tuple(new if code == old else code for code in self.codes))

    def merging(self, name: str, into: str) -> Self:
        """With one code's decisions counted as another's."""
        source, target = self.code(name), self.standing(self.code(into))
        if source == target:
            raise InputError("Choose two different codes to merge.")
        codes = (
            replace(code, merged_into=target.id)
            if source.id in (code.id, code.merged_into)
            else code
            for code in self.codes
        )
        return replace(self, codes=tuple(codes))

    def retiring(self, name: str) -> Self:
        return self.changing(name, retired=True)

    def restoring(self, name: str) -> Self:
        """With a retired or merged code on offer again, and its own decisions back."""
        code = self.code(name)
        key_is_taken = any(x.key == code.key and x != code for x in self.offered)
        key = self.free_key(code.name) if key_is_taken or not code.key else code.key
        return self.changing(name, retired=False, merged_into="", key=key)

    def free_key(self, name: str, avoid: Collection[str] = ()) -> str:
        """A letter of the name if one is free, and a capital only once the small ones run out."""
        taken = {code.key for code in self.offered}
        free = [x for x in (*name.lower(), *_KEYS) if x in _KEYS and x not in taken]
        return min(free, key=lambda key: (key.isupper(), key in avoid), default="")

    @cached_property
    def _spellings(self) -> dict[str, Code]:
        return spellings(self.codes)

    @cached_property
    def _folded_ids(self) -> set[str]:
        """No two may be alike, as a file's label is stored in its own letter case."""
        return {folded(code.id) for code in self.codes}

    @cached_property
    def _order(self) -> dict[str, int]:
        return {code.name: place for place, code in enumerate(self.codes)}


Named = TypeVar("Named", bound=Code | Scheme)


def folded(name: str) -> str:
    """Files say "problem" or "Problem query" too."""
    return name.strip().casefold().replace(" ", "_").replace("-", "_")


def spellings(named: Collection[Named]) -> dict[str, Named]:
    """Each code or scheme under all that it has been called. A present name beats a past one."""
    past: dict[str, Named] = {}
    for one in named:
        past |= dict.fromkeys((*one.former_names, one.id), one)
    return _folded_too(past) | _folded_too({one.name: one for one in named})


def _folded_too(named: dict[str, Named]) -> dict[str, Named]:
    return {folded(name): one for name, one in named.items()} | named


def renamed(old: Named, **fields: Any) -> Named:
    """A changed code or scheme, which remembers what it was called."""
    if fields.get("name", old.name) != old.name:
        fields["former_names"] = tuple(dict.fromkeys((*old.former_names, old.name)))
    return replace(old, **fields)


def respelt(theirs: Iterable[Named], ours: Collection[Named]) -> tuple[Named, ...]:
    """Theirs under our names where the ids are the same. The rest keep clear of our names."""
    names, taken = {one.id: one.name for one in ours}, spellings(ours)
    return tuple(replace(x, name=names.get(x.id) or unused(x.name, taken)) for x in theirs)


def unused(id: str, taken: Collection[str]) -> str:
    return next(candidate for candidate in _numbered(id) if candidate not in taken)


def _numbered(id: str) -> Iterator[str]:
    return (f"{id} ({n})" if n > 1 else id for n in count(1))


def check_name(name: str, noun: str) -> None:
    if not name.strip():
        raise InputError(f"Every {noun} needs a name.")
    if len(name) > LONGEST_NAME or "\0" in name:
        raise InputError(f"A {noun}'s name is plain text of at most {LONGEST_NAME} characters.")


def refuse_repeats(values: Iterable[str], complaint: str) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise InputError(f"{complaint} {value}.")


def _coloured(codes: Iterable[Code], others: Iterable[Code] = ()) -> tuple[Code, ...]:
    codes = tuple(codes)
    uses, elsewhere = (Counter(code.colour for code in x) for x in (codes, others))

    def coloured(code: Code) -> Code:
        colour = min(PALETTE, key=lambda colour: (uses[colour], elsewhere[colour]))
        uses[colour] += 1
        return replace(code, colour=colour)

    return tuple(code if code.colour else coloured(code) for code in codes)
