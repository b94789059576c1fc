"""Everything that a set of annotated streams says about agreement."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING

from threadwise.agreement.comparison import Comparison, Decisions, Scope, comparison_of
from threadwise.agreement.ratings import TOPICS, Ratings, Topic, ratings_of
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from threadwise.agreement.model import ModelAnnotator
    from threadwise.store.project import Project


@dataclass(frozen=True)
class Study:
    """Comparisons are made when first asked for, and kept."""

    ratings: Mapping[Topic, Ratings] = field(repr=False)
    labels: LabelSet = field(repr=False)
    rich: bool  # Whether collapsing merges any of the labels in use.
    model: str | None  # The name under which a model is compared.
    seed: int
    _made: dict[Scope, Comparison] = field(default_factory=dict, repr=False)

    @property
    def topics(self) -> list[Topic]:
        """Those on which annotators share an item."""
        return [topic for topic in TOPICS if self.ratings[topic].items]

    def annotators(self, topic: Topic) -> tuple[str, ...]:
        """Those who share an item with another. A model comes last."""
        names = (name for name, answers in self.ratings[topic].answers.items() if answers)
        return tuple(sorted(names, key=self._rank))

    def pairs(self, topic: Topic, *, overlapping: bool = True) -> list[tuple[str, ...]]:
        answers = self.ratings[topic].answers
        return [
            (one, other)
            for one, other in combinations(sorted(answers, key=self._rank), 2)
            if not (overlapping and answers[one].keys().isdisjoint(answers[other]))
        ]

    def group(self, topic: Topic) -> tuple[str, ...]:
        """The people, if three or more share items. A model says nothing of their reliability."""
        pairs = [pair for pair in self.pairs(topic) if self.model not in pair]
        people = tuple(sorted({name for pair in pairs for name in pair}, key=self._rank))
        return people if len(people) > 2 else ()

    def decisions(self, topic: Topic, annotators: Sequence[str] = ()) -> list[Decisions]:
        """The kinds of decision that have items, with "all" only if both others do."""
        names = tuple(annotators) or self.annotators(topic)
        apart: tuple[Decisions, ...] = ("blind", "assisted")
        kinds = [kind for kind in apart if self.compare(Scope(topic, names, kind)).items]
        return [*kinds, "all"] if len(kinds) == 2 else kinds

    def label_levels(self, topic: Topic) -> tuple[bool, ...]:
        """The values of `Scope.collapsed` that give different figures."""
        return (False, True) if self.rich and topic != "links" else (False,)

    def scopes(self, topic: Topic) -> Iterator[Scope]:
        """Every comparison worth reporting."""
        for annotators in filter(None, [*self.pairs(topic), self.group(topic)]):
            for decisions in self.decisions(topic, annotators):
                for collapsed in self.label_levels(topic):
                    yield Scope(topic, annotators, decisions, collapsed)

    def compare(self, scope: Scope) -> Comparison:
        if scope not in self._made:
            self._made[scope] = self._comparison(scope)
        return self._made[scope]

    def _comparison(self, scope: Scope) -> Comparison:
        if scope.topic not in TOPICS or scope.decisions not in ("blind", "assisted", "all"):
            raise InputError("Compare links, sentences or phrases; blind, assisted or all.")
        ratings = self.ratings[scope.topic]
        if unknown := [name for name in scope.annotators if name not in ratings.answers]:
            raise NotFoundError(f"{unknown[0]!r} has made no decisions on {scope.topic}.")
        given = (answer for name in scope.annotators for answer in ratings.answers[name].values())
        if scope.decisions == "all" and not any(answer.assisted for answer in given):
            return self.compare(scope._replace(decisions="blind"))
        return comparison_of(ratings, scope, self.labels, self.seed)

    def _rank(self, name: str) -> tuple[bool, str]:
        return name == self.model, name


def study_of(
    streams: Iterable[Stream],
    *,
    labels: LabelSet = THREE,
    model: "ModelAnnotator | None" = None,
    seed: int = 0,
) -> Study:
    """Line up the annotators' decisions, and with `model` its predictions too."""
    annotated = [stream for stream in streams if stream.annotators]
    used = _labels_compared(annotated, fewest=1 if model else 2)
    if labels == THREE and _merges(labels, used):
        labels = RICH  # Rich decisions stay rich, so that both levels can be reported.
    name = None
    if model:
        name, taken = "Model", {name for stream in annotated for name in stream.annotators}
        while name in taken:
            name += " (predicted)"
        annotated = list(model.annotate(annotated, name, labels))
        used |= _labels_compared(annotated, fewest=2)
    rich = _merges(labels, set(map(labels.show, used)))
    return Study(ratings_of(annotated, labels), labels, rich, name, seed)


def study_in(
    project: "Project | None", streams: Iterable[Stream], *, model: bool = False, seed: int = 0
) -> Study:
    """`study_of` with a project's labels and active models, or else with the shipped ones."""
    annotator = None
    if model:
        from threadwise.agreement.model import ModelAnnotator, project_model

        annotator = project_model(project) if project else ModelAnnotator()
    labels = project.settings.labels if project else THREE
    return study_of(streams, labels=labels, model=annotator, seed=seed)


def _labels_compared(streams: Sequence[Stream], fewest: int) -> set[str]:
    shared = (m for stream in streams for m in stream.messages if len(m.by) >= fewest)
    given = (annotation for message in shared for annotation in message.by.values())
    return {span.label for a in given for span in a.sentences + a.phrases if span.label}


def _merges(labels: LabelSet, used: set[str]) -> bool:
    return len(set(map(labels.collapse, used))) < len(used)
