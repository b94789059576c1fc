"""The experiments of Raghavan et al. (2010), on any labelled streams."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from random import Random

from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.metrics.scores import Scores, score
from threadwise.progress import Progress, silent, steps
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import labelled_discussions
from threadwise.sentences.phrases import as_phrases, stand_in_share
from threadwise.sentences.raghavan import PaperOptions, fit_raghavan

HELD_OUT = 1 / 3
WORDS = PaperOptions(parts_of_speech=False, position=False)
EXPERIMENTS = {
    "Words": WORDS,
    "Words + position": replace(WORDS, position=True),
    "Words + POS": replace(WORDS, parts_of_speech=True),
    "Words + position + POS": PaperOptions(),
    "Words + position + POS, no induction": PaperOptions(induction=False),
    "Words, phrase level": replace(WORDS, phrases=True),
}
RICH_EXPERIMENT = "Words, trained on rich labels"


@dataclass(frozen=True)
class Experiment:
    """One row of the table."""

    name: str
    scores: Scores  # In the three collapsed labels.
    own_scores: Scores  # In the labels that the model was trained on.
    note: str = ""


def ablation(
    streams: Sequence[Stream],
    test: Sequence[Stream] | None = None,
    *,
    labels: LabelSet = THREE,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Experiment]:
    """Train each of the paper's models on `streams`, and score it on `test`.

    Without `test`, a third of the conversations is held out. The streams' own links say what the
    conversations are. The rich experiment runs only if the gold has finer labels than three.
    """
    parts = _split(streams, test, seed)
    plan = [(name, options, THREE) for name, options in EXPERIMENTS.items()]
    finer = RICH if labels == THREE else labels
    if len({finer.show(label) for label in parts[0].labels if label}) > len(THREE.names):
        plan.append((RICH_EXPERIMENT, WORDS, finer))

    table = []
    for (name, options, own), report in steps(progress, plan):
        training, scored = map(_in_phrases, parts) if options.phrases else parts
        report(0, name)
        model = fit_raghavan(_collapsed(training, labels, own), own, options, report)
        found = [own.names[label] for label in model.estimate(scored, ()).choose(own, {})]
        gold = [x and own.show(x) for x in _collapsed(scored, labels, own).labels]
        coarse = [x and own.collapse(x) for x in gold], [own.collapse(x) for x in found]
        note = _stand_in_note([*streams, *(test or ())]) if options.phrases else ""
        table.append(Experiment(name, score(*coarse), score(gold, found), note))
    return table


def _split(streams: Sequence[Stream], test: Sequence[Stream] | None, seed: int) -> list[Batch]:
    training = list(labelled_discussions(streams))
    if test is None:
        Random(seed).shuffle(training)
        cut = round(len(training) * HELD_OUT)
        scored, training = training[:cut], training[cut:]
    else:
        scored = list(labelled_discussions(test))
    if not (training and scored):
        raise InputError("The ablation needs labelled sentences in at least two conversations.")
    return [Batch(training), Batch(scored)]


def _in_phrases(batch: Batch) -> Batch:
    whole = {id(d.stream): d.stream for d in batch.discussions}  # A chat is cut once, not often.
    cut = {key: as_phrases(stream) for key, stream in whole.items()}
    return Batch([replace(d, stream=cut[id(d.stream)]) for d in batch.discussions])


def _collapsed(batch: Batch, labels: LabelSet, own: LabelSet) -> Batch:
    """The batch with a project's own labels collapsed, unless they are to be learned as such."""
    if own != THREE:
        return batch
    collapsed = copy(batch)
    collapsed.labels = [label and labels.collapse(label) for label in batch.labels]
    return collapsed


def _stand_in_note(streams: Iterable[Stream]) -> str:
    share = stand_in_share(streams)
    return f"Sentence labels stand in for {share:.0%} of the phrase labels." if share else ""
