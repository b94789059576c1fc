"""The two things to learn, behind one interface: fit on some blocks, and answer for others."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from threadwise import links, sentences
from threadwise.domain.gold import gold_of
from threadwise.domain.labels import IGNORE, LabelSet
from threadwise.domain.stream import Message, Span, Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import Block, by_stream, training_streams
from threadwise.metrics.counts import Counts
from threadwise.metrics.labels import label_counts
from threadwise.metrics.links import parent_counts
from threadwise.models.prediction import Models, Task, all_completed_links, with_parents
from threadwise.models.records import Recipe
from threadwise.progress import Progress, silent
from threadwise.store.settings import Settings

Model = Any  # A LinkPredictor or a Labeller, whichever the task takes.


@dataclass(frozen=True, slots=True)
class Answer:
    """What was wanted and what was found for one message's parents or one sentence's label."""

    position: int
    span: Span | None
    wanted: Any
    found: Any
    blind: bool
    confidence: float | None = None


@dataclass(frozen=True)
class Learner(ABC):
    recipe: Recipe
    labels: LabelSet
    glossary: tuple[str, ...] = ()

    task: ClassVar[Task]
    fewest: ClassVar[int]  # Held-out items needed before a new model may take over.
    plenty: ClassVar[int]  # With fewer than this, the rest of the gold is scored too, in folds.

    def prepared(self, blocks: Sequence[Block]) -> list[Block]:
        return list(blocks)

    def base(self) -> Model | None:
        """What a new model starts from."""
        return self.load() if self.recipe.start == "shipped" else None

    def disputes(self, answer: Answer) -> bool:
        return bool(answer.found != answer.wanted)

    @abstractmethod
    def load(self, folder: Path | None = None) -> Model:
        """The recipe's method as saved in `folder`, or else as shipped."""

    @abstractmethod
    def of(self, models: Models) -> Model:
        """This task's half of `models`."""

    @abstractmethod
    def baselines(self) -> dict[str, Model]: ...

    @abstractmethod
    def fit(self, blocks: Sequence[Block], progress: Progress = silent) -> Model: ...

    @abstractmethod
    def answers(self, model: Model, blocks: Sequence[Block]) -> dict[Block, list[Answer]]:
        """The model's answers beside the gold."""

    @abstractmethod
    def between(self, message: Message, one: str, other: str) -> Iterator[Answer]:
        """One annotator's answers beside another's, where both gave one."""

    @abstractmethod
    def tally(self, answers: Sequence[Answer]) -> NDArray[np.float64]:
        """Correct, gold and predicted counts, in one row for each class that F1 averages over."""


class LinkLearner(Learner):
    task, fewest, plenty = "links", 100, 400

    def disputes(self, answer: Answer) -> bool:
        # Confidence is in the best parent, and says nothing against a second one.
        return not parent_counts(answer.wanted, answer.found).correct

    def load(self, folder: Path | None = None) -> Model:
        return links.load(self.recipe.link_method, folder)

    def of(self, models: Models) -> Model:
        return models.links

    def baselines(self) -> dict[str, Model]:
        return {
            "Rule: the previous message": links.load("previous"),
            "Wang's time-distance": links.load("time-distance"),
        }

    def fit(self, blocks: Sequence[Block], progress: Progress = silent) -> Model:
        method, seed = self.recipe.link_method, self.recipe.seed
        streams = training_streams(blocks)
        return links.fit(method, streams, base=self.base(), seed=seed, progress=progress)

    def answers(self, model: Model, blocks: Sequence[Block]) -> dict[Block, list[Answer]]:
        groups = by_stream(blocks)
        suggested = model.predict_many([group[0].stream for group in groups])
        return {
            block: [
                Answer(
                    position=n,
                    span=None,
                    wanted=tuple(sorted(block.stream.links[n])),
                    found=tuple(sorted(suggestions[n].parents)),
                    blind=not gold_of(block.stream.messages[n]).assisted,
                    confidence=suggestions[n].confidence,
                )
                for n in block.positions
            ]
            for group, suggestions in zip(groups, suggested, strict=True)
            for block in group
        }

    def between(self, message: Message, one: str, other: str) -> Iterator[Answer]:
        left, right = message.by[one], message.by[other]
        if left.parents is not None and right.parents is not None:
            yield Answer(
                0, None, left.parents, right.parents, not (left.assisted or right.assisted)
            )

    def tally(self, answers: Sequence[Answer]) -> NDArray[np.float64]:
        counts = sum((parent_counts(x.wanted, x.found) for x in answers), Counts())
        return np.array([astuple(counts)], dtype=float)


class SentenceLearner(Learner):
    task, fewest, plenty = "sentences", 200, 1500

    def prepared(self, blocks: Sequence[Block]) -> list[Block]:
        # Labellers read the reply graph. The shipped link model fills its gaps, not the active
        # one, so that the new model depends on the gold and the seed alone.
        groups = by_stream(blocks)
        streams = [group[0].stream for group in groups]
        linked = map(with_parents, streams, all_completed_links(streams, links.load()))
        return [
            replace(block, stream=stream)
            for group, stream in zip(groups, linked, strict=True)
            for block in group
        ]

    def load(self, folder: Path | None = None) -> Model:
        if (method := self.recipe.sentence_method) not in sentences.METHODS:
            raise InputError(
                f"Cannot retrain {method!r}. Choose from: {', '.join(sentences.METHODS)}."
            )
        return sentences.load(method, folder)

    def of(self, models: Models) -> Model:
        return models.sentences

    def baselines(self) -> dict[str, Model]:
        return {
            "Rule: the first post is the problem": sentences.load("first-post"),
            "Rule: the opener's words are the problem": sentences.load("opener"),
        }

    def fit(self, blocks: Sequence[Block], progress: Progress = silent) -> Model:
        return sentences.fit(
            self.recipe.sentence_method,
            training_streams(blocks),
            base=self.base(),
            labels=self.labels,
            glossary=self.glossary,
            seed=self.recipe.seed,
            progress=progress,
        )

    def answers(self, model: Model, blocks: Sequence[Block]) -> dict[Block, list[Answer]]:
        groups, show = by_stream(blocks), self.labels.show
        streams: list[Stream] = [group[0].stream for group in groups]
        suggested = model.predict_many(
            streams, [s.links for s in streams], labels=self.labels, glossary=self.glossary
        )
        return {
            block: [
                Answer(n, span, show(span.label), show(x.label), not span.assisted, x.confidence)
                for n in block.positions
                for span, x in zip(block.stream.messages[n].sentences or (), found[n], strict=True)
                if span.label
            ]
            for group, found in zip(groups, suggested, strict=True)
            for block in group
        }

    def between(self, message: Message, one: str, other: str) -> Iterator[Answer]:
        theirs = {(span.start, span.end): span for span in message.by[other].sentences}
        for left in message.by[one].sentences:
            if right := theirs.get((left.start, left.end)):
                wanted, found = (self.labels.show(span.label or "") for span in (left, right))
                yield Answer(0, left, wanted, found, not (left.assisted or right.assisted))

    def tally(self, answers: Sequence[Answer]) -> NDArray[np.float64]:
        counts = label_counts([x.wanted for x in answers], [x.found for x in answers])
        scored = [name for name in self.labels.names if name != IGNORE]
        return np.array([astuple(counts[name]) for name in scored], dtype=float)


def learner_for(task: Task, recipe: Recipe, settings: Settings) -> Learner:
    kind = LinkLearner if task == "links" else SentenceLearner
    return kind(recipe, settings.labels, settings.glossary)
