"""Everything that a set of annotated streams says about agreement."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import median
from typing import TYPE_CHECKING

from threadwise.agreement.comparison import Decisions, Scope, SideBySide
from threadwise.agreement.measures import figure
from threadwise.agreement.ratings import NO_PHRASE, PHRASES, Ratings, Topic, ratings_of
from threadwise.domain.answers import codebook_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import SENTENCES
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError, NotFoundError
from threadwise.metrics.kappa import Coefficient

if TYPE_CHECKING:
    from threadwise.agreement.model import ModelAnnotator
    from threadwise.store.project import Project

CROWD = 10  # With more annotators than this, pairs are summed up and not reported one by one.


@dataclass(frozen=True)
class AgreementStudy:
    """Comparisons are made when first asked for, and kept."""

    ratings: Mapping[str, Ratings] = field(repr=False)  # By the topic's key.
    labels: LabelSet = field(repr=False)
    rich: bool  # Whether collapsing merges any of the labels in use.
    model: str | None  # The name under which a model is compared.
    compared: Mapping[str, bool]  # Everyone with a decision, and whether they count.
    seed: int
    _made: dict[Scope, SideBySide] = field(default_factory=dict, repr=False)

    @property
    def topics(self) -> list[Topic]:
        """Those on which annotators share an item."""
        return [ratings.topic for ratings in self.ratings.values() if ratings.spots]

    @property
    def left_out(self) -> list[str]:
        return [name for name, counts in self.compared.items() if not counts]

    def annotators(self, topic: str) -> tuple[str, ...]:
        """Those who share an item with another. A model comes last."""
        ratings = self._ratings(topic)
        sharing = zip(ratings.names, ratings.given, strict=True)
        return self._in_order(name for name, given in sharing if given.any())

    def is_crowded(self, topic: str) -> bool:
        return len(self.annotators(topic)) > CROWD

    def pairs(self, topic: str, *, overlapping: bool = True) -> list[tuple[str, ...]]:
        ratings = self._ratings(topic)
        rated = dict(zip(ratings.names, ratings.given > 0, strict=True))
        pairs = combinations(self._in_order(rated), 2)
        return [(a, b) for a, b in pairs if not overlapping or (rated[a] & rated[b]).any()]

    def group(self, topic: str) -> tuple[str, ...]:
        """The people, if three or more share items. A model says nothing of their reliability."""
        people = {name for pair in self.pairs(topic) if self.model not in pair for name in pair}
        return self._in_order(people) if len(people) > 2 else ()

    def decisions(self, topic: str, annotators: Sequence[str] = ()) -> list[Decisions]:
        """The kinds of decision that have items, with "all" only if both others do."""
        names = tuple(annotators) or self.annotators(topic)
        apart: tuple[Decisions, ...] = ("blind", "assisted")
        kinds = [kind for kind in apart if self.compare(Scope(topic, names, kind)).spots]
        return [*kinds, "all"] if len(kinds) == 2 else kinds

    def label_levels(self, topic: str) -> tuple[bool, ...]:
        """The values of `Scope.collapsed` that give different figures."""
        return (False, True) if self.rich and topic in (SENTENCES, PHRASES) else (False,)

    def scopes(self, topic: str) -> Iterator[Scope]:
        """Every comparison worth reporting."""
        pairs = [] if self.is_crowded(topic) else self.pairs(topic)
        for annotators in filter(None, [*pairs, self.group(topic)]):
            for decisions in self.decisions(topic, annotators):
                for collapsed in self.label_levels(topic):
                    yield Scope(topic, annotators, decisions, collapsed)

    def pair_kappas(self, scope: Scope) -> dict[tuple[str, ...], Coefficient]:
        """Cohen's kappa, without an interval, of every pair that overlaps, in both orders."""
        kappas: dict[tuple[str, ...], Coefficient] = {}
        for one, other in self.pairs(scope.topic):
            compared = self.compare(scope._replace(annotators=(one, other)))
            kappas[one, other] = kappas[other, one] = figure(compared, "kappa", interval=False)
        return kappas

    def compare(self, scope: Scope) -> SideBySide:
        if scope not in self._made:
            self._made[scope] = self._side_by_side(scope)
        return self._made[scope]

    def _side_by_side(self, scope: Scope) -> SideBySide:
        ratings = self._ratings(scope.topic)
        if scope.decisions not in ("blind", "assisted", "all"):
            raise InputError("Compare blind, assisted or all decisions.")
        if unknown := [name for name in scope.annotators if name not in ratings.names]:
            raise NotFoundError(f"{unknown[0]!r} has made no decisions on {scope.topic}.")
        if scope.decisions == "all" and not ratings.assisted.any():
            return self.compare(scope._replace(decisions="blind"))
        if scope.collapsed and scope.topic in (SENTENCES, PHRASES):
            ratings = ratings.mapped(lambda x: x if x == NO_PHRASE else self.labels.collapse(x))
            ratings = replace(ratings, topic=replace(ratings.topic, scheme=THREE))
        return SideBySide.of(ratings, scope, self.seed)

    def _ratings(self, topic: str) -> Ratings:
        if topic not in self.ratings:
            raise InputError(f"Compare one of these: {', '.join(self.ratings)}.")
        return self.ratings[topic]

    def _in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=lambda name: (name == self.model, name)))


