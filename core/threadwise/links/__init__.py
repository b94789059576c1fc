"""Reply-link predictors: the shipped rankers, and the five methods of Wang et al. (2008)."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from threadwise.domain.stream import Stream
from threadwise.errors import InputError, ProjectError
from threadwise.links.predictor import LinkPredictor, links_of
from threadwise.progress import Progress, silent

__all__ = [
    "LEARNED_METHODS",
    "METHODS",
    "PAPER_METHODS",
    "LinkPredictor",
    "fit",
    "links_of",
    "load",
]

LEARNED_METHODS = ("learned", "text-only")
PAPER_METHODS = ("previous", "similarity", "fixed-window", "dynamic-window", "time-distance")
METHODS = LEARNED_METHODS + PAPER_METHODS
SHIPPED = Path(__file__).parent / "shipped"


@lru_cache(maxsize=16)
def load(method: str = "learned", folder: Path | None = None) -> LinkPredictor:
    """The predictor saved in `folder`, or else the shipped one."""
    from zipfile import BadZipFile

    from threadwise.links.learned import Ranker
    from threadwise.links.paper import DEFAULTS, PaperMethod

    try:
        if _is_learned(method):
            return Ranker.load(method, folder or SHIPPED)
        return PaperMethod.load(method, folder) if folder else DEFAULTS[method]
    except (OSError, EOFError, BadZipFile, KeyError, TypeError, ValueError) as error:
        raise ProjectError(f"The {method} link model cannot be read: {error}") from error


def fit(
    method: str,
    streams: Iterable[Stream],
    *,
    base: LinkPredictor | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> LinkPredictor:
    """Learn from the streams' top-level parents. Messages without any are only context.

    A learned method adapts `base` if that is a model of the same method, and otherwise starts from
    nothing. The paper's methods search their grid. The same data and seed give the same model.
    """
    if not _is_learned(method):
        from threadwise.links.tuning import tuned

        return tuned(method, list(streams), progress=progress)
    from threadwise.links.learned import Ranker
    from threadwise.links.learned_fitting import adapt_ranker, fit_ranker

    if isinstance(base, Ranker) and base.method == method:
        return adapt_ranker(base, list(streams), seed=seed, progress=progress)
    return fit_ranker(method, list(streams), seed=seed, progress=progress)


def _is_learned(method: str) -> bool:
    if method not in METHODS:
        raise InputError(f"There is no link method {method!r}. Choose from: {', '.join(METHODS)}.")
    return method in LEARNED_METHODS
