"""The items behind a figure on which annotators differ."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from threadwise.agreement.comparison import Comparison
from threadwise.agreement.measures import MEASURES, WITHOUT_NOTICES
from threadwise.agreement.ratings import Item
from threadwise.domain.stream import Message, Stream


class Disagreement(NamedTuple):
    stream: Stream
    position: int
    start: int  # Both 0 for links.
    end: int
    answers: dict[str, Any]  # Each annotator's label or parent ids.

    @property
    def message(self) -> Message:
        return self.stream.messages[self.position]

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.end or None]


def differing(
    comparison: Comparison, measure: str | None = None, labels: Sequence[str] = ()
) -> list[int]:
    """The indexes of the items that lower a measure.

    One label keeps those that someone gave it; two keep one cell of the confusion matrix.
    """
    found = [n for n, differs in enumerate(comparison.differs) if differs]
    answers = comparison.answers
    if len(labels) == 2:
        return [n for n in found if (answers[0][n], answers[1][n]) == tuple(labels)]
    if labels:
        return [n for n in found if any(own[n] == labels[0] for own in answers)]
    if measure == "fleiss_kappa":
        return [n for n in found if all(own[n] is not None for own in answers)]
    if measure == WITHOUT_NOTICES:
        return [n for n in found if not comparison.notices[n]]
    if measure and MEASURES[measure].of_conversations:
        return [n for n in found if comparison.items[n].place in comparison.crossings]
    return found


def disagreements(comparison: Comparison, indexes: Iterable[int]) -> list[Disagreement]:
    """These items with everyone's answers. Neighbouring words answered alike become one stretch."""
    found: list[Disagreement] = []
    last = None
    for n in indexes:
        item = comparison.items[n]
        answers = {
            name: _parent_ids(item, own[n]) if comparison.topic == "links" else own[n]
            for name, own in zip(comparison.annotators, comparison.answers, strict=True)
            if own[n] is not None
        }
        if comparison.topic == "phrases" and last == (n - 1, item.place, answers):
            found[-1] = found[-1]._replace(end=item.end)
        else:
            found.append(Disagreement(item.stream, item.position, item.start, item.end, answers))
        last = (n, item.place, answers)
    return found


def _parent_ids(item: Item, distances: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(item.stream.messages[item.position - back].id for back in reversed(distances))
