"""The built-in scheme: sentence labels that each collapse to problem, resolution or ignore."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property

from threadwise.domain.item import SENTENCES, Item
from threadwise.domain.scheme import Code, Scheme, spellings
from threadwise.errors import InputError

PROBLEM, RESOLUTION, IGNORE = COLLAPSED = ("PROBLEM", "RESOLUTION", "IGNORE")
OWN_SET = "custom"
_COLOURS = {PROBLEM: "#d1495b", RESOLUTION: "#2a9d68", IGNORE: "#8a8f98"}


@dataclass(frozen=True)
class LabelSet(Scheme):
    """The labels that a project offers: `THREE`, `RICH` or its own.

    Decisions are stored as they were made and translated by `show`, so switching sets loses none.
    """

    _: KW_ONLY
    # The project's own labels while it uses `THREE` or `RICH`, which they then collapse into.
    aside: tuple[Code, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.offered) < 2:
            raise InputError("A label set needs at least two labels.")
        for label in (*self.codes, *self.aside):
            if label.collapses_to not in COLLAPSED:
                raise InputError(f"{label.name} must collapse to one of {', '.join(COLLAPSED)}.")

    @property
    def title(self) -> str:
        return "Sentence labels"

    @property
    def task(self) -> str:
        return SENTENCES

    @property
    def is_own(self) -> bool:
        return self.name not in PRESETS

    def item(self, start: int = 0, end: int = 0, parent: str = "") -> Item:
        return Item("sentence", start, end)

    def value(self, codes: Iterable[str]) -> str:
        [label] = codes
        return self.show(label)

    def collapse(self, label: str) -> str:
        """One of the three labels. A label from no known set counts as IGNORE."""
        code = self.find(label)
        return self.standing(code).collapses_to if code else IGNORE

    def show(self, label: str) -> str:
        """The label of this set that stands for `label`: itself, else the first of its kind."""
        if (code := self.find(label)) is None:
            return label
        code = self.standing(code)
        if code.id in self._ids:
            return self.by_id[code.id].name
        if code.collapses_to in self.names:
            return code.collapses_to
        return next(
            (x.name for x in self.offered if x.collapses_to == code.collapses_to), code.name
        )

    def switched(self, name: str) -> "LabelSet":
        """The set called "three", "rich" or "custom". Own labels are kept for coming back to."""
        own = self.codes if self.is_own else self.aside
        if name in PRESETS:
            return replace(PRESETS[name], aside=own)
        if name != OWN_SET:
            raise InputError(f"Choose one of these label sets: {', '.join(PRESETS)}, {OWN_SET}.")
        return LabelSet(OWN_SET, own or self.codes)

    @cached_property
    def by_id(self) -> dict[str, Code]:
        """The labels of the other sets too, as decisions may hold any of them."""
        return {x.id: x for x in (*RICH.codes, *THREE.codes, *self.aside, *self.codes)}

    @cached_property
    def _ids(self) -> set[str]:
        return {code.id for code in self.codes}

    @cached_property
    def _spellings(self) -> dict[str, Code]:
        return spellings((*RICH.codes, *THREE.codes, *self.aside)) | spellings(self.codes)


def _label(name: str, key: str, kind: str, meaning: str) -> Code:
    return Code(name, key, meaning, collapses_to=kind, colour=_COLOURS[kind])


THREE = LabelSet(
    "three",
    (
        _label(PROBLEM, "p", PROBLEM, "Says what went wrong or what the asker needs."),
        _label(RESOLUTION, "r", RESOLUTION, "Belongs to the fix that worked or still stands."),
        _label(IGNORE, "i", IGNORE, "Would not go on a card that gives problem and fix."),
    ),
)

RICH = LabelSet(
    "rich",
    (
        _label(PROBLEM, "p", PROBLEM, "States the fault or the asker's goal."),
        _label("PROBLEM_QUERY", "q", PROBLEM, "Asks something specific about it."),
        _label("PROBLEM_RELATED_INFO", "r", PROBLEM, "Gives versions, code, errors or attempts."),
        _label("PROBLEM_FOLLOWUP", "f", PROBLEM, "Tells how things stand after trying advice."),
        _label("RESOLUTION_STEP", "s", RESOLUTION, "Is part of a fix that worked or stands."),
        _label("RESOLUTION_SUGGESTION", "u", IGNORE, "Offers a fix that later turns out wrong."),
        _label("RESOLUTION_START", "b", IGNORE, "Only announces the steps that follow."),
        _label("CONFIRMATION", "k", IGNORE, "Reports success and leaves out the method."),
        _label("CLARIFICATION_REQUEST", "c", IGNORE, "Wants more detail from the asker."),
        _label("SIMILAR_PROBLEM", "m", IGNORE, "Describes a trouble of someone else's."),
        _label("PROBLEM_END", "e", IGNORE, "Only appeals for help."),
        _label("GREETING", "g", IGNORE, "Greets, thanks or signs off."),
        _label("MESSAGE_AUTHOR", "a", IGNORE, "Names the writer."),
        _label(IGNORE, "i", IGNORE, "Fits no other label."),
    ),
)

PRESETS = {labels.name: labels for labels in (THREE, RICH)}
