"""Gold by its old names, until their callers ask `domain.layers`."""

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.layers import GOLD, answers_in, in_layer
from threadwise.domain.stream import Annotation, Message, Stream


def with_gold(stream: Stream, labels: LabelSet = THREE) -> Stream:
    return in_layer(stream, GOLD, labels)


def gold_of(message: Message, labels: LabelSet = THREE) -> Annotation:
    return answers_in(message, GOLD, labels)
