"""Score every method against the answers that some streams hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import length_hint
from typing import Any

from threadwise.domain.answers import codebook_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import LINKS, SENTENCES
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.layers import GOLD, answers_in, in_layer, sources_of
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import digest, gold_positions, only_answers
from threadwise.evaluation.code_scores import (
    MOST_CODED,
    SchemeScores,
    code_scores,
    cross_validated,
    scheme_scores,
)
from threadwise.evaluation.label_scores import LabellerScores, LabelTally, Level
from threadwise.evaluation.link_scores import LinkScores, LinkTally
from threadwise.models.methods import Family, find_method, methods_of
from threadwise.models.prediction import Models, all_completed_links, batches
from threadwise.models.tasks import LabelTask
from threadwise.progress import Progress, silent
from threadwise.words import counted


@dataclass(frozen=True)
class OwnModels:
    """A project's models, with each trained one's name and the digests it trained on, by task."""

    models: Models = field(default_factory=Models)
    names: Mapping[str, str] = field(default_factory=dict)
    seen: Mapping[str, Collection[str]] = field(default_factory=dict)
    encoder: str | None = None  # The one that the project names for its schemes.


@dataclass(frozen=True)
class Evaluation:
    links: list[LinkScores]
    sentences: list[LabellerScores]
    notes: list[str]
    codes: list[SchemeScores] = field(default_factory=list)


def evaluate(
    streams: Iterable[Stream],
    *,
    link_methods: Sequence[str] | None = None,
    sentence_methods: Sequence[str] | None = None,
    code_methods: Sequence[str] | None = None,
    labels: LabelSet = THREE,
    phrases: bool = False,
    own: OwnModels | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score methods (by default, all) on the streams' top-level answers, in bounded memory.

    A project's `own` models compete too, and the answers that they trained on are left out for
    every method. `phrases` adds scores at phrase level. Nothing is shipped for a project's own
    schemes, so their methods are cross-validated.
    """
    own = own or OwnModels()
    models = own.models
    if sentence_methods is None:
        sentence_methods = [x.name for x in methods_of("sentences") if phrases or not x.phrases]
    on_phrases = {name for name in sentence_methods if find_method("sentences", name).phrases}
    phrases = phrases or bool(on_phrases)
    levels: list[Level] = ["sentence", "phrase"] if phrases else ["sentence"]
    link_tallies = [LinkTally(*x) for x in _contenders("links", link_methods, own).items()]
    label_tallies = [
        LabelTally(name, labeller, level, labels, models.glossary)
        for level in levels
        for name, labeller in _contenders("sentences", sentence_methods, own).items()
        if level == "phrase" or name not in on_phrases
    ]

    total, done, census = length_hint(streams), 0, _Census(labels, own.seen)
    for batch in batches(with_answers(stream, labels) for stream in streams):
        progress(done / total if total else 0, f"Scored {done:,} streams")
        done += len(batch)
        if link_tallies and (linked := census.scorable(batch, LINKS)):
            for link_tally in link_tallies:
                link_tally.add(linked)
        if label_tallies and (labelled := census.scorable(batch, SENTENCES)):
            graphs = all_completed_links(labelled, models.links)
            for label_tally in label_tallies:
                label_tally.add(labelled, graphs)
        if code_methods is None or code_methods:
            census.keep_coded(batch)

    evaluation = Evaluation(
        [tally.scores() for tally in link_tallies if tally.messages],
        [tally.scores() for tally in label_tallies if tally.total.items],
        list(census.notes(phrases=phrases)),
        list(_scheme_scores(census.coded, code_methods, own, progress)),
    )
    if not (evaluation.links or evaluation.sentences or evaluation.codes):
        nothing = "There are no reply links, sentence labels or codes here to score against."
        raise InputError(" ".join([nothing, *evaluation.notes]))
    return evaluation


def with_answers(stream: Stream, labels: LabelSet) -> Stream:
    """The stream as it is; or its gold, if its top level has no answers or has a model's."""
    overwritten = (m for m in stream.messages if m.reference)
    if any("model" in sources_of(m).values() for m in overwritten) or not (
        stream.links or gold_positions(stream, SENTENCES) or any(m.codes for m in stream.messages)
    ):
        return in_layer(stream, GOLD, labels)
    if labels == THREE or not stream.annotators:
        return stream
    return replace(stream, messages=tuple(_undisputed(m, labels) for m in stream.messages))


