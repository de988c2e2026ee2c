"""Sums over many resamples at once, as matrix products that no number of threads can change."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from compstat.core.validation import AnyArray, FloatArray

_HALF_DIGITS = 26  # binary ones; the rest leave room for sums of a hundred million

_limiting = threading.Lock()  # or two callers could restore each other's limit


def product(weights: AnyArray, columns: AnyArray) -> AnyArray:
    """On one thread: BLAS's others spin between such small products, and slow a busy machine."""
    with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
        return np.asarray(weights @ columns)


def exact_product(columns: FloatArray) -> Callable[[AnyArray], FloatArray]:
    """Multiplies counts by the columns, with the same result in any order of adding.

    Each value is cut into two whole numbers of half its digits, whose sums have no round-off.
    """
    exponents = np.frexp(np.abs(columns).max(axis=0))[1] - _HALF_DIGITS
    low, high = np.modf(np.ldexp(columns, -exponents))
    halves = np.hstack([high, np.rint(np.ldexp(low, _HALF_DIGITS))])

    def of_counts(counts: AnyArray) -> FloatArray:
        of_high, of_low = np.hsplit(product(counts, halves), 2)
        return np.asarray(np.ldexp(of_high + np.ldexp(of_low, -_HALF_DIGITS), exponents))

    return of_counts


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
