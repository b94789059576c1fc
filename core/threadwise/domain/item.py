"""What is decided on, and what one source says about it."""

from typing import Any, Literal, NamedTuple

Kind = Literal[
    "parents", "sentence", "phrase", "message", "link", "card", "note", "flag", "boundaries"
]

LINKS, SENTENCES, CARDS = "links", "sentences", "cards"
_TASKS = {"parents": LINKS, "sentence": SENTENCES, "phrase": SENTENCES, "card": CARDS}


class Item(NamedTuple):
    """One question about one message.

    | Question | Item | Answer's value |
    |---|---|---|
    | Its parents | `Item("parents")` | A tuple of message ids |
    | A built-in label | `Item("sentence", 0, 12)`, or "phrase" | The label |
    | Its codes | `Item("message", scheme="act")` | A tuple of codes |
    | A sentence's codes | `Item("sentence", 0, 12, scheme="act")` | A tuple of codes |
    | A link's codes | `Item("link", parent="7", scheme="stance")` | A tuple of codes |
    | A field of its card | `Item("card", scheme="title")`, or with a sentence's offsets | Text |
    | A note, or a flag | `Item("note")`, `Item("flag")` | Text, or True |
    """

    kind: Kind
    start: int = 0
    end: int = 0
    parent: str = ""
    scheme: str = ""  # Empty for the built-in scheme.

    @property
    def is_coded(self) -> bool:
        """Whether the answer is a tuple of one of the project's own schemes' codes."""
        return bool(self.scheme) and self.kind != "card"

    @property
    def follows_sentence(self) -> bool:
        """Whether the item lasts only as long as its sentence's boundaries."""
        return self.end > 0 and self.kind != "phrase"

    @property
    def task(self) -> str:
        """`LINKS`, `SENTENCES`, `CARDS` or an own scheme's name. Notes and flags have none."""
        return self.scheme if self.is_coded else _TASKS.get(self.kind, "")


class Answer(NamedTuple):
    value: Any  # None withdraws an earlier answer. An empty tuple is an answer.
    assisted: bool = False  # A suggestion was on screen.


PARENTS, NOTE, FLAG = Item("parents"), Item("note"), Item("flag")
