"""Label sets, and how each collapses to problem, resolution and ignore."""

from dataclasses import dataclass
from functools import cached_property

from threadwise.errors import InputError

PROBLEM, RESOLUTION, IGNORE = COLLAPSED = ("PROBLEM", "RESOLUTION", "IGNORE")


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    key: str  # The letter that picks it in the editor.
    collapses_to: str
    meaning: str = ""


@dataclass(frozen=True)
class LabelSet:
    """The labels that a project offers.

    Decisions are stored as they were made and translated by `show`, so switching sets loses none.
    """

    name: str
    labels: tuple[Label, ...]

    def __post_init__(self) -> None:
        if len(self.labels) < 2:
            raise InputError("A label set needs at least two labels.")
        for label in self.labels:
            if not label.name.strip():
                raise InputError("Every label needs a name.")
            if not (len(label.key) == 1 and "a" <= label.key <= "z"):
                raise InputError(f"The key of {label.name} must be one letter, a to z.")
            if label.collapses_to not in COLLAPSED:
                raise InputError(f"{label.name} must collapse to one of {', '.join(COLLAPSED)}.")
        if not len(self.labels) == len(set(self.names)) == len({x.key for x in self.labels}):
            raise InputError("Two labels share a name or a key.")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @cached_property
    def _collapse_map(self) -> dict[str, str]:
        return {x.name: x.collapses_to for x in (*RICH.labels, *THREE.labels, *self.labels)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {_folded(name): name for name in (*self._collapse_map, *self.names)}

    def _spelt(self, label: str) -> str:
        """Files say "problem" or "Problem query" too."""
        return label if label in self._collapse_map else self._spellings.get(_folded(label), label)

    def collapse(self, label: str) -> str:
        """One of the three labels. A label from no known set counts as IGNORE."""
        return self._collapse_map.get(self._spelt(label), IGNORE)

    def show(self, label: str) -> str:
        """The label of this set that stands for `label`: itself, else the first of its kind."""
        label = self._spelt(label)
        if label in self.names or label not in self._collapse_map:
            return label
        kind = self.collapse(label)
        if kind in self.names:
            return kind
        return next((x.name for x in self.labels if x.collapses_to == kind), label)


def _folded(label: str) -> str:
    return label.strip().casefold().replace(" ", "_").replace("-", "_")


THREE = LabelSet(
    "three",
    (
        Label(PROBLEM, "p", PROBLEM, "Says what went wrong or what the asker needs."),
        Label(RESOLUTION, "r", RESOLUTION, "Belongs to the fix that worked or still stands."),
        Label(IGNORE, "i", IGNORE, "Would not go on a card that gives problem and fix."),
    ),
)

RICH = LabelSet(
    "rich",
    (
        Label(PROBLEM, "p", PROBLEM, "States the fault or the asker's goal."),
        Label("PROBLEM_QUERY", "q", PROBLEM, "Asks something specific about it."),
        Label("PROBLEM_RELATED_INFO", "r", PROBLEM, "Gives versions, code, errors or attempts."),
        Label("PROBLEM_FOLLOWUP", "f", PROBLEM, "Tells how things stand after trying advice."),
        Label("RESOLUTION_STEP", "s", RESOLUTION, "Is part of a fix that worked or stands."),
        Label("RESOLUTION_SUGGESTION", "u", IGNORE, "Offers a fix that later turns out wrong."),
        Label("RESOLUTION_START", "b", IGNORE, "Only announces the steps that follow."),
        Label("CONFIRMATION", "k", IGNORE, "Reports success and leaves out the method."),
        Label("CLARIFICATION_REQUEST", "c", IGNORE, "Wants more detail from the asker."),
        Label("SIMILAR_PROBLEM", "m", IGNORE, "Describes a trouble of someone else's."),
        Label("PROBLEM_END", "e", IGNORE, "Only appeals for help."),
        Label("GREETING", "g", IGNORE, "Greets, thanks or signs off."),
        Label("MESSAGE_AUTHOR", "a", IGNORE, "Names the writer."),
        Label(IGNORE, "i", IGNORE, "Fits no other label."),
    ),
)
