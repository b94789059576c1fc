"""Keeping the garbage collector from walking over messages, which have no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_A_COLLECTION = 100_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """For making many small objects. Python's own pace spends a third of an import on them."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < OBJECTS_A_COLLECTION:
        yield
        return
    gc.set_threshold(OBJECTS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(usual)
