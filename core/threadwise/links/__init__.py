"""Reply-link predictors: the shipped rankers, and the five methods of Wang et al. (2008)."""

from collections.abc import Iterable
from pathlib import Path

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.links.predictor import LinkPredictor, links_of, stated_threads
from threadwise.manifest import loader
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


def load(method: str = "learned", folder: Path | None = None) -> LinkPredictor:
    """The predictor saved in `folder`, or else the shipped one."""
    from threadwise.links.wang import DEFAULTS

    return _read(method, folder or SHIPPED) if _is_learned(method) or folder else DEFAULTS[method]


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
    streams = stated_threads(streams)
    if not _is_learned(method):
        from threadwise.links.wang import tuned

        return tuned(method, streams, progress=progress)
    from threadwise.links.ranker.model import Ranker
    from threadwise.links.ranker.training import adapt_ranker, fit_ranker

    if isinstance(base, Ranker) and base.method == method:
        return adapt_ranker(base, streams, seed=seed, progress=progress)
    return fit_ranker(method, streams, seed=seed, progress=progress)


@loader
def _read(method: str, folder: Path) -> LinkPredictor:
    from threadwise.links.ranker.model import Ranker
    from threadwise.links.wang import WangMethod

    return (Ranker if _is_learned(method) else WangMethod).load(method, folder)


def _is_learned(method: str) -> bool:
    if method not in METHODS:
        raise InputError(f"There is no link method {method!r}. Choose from: {', '.join(METHODS)}.")
    return method in LEARNED_METHODS