def study_of(
    streams: Iterable[Stream],
    *,
    codebook: Codebook | None = None,
    annotators: Collection[str] | None = None,
    model: "ModelAnnotator | None" = None,
    seed: int = 0,
) -> AgreementStudy:
    """Line up everyone's decisions, or these annotators', and with `model` its predictions too."""
    annotated = [stream for stream in streams if stream.annotators]
    everyone = sorted({name for stream in annotated for name in stream.annotators})
    if unknown := set(annotators or ()) - set(everyone):
        raise NotFoundError(f"{min(unknown)!r} has no decisions here.")
    compared = {name: annotators is None or name in annotators for name in everyone}
    names = {name for name in everyone if compared[name]}

    codebook = codebook_of(annotated, codebook)
    labels, used = codebook.labels, _labels_compared(annotated, names, fewest=1 if model else 2)
    if labels == THREE and _merges(labels, used):
        # Finer decisions stay fine, so that both levels can be reported.
        labels = labels.switched(RICH.name)
        codebook = replace(codebook, labels=labels)
    name = None
    if model:
        name = "Model"
        while name in everyone:
            name += " (predicted)"
        annotated, names = list(model.annotate(annotated, name, labels)), {*names, name}
        used |= _labels_compared(annotated, names, fewest=2)
    ratings = ratings_of(annotated, codebook, names)
    ratings |= {key: ratings[key].mapped(labels.show) for key in {SENTENCES, PHRASES} & {*ratings}}
    rich = _merges(labels, set(map(labels.show, used)))
    return AgreementStudy(ratings, labels, rich, name, compared, seed)


def study_in(
    project: "Project | None",
    streams: Iterable[Stream],
    *,
    annotators: Collection[str] | None = None,
    model: bool = False,
    seed: int = 0,
) -> AgreementStudy:
    """`study_of` with a project's codebook, models and people, or else with the shipped models."""
    annotator, codebook = None, None
    if model:
        from threadwise.agreement.model import ModelAnnotator, project_model

        annotator = project_model(project) if project else ModelAnnotator()
    if project:
        streams, codebook = list(streams), project.settings.codebook
        annotators = annotators or _usually_compared(project, streams)
    return study_of(streams, codebook=codebook, annotators=annotators, model=annotator, seed=seed)


def _usually_compared(project: "Project", streams: Sequence[Stream]) -> list[str]:
    """Those whom the owner chose. By default everyone but a passer-by: an owner or adjudicator
    with no assignment, who shares under half as many messages as the median of two or more others.
    """
    from threadwise.store.assignments import assignments_of
    from threadwise.store.people import list_people

    shared = Counter(name for x in streams for m in x.messages if len(m.by) > 1 for name in m.by)
    overseers = {person.name for person in list_people(project) if person.role.adjudicates}
    overseers -= {part.annotator for part in assignments_of(project)}

    def counts(name: str) -> bool:
        others = [count for other, count in shared.items() if other != name]
        return name not in overseers or len(others) < 2 or shared[name] >= median(others) / 2

    chosen = project.settings.compared
    everyone = {name for stream in streams for name in stream.annotators}
    return [name for name in everyone if chosen.get(name, counts(name))]


def _labels_compared(streams: Sequence[Stream], names: set[str], fewest: int) -> set[str]:
    shared = (m for x in streams for m in x.messages if len(m.by.keys() & names) >= fewest)
    given = (answers for m in shared for name, answers in m.by.items() if name in names)
    return {span.label for a in given for span in a.sentences + a.phrases if span.label}


def _merges(labels: LabelSet, used: set[str]) -> bool:
    return len(set(map(labels.collapse, used))) < len(used)
