"""Reply-link predictors: the shipped rankers, and the five methods of Wang et al. (2008)."""

from functools import lru_cache
from pathlib import Path

from threadwise.errors import InputError
from threadwise.links.predictor import LinkPredictor, links_of

__all__ = ["LEARNED_METHODS", "METHODS", "PAPER_METHODS", "LinkPredictor", "links_of", "load"]

LEARNED_METHODS = ("learned", "text-only")
PAPER_METHODS = ("previous", "similarity", "fixed-window", "dynamic-window", "time-distance")
METHODS = LEARNED_METHODS + PAPER_METHODS


@lru_cache(maxsize=16)
def load(method: str = "learned", folder: Path | None = None) -> LinkPredictor:
    """The predictor saved in `folder`, or else the shipped one."""
    from threadwise.links.paper import PUBLISHED, PaperMethod

    if method not in METHODS:
        raise InputError(f"There is no link method {method!r}. Choose from: {', '.join(METHODS)}.")
    method = method if method in PUBLISHED else "previous"
    return PaperMethod.load(method, folder) if folder else PUBLISHED[method]
