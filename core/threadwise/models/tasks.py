"""What there is to predict: links, the built-in labels, and each of a project's own schemes.

A task gives every kind of model the same two calls, `fit` and `suggest`, in the domain's items.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, ClassVar

from threadwise.domain.answers import items_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, PARENTS, Item
from threadwise.domain.labels import COLLAPSED, IGNORE, THREE, LabelSet
from threadwise.domain.layers import overwritten, with_predictions
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Message, Span, Stream
from threadwise.domain.suggestion import LinkSuggestion
from threadwise.metrics.scores import Average, Value, as_links
from threadwise.models.interface import Model
from threadwise.models.methods import Family, Method
from threadwise.progress import Progress, silent

Guesses = dict[Item, tuple[Any, float | None]]
"""A model's value for each item of one message, with its confidence."""

_TRIAL = Stream(
    "trial",
    (
        Message("1", "The printer jams.", parents=(), sentences=(Span(0, 17),)),
        Message("2", "Clean its rollers.", parents=("1",), sentences=(Span(0, 18),)),
    ),
)


class ModelTask(ABC):
    family: ClassVar[Family]
    average: ClassVar[Average]  # Of F1 over `codes`.

    name: str  # As `Item.task` has it.
    id: str  # What to store, as it outlasts a rename.
    title: str
    unit: str  # What one item is called.

    def fit(
        self,
        method: Method,
        streams: Iterable[Stream],
        *,
        base: Model | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Model:
        return method.code.fit(
            method.name, streams, base=base, seed=seed, progress=progress, **self._options()
        )

    @abstractmethod
    def suggest(self, model: Model, streams: Sequence[Stream]) -> Iterator[list[Guesses]]:
        """For each stream, each message's guesses. Labels and codes follow its top-level links."""

    def try_out(self, model: Model) -> Model:
        """The model, once it has answered: some faults show only then."""
        list(self.suggest(model, [_TRIAL]))
        return model

    @abstractmethod
    def items(self, message: Message) -> list[Item]:
        """What the task asks about a message."""

    @abstractmethod
    def answered(self, message: Message, guesses: Guesses) -> Message:
        """The message with these guesses in place of all of its answers for the task."""

    @property
    def codes(self) -> Sequence[str] | None:
        """Those that are scored one by one. None pools everything."""
        return None

    def comparable(self, value: Any) -> Value | None:
        """An answer as the scorer takes it, or None for one that no model could give."""
        return value

    def stored(self, value: Any) -> list[str]:
        """An answer in a form that outlasts renames."""
        return list(value)

    def restored(self, ids: list[str]) -> Any:
        return tuple(ids)

    def _options(self) -> dict[str, Any]:
        return {}


class LinkTask(ModelTask):
    family, average = "links", "micro"
    name = id = LINKS
    title, unit = "Reply links", "message"

    def suggest(self, model: Model, streams: Sequence[Stream]) -> Iterator[list[Guesses]]:
        return map(self.guesses, streams, model.predict_many(streams))

    @staticmethod
    def guesses(stream: Stream, suggestions: Iterable[LinkSuggestion]) -> list[Guesses]:
        ids = [message.id for message in stream.messages]
        return [{PARENTS: (tuple(ids[n] for n in x.parents), x.confidence)} for x in suggestions]

    def items(self, message: Message) -> list[Item]:
        return [PARENTS]

    def answered(self, message: Message, guesses: Guesses) -> Message:
        parents, confidence = guesses[PARENTS]
        codes = message.codes and {
            item: x for item, x in message.codes.items() if item.parent in ("", *parents)
        }
        predicted = {**message.predicted, PARENTS: confidence}
        return overwritten(message, parents=parents, codes=codes, predicted=predicted)

    def comparable(self, value: Any) -> Value:
        return frozenset(as_links(value))


class CodingTask(ModelTask):
    """Giving items the codes of a scheme."""

    def __init__(self, scheme: Scheme, codebook: Codebook) -> None:
        self.scheme, self._codebook = scheme, codebook
        self.name, self.title, self.unit = scheme.task, scheme.title, scheme.unit

    def items(self, message: Message) -> list[Item]:
        return items_of(message, self.name, self._codebook, message.parents)

    def stored(self, value: Any) -> list[str]:
        return [
            self.scheme.code(name).id for name in ([value] if isinstance(value, str) else value)
        ]

    def restored(self, ids: list[str]) -> Any:
        scheme = self.scheme
        return scheme.value(scheme.standing(scheme.by_id[x]).name for x in ids if x in scheme.by_id)


class LabelTask(CodingTask):
    family, average = "sentences", "macro"

    def __init__(self, labels: LabelSet, glossary: Sequence[str] = ()) -> None:
        super().__init__(labels, Codebook(labels))
        self.id, self.labels, self.glossary = self.name, labels, glossary

    def suggest(self, model: Model, streams: Sequence[Stream]) -> Iterator[list[Guesses]]:
        links = [stream.links for stream in streams]
        for found in model.predict_many(streams, links, **self._options()):
            yield [
                {Item("sentence", x.start, x.end): (x.label, x.confidence) for x in labels}
                for labels in found
            ]

    def answered(self, message: Message, guesses: Guesses) -> Message:
        sentences = tuple(Span(item.start, item.end, label) for item, (label, _) in guesses.items())
        predicted = {**message.predicted, **{item: guess[1] for item, guess in guesses.items()}}
        # The file's phrase labels go too: they would pass for predictions.
        return overwritten(message, sentences=sentences, phrases=(), predicted=predicted)

    @property
    def codes(self) -> Sequence[str]:
        return [name for name in self.labels.names if name != IGNORE]

    def comparable(self, value: Any) -> Value | None:
        return shown if (shown := self.labels.show(value)) in self.labels.names else None

    def is_coarse(self, labels: Collection[str]) -> bool:
        """Whether one stream's labels are of another set, which tells only their kind."""
        offered = self.labels.names
        if set(COLLAPSED).issubset(offered):
            return False
        kinds = [label.collapses_to for label in self.labels.offered]
        foreign = filter(self.labels.find, set(labels).difference(offered))
        is_vague = any(kinds.count(self.labels.collapse(label)) > 1 for label in foreign)
        return is_vague or set(labels).issubset(COLLAPSED)

    def collapsed(self) -> "LabelTask":
        return LabelTask(self.labels.switched(THREE.name), self.glossary)

    def _options(self) -> dict[str, Any]:
        return {"labels": self.labels, "glossary": self.glossary}


class SchemeTask(CodingTask):
    family, average = "codes", "weighted"

    def __init__(self, scheme: Scheme, encoder: str = "") -> None:
        super().__init__(scheme, Codebook(own=(scheme,)))
        self.id, self.encoder = scheme.id, encoder

    def suggest(self, model: Model, streams: Sequence[Stream]) -> Iterator[list[Guesses]]:
        return model.predict_many(streams, self.scheme)

    def answered(self, message: Message, guesses: Guesses) -> Message:
        others = {item: x for item, x in message.codes.items() if item.task != self.name}
        return with_predictions(overwritten(message, codes=others), guesses)

    @property
    def codes(self) -> Sequence[str]:
        return self.scheme.names

    def comparable(self, value: Any) -> Value | None:
        offered = frozenset(value).intersection(self.scheme.names)
        return offered if offered or not value else None

    def _options(self) -> dict[str, Any]:
        return {"scheme": self.scheme, "encoder": self.encoder or None}
