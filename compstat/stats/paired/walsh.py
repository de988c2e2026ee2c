"""Order statistics of the Walsh averages of differences, ``(d[i] + d[j]) / 2`` for ``i <= j``."""

import bisect
import functools
import itertools
import math
from typing import Literal

import numpy as np

from compstat.core.validation import AnyArray, FloatArray, IntArray

_MOST_TO_LIST = 250  # differences; beyond that, selecting is quicker than listing all averages
_SKETCH = 128  # differences whose averages give the first pivots
_SAMPLE = 1024  # averages that give the later ones
_MARGIN = 24  # places of a sample between each pivot and the expected answer
_ROUNDING = 4 * np.finfo(np.float64).eps
# For many rows at once:
_GRID = 2**22  # steps from 0 to 1 of the whole numbers on which rows are searched
_BISECTIONS = 8
_LIST_LENGTHS = (0, 64, 256, 1024)  # NumPy sorts short rows of floats several times faster


def walsh_averages_at(ordered: FloatArray, rows: IntArray, positions: IntArray) -> FloatArray:
    """What `WalshAverages` holds at each position, for that sorted row. NaN cells are skipped."""
    sizes = (~np.isnan(ordered)).sum(axis=1)
    found = np.full(len(rows), np.nan)
    if len(ordered) > 1 and ordered.shape[1] <= _MOST_TO_LIST:
        found = _select_in_rows(ordered, rows, sizes[rows], positions)
    of_row = functools.lru_cache(1)(lambda row: WalshAverages(ordered[row, : sizes[row]]))
    for at in np.flatnonzero(np.isnan(found)):
        found[at] = of_row(rows[at])[int(positions[at])]
    return found


def _select_in_rows(
    ordered: FloatArray, rows: IntArray, sizes: IntArray, positions: IntArray
) -> FloatArray:
    """Close in on each answer on a grid of whole numbers, and then list the averages near it.

    NaN stands where there are too many of those, or the position is outside the list.
    """
    largest = np.abs(ordered).max(axis=1, where=np.isfinite(ordered), initial=0.0, keepdims=True)
    # A power of two rounds nothing. Then infinities can stand at 8, and missing cells beyond them.
    exponent = np.frexp(largest)[1]
    scaled = np.fmin(np.ldexp(ordered, -exponent).clip(-8, 8), 32)
    grid = (4 * np.rint(scaled * _GRID).astype(np.int32))[rows]  # in quarters of a step
    low, high = _bracket(grid, sizes, positions)
    # An average on the grid is within half a step of the true one, so one step more is enough.
    start, stop = _partners(grid, low - 1), _partners(grid, high + 1)
    widths = stop - start
    among, counts = positions - start.sum(axis=1), widths.sum(axis=1)
    found = np.full(len(rows), np.nan)
    is_inside = (among >= 0) & (among < counts)
    at = np.flatnonzero(is_inside & (counts > _LIST_LENGTHS[-2]))  # so many are mostly one tie
    found[at] = _only_sum(scaled[rows[at]], start[at], stop[at]) / 2
    for fewest, most in itertools.pairwise(_LIST_LENGTHS):
        at = np.flatnonzero(is_inside & np.isnan(found) & (counts > fewest) & (counts <= most))
        sums = _sorted_sums(scaled[rows[at]], start[at], widths[at], most)
        found[at] = sums[np.arange(len(at)), among[at]] / 2
    found = np.where(np.abs(found) > 2, np.copysign(np.inf, found), found)
    return np.asarray(np.ldexp(found, exponent[rows, 0]))


