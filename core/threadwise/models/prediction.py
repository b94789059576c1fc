"""Run a project's models, or the shipped ones, over streams."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

from threadwise.batching import batched
from threadwise.domain.answers import answers_of
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.layers import with_predictions
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Links, Message, Stream
from threadwise.errors import InputError
from threadwise.models.interface import Model
from threadwise.models.methods import find_method
from threadwise.models.tasks import Guesses, LabelTask, LinkTask, ModelTask, SchemeTask

if TYPE_CHECKING:
    from threadwise.links import LinkPredictor
    from threadwise.sentences import Labeller

Task = Literal["links", "sentences"]
TASKS: tuple[Task, ...] = ("links", "sentences")
"""The tasks that have shipped models."""

_MESSAGES_A_BATCH = 2_000


@dataclass(frozen=True)
class SchemeModel:
    scheme: Scheme  # As it is today, whatever it was when the model was trained.
    method: str
    folder: Path


@dataclass(frozen=True)
class Models:
    """Names a model for each task. Each loads on first use, so this is cheap to make and send."""

    link_method: str = ""  # Left empty, the default of the table of methods.
    sentence_method: str = ""
    link_folder: Path | None = None  # None is the shipped model.
    sentence_folder: Path | None = None
    labels: LabelSet = THREE
    glossary: tuple[str, ...] = ()
    labels_on: bool = True
    schemes: tuple[SchemeModel, ...] = ()

    def __post_init__(self) -> None:
        if not self.link_method:
            object.__setattr__(self, "link_method", find_method("links").name)
        if not self.sentence_method:
            object.__setattr__(self, "sentence_method", find_method("sentences").name)

    @property
    def links(self) -> "LinkPredictor":
        return cast("LinkPredictor", self.model(LINKS))

    @property
    def sentences(self) -> "Labeller":
        return cast("Labeller", self.model(SENTENCES))

    @property
    def tasks(self) -> tuple[str, ...]:
        """What these models predict, links first."""
        return (LINKS, *[SENTENCES] * self.labels_on, *(x.scheme.name for x in self.schemes))

    def model(self, task: str) -> Model:
        if task == LINKS:
            return find_method("links", self.link_method).load(self.link_folder)
        if task == SENTENCES:
            return find_method("sentences", self.sentence_method).load(self.sentence_folder)
        own = self._own(task)
        return find_method("codes", own.method).load(own.folder)

    def task(self, name: str) -> ModelTask:
        if name in TASKS:
            return LinkTask() if name == LINKS else LabelTask(self.labels, self.glossary)
        return SchemeTask(self._own(name).scheme)

    def suggest(self, task: str, streams: Sequence[Stream]) -> Iterator[list[Guesses]]:
        """For each stream, each message's guesses. Labels and codes follow its top-level links."""
        return self.task(task).suggest(self.model(task), streams)

    def _own(self, task: str) -> SchemeModel:
        for own in self.schemes:
            if own.scheme.name == task:
                return own
        raise InputError(f"There is no model for {task!r}. Choose from: {', '.join(self.tasks)}.")


def predict(
    stream: Stream, models: Models, *, only: str | Collection[str] | None = None, keep: bool = False
) -> Stream:
    """The stream with predicted parents, labels and codes as its top-level answers.

    `only` names the tasks to predict, and the rest stays as it is. With `keep`, so does every
    item that has an answer. Labels and codes follow the links of the result, and predicted ones
    where it has none. `Message.predicted` gives each prediction's confidence.
    """
    return next(predict_many([stream], models, only=only, keep=keep))


def predict_many(
    streams: Iterable[Stream],
    models: Models,
    *,
    only: str | Collection[str] | None = None,
    keep: bool = False,
) -> Iterator[Stream]:
    """`predict` for each stream, lazily and in batches, which is faster on short threads."""
    names = models.tasks if only is None else [only] if isinstance(only, str) else only
    coding = [models.task(name) for name in names if name != LINKS]
    for batch in batches(streams):
        if LINKS in names:
            found = _missing_links(batch, models) if keep else models.suggest(LINKS, batch)
            batch = _answered(batch, LinkTask(), found, keep=keep)
        if coding:
            batch = _with_codes(batch, models, coding, keep=keep)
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


def fully_linked(streams: Sequence[Stream], predictor: "LinkPredictor") -> list[Stream]:
    """The streams as labellers read them: with predicted parents wherever they have none."""
    return [
        stream if links is stream.links else with_parents(stream, links)
        for stream, links in zip(streams, all_completed_links(streams, predictor), strict=True)
    ]


def _missing_links(streams: Sequence[Stream], models: Models) -> Iterator[list[Guesses]]:
    """Guesses that the known links have informed."""
    bare = models.suggest(LINKS, [stream for stream in streams if not stream.links])
    for stream in streams:
        if not stream.links:
            yield next(bare)
        elif len(stream.links) == len(stream.messages):
            yield [{}] * len(stream.messages)
        else:
            yield LinkTask.guesses(stream, models.links.predict(stream, stream.links))


def _with_codes(
    streams: list[Stream], models: Models, tasks: Sequence[ModelTask], *, keep: bool
) -> list[Stream]:
    from threadwise.text import with_sentences

    streams = [with_sentences(stream) for stream in streams]
    linked = fully_linked(streams, models.links)
    for task in tasks:
        streams = _answered(streams, task, models.suggest(task.name, linked), keep=keep)
        if isinstance(task, SchemeTask):
            streams = [replace(s, codebook=s.codebook.covering(task.scheme)) for s in streams]
    return streams


def _answered(
    streams: Sequence[Stream], task: ModelTask, found: Iterable[list[Guesses]], *, keep: bool
) -> list[Stream]:
    answer = _with_gaps_filled if keep else task.answered
    return [
        replace(stream, messages=tuple(map(answer, stream.messages, guesses)))
        for stream, guesses in zip(streams, found, strict=True)
    ]


def _with_gaps_filled(message: Message, guesses: Guesses) -> Message:
    given = answers_of(message.answers)
    missing = {item: guess for item, guess in guesses.items() if item not in given}
    return with_predictions(message, missing) if missing else message
