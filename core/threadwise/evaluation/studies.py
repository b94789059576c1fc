"""Both papers' own experiments, on any labelled streams."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from threadwise import links
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import MOST_ITEMS, item_count
from threadwise.evaluation.evaluation import with_answers
from threadwise.evaluation.label_scores import LabellerScores, labeller_scores
from threadwise.evaluation.raghavan_study import ablation
from threadwise.evaluation.wang_study import WangStudy, study
from threadwise.models.prediction import TASKS, Task, all_completed_links, with_parents
from threadwise.progress import Progress, part_of, silent


@dataclass
class Studies:
    wang: WangStudy | None = None
    raghavan: list[LabellerScores] = field(default_factory=list)  # One a row of the ablation.
    notes: list[str] = field(default_factory=list)


def paper_studies(
    streams: Iterable[Stream],
    *,
    only: Task | None = None,
    labels: LabelSet = THREE,
    progress: Progress = silent,
) -> Studies:
    """Wang's tuning if the streams have links, and Raghavan's ablation if they have labels."""
    studies = Studies()
    chosen = _first_with_answers(streams, labels, studies.notes)
    if only != "sentences" and (linked := chosen["links"]):
        try:
            studies.wang = study(linked, progress=part_of(progress, 0, 0.3))
        except InputError as error:
            studies.notes.append(f"No study of links. {error}")
    if only != "links" and (labelled := chosen["sentences"]):
        labelled = list(map(with_parents, labelled, all_completed_links(labelled, links.load())))
        try:
            experiments = ablation(labelled, labels=labels, progress=part_of(progress, 0.3, 1))
        except InputError as error:
            studies.notes.append(f"No ablation. {error}")
        else:
            studies.raghavan = [
                labeller_scores(x.name, "sentence", THREE.names, x.scores) for x in experiments
            ]
            studies.notes += dict.fromkeys(x.note for x in experiments if x.note)
    return studies


def _first_with_answers(
    streams: Iterable[Stream], labels: LabelSet, notes: list[str]
) -> dict[Task, list[Stream]]:
    chosen: dict[Task, list[Stream]] = {task: [] for task in TASKS}
    room, cut = dict(MOST_ITEMS), set()
    for stream in (with_answers(stream, labels) for stream in streams):
        for task in TASKS:
            if items := item_count(stream.messages, task):
                if room[task] > 0:
                    chosen[task].append(stream)
                    room[task] -= items
                else:
                    cut.add(task)
    notes += (
        f"The study of {t} takes only the first {len(chosen[t]):,} streams." for t in sorted(cut)
    )
    return chosen
