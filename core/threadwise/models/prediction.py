"""Run a link model and a sentence model over streams."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from threadwise.batching import batched
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Links, Span, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.errors import InputError

if TYPE_CHECKING:
    from threadwise.links import LinkPredictor
    from threadwise.sentences import Labeller

Task = Literal["links", "sentences"]
TASKS: tuple[Task, ...] = ("links", "sentences")

_MESSAGES_A_BATCH = 2_000


@dataclass(frozen=True)
class Models:
    """Names a pair of models. Each loads on first use, so this is cheap to make and to send."""

    link_method: str = "learned"
    sentence_method: str = "stacked"
    link_folder: Path | None = None  # None is the shipped model.
    sentence_folder: Path | None = None
    labels: LabelSet = THREE
    glossary: tuple[str, ...] = ()

    @property
    def links(self) -> "LinkPredictor":
        from threadwise import links

        return links.load(self.link_method, self.link_folder)

    @property
    def sentences(self) -> "Labeller":
        from threadwise import sentences

        return sentences.load(self.sentence_method, self.sentence_folder)


def shipped_models(link_method: str = "learned", sentence_method: str = "stacked") -> Models:
    """The models that come with Threadwise."""
    return Models(link_method, sentence_method)


def predict(stream: Stream, models: Models, *, only: Task | None = None) -> Stream:
    """The stream with predicted parents and sentence labels as its top-level answers.

    With `only`, the other half stays as it is. Sentence labels follow the links of the result:
    under `only="sentences"` those are the stream's own, and predicted ones where it has none.
    """
    return next(predict_many([stream], models, only=only))


def predict_many(
    streams: Iterable[Stream], models: Models, *, only: Task | None = None
) -> Iterator[Stream]:
    """`predict` for each stream, lazily and in batches, which is faster on short threads."""
    if only not in (None, *TASKS):
        raise InputError(f"Cannot predict only {only!r}: choose links or sentences.")
    for batch in batches(streams):
        if only != "sentences":
            batch = _with_links(batch, models)
        if only != "links":
            batch = _with_labels(batch, models)
        yield from batch


def batches(streams: Iterable[Stream]) -> Iterator[list[Stream]]:
    """Enough streams at a time to keep the models busy, and few enough to bound memory."""
    return batched(streams, lambda stream: len(stream.messages), _MESSAGES_A_BATCH)


def completed_links(stream: Stream, predictor: "LinkPredictor") -> Links:
    """The stream's own links, with predicted ones for the messages that have none."""
    return all_completed_links([stream], predictor)[0]


def all_completed_links(streams: Sequence[Stream], predictor: "LinkPredictor") -> list[Links]:
    """`completed_links` for each stream. Those that have no links are predicted in one batch."""
    from threadwise.links import links_of

    bare = iter(predictor.predict_many([stream for stream in streams if not stream.links]))

    def completed(stream: Stream) -> Links:
        if not stream.links:
            return links_of(next(bare))
        if len(stream.links) == len(stream.messages):
            return stream.links
        return {**links_of(predictor.predict(stream, stream.links)), **stream.links}

    return list(map(completed, streams))


def with_parents(stream: Stream, links: Links) -> Stream:
    """The stream with `links`, which must cover every message, at its top level."""
    messages = tuple(
        replace(message, parents=tuple(stream.messages[parent].id for parent in links[position]))
        for position, message in enumerate(stream.messages)
    )
    return replace(stream, messages=messages)


def _with_links(streams: list[Stream], models: Models) -> list[Stream]:
    from threadwise.links import links_of

    return list(map(with_parents, streams, map(links_of, models.links.predict_many(streams))))


def _with_labels(streams: list[Stream], models: Models) -> list[Stream]:
    from threadwise.text import with_sentences

    streams = [with_sentences(stream) for stream in streams]
    links = all_completed_links(streams, models.links)
    suggested = models.sentences.predict_many(
        streams, links, labels=models.labels, glossary=models.glossary
    )
    return [_labelled(*pair) for pair in zip(streams, suggested, strict=True)]


def _labelled(stream: Stream, suggested: Sequence[tuple[LabelSuggestion, ...]]) -> Stream:
    # The file's phrase labels go too: they would pass for predictions.
    messages = tuple(
        replace(message, sentences=tuple(Span(x.start, x.end, x.label) for x in labels), phrases=())
        for message, labels in zip(stream.messages, suggested, strict=True)
    )
    return replace(stream, messages=messages)
