"""How many cores a process may keep busy."""

import os

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a process that works beside others."""


def keep_to_one_core() -> None:
    """For this process, as `ONE_THREAD` does for one that has yet to start."""
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)


def threads() -> int:
    """All cores, up to eight, except in a worker. Dask's set OMP_NUM_THREADS as ours do."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(allowed), 1) if allowed.isdecimal() else min(os.cpu_count() or 1, 8)
