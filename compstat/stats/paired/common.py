"""Counts and caveats shared by the tests that take one row of differences a pair."""

import numpy as np

from compstat.core.errors import Note
from compstat.core.validation import AnyArray, BoolArray, FloatArray, IntArray
from compstat.stats.validation import RELATIVE_TOLERANCE

_NO_DIFFERENCE = Note(
    "no-difference",
    "warning",
    "The two models have the same scores throughout, so the p-value is 1; this does not show "
    "that they are equivalent.",
)
_NO_OVERLAP = Note(
    "no-shared-rows",
    "warning",
    "The two models never both have a score, so they could not be compared and p is set to 1.",
)
_TOO_FEW = Note(
    "too-few-differences",
    "info",
    "Too few scores differ for this test to reach significance, even if all favoured one model.",
)
_UNBOUNDED = Note(
    "unbounded-interval",
    "info",
    "The data are too few to bound the difference at this confidence level.",
)
_INFINITE = Note(
    "infinite-difference",
    "info",
    "A missing score counts as infinitely bad, so where many are missing an estimate or the end of "
    "an interval is infinite.",
)
_POINT = Note(
    "zero-width-interval",
    "info",
    "The interval has no width because many differences are equal, which shows the coarseness of "
    "the scores and not that the difference is known exactly.",
)


def tally(d: FloatArray) -> dict[str, IntArray]:
    """How often each row of differences is positive, zero and negative."""
    return {
        "wins": (d > 0).sum(axis=1),
        "ties": (d == 0).sum(axis=1),
        "losses": (d < 0).sum(axis=1),
    }


def runs_in(ordered: AnyArray) -> tuple[IntArray, IntArray]:
    """Where runs of equal values start in sorted rows, as flat indices, and their lengths."""
    starts = np.ones(ordered.shape, dtype=bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    first = np.flatnonzero(starts)
    return first, np.diff(first, append=starts.size)


def earlier_equals(ordered: FloatArray) -> IntArray:
    """For each cell of sorted rows, how many cells before it hold the same value."""
    return (np.arange(ordered.size) - np.repeat(*runs_in(ordered))).reshape(ordered.shape)


def midpoint(low: FloatArray, high: FloatArray) -> FloatArray:
    """Halfway between two values; exactly zero where they cancel, infinite ones included."""
    cancel = np.isclose(low, -high, rtol=RELATIVE_TOLERANCE, atol=0)
    return np.asarray((np.where(cancel, 0.0, low) + np.where(cancel, 0.0, high)) / 2)


def interval_caveats(
    low: FloatArray, high: FloatArray, d: FloatArray | None = None
) -> dict[Note, BoolArray]:
    """Which intervals are unbounded or have no width. ``d`` holds the differences behind them."""
    failures = np.zeros(low.shape, dtype=bool) if d is None else np.isinf(d).any(axis=-1)
    return {
        _UNBOUNDED: np.isneginf(low) & np.isposinf(high) & ~failures,
        _POINT: (low == high) & np.isfinite(low),
        _INFINITE: (np.isinf(low) | np.isinf(high)) & failures,
    }


def sign_flip_caveats(
    d: FloatArray, low: FloatArray, high: FloatArray, tail: float
) -> dict[Note, BoolArray]:
    """The degenerate cases of tests whose null is that each difference may have either sign."""
    shared, unequal = (~np.isnan(d)).sum(axis=1), (np.abs(d) > 0).sum(axis=1)
    return {
        _NO_OVERLAP: shared == 0,
        _NO_DIFFERENCE: (shared > 0) & (unequal == 0),
        _TOO_FEW: (unequal > 0) & (0.5**unequal > tail),
        **{note: found & (shared > 0) for note, found in interval_caveats(low, high, d).items()},
    }
