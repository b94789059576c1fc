"""What every model offers, whether it finds links, labels sentences or learns a project's codes.

A method is a module with `fit` and `load`, and a line in `models.methods.METHODS`.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

from threadwise.domain.stream import Stream
from threadwise.progress import Progress


class Model(Protocol):
    """`links.LinkPredictor` and `sentences.Labeller` are bases that supply most of this."""

    @property
    def method(self) -> str: ...

    def predict_many(self, streams: Iterable[Stream], *args: Any, **kwargs: Any) -> Iterator[Any]:
        """Each stream's suggestions, message by message. It never reads the answers asked for."""

    def save(self, folder: Path) -> None:
        """Write the model with `manifest.write_model`."""

    def top_features(self) -> list[tuple[str, float]]:
        """The evidence that weighs most, heaviest first, each with its share of all weight."""


class MethodModule(Protocol):
    def fit(
        self,
        method: str,
        streams: Iterable[Stream],
        *,
        base: Model | None,
        seed: int,
        progress: Progress,
        **options: Any,
    ) -> Model:
        """Learn from the streams' top-level answers, by adapting `base` or from nothing.

        Unanswered items are only context. Too few answers are an `InputError`. The options are
        the task's: `labels` and `glossary` for sentences, `scheme` and `encoder` for codes.
        """

    def load(self, method: str, folder: Path | None = None) -> Model:
        """The model saved in `folder`, or else the shipped one. See `manifest.loader`."""
