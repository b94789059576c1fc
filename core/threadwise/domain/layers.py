"""Whose answers are meant: the reference, an annotator's, the adjudicators' or gold.

Gold is defined here alone: the adjudicated answer, else the annotators' unanimous one, else, if
nobody reviewed the item, the reference.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from threadwise.domain.answers import Answers, annotation_of, answers_of
from threadwise.domain.item import PARENTS, SENTENCES, Answer, Item
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Annotation, Links, Message, Stream

Source = Literal["person", "file", "model"]

_NOTHING = Annotation()


class Layer(NamedTuple):
    kind: Literal["reference", "annotator", "adjudicated", "gold"]
    annotator: str = ""

    @classmethod
    def of(cls, annotator: str) -> "Layer":
        return cls("annotator", annotator)


REFERENCE, ADJUDICATED, GOLD = Layer("reference"), Layer("adjudicated"), Layer("gold")


def in_layer(stream: Stream, layer: Layer, labels: LabelSet | None = None) -> Stream:
    """The stream with one layer at its top level. The others stay, so any can be asked for next.

    Labels agree when `labels`, by default the stream's own set, shows them alike.
    """
    labels = labels or stream.codebook.labels
    return replace(stream, messages=tuple(_in_layer(m, layer, labels) for m in stream.messages))


def answers_in(message: Message, layer: Layer, labels: LabelSet = THREE) -> Annotation:
    if layer == GOLD:
        return _gold(message, labels)
    if layer == REFERENCE:
        return message.reference or message.answers
    found = message.adjudicated if layer == ADJUDICATED else message.by.get(layer.annotator)
    return found or _NOTHING


def links_in(stream: Stream, layer: Layer) -> Links:
    """One layer's parents, by position, without copying the stream."""
    found = (_parents(message, layer) for message in stream.messages)
    return {
        position: tuple(stream.positions[parent] for parent in parents)
        for position, parents in enumerate(found)
        if parents is not None
    }


def with_predictions(
    message: Message, predictions: Mapping[Item, tuple[Any, float | None]]
) -> Message:
    """The message with a model's values, each with its confidence, over its top-level answers."""
    answers = answers_of(message.answers) | {i: Answer(x) for i, (x, _) in predictions.items()}
    confidences = {item: confidence for item, (_, confidence) in predictions.items()}
    predicted = overwritten(message).with_answers(annotation_of(answers) or _NOTHING)
    return replace(predicted, predicted={**message.predicted, **confidences})


def overwritten(message: Message, **top_level: Any) -> Message:
    """The message with a model's values on top. It keeps its reference, so they are never gold."""
    return replace(message, reference=answers_in(message, REFERENCE), **top_level)


def sources_of(message: Message) -> dict[Item, Source]:
    """Where each top-level answer comes from."""
    is_layered = message.by or message.adjudicated or message.reference
    given = answers_by_item(message) if is_layered else {}

    def source(item: Item, value: Any) -> Source:
        if item in message.predicted:
            return "model"
        layers = given.get(item, {})
        alike = [layer for layer, answer in layers.items() if answer.value == value]
        if not alike and item.task == SENTENCES and len(layers.keys() - {REFERENCE}) > 1:
            alike = [*layers]  # Labels that agree only as the project shows them.
        if not alike and message.reference:  # A prediction that was saved and read again.
            return "model"
        return "person" if any(layer != REFERENCE for layer in alike or layers) else "file"

    return {item: source(item, x.value) for item, x in answers_of(message.answers).items()}


def answers_by_item(message: Message) -> dict[Item, dict[Layer, Answer]]:
    """What the reference, each annotator and the adjudicators say of each item."""
    found: dict[Item, dict[Layer, Answer]] = defaultdict(dict)
    for layer in (REFERENCE, *map(Layer.of, message.by), ADJUDICATED):
        for item, answer in answers_of(answers_in(message, layer)).items():
            found[item][layer] = answer
    return found


def gold_answer(item: Item, given: Mapping[Layer, Answer], labels: LabelSet) -> Answer | None:
    """The gold of one item, or None in a dispute. It is assisted only if all behind it were."""
    deciding = [given[layer] for layer in _deciders(list(given))]
    if len({meaning(item, answer.value, labels) for answer in deciding}) != 1:
        return None
    value = deciding[0].value
    if item.task == SENTENCES and any(answer.value != value for answer in deciding):
        value = labels.show(value)
    return Answer(value, all(answer.assisted for answer in deciding))


def meaning(item: Item, value: Any, labels: LabelSet) -> Hashable:
    """Equal for answers that agree: order is nothing, and a label is what `labels` shows."""
    if item.task == SENTENCES:
        return labels.show(value)
    return frozenset(value) if isinstance(value, tuple | list) else value


def _deciders(layers: Sequence[Layer]) -> Sequence[Layer]:
    if ADJUDICATED in layers:
        return [ADJUDICATED]
    return [layer for layer in layers if layer != REFERENCE] or layers


def _gold(message: Message, labels: LabelSet) -> Annotation:
    if not (message.by or message.adjudicated):
        return answers_in(message, REFERENCE)
    given = answers_by_item(message)
    phrases = {item: given.pop(item) for item in list(given) if item.kind == "phrase"}
    gold = {
        item: answer
        for item, answers in given.items()
        if item.task and (answer := gold_answer(item, answers, labels))
    }
    parents = gold[PARENTS].value if PARENTS in gold else ()
    linked = {item: x for item, x in gold.items() if not item.parent or item.parent in parents}
    return annotation_of({**linked, **_gold_phrases(phrases, labels)}) or _NOTHING


def _gold_phrases(given: Mapping[Item, Mapping[Layer, Answer]], labels: LabelSet) -> Answers:
    """People choose where phrases lie, so their sets are compared whole.

    A phrase of the reference stays until someone marks one that overlaps it.
    """
    marked = sorted(item for item, answers in given.items() if answers.keys() != {REFERENCE})
    starts, reach = [x.start for x in marked], [0, *accumulate((x.end for x in marked), max)]
    gold = {
        item: answers[REFERENCE]
        for item, answers in given.items()
        if reach[bisect_left(starts, item.end)] <= item.start
    }
    people = _deciders([*{layer: None for item in marked for layer in given[item]}])
    chosen = [item for item in marked if not given[item].keys().isdisjoint(people)]
    agreed = {
        item: answer
        for item in chosen
        if given[item].keys() >= {*people} and (answer := gold_answer(item, given[item], labels))
    }
    return gold | agreed if len(agreed) == len(chosen) else gold


def _parents(message: Message, layer: Layer) -> tuple[str, ...] | None:
    if layer.kind in ("annotator", "adjudicated"):
        return answers_in(message, layer).parents
    if layer == GOLD and (message.by or message.adjudicated):
        layers = (REFERENCE, *map(Layer.of, message.by), ADJUDICATED)
        given = {x: Answer(found) for x in layers if (found := _parents(message, x)) is not None}
        answer = gold_answer(PARENTS, given, THREE)
        return answer.value if answer else None
    return (message.reference or message).parents


def _in_layer(message: Message, layer: Layer, labels: LabelSet) -> Message:
    is_plain = not (message.by or message.adjudicated or message.reference)
    if is_plain and layer in (GOLD, REFERENCE):
        return message
    reference = answers_in(message, REFERENCE)
    shown = message.with_answers(answers_in(message, layer, labels))
    return replace(
        shown, reference=None if shown.answers == reference and not message.reference else reference
    )
