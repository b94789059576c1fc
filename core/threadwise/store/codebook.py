"""Changing a codebook during a study. No change touches the log, and each can be undone."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import PRESETS, LabelSet
from threadwise.domain.layers import REFERENCE, answers_by_item
from threadwise.domain.scheme import Scheme, folded, unused
from threadwise.errors import InputError
from threadwise.formats.definitions import from_definitions, to_definitions
from threadwise.store.project import Project
from threadwise.store.rows import new_stamp
from threadwise.store.schema import codebook_changes, streams
from threadwise.store.settings import read_codebook, write_settings
from threadwise.store.streams import load_streams

AnyScheme = TypeVar("AnyScheme", bound=Scheme)


class Revision(NamedTuple):
    number: int
    time: float
    what: str


class Uses(NamedTuple):
    """How many standing answers hold each code, by name. Under None, how many there are in all."""

    decisions: Counter[str | None]  # Annotators' and adjudicators'.
    reference: Counter[str | None]


def revise(project: Project, what: str, change: Callable[[Codebook], Codebook]) -> Codebook:
    """Make a change to the codebook as it stands now. `what` names it in the list to undo from."""
    with project.database.writing() as connection:
        return store_revision(connection, what, change(read_codebook(connection)))


def store_revision(connection: sa.Connection, what: str, new: Codebook) -> Codebook:
    """`revise`, inside a transaction that the caller holds."""
    old = read_codebook(connection)
    if to_definitions(new) != to_definitions(old):
        for scheme in old.own:
            kept = new.by_id.get(scheme.id)
            if not (kept and kept.unit == scheme.unit and kept.by_id.keys() >= scheme.by_id.keys()):
                raise InputError(f"Decisions rest on {scheme.name}. Retire codes instead.")
            if scheme.several and not kept.several:
                raise InputError(f"Items may hold several codes of {scheme.name}, so that stays.")
        number = (connection.scalar(sa.select(sa.func.max(codebook_changes.c.number))) or 0) + 1
        change = Revision(number, time.time(), what)._asdict() | {"before": to_definitions(old)}
        connection.execute(codebook_changes.insert(), change)
        _replace(connection, old, new)
    return new


def revisions(project: Project) -> list[Revision]:
    """The changes that can be undone, the latest first."""
    query = sa.select(*(codebook_changes.c[name] for name in Revision._fields))
    with project.database.reading() as connection:
        rows = connection.execute(query.order_by(codebook_changes.c.number.desc()))
        return list(map(Revision._make, rows))


def undo_revision(project: Project, number: int | None = None) -> Revision:
    """Take back the latest change. `number` guards against undoing one that nobody has seen.

    What it added is retired and not removed, as someone may have used it.
    """
    latest = codebook_changes.select().order_by(codebook_changes.c.number.desc())
    with project.database.writing() as connection:
        row = connection.execute(latest).first()
        if row is None:
            raise InputError("The codebook has no change to undo.")
        if number not in (None, row.number):
            raise InputError("The codebook has changed since. Look at its latest change first.")
        now = read_codebook(connection)
        connection.execute(codebook_changes.delete().filter_by(number=row.number))
        _replace(connection, now, _reverted(now, from_definitions(row.before)))
    return Revision(row.number, row.time, row.what)


def code_uses(project: Project, task: str) -> Uses:
    """What a change to a scheme's codes would touch."""
    scheme = project.settings.codebook.scheme(task)
    uses = Uses(Counter(), Counter())
    for message in (message for stream in load_streams(project) for message in stream.messages):
        for item, answers in answers_by_item(message).items():
            for layer, (value, _) in answers.items() if item.task == scheme.task else ():
                names = value if item.is_coded else [scheme.show(value)]
                (uses.reference if layer == REFERENCE else uses.decisions).update([None, *names])
    return uses


def _replace(connection: sa.Connection, old: Codebook, new: Codebook) -> None:
    write_settings(connection, codebook=new)
    if old.labels.names != new.labels.names or old.own != new.own:
        connection.execute(streams.update().values(revision=new_stamp()))


def _reverted(now: Codebook, then: Codebook) -> Codebook:
    own = [_reverted_scheme(now.by_id[scheme.id], scheme) for scheme in then.own]
    for scheme in now.own:
        if scheme.id not in then.by_id:
            is_taken = any(folded(x.name) == folded(scheme.name) for x in own)
            aside = unused(f"{scheme.name} (retired)", [x.name for x in (*own, *now.own)])
            own.append(replace(scheme, name=aside if is_taken else scheme.name, retired=True))
    return Codebook(_reverted_labels(now.labels, then.labels), then.labels_on, tuple(own))


def _reverted_labels(now: LabelSet, then: LabelSet) -> LabelSet:
    if not (now.is_own or now.aside):
        return then
    own = _reverted_scheme(now.switched("custom"), then.switched("custom"))
    is_preset = any(own.codes == preset.codes for preset in PRESETS.values())
    return then if is_preset else own.switched(then.name)


def _reverted_scheme(now: Scheme, then: AnyScheme) -> AnyScheme:
    """The scheme as it was, which still knows the codes and names that it has had since."""
    codes = []
    for code in then.codes:
        later = now.by_id.get(code.id, code)
        names = dict.fromkeys((*later.former_names, later.name))
        codes.append(replace(code, former_names=tuple(x for x in names if x != code.name)))
    for code in now.codes:
        if all(code.id != old.id for old in then.codes):
            name = unused(code.name, [x.name for x in codes])
            codes.append(replace(code, name=name, retired=True, merged_into=""))
    names = dict.fromkeys((*now.former_names, now.name))
    former = tuple(x for x in names if x != then.name)
    return replace(then, codes=tuple(codes), several=now.several, former_names=former)