def _bracket(grid: AnyArray, sizes: IntArray, positions: IntArray) -> tuple[AnyArray, AnyArray]:
    """A limit below each answer and one above it, by bisection."""
    # The k cells at either end have k (k + 1) / 2 averages, none beyond the innermost of them.
    from_each_end = np.maximum([positions, sizes * (sizes + 1) // 2 - 1 - positions], 0)
    up, down = (np.sqrt(8 * from_each_end + 1) - 1).astype(int) // 2
    cells = np.clip([sizes - 1 - down, up], 0, np.maximum(sizes - 1, 0))
    low, high = grid[np.arange(len(grid)), cells] // 4
    low -= 1
    ranks = np.arange(1, grid.shape[1] + 1, dtype=np.int32)
    for _ in range(_BISECTIONS):
        middle = (low + high) // 2
        is_below = np.einsum("ij,j->i", _are_below(grid, middle), ranks) // 2 <= positions
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return low, high


def _are_below(grid: AnyArray, limits: AnyArray) -> AnyArray:
    """In order of distance from the row's limit: 2 for each cell below it, and 0 for one above.

    A cell below, with itself and the cells after it, has as many averages below the limit as its
    rank in this order. A limit lies three quarters of a step above its number, so nothing ties.
    """
    distances = (4 * limits + 3)[:, np.newaxis] - grid  # the last two bits will tell the side
    np.abs(distances, out=distances).sort()
    distances &= 2
    return np.asarray(distances)


def _partners(grid: AnyArray, limits: AnyArray) -> AnyArray:
    """For each cell, with how many from itself on it has an average below the row's limit."""
    ranks = np.arange(1, grid.shape[1] + 1, dtype=np.int32)
    return -np.sort((_are_below(grid, limits) >> 1) * -ranks)


def _sorted_sums(cells: FloatArray, start: AnyArray, widths: AnyArray, length: int) -> FloatArray:
    """The sums of cell i with ``widths[i]`` cells from ``i + start[i]`` on, and then infinity."""
    listed, used = np.arange(length) < widths.sum(axis=1, keepdims=True), np.flatnonzero(widths > 0)
    widths = widths.take(used)
    partners = np.repeat(used + start.take(used) + widths - widths.cumsum(), widths)
    partners += np.arange(len(partners))
    sums = np.full(listed.shape, np.inf)
    sums[listed] = np.repeat(cells.take(used), widths) + cells.take(partners)
    sums.sort()
    return sums


def _only_sum(cells: FloatArray, start: AnyArray, stop: AnyArray) -> FloatArray:
    """The value of a row's sums between two cuts if they are all tied, and otherwise NaN."""
    own, used = np.arange(cells.shape[1]), stop > start
    first, last = (
        cells + np.take_along_axis(cells, (own + end) * used, axis=1) for end in (start, stop - 1)
    )
    least = first.min(axis=1, where=used, initial=np.inf)
    return np.where(least == last.max(axis=1, where=used, initial=-np.inf), least, np.nan)


class WalshAverages:
    """The sorted averages of sorted differences, indexed like a list but not always built.

    Positions before the first hold minus infinity, and those after the last plus infinity.
    Infinite differences are allowed; two of opposite sign average to zero.
    """

    def __init__(self, ordered: FloatArray) -> None:
        n = len(ordered)
        self.size = n * (n + 1) // 2
        below = above = 0
        if n and (ordered[0] == -math.inf or ordered[-1] == math.inf):
            below, above = int(np.isneginf(ordered).sum()), int(np.isposinf(ordered).sum())
        self._halves = halves = ordered[below : n - above] / 2
        self._n_finite = len(halves) * (len(halves) + 1) // 2
        self._n_below = below * len(halves) + below * (below + 1) // 2
        self._n_cancelled = below * above
        self._listed = _all_sums(halves) if len(halves) <= _MOST_TO_LIST else None
        self._settled = [-1, self._n_finite]  # positions of the list that hold their sorted value

    def __getitem__(self, position: int) -> float:
        position -= self._n_below
        value = self._finite(position)
        if self._n_cancelled and value > 0:
            return max(0.0, self._finite(position - self._n_cancelled))
        return value

    @functools.cached_property
    def _sketch(self) -> FloatArray:
        return np.sort(_all_sums(self._halves[_evenly(len(self._halves), _SKETCH)]))

    def _finite(self, position: int) -> float:
        if not 0 <= position < self._n_finite:
            return -math.inf if position < 0 else math.inf
        if self._listed is None:
            return _select(self._halves, position, self._sketch)
        after = bisect.bisect_left(self._settled, position)
        if self._settled[after] != position:
            start = self._settled[after - 1] + 1
            self._listed[start : self._settled[after]].partition(position - start)
            self._settled.insert(after, position)
        return float(self._listed[position])


def _all_sums(halves: FloatArray) -> FloatArray:
    """Each value plus the one 0, 1, ... n/2 places further round the circle: every pair once."""
    n, step = len(halves), halves.itemsize
    turned = np.ndarray(
        (n // 2 + 1, n), buffer=np.concatenate([halves, halves]), strides=(step, step)
    )
    return np.asarray(turned + halves).ravel()[: n * (n + 1) // 2]


def _select(halves: FloatArray, position: int, sample: FloatArray) -> float:
    """One order statistic in O(n log n) time and O(n) memory, after Monahan (1984).

    Row i of the triangle of sums is sorted, and only its columns ``start[i]:stop[i]`` can still
    hold the answer. Two pivots from a sorted sample of those close in on it from both sides. A
    poor sample costs time, never accuracy.
    """
    n = len(halves)
    rows = np.arange(n)
    start, stop = rows, np.full(n, n)
    left, wanted, margin = n * (n + 1) // 2, position, _MARGIN

    def cut(pivot: float, side: Literal["left", "right"]) -> IntArray:
        # The slack keeps the pivot itself on the intended side, however the subtraction rounds.
        slack = (abs(pivot) + np.abs(halves)) * (_ROUNDING if side == "right" else -_ROUNDING)
        columns = halves.searchsorted(pivot - halves + slack, side)
        return np.asarray(np.minimum(np.maximum(columns, start), stop))

    while True:
        guess, before = wanted * len(sample) // left, left
        low, high = sample[max(guess - margin, 0)], sample[min(guess + margin, len(sample) - 1)]
        under, up_to = cut(low, "left"), cut(high, "right")
        if wanted < (under - start).sum():
            stop = under
        elif wanted >= (up_to - start).sum():
            start = up_to
        elif low == high:
            return float(low)
        else:
            start, stop = under, up_to
        ends = np.cumsum(stop - start)
        left, wanted = int(ends[-1]), position - int((start - rows).sum())
        if left <= 8 * n:
            row = np.repeat(rows, stop - start)
            sums = halves[row] + halves[np.arange(left) + (stop - ends)[row]]
            return _kth(sums, wanted)
        # Ties can fill the space between two pivots, but a single pivot always removes its own.
        margin = _MARGIN if 2 * left < before else 0
        picks = _evenly(left, _SAMPLE)
        row = ends.searchsorted(picks, "right")
        sample = np.sort(halves[row] + halves[picks + (stop - ends)[row]])


def _kth(values: FloatArray, k: int) -> float:
    """The value at k in sorted order. NumPy's partition is several times slower on many ties."""
    while len(values) > _LIST_LENGTHS[-2]:
        pivot = np.sort(values[_evenly(len(values), _SKETCH)])[k * _SKETCH // len(values)]
        below, above = values < pivot, values > pivot
        through = len(values) - int(np.count_nonzero(above))
        if k >= through:
            values, k = values[above], k - through
        elif k >= np.count_nonzero(below):
            return float(pivot)
        else:
            values = values[below]
    return float(np.sort(values)[k])


def _evenly(n: int, size: int) -> IntArray:
    """The middles of ``size`` equal parts of ``range(n)``."""
    return (2 * np.arange(size) + 1) * n // (2 * size)
