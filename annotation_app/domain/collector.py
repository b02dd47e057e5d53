"""Python's cycle collector, which slows a job that makes millions of small lists."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

USUAL = gc.get_threshold()


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """At its usual pace it goes over all of those lists again and again, for a third of the job's time."""
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*USUAL)
