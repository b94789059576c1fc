"""Sentence labellers: the fine-tuned encoder, `stacked`, Raghavan's CRF, and two rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.encoder.installed import is_downloaded, require
from threadwise.errors import InputError
from threadwise.manifest import loader
from threadwise.progress import Progress, silent
from threadwise.sentences.adapted import FROM_SCRATCH, Adapted, Scales
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import labelled_discussions, question_groups
from threadwise.sentences.estimate import OUTCOMES
from threadwise.sentences.labeller import SHIPPED, Labeller, Labelling
from threadwise.sentences.phrases import as_phrases, stand_in_share
from threadwise.sentences.raghavan import PaperOptions, Raghavan, fit_raghavan
from threadwise.sentences.rules import Rule
from threadwise.sentences.stacked.model import Stacked
from threadwise.sentences.tuned.model import SHIPPED_CHANGES, Tuned, sentence_vectors

__all__ = [
    "METHODS",
    "OUTCOMES",
    "PHRASE_METHOD",
    "RULES",
    "SHIPPED_CHANGES",
    "Labeller",
    "Labelling",
    "PaperOptions",
    "as_phrases",
    "fit",
    "load",
    "question_groups",
    "sentence_vectors",
    "stand_in_share",
]

METHODS = ("encoder", "stacked", "paper")
PHRASE_METHOD = "paper-phrases"  # Its suggestions are for phrases, not sentences.
RULES = ("first-post", "opener")


def load(method: str | None = None, folder: Path | None = None) -> Labeller:
    """The labeller saved in `folder`, or else the shipped one.

    The default is `encoder` where that has been downloaded, and otherwise `stacked`.
    """
    if method in RULES:
        return Rule(method)
    method = method or ("encoder" if is_downloaded() else "stacked")
    _check(method)
    if method == "encoder":
        require()
    return _read(method, folder or SHIPPED)


def fit(
    method: str,
    streams: Iterable[Stream],
    *,
    base: Labeller | None = None,
    labels: LabelSet = THREE,
    glossary: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = silent,
    options: PaperOptions | None = None,
) -> Labeller:
    """Learn from the streams' top-level labels and links: from scratch, or by adapting `base`.

    Unlabelled sentences serve as context only. `options` are for the paper's method. From
    scratch, `encoder` keeps the shipped vectors, and takes none of the shipped model's labels.
    """
    _check(method)
    progress(0, "Reading the labelled sentences")
    options = replace(options or PaperOptions(), phrases=method == PHRASE_METHOD)
    discussions = list(
        labelled_discussions(map(as_phrases, streams) if options.phrases else streams)
    )
    if not discussions:
        raise InputError("There are no labelled sentences to learn from.")
    batch = Batch(discussions)
    if base or method == "encoder":
        from threadwise.sentences.adapting import adapt

        scales = Scales() if base else FROM_SCRATCH
        return adapt(base or load(method), batch, labels, glossary, scales, seed, progress)
    if method == "stacked":
        from threadwise.sentences.stacked.training import fit_stacked

        return fit_stacked(batch, labels, glossary, seed, progress)
    return fit_raghavan(batch, labels, options, progress)


@loader
def _read(method: str, folder: Path) -> Labeller:
    if method == "encoder":
        return Adapted.over(Tuned.load(folder), folder)
    base = Stacked.load(folder) if method == "stacked" else Raghavan.load(folder, method)
    return Adapted.over(base, folder)


def _check(method: str) -> None:
    if method not in (*METHODS, PHRASE_METHOD):
        choices = ", ".join(METHODS)
        raise InputError(f"There is no sentence method {method!r}. Choose from: {choices}.")
