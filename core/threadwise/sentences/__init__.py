"""Sentence labellers: the stacked default, the CRF of Raghavan et al. (2010), and two rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.progress import Progress, silent
from threadwise.sentences.adapted import Adapted
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import labelled_discussions, question_groups
from threadwise.sentences.labeller import Labeller, model_path
from threadwise.sentences.phrases import as_phrases, stand_in_share
from threadwise.sentences.raghavan import PaperOptions, Raghavan, fit_raghavan
from threadwise.sentences.rules import Rule
from threadwise.sentences.stacked.model import Stacked

__all__ = [
    "METHODS",
    "PHRASE_METHOD",
    "RULES",
    "Labeller",
    "PaperOptions",
    "as_phrases",
    "fit",
    "load",
    "question_groups",
    "stand_in_share",
]

METHODS = ("stacked", "paper")
PHRASE_METHOD = "paper-phrases"  # Its suggestions are for phrases, not sentences.
RULES = ("first-post", "opener")
SHIPPED = Path(__file__).parent / "shipped"


@lru_cache(maxsize=8)
def load(method: str = "stacked", folder: Path | None = None) -> Labeller:
    """The labeller saved in `folder`, or else the shipped one."""
    if method in RULES:
        return Rule(method)
    _check(method)
    folder = folder or SHIPPED
    try:
        base = Stacked.load(folder) if method == "stacked" else Raghavan.load(folder, method)
        is_adapted = model_path(folder, f"{method}-adapted").exists()
        return Adapted.load(base, folder) if is_adapted else base
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile) as error:
        raise InputError(f"The {method} sentence model is missing or damaged.") from error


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

    Unlabelled sentences serve as context only. `options` are for the paper's method.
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
    if base:
        from threadwise.sentences.adapting import adapt

        return adapt(base, batch, labels, glossary, seed, progress)
    if method == "stacked":
        from threadwise.sentences.stacked.training import fit_stacked

        return fit_stacked(batch, labels, glossary, seed, progress)
    return fit_raghavan(batch, labels, options, progress)


def _check(method: str) -> None:
    if method not in (*METHODS, PHRASE_METHOD):
        choices = ", ".join(METHODS)
        raise InputError(f"There is no sentence method {method!r}. Choose from: {choices}.")
