"""Carrying answers from one cut of a text into sentences to another.

An answer belongs to the words that it was given to. A new sentence gets a source's answer if that
source gave it to all of its words, and is otherwise unreviewed by them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

from threadwise.domain.answers import annotation_of, annotations_of, answers_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer, Item
from threadwise.domain.labels import THREE
from threadwise.domain.layers import ADJUDICATED, REFERENCE, Layer, answers_in, gold_answer, meaning
from threadwise.domain.stream import Annotation, Message, Span

Bounds = tuple[int, int]
Given = tuple[Layer, Item, Answer]


def carried(
    text: str, cut: Sequence[Bounds], given: Iterable[Given], codebook: Codebook | None = None
) -> dict[Item, dict[Layer, Answer]]:
    """Each source's answers on the sentences of `cut`. Where two overlap, the later one counts.

    No gold is made. If those whose answers carry over would settle a sentence in a way that its
    words were not settled, as when the others gave its halves different labels, none carries over.
    Nor does any if someone's answer would then be given by nobody, unless a verdict carries over.
    Answers that hold ids come with their `codebook`, which says which of them agree.
    """
    touching: dict[Item, list[Given]] = defaultdict(list)
    for layer, item, answer in given:
        for new in successors(item, cut):
            touching[new].append((layer, item, answer))
    return {item: _carried(text, item, found, codebook) for item, found in touching.items()}


def successors(item: Item, cut: Sequence[Bounds]) -> list[Item]:
    """The same question about each sentence of `cut` that overlaps the item's."""
    return [item._replace(start=start, end=end) for start, end in _overlapping(item, cut)]


def on_one_cut(message: Message) -> Message:
    """The message with all of its sources on the same sentences, cut wherever any of them cuts."""
    answered = (item for x in annotations_of(message) for item in answers_of(x))
    spans = {(item.start, item.end) for item in answered if item.follows_sentence}
    own = {(span.start, span.end) for span in message.sentences or ()}
    if all(first[1] <= second[0] for first, second in pairwise(sorted(spans | own))):
        if not own or spans <= own:
            return message
        return recut(message, sorted(spans | own))
    return recut(message, _finest(message.text, spans | own))


def recut(message: Message, cut: Sequence[Bounds]) -> Message:
    """The message with these sentences, and each source's answers carried to them."""

    def moved(sources: Mapping[Layer, Annotation | None]) -> dict[Layer, Annotation]:
        answers = {layer: answers_of(annotation) for layer, annotation in sources.items()}
        given = [
            (layer, item, found.pop(item))
            for layer, found in answers.items()
            for item in list(found)
            if item.follows_sentence
        ]
        for item, by in carried(message.text, cut, given).items():
            for layer, answer in by.items():
                answers[layer][item] = answer
        return {layer: annotation_of(found) or Annotation() for layer, found in answers.items()}

    people = {Layer.of(name): answers for name, answers in message.by.items()}
    reference = answers_in(message, REFERENCE)
    new = moved({REFERENCE: reference, **people, ADJUDICATED: message.adjudicated})
    top = moved({REFERENCE: message.answers}) if message.reference else new
    return replace(
        message,
        sentences=tuple(Span(*bounds) for bounds in cut),
        by={layer.annotator: new[layer] for layer in people},
        adjudicated=message.adjudicated and new[ADJUDICATED],
        reference=message.reference and new[REFERENCE],
    ).with_answers(top[REFERENCE])


def _overlapping(item: Item, cut: Sequence[Bounds]) -> Sequence[Bounds]:
    first = bisect_right(cut, item.start, key=itemgetter(1))
    return cut[first : bisect_left(cut, item.end, key=itemgetter(0))]


def _carried(
    text: str, item: Item, given: list[Given], codebook: Codebook | None
) -> dict[Layer, Answer]:
    edges = {at for _, old, _ in given for at in old[1:3] if item.start < at < item.end}
    cut = _telling(text, list(pairwise([item.start, *sorted(edges), item.end])))
    latest: dict[Bounds, dict[Layer, Answer]] = {bounds: {} for bounds in cut}
    for layer, old, answer in given:
        for bounds in _overlapping(old, cut):
            latest[bounds][layer] = answer
    pieces = [{who: x for who, x in by.items() if x.value is not None} for by in latest.values()]
    whole = {
        layer: Answer(first.value, any(piece[layer].assisted for piece in pieces))
        for layer, first in pieces[0].items()
        if all(layer in piece and piece[layer].value == first.value for piece in pieces)
    }

    def gold(answers: Mapping[Layer, Answer]) -> object:
        if codebook:
            answers = {who: Answer(codebook.named(item, x.value)[1]) for who, x in answers.items()}
        labels = codebook.labels if codebook else THREE
        answer = gold_answer(item, answers, labels)
        return answer and (meaning(item, answer.value, labels),)

    # A dissent that is set aside would be outvoted once the others' codes are merged.
    voiced = {x.value for piece in pieces for layer, x in piece.items() if layer != REFERENCE}
    if ADJUDICATED not in whole and not voiced <= {x.value for x in whole.values()}:
        return {}
    if len(pieces) == 1 or not (settled := gold(whole)):
        return whole
    return whole if all(gold(piece) == settled for piece in pieces) else {}


def _telling(text: str, pieces: list[Bounds]) -> list[Bounds]:
    """The pieces that hold words. A stray space or full stop decides nothing."""
    worded = [piece for piece in pieces if _has_words(text, piece)]
    return worded or [(a, b) for a, b in pieces if not text[a:b].isspace()] or pieces


def _has_words(text: str, bounds: Bounds) -> bool:
    return any(map(str.isalnum, text[bounds[0] : bounds[1]]))


def _finest(text: str, spans: set[Bounds]) -> list[Bounds]:
    cut: list[Bounds] = []
    for start, end in _covered(spans):
        piece = text[start:end]
        bounds = end - len(piece.lstrip()), start + len(piece.rstrip())
        if piece.isspace():
            continue
        if cut and cut[-1][1] == bounds[0] and bounds not in spans and not _has_words(text, bounds):
            cut[-1] = cut[-1][0], bounds[1]  # Punctuation that only some took in.
        else:
            cut.append(bounds)
    return cut


def _covered(spans: set[Bounds]) -> Iterator[Bounds]:
    """The stretches between any two edges that lie in some span."""
    change: dict[int, int] = defaultdict(int)
    for start, end in spans:
        change[start] += 1
        change[end] -= 1
    depth = 0
    for start, end in pairwise(sorted(change)):
        depth += change[start]
        if depth:
            yield start, end
