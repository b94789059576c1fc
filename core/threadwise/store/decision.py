"""Single decisions, and how they add up to an annotator's answers for a message."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from threadwise.domain.stream import Annotation, Message, Span

Kind = Literal["parents", "sentence", "phrase", "note", "flag", "boundaries"]


class Item(NamedTuple):
    """What a decision is about, within one message. Only sentences and phrases have offsets."""

    kind: Kind
    start: int = 0
    end: int = 0


class Answer(NamedTuple):
    value: Any  # Parent ids, a label, a note or True. None withdraws an earlier answer.
    assisted: bool = False


class Decision(NamedTuple):
    """The columns of the log that say how things stand."""

    stream: int
    message: str
    annotator: str
    adjudication: bool
    kind: Kind
    start: int
    end: int
    value: Any
    assisted: bool
    seq: int


def answers_of(annotation: Annotation | None) -> dict[Item, Answer]:
    """The decisions that an annotation is made of."""
    if annotation is None:
        return {}
    answers = {}
    if annotation.parents is not None:
        answers[Item("parents")] = Answer(list(annotation.parents), annotation.assisted)
    for span in annotation.sentences:
        answers[Item("sentence", span.start, span.end)] = Answer(span.label, span.assisted)
    for span in annotation.phrases:
        answers[Item("phrase", span.start, span.end)] = Answer(span.label, span.assisted)
    answers[Item("note")] = Answer(annotation.note or None)
    answers[Item("flag")] = Answer(annotation.flagged or None)
    return {item: answer for item, answer in answers.items() if answer.value is not None}


def annotation_of(answers: Mapping[Item, Answer]) -> Annotation | None:
    """The inverse of `answers_of`: None where nothing is decided."""
    fields: dict[str, Any] = {}
    for (kind, start, end), (value, assisted) in sorted(answers.items()):
        if value is None:
            continue
        if kind == "parents":
            fields.update(parents=tuple(value), assisted=assisted)
        elif kind in ("sentence", "phrase"):
            fields[f"{kind}s"] = (*fields.get(f"{kind}s", ()), Span(start, end, value, assisted))
        else:
            fields["flagged" if kind == "flag" else "note"] = value
    return Annotation(**fields) if fields else None


def replayed(message: Message, decisions: Iterable[Decision]) -> Message:
    """The message after these decisions, oldest first. Adjudicators share one annotation."""
    changes: dict[str | None, dict[Item, Answer]] = defaultdict(dict)
    for made in decisions:
        who = None if made.adjudication else made.annotator
        changes[who][Item(made.kind, made.start, made.end)] = Answer(made.value, made.assisted)
    before: dict[str | None, Annotation | None] = {None: message.adjudicated}
    before.update(message.by)
    after = before | {
        who: annotation_of(answers_of(before.get(who)) | answers)
        for who, answers in changes.items()
    }
    by = {who: answers for who, answers in after.items() if who is not None and answers}
    return replace(message, by=dict(sorted(by.items())), adjudicated=after[None])