def _undisputed(message: Message, labels: LabelSet) -> Message:
    """Gold in three labels hides the disputes between finer ones, so it is worked out again."""

    def labelled(answers: Annotation) -> list[tuple[int, int, str | None]]:
        return [(span.start, span.end, span.label) for span in answers.sentences]

    if labelled(message.answers) != labelled(answers_in(message, GOLD, THREE)):
        return message
    finer = answers_in(message, GOLD, labels).sentences
    return message.with_answers(replace(message.answers, sentences=finer))


def _contenders(family: Family, names: Sequence[str] | None, own: OwnModels) -> dict[str, Any]:
    names = [method.name for method in methods_of(family)] if names is None else names
    shipped = {name: find_method(family, name).load() for name in names}
    if shipped and family in own.names:
        return {own.names[family]: own.models.model(family), **shipped}
    return shipped


def _scheme_scores(
    coded: Mapping[str, list[Stream]],
    names: Sequence[str] | None,
    own: OwnModels,
    progress: Progress,
) -> Iterator[SchemeScores]:
    methods = [find_method("codes", name) for name in names] if names else methods_of("codes")
    known = Codebook(own=tuple(x.scheme for x in own.models.schemes))
    for task, streams in coded.items():
        scheme = codebook_of(streams, known).scheme(task)
        if task in own.names:
            found = code_scores(own.models.model(task), streams, scheme)
            yield scheme_scores(own.names[task], scheme, found)
        for method in methods:
            progress(1, f"Cross-validating {scheme.title}")
            if (found := cross_validated(method, streams, scheme, own.encoder)).items:
                yield scheme_scores(method.name, scheme, found)


@dataclass
class _Census:
    """Picks what can be scored, and remembers what a reader should know about the rest."""

    labels: LabelSet
    seen: Mapping[str, Collection[str]]
    trained_on: int = 0
    coarse: int = 0
    unknown: Counter[str] = field(default_factory=Counter)
    sentences: bool = False
    phrases: bool = False
    coded: dict[str, list[Stream]] = field(default_factory=dict)
    coded_items: Counter[str] = field(default_factory=Counter)

    def keep_coded(self, streams: Sequence[Stream]) -> None:
        """Cross-validation needs a scheme's streams all at once, so only the first are kept."""
        for stream in streams:
            items = (item for message in stream.messages for item in message.codes)
            for task, count in Counter(x.task for x in items if x.is_coded).items():
                if self.coded_items[task] < MOST_CODED and (kept := self.scorable([stream], task)):
                    self.coded.setdefault(task, []).extend(kept)
                    self.coded_items[task] += count

    def scorable(self, streams: Sequence[Stream], task: str) -> list[Stream]:
        kept = []
        for stream in streams:
            wanted = gold_positions(stream, task)
            if seen := self.seen.get(task):
                unseen = {n for n in wanted if digest(stream.messages[n]) not in seen}
                self.trained_on += len(wanted) - len(unseen)
                if len(unseen) < len(wanted):
                    stream, wanted = only_answers(stream, task, unseen), sorted(unseen)
            if wanted and task == SENTENCES and self._is_coarse(stream):
                self.coarse += 1
            elif wanted:
                kept.append(stream)
                if task == SENTENCES:
                    self._note_labels(stream, wanted)
        return kept

    def notes(self, *, phrases: bool) -> Iterator[str]:
        if self.trained_on:
            left_out = counted(self.trained_on, "message")
            yield f"Left out: {left_out} that the project's models trained on."
        if self.coarse:
            left_out = counted(self.coarse, "stream")
            yield f"Left out: {left_out} whose labels are coarser than those being scored."
        if self.unknown:
            left_out = counted(self.unknown.total(), "sentence")
            names = ", ".join(name for name, _ in self.unknown.most_common(5))
            yield f"Left out: {left_out} with other labels ({names})."
        if phrases and self.phrases:
            yield "A phrase with no label of its own takes its sentence's label."
        elif phrases and self.sentences:
            yield "There are no phrase labels here, so sentence labels stand in for them."
        if self.coded:
            yield (
                "Methods for a scheme learn from three quarters of its threads and are scored on "
                f"the rest, in turn, on about {MOST_CODED:,} items at most."
            )

    def _is_coarse(self, stream: Stream) -> bool:
        used = {span.label for m in stream.messages for span in m.sentences or () if span.label}
        return len(self.labels.names) > len(THREE.names) and LabelTask(self.labels).is_coarse(used)

    def _note_labels(self, stream: Stream, positions: Collection[int]) -> None:
        for message in (stream.messages[n] for n in positions):
            self.sentences = True
            self.phrases |= bool(message.phrases)
            shown = (self.labels.show(span.label or "") for span in message.answers.sentences)
            self.unknown.update(label for label in shown if label not in self.labels.names)
