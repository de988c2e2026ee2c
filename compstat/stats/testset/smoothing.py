"""The share of events at each predicted risk, smoothed by local linear regression (lowess)."""

import numpy as np
from scipy import sparse

from compstat.core.records.charts import Band
from compstat.core.validation import BoolArray, FloatArray, IntArray
from compstat.stats.inference import critical_value
from compstat.stats.testset.leave_out import effective_number

_MOST_CELLS = 1000  # more distinct risks than this are merged with their neighbours
_POINTS = 100


def smooth_share(
    risks: FloatArray, events: BoolArray, groups: IntArray | None, *, span: float, level: float
) -> tuple[FloatArray, Band]:
    """Lowess without its robust steps, which would take events for outliers, and its band.

    Each point is a weighted sum of the outcomes, so its variance follows from the residuals of
    the independent units. The band has Wilson's form, and so has width even without events.
    """
    cells = _cells_of(risks)
    sizes = np.bincount(cells)
    x = np.bincount(cells, risks) / sizes
    points = x[np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _POINTS)))]
    weights = _local_linear_weights(points, x, sizes, max(2, int(span * len(risks) + 1e-10)))
    shares = np.clip(weights @ np.bincount(cells, events), 0, 1)

    units = np.arange(len(risks)) if groups is None else groups
    residuals = sparse.csr_array((events - np.interp(x, points, shares)[cells], (units, cells)))
    n = max(2.0, effective_number(np.bincount(units) / len(units)))
    variance = n / (n - 1) * ((weights @ (residuals.T @ residuals)) * weights).sum(axis=1)
    squared = critical_value(1 - level, n - 1, "two-sided") ** 2
    pull = squared * (weights**2 @ sizes)
    margin = np.sqrt(squared * np.maximum(variance, 0) + pull**2 / 4)
    ends = ((shares + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    return shares, Band(points, *(np.clip(end, 0, 1) for end in ends))


def _cells_of(risks: FloatArray) -> IntArray:
    """Number the risks in order. Equal ones share a number, as do near ones among many."""
    _, cells, sizes = np.unique(risks, return_inverse=True, return_counts=True)
    if len(sizes) <= _MOST_CELLS:
        return cells
    merged = (sizes.cumsum() - sizes) * _MOST_CELLS // len(risks)
    return np.unique(merged, return_inverse=True)[1][cells]


def _local_linear_weights(
    points: FloatArray, x: FloatArray, sizes: IntArray, neighbours: int
) -> FloatArray:
    """For each point, the weight of one example of each cell in the line through its neighbours."""
    offsets = x - points[:, np.newaxis]
    distances, rows = np.abs(offsets), np.arange(len(points))
    order = np.argsort(distances, axis=1)
    farthest = order[rows, (sizes[order].cumsum(axis=1) >= min(neighbours, sizes.sum())).argmax(1)]
    reach = distances[rows, farthest, np.newaxis]
    scaled = np.divide(offsets, reach, out=np.sign(offsets), where=distances < reach)
    tricube = (1 - np.abs(scaled) ** 3) ** 3
    tricube /= (tricube @ sizes)[:, np.newaxis]
    centre = ((tricube * scaled) @ sizes)[:, np.newaxis]
    spread = ((tricube * (scaled - centre) ** 2) @ sizes)[:, np.newaxis]
    # Neighbours that all have one risk fix no slope, and give their mean.
    tilt = np.divide(centre, spread, out=np.zeros_like(centre), where=spread > 1e-12)
    return np.asarray(tricube * (1 - tilt * (scaled - centre)))
