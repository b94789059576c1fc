"""Whether suggestions are right as often as their confidence says."""

import numpy as np
from numpy.typing import ArrayLike

from threadwise.metrics.counts import ratio


def calibration_error(
    confidences: ArrayLike, correct: ArrayLike, *, bins: int = 10
) -> float | None:
    """Expected calibration error: the gap between confidence and accuracy, averaged over items.

    Items are grouped by confidence into `bins` of equal width. None without items.
    """
    confidence = np.asarray(confidences, dtype=float)
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of, weights=confidence - np.asarray(correct, dtype=float))
    return ratio(float(np.abs(gaps).sum()), len(confidence))
