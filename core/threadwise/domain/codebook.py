"""All of a project's schemes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from threadwise.domain.item import CARDS, LINKS, SENTENCES, Item
from threadwise.domain.labels import OWN_SET, THREE, LabelSet
from threadwise.domain.scheme import (
    Code,
    Scheme,
    folded,
    refuse_repeats,
    renamed,
    respelt,
    spellings,
    unused,
)
from threadwise.errors import InputError, NotFoundError


@dataclass(frozen=True)
class Codebook:
    """The built-in scheme and the project's own. Its changes each give a new codebook."""

    labels: LabelSet = THREE
    labels_on: bool = True
    own: tuple[Scheme, ...] = ()  # Retired ones too.

    def __post_init__(self) -> None:
        refuse_repeats((folded(scheme.name) for scheme in self.own), "Two schemes are called")
        refuse_repeats((scheme.id for scheme in self.own), "Two schemes have the id")
        for scheme in self.own:
            if not {scheme.name, scheme.id}.isdisjoint((LINKS, SENTENCES, CARDS)):
                raise InputError(f"A scheme cannot be called {scheme.name!r}: that is built in.")

    @cached_property
    def schemes(self) -> tuple[Scheme, ...]:
        """Those that people work on: the built-in one if it is on, then the project's own."""
        return (*[self.labels] * self.labels_on, *(x for x in self.own if not x.retired))

    @property
    def tasks(self) -> tuple[str, ...]:
        return (LINKS, *(scheme.task for scheme in self.schemes))

    def find(self, task: str) -> Scheme | None:
        """The scheme with this `task`, else this id or former name."""
        if task in (LINKS, SENTENCES, CARDS):
            return self.labels if task == SENTENCES else None
        return self._spellings.get(task) or self._spellings.get(folded(task))

    def called(self, name: str) -> Scheme | None:
        """The project's own scheme that has this name today."""
        return next((x for x in self.own if folded(x.name) == folded(name)), None)

    def scheme(self, task: str) -> Scheme:
        if (scheme := self.find(task)) is None:
            raise NotFoundError(f"There is no scheme {task!r}.")
        return scheme

    def title(self, task: str) -> str:
        """What pages call a task."""
        return "Reply links" if task == LINKS else self.scheme(task).title

    def task_id(self, task: str) -> str:
        """What to store for a task, as it outlasts a rename."""
        scheme = self.find(task)
        return task if scheme is None or scheme is self.labels else scheme.id

    def task_named(self, id: str) -> str:
        """The inverse of `task_id`."""
        return self.by_id[id].name if id in self.by_id else id

    @cached_property
    def by_id(self) -> dict[str, Scheme]:
        return {scheme.id: scheme for scheme in self.own}

    @property
    def renames_labels(self) -> bool:
        """Whether any built-in label now reads otherwise than it is stored."""
        return bool(self._changed_labels)

    def identified(self, item: Item, value: Any) -> tuple[Item, Any]:
        """An answer with ids in place of names, as the log and the editor hold it."""
        if (scheme := self.find(item.task)) is None:
            return item, value
        if item.is_coded:
            ids = value and tuple(dict.fromkeys(scheme.code(name).id for name in value))
            return item._replace(scheme=scheme.id), ids
        code = value and scheme.find(value)
        # A label stays as it was spelt, if that is a spelling of its id.
        return item, code.id if code and folded(value) != folded(code.id) else value

    def named(self, item: Item, value: Any) -> tuple[Item, Any]:
        """The inverse of `identified`: today's names, with merged codes as what they joined."""

        def name(scheme: Scheme, id: str) -> str:
            return scheme.standing(scheme.by_id[id]).name if id in scheme.by_id else id

        if item.is_coded:
            scheme = self.by_id[item.scheme]
            names = None if value is None else scheme.value(name(scheme, id) for id in value)
            return item._replace(scheme=scheme.name), names
        if item.task == SENTENCES and value is not None:
            id = value if value in self.labels.by_id else self._changed_labels.get(folded(value))
            return item, name(self.labels, id or value)
        return item, tuple(value) if item.kind == "parents" and value is not None else value

    def adding(self, scheme: Scheme) -> "Codebook":
        """With one more scheme. Its codes without a key get one that no other scheme uses."""
        if namesake := self.called(scheme.name):
            if not namesake.retired:
                raise InputError(f"There is a scheme called {namesake.name} already.")
            aside = unused(f"{namesake.name} (retired)", [x.name for x in self.own])
            return self.renaming(namesake.name, aside).adding(scheme)
        keyed = replace(scheme, id=unused(scheme.id, self.by_id))
        for initials_only in (True, False):
            for name in [code.name for code in keyed.offered if not code.key]:
                key = keyed.free_key(name, self._keys)
                if key == name[0].lower() or not initials_only:
                    keyed = keyed.changing(name, key=key)
        return replace(self, own=(*self.own, keyed))

    def starting(self, scheme: Scheme) -> "Codebook":
        """With a scheme that is new, and so can take colours that tell it from the others."""
        return self.adding(scheme.coloured_apart(x for one in self.schemes for x in one.offered))

    def changing(self, task: str, change: Callable[[Any], Scheme]) -> "Codebook":
        """With `change` made to one scheme. Changing a preset makes it the project's own set."""
        old = self.scheme(task)
        if isinstance(old, LabelSet):
            if not old.is_own:
                known = {folded(x) for code in old.codes for x in (code.id, code.name)}
                aside = (x for x in old.aside if known.isdisjoint(map(folded, (x.id, x.name))))
                old = LabelSet(OWN_SET, (*old.codes, *(replace(x, retired=True) for x in aside)))
            labels = change(old)
            assert isinstance(labels, LabelSet)
            return replace(self, labels=labels)
        return replace(self, own=tuple(change(x) if x == old else x for x in self.own))

    def renaming(self, task: str, name: str) -> "Codebook":
        if task == SENTENCES:
            raise InputError("The built-in scheme keeps its name.")
        return self.changing(task, lambda scheme: renamed(scheme, name=name))

    def retiring(self, task: str, *, retired: bool = True) -> "Codebook":
        """With a scheme off, or on again. Its decisions stay."""
        if task == SENTENCES:
            return replace(self, labels_on=not retired)
        return self.changing(task, lambda scheme: replace(scheme, retired=retired))

    def joined(self, other: "Codebook") -> "Codebook":
        """With the schemes and codes that only `other` has. What both have stays as it is here."""
        if other is self:
            return self
        book = self._with_labels(other.labels.codes if other.labels.is_own else other.labels.aside)
        for scheme in other.own:
            book = book.covering(scheme)
        return book

    def respelling(self, other: "Codebook") -> "Codebook":
        """`other`, with this one's names for what both have from an earlier codebook.

        An export then keeps its meaning, though its names have since gone to other codes.
        """
        kin = {x.id: here for x in other.own if (here := self.by_id.get(x.id)) and here.is_kin(x)}
        own = [kin[x.id].respelling(x) if x.id in kin else x for x in other.own]
        labels = other.labels
        if labels.is_own and self.labels.is_own and self.labels.is_kin(labels):
            labels = self.labels.respelling(labels)
        return replace(other, labels=labels, own=respelt(own, kin.values()))

    def covering(self, scheme: Scheme) -> "Codebook":
        """A codebook in which every answer of `scheme` is valid."""
        if (here := self.find(scheme.name)) is None:
            return self.adding(scheme)
        if here.unit != scheme.unit:
            raise InputError(
                f"The scheme {here.name!r} is on {here.unit}s, and cannot be on {scheme.unit}s too."
            )
        wider = here.covering(scheme.codes, avoid_keys=self._keys)
        if scheme.several and not here.several:
            wider = replace(wider, several=True)
        return self if wider is here else self.changing(here.task, lambda _: wider)

    def _with_labels(self, codes: tuple[Code, ...]) -> "Codebook":
        if not (new := [code for code in codes if self.labels.find(code.name) is None]):
            return self
        if self.labels.is_own:
            return replace(self, labels=self.labels.covering(new))
        own = self.labels.switched(OWN_SET).covering(new) if self.labels.aside else None
        return replace(self, labels=replace(self.labels, aside=own.codes if own else codes))

    @cached_property
    def _changed_labels(self) -> dict[str, str]:
        """The ids of the renamed and merged labels, by their folded spelling."""
        labels = self.labels.by_id.values()
        return {folded(x.id): x.id for x in labels if x.id != x.name or x.merged_into}

    @cached_property
    def _keys(self) -> set[str]:
        return {code.key for scheme in self.schemes for code in scheme.offered}

    @cached_property
    def _spellings(self) -> dict[str, Scheme]:
        return spellings(self.own)
