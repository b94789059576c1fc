"""Score every method against the answers that some streams hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import length_hint
from typing import TYPE_CHECKING

from threadwise import links, sentences
from threadwise.domain.gold import with_gold
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import digest, gold_positions, only_answers
from threadwise.evaluation.label_scores import LabellerScores, LabelTally, Level
from threadwise.evaluation.link_scores import LinkScores, LinkTally
from threadwise.models.prediction import Models, Task, all_completed_links, batches
from threadwise.progress import Progress, silent
from threadwise.store import versions
from threadwise.words import counted

if TYPE_CHECKING:
    from threadwise.store.project import Project


@dataclass(frozen=True)
class Evaluation:
    links: list[LinkScores]
    sentences: list[LabellerScores]
    notes: list[str]


def evaluate(
    streams: Iterable[Stream],
    *,
    link_methods: Sequence[str] | None = None,
    sentence_methods: Sequence[str] | None = None,
    labels: LabelSet = THREE,
    phrases: bool = False,
    project: "Project | None" = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score methods (by default, all) on the streams' top-level answers, in bounded memory.

    With `project`, its own active models compete too, and the answers that they trained on are
    left out for every method. `phrases` adds scores at phrase level.
    """
    link_methods = links.METHODS if link_methods is None else link_methods
    if sentence_methods is None:
        phrase_method = [sentences.PHRASE_METHOD] if phrases else []
        sentence_methods = [*sentences.METHODS, *phrase_method, *sentences.RULES]
    phrases = phrases or sentences.PHRASE_METHOD in sentence_methods
    own = versions.active_versions(project) if project else {}
    models = versions.active_models(project) if project else Models()
    seen = {task: versions.seen_by(project, own[task]) for task in own} if project else {}
    predictors = {method: links.load(method) for method in link_methods}
    labellers = {method: sentences.load(method) for method in sentence_methods}
    if predictors and "links" in own:
        predictors = {own["links"].name: models.links, **predictors}
    if labellers and "sentences" in own:
        labellers = {own["sentences"].name: models.sentences, **labellers}
    levels: list[Level] = ["sentence", "phrase"] if phrases else ["sentence"]
    link_tallies = [LinkTally(*entry) for entry in predictors.items()]
    label_tallies = [
        LabelTally(name, labeller, level, labels, models.glossary)
        for level in levels
        for name, labeller in labellers.items()
        if level == "phrase" or name != sentences.PHRASE_METHOD
    ]

    total, done, census = length_hint(streams), 0, _Census(labels, seen)
    for batch in batches(map(with_answers, streams)):
        progress(done / total if total else 0, f"Scored {done:,} streams")
        done += len(batch)
        if linked := census.scorable(batch, "links"):
            for link_tally in link_tallies:
                link_tally.add(linked)
        if label_tallies and (labelled := census.scorable(batch, "sentences")):
            graphs = all_completed_links(labelled, models.links)
            for label_tally in label_tallies:
                label_tally.add(labelled, graphs)

    evaluation = Evaluation(
        [tally.scores() for tally in link_tallies if tally.messages],
        [tally.scores() for tally in label_tallies if tally.pairs],
        list(census.notes(phrases=phrases)),
    )
    if not (evaluation.links or evaluation.sentences):
        nothing = "There are no reply links or sentence labels here to score against."
        raise InputError(" ".join([nothing, *evaluation.notes]))
    return evaluation


def with_answers(stream: Stream) -> Stream:
    """The stream as it is; or, if only its annotators have answers, with what they agree on."""
    answered = stream.links or gold_positions(stream, "sentences")
    return stream if answered else with_gold(stream)


@dataclass
class _Census:
    """Picks what can be scored, and remembers what a reader should know about the rest."""

    labels: LabelSet
    seen: dict[Task, set[str]]
    trained_on: int = 0
    unknown: Counter[str] = field(default_factory=Counter)
    sentences: bool = False
    phrases: bool = False

    def scorable(self, streams: Sequence[Stream], task: Task) -> list[Stream]:
        kept = []
        for stream in streams:
            wanted = gold_positions(stream, task)
            if seen := self.seen.get(task):
                unseen = {n for n in wanted if digest(stream.messages[n]) not in seen}
                self.trained_on += len(wanted) - len(unseen)
                if len(unseen) < len(wanted):
                    stream, wanted = only_answers(stream, task, unseen), sorted(unseen)
            if wanted:
                kept.append(stream)
            if task == "sentences":
                self._note_labels(stream, wanted)
        return kept

    def notes(self, *, phrases: bool) -> Iterator[str]:
        if self.trained_on:
            left_out = counted(self.trained_on, "message")
            yield f"Left out: {left_out} that the project's models trained on."
        if self.unknown:
            left_out = counted(self.unknown.total(), "sentence")
            names = ", ".join(name for name, _ in self.unknown.most_common(5))
            yield f"Left out: {left_out} with other labels ({names})."
        if phrases and self.phrases:
            yield "A phrase with no label of its own takes its sentence's label."
        elif phrases and self.sentences:
            yield "There are no phrase labels here, so sentence labels stand in for them."

    def _note_labels(self, stream: Stream, positions: Collection[int]) -> None:
        for message in (stream.messages[n] for n in positions):
            self.sentences = True
            self.phrases |= bool(message.phrases)
            shown = (self.labels.show(span.label or "") for span in message.answers.sentences)
            self.unknown.update(label for label in shown if label not in self.labels.names)
