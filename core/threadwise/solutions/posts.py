"""A conversation's labelled posts: what people have decided, laid over what the models guess."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from threadwise.domain.item import Item
from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION, RICH, LabelSet
from threadwise.domain.stream import Message, Span, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.solutions.card import Part, part_item
from threadwise.solutions.exchanges import ASIDES, CONFIRMATION, FAILED, Exchange, GuessedPost
from threadwise.text import regions

PART_LABELS = {
    Part.PROBLEM: PROBLEM,
    Part.RESOLUTION: "RESOLUTION_STEP",
    Part.FAILED: FAILED,
    Part.CONFIRMATION: CONFIRMATION,
    Part.OFF: IGNORE,
}
_PARTS = {label: part for part, label in PART_LABELS.items()} | {RESOLUTION: Part.RESOLUTION}
_FINER_LABELS = {*RICH.names} - {IGNORE}


@dataclass(frozen=True, slots=True)
class LabelledSentence:
    start: int
    end: int
    label: str  # As fine as is known.
    part: Part
    confidence: float = 1.0
    has_gold: bool = False  # People have said at least whether it is problem, fix or neither.
    reviewed: bool = False  # They have said which part it is.
    block: int | None = None  # Where the block of code starts that it lies in.

    @property
    def unit(self) -> int:
        """The same for the sentences of one block of code, and for no others."""
        return self.start if self.block is None else self.block


@dataclass(frozen=True, eq=False)
class LabelledPost:
    message: Message
    position: int  # In the conversation.
    parents: tuple[str, ...]
    by_asker: bool
    sentences: tuple[LabelledSentence, ...]

    @cached_property
    def words(self) -> str:
        """What its author wrote, without quotes."""
        return "\n".join(self.message.text[x.start : x.end] for x in self.sentences)

    @cached_property
    def problem(self) -> list[LabelledSentence]:
        return [sentence for sentence in self.sentences if sentence.part is Part.PROBLEM]

    @cached_property
    def steps(self) -> list[LabelledSentence]:
        return [sentence for sentence in self.sentences if sentence.part is Part.RESOLUTION]

    @property
    def is_notice(self) -> bool:
        """A bot's reply, of which nobody has put anything on the card."""
        on_card = any(sentence.part is not Part.OFF for sentence in self.sentences)
        return self.position > 0 and _is_bot(self.message) and not on_card

    def labelled(self, label: str) -> list[LabelledSentence]:
        return [sentence for sentence in self.sentences if sentence.label == label]

    def says(self, label: str) -> float:
        """The confidence of its surest sentence with this label."""
        return max((sentence.confidence for sentence in self.labelled(label)), default=0.0)


def posts_of(exchange: Exchange, stream: Stream, labels: LabelSet | None) -> list[LabelledPost]:
    """The stream's top-level answers count as gold. With no `labels`, they are left out."""
    messages = [stream.messages[stream.positions[post.message]] for post in exchange.posts]
    asker = messages[0].author
    return [
        LabelledPost(
            message,
            n,
            guess.parents,
            by_asker=n == 0 or (bool(asker) and message.author == asker),
            sentences=_sentences(message, guess, labels, muted=n > 0 and _is_bot(message)),
        )
        for n, (message, guess) in enumerate(zip(messages, exchange.posts, strict=True))
    ]


def decided(message: Message, item: Item) -> str:
    """The gold of one of a card's fields, or "" where there is none."""
    return str(message.codes[item].value) if item in message.codes else ""


def _is_bot(message: Message) -> bool:
    return message.extra.get("bot") is True or (message.author or "").endswith("[bot]")


def _sentences(
    message: Message, guess: GuessedPost, labels: LabelSet | None, *, muted: bool
) -> tuple[LabelledSentence, ...]:
    guesses = {} if muted else {(x.start, x.end): x for x in guess.labels}
    blocks = [region for region in regions(message.text) if region.kind == "code"]
    sentences = []
    for span in message.sentences or ():
        sentence = _guessed(span, guesses.get((span.start, span.end)))
        if labels:
            placed = decided(message, part_item(span.start, span.end))
            sentence = _corrected(sentence, span.label, placed, labels)
        block = next((x.start for x in blocks if x.start <= span.start < span.end <= x.end), None)
        sentences.append(sentence if block is None else replace(sentence, block=block))
    runs = groupby(sentences, key=lambda sentence: sentence.unit)
    return tuple(sentence for _, run in runs for sentence in _kept_whole(list(run)))


def _guessed(span: Span, guess: LabelSuggestion | None) -> LabelledSentence:
    label, confidence = (guess.label, guess.confidence or 1.0) if guess else (IGNORE, 1.0)
    return LabelledSentence(span.start, span.end, label, _part(label, RICH), confidence)


def _corrected(
    guess: LabelledSentence, gold: str | None, placed: str, labels: LabelSet
) -> LabelledSentence:
    def settled(label: str) -> LabelledSentence:
        part = _part(label, labels)
        return LabelledSentence(guess.start, guess.end, label, part, has_gold=True, reviewed=True)

    # With three labels nobody can say "failed" or "confirmed", so IGNORE does not deny either.
    def allows(label: str) -> bool:
        is_aside = label in ASIDES and label not in labels.names
        return not gold or (
            is_aside and labels.collapse(gold) == IGNORE and gold not in _FINER_LABELS
        )

    if placed in PART_LABELS:
        label = PART_LABELS[Part(placed)]
        return settled(label if allows(label) else gold or label)
    return replace(guess, has_gold=bool(gold)) if allows(guess.label) else settled(gold or IGNORE)


def _part(label: str, labels: LabelSet) -> Part:
    return _PARTS[label if label in ASIDES else labels.collapse(label)]


def _kept_whole(block: list[LabelledSentence]) -> list[LabelledSentence]:
    """Half a block of code misleads, so a model's guesses follow its first line on the card."""
    lead = next((sentence for sentence in block if sentence.part is not Part.OFF), None)
    if lead is None or len(block) == 1:
        return block
    return [x if x.has_gold else replace(x, label=lead.label, part=lead.part) for x in block]
