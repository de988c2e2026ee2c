"""Work on several cores, for loops whose time goes to NumPy."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from compstat.core.display.progress import batches, split_range

_MOST_THREADS = 4  # more would mostly wait for the interpreter's lock
_SCRATCH_BYTES = 30_000_000

R = TypeVar("R")


def thread_count() -> int:
    """One a core, or what ``OMP_NUM_THREADS`` says, which joblib and Dask set in their workers."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(int(asked) if asked.isdecimal() else _MOST_THREADS, cores or 1) or 1


def in_batches(work: Callable[[slice], R], total: int, size: int, unit: str) -> list[R]:
    """The results of ``work`` on each part of ``range(total)``, in order and with progress.

    The parts do not depend on the number of threads, so neither do the results.
    """
    results = _results(work, [slice(part.start, part.stop) for part in split_range(total, size)])
    return [found for _, found in zip(batches(total, size, unit), results, strict=True)]


def keep_freed_memory() -> None:
    """Spare a loop over large arrays the page faults, which can take most of its time.

    Once glibc has freed a block this large, it keeps each round's memory for the next.
    """
    np.empty(_SCRATCH_BYTES, np.uint8)


def _results(work: Callable[[slice], R], parts: Sequence[slice]) -> Iterator[R]:
    keep_freed_memory()
    if min(thread_count(), len(parts)) < 2:
        yield from map(work, parts)
        return
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(work, parts)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # on Ctrl-C, at once
