"""A stream as conversations of labelled posts, with gold laid over the predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from threadwise.domain.conversation import conversations
from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION, RICH, LabelSet
from threadwise.domain.stream import Links, Message, Span, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.sentences import question_groups

FAILED, CONFIRMATION = "RESOLUTION_SUGGESTION", "CONFIRMATION"


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    label: str  # As fine as is known.
    kind: str  # What it collapses to.
    confidence: float
    has_gold: bool  # Its kind is gold.
    reviewed: bool  # Its label is gold too.


@dataclass(frozen=True, eq=False)
class LabelledPost:
    message: Message
    position: int
    parents: tuple[int, ...]
    by_asker: bool
    sentences: tuple[Sentence, ...]

    @cached_property
    def words(self) -> str:
        """What its author wrote, without quotes."""
        return "\n".join(self.message.text[x.start : x.end] for x in self.sentences)

    @cached_property
    def problem(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind == PROBLEM]

    @cached_property
    def steps(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind == RESOLUTION]

    def labelled(self, label: str) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.label == label]

    def says(self, label: str) -> float:
        """The confidence of its surest sentence with this label."""
        return max((sentence.confidence for sentence in self.labelled(label)), default=0.0)


def posts_by_conversation(
    stream: Stream, links: Links, suggested: Sequence[Sequence[LabelSuggestion]], labels: LabelSet
) -> Iterator[list[LabelledPost]]:
    """Each conversation's posts, notices aside. The stream's top-level labels count as gold."""
    for members in _conversations(stream, links):
        spoken = [(n, stream.messages[n]) for n in members]
        opening, opener = spoken[0]
        yield [
            LabelledPost(
                message,
                n,
                links.get(n, ()),
                by_asker=n == opening or (bool(opener.author) and message.author == opener.author),
                sentences=tuple(
                    _sentence(span, suggestion, labels)
                    for span, suggestion in zip(message.sentences or (), suggested[n], strict=True)
                ),
            )
            for n, message in spoken
        ]


def _conversations(stream: Stream, links: Links) -> list[list[int]]:
    """As the labeller groups them, which mends a broken thread, unless gold splits the stream."""
    spoken = {n for n, message in enumerate(stream.messages) if not message.notice}
    if not any(stream.links.get(n) == () for n in sorted(spoken)[1:]):
        return question_groups(stream, links)
    groups = conversations(links, len(stream.messages))
    return sorted(filter(None, ([n for n in group if n in spoken] for group in groups)))


def _sentence(span: Span, suggestion: LabelSuggestion, labels: LabelSet) -> Sentence:
    gold, predicted = span.label, suggestion.label
    # With three labels nobody can say "failed" or "confirmed", so IGNORE does not deny either.
    refines_gold = gold == IGNORE == RICH.collapse(predicted) and predicted not in labels.names
    if gold and not (refines_gold and predicted in (FAILED, CONFIRMATION)):
        return Sentence(span.start, span.end, gold, labels.collapse(gold), 1.0, True, True)
    kind, confidence = RICH.collapse(predicted), suggestion.confidence or 1.0
    return Sentence(span.start, span.end, predicted, kind, confidence, bool(gold), False)
