"""How many cores a process may keep busy."""

import os

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a process that works beside others."""


def threads() -> int:
    """All cores, up to eight, except in a worker. Dask's set OMP_NUM_THREADS as ours do."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdecimal() else min(os.cpu_count() or 1, 8)
