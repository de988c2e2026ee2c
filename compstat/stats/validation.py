"""Checks of arrays of scores, and the rule for ties.

Values are tied if only floating-point noise separates them. That noise is relative to the scores
that they came from, so the metric's units make no difference.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compstat.core.columns.precision import as_float64, was_float32
from compstat.core.display.text import count, quoted
from compstat.core.errors import InputError
from compstat.core.validation import Better, FloatArray, natural_key

Table: TypeAlias = ArrayLike | Mapping[str, ArrayLike]  # one column, or one entry, a model

RELATIVE_TOLERANCE = 1e-11  # allows for long sums, and for files written with twelve digits
_FLOAT32_TOLERANCE = 4 * float(np.finfo(np.float32).eps)
# Scores far from zero, such as 1e9 + 0.28, differ only in their last digits. So the tolerance stays
# a small share of their range, but no less than the error of fifteen written digits.
_SHARE_OF_RANGE = 1e-7
_LEAST_TOLERANCE = 2e-14
_KEYED = (pd.Series, pd.DataFrame)


def as_floats(name: str, values: Any, *, allow_missing: bool = False) -> FloatArray:
    """Return finite numbers of any shape; NaN passes only with ``allow_missing``."""
    try:
        array = as_float64(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from None
    if array.size == 0:
        raise InputError(f"{name} is empty.")
    bad = np.isinf(array) if allow_missing else ~np.isfinite(array)
    if bad.any():
        place = ", ".join(map(str, np.argwhere(np.atleast_1d(bad))[0]))
        raise InputError(
            f"{name}[{place}] is {array[bad][0]}. Remove or replace it, or use compstat.compare, "
            "whose missing= argument handles missing cells."
        )
    return array


def as_vector(name: str, values: Any) -> FloatArray:
    """Return a one-dimensional array of finite numbers."""
    array = as_floats(name, values)
    if array.ndim != 1:
        raise InputError(f"{name} must be one-dimensional, but has shape {array.shape}.")
    return array


def align(*parts: Any) -> list[Any]:
    """Put all pandas objects in the order of the first one's labels; leave the rest as they are."""
    first = next((part for part in parts if isinstance(part, _KEYED)), None)
    return [_like(first, part) if isinstance(part, _KEYED) else part for part in parts]


def _like(first: Any, other: Any) -> Any:
    if not first.index.equals(other.index):
        if not (first.index.is_unique and other.index.is_unique):
            raise InputError(
                "The inputs have repeated index labels in different orders, so their rows cannot "
                "be paired. Give each row its own label, or pass plain arrays to pair by position."
            )
        unmatched = first.index.symmetric_difference(other.index, sort=False)
        if len(unmatched):
            raise InputError(
                f"The inputs are paired by their index, but only one has "
                f"{quoted(unmatched, limit=5)}. Select the rows that both have, or pass plain "
                "arrays to pair by position."
            )
        other = other.reindex(first.index)
    frames = first.ndim == other.ndim == 2
    if frames and other.columns.is_unique and set(first.columns) == set(other.columns):
        return other[first.columns]
    return other


def as_pair(
    a: Any, b: Any, *, ndim: int | None = 1, sort: bool = True
) -> tuple[FloatArray, FloatArray]:
    """Return two finite arrays of one shape, paired and sorted by key where both have keys."""
    if sort and isinstance(a, _KEYED) and isinstance(b, _KEYED) and a.index.is_unique:
        a = a.loc[sorted(a.index, key=natural_key)]
    a, b = align(a, b)
    first, second = as_floats("a", a), as_floats("b", b)
    if first.shape != second.shape:
        raise InputError(
            f"a and b must be paired, but have shapes {first.shape} and {second.shape}."
        )
    if ndim is not None and first.ndim != ndim:
        raise InputError(f"a and b must be {ndim}-dimensional, but have shape {first.shape}.")
    return first, second


def as_pair_or_differences(a: Any, b: Any) -> tuple[FloatArray, FloatArray]:
    """Return paired scores. Without b, a holds the differences and b is zero."""
    if b is None:
        given = as_vector("a", a)
        return given, np.zeros_like(given)
    return as_pair(a, b)


def as_table(table: Any, *, allow_missing: bool = False) -> tuple[FloatArray, tuple[str, ...]]:
    """Return a datasets-by-models array and the models' names (column numbers for an array)."""
    if isinstance(table, Mapping):
        try:
            table = pd.DataFrame({name: _column(scores) for name, scores in table.items()})
        except (TypeError, ValueError) as error:
            raise InputError(f"Each model needs one score per dataset: {error}.") from None
    array = as_floats("table", table, allow_missing=allow_missing)
    if array.ndim != 2 or array.shape[1] < 2:
        raise InputError(
            "table must have one row a dataset and at least two columns of models, "
            f"but has shape {array.shape}."
        )
    names = tuple(map(str, column_names(table) or range(array.shape[1])))
    if len(set(names)) < len(names):
        raise InputError("table has two columns of the same name. Give each model its own.")
    return array, names


def _column(scores: Any) -> Any:
    return scores if isinstance(scores, pd.Series | Mapping) else as_float64(scores)


def column_names(table: Any) -> list[Any]:
    """The names in a pandas, polars or Arrow table; none for anything else."""
    return list(getattr(table, "column_names" if hasattr(table, "num_rows") else "columns", []))


def check_enough(what: str, n: int, unit: str, *, minimum: int = 2) -> None:
    """Refuse a sample too small to have a variance."""
    if n < minimum:
        raise InputError(f"{what} needs at least {count(minimum, unit)}, but got {n}.")


def noise_of(*scores: FloatArray) -> FloatArray:
    """The size of change, element by element, that is only noise in these scores."""
    finite = np.stack(np.broadcast_arrays(*scores)).astype(np.float64, copy=False)
    finite[np.isinf(finite)] = np.nan
    high, low = (extreme.reduce(finite) for extreme in (np.fmax, np.fmin))
    size = np.fmax(np.fmax(high, -low), 0.0)
    width = np.fmax.reduce(high, axis=-1, keepdims=True) - np.fmin.reduce(low, -1, keepdims=True)
    noise = np.fmin(RELATIVE_TOLERANCE * size, _SHARE_OF_RANGE * width)
    least = np.where(was_float32(finite).any(axis=0), _FLOAT32_TOLERANCE, _LEAST_TOLERANCE)
    return np.asarray(np.maximum(noise, least * size))


def merge_ties(values: FloatArray, noise: FloatArray | None = None) -> FloatArray:
    """Make values that lie within their noise of one another equal, along the last axis."""
    if not _has_near_ties(values, noise):
        return values.copy()
    noise = noise_of(values) if noise is None else np.broadcast_to(noise, values.shape)
    order = np.argsort(np.fmin(values, np.inf), axis=-1)  # NaN would force a much slower sort
    n = values.shape[-1]
    order = (order.reshape(-1, n) + np.arange(0, values.size, n)[:, np.newaxis]).ravel()
    ordered, allowed = values.take(order), noise.take(order)
    starts = np.empty(values.size, dtype=bool)
    with np.errstate(invalid="ignore"):
        gaps = np.diff(ordered)
    starts[1:] = ~(gaps <= np.maximum(allowed[1:], allowed[:-1]))
    starts[::n] = True
    followers = np.flatnonzero(~starts)
    leaders = np.flatnonzero(starts)[followers - np.arange(1, len(followers) + 1)]
    # Many close values form a chain whose ends really differ; those keep their values.
    is_near = ordered[followers] - ordered[leaders] <= 2 * np.maximum(
        allowed[followers], allowed[leaders]
    )
    merged = values.copy()
    merged.put(order[followers[is_near]], ordered[leaders[is_near]])
    return merged


def _has_near_ties(values: FloatArray, noise: FloatArray | None) -> bool:
    """Whether any unequal values may be within their noise: a tenth of the work of merging."""
    ordered = np.sort(values)
    with np.errstate(invalid="ignore"):
        gaps = ordered[..., 1:] - ordered[..., :-1]
    if noise is None:
        most = _FLOAT32_TOLERANCE * np.maximum(ordered[..., 1:], -ordered[..., :-1])
    else:
        most = np.asarray(noise.max(initial=0.0))
    return bool(((gaps > 0) & (gaps <= most)).any())


def differences(a: FloatArray, b: FloatArray) -> FloatArray:
    """``a - b`` with exact zeros, and exactly tied magnitudes along the last axis.

    NaN stays NaN. Equal infinities (two cells that both count as worst) differ by zero.
    """
    noise = noise_of(a, b)
    with np.errstate(invalid="ignore"):
        raw = np.where(a == b, 0.0, a - b)
    zero = np.abs(raw) <= noise
    raw = np.where(zero, 0.0, raw)
    return np.asarray(np.sign(raw) * merge_ties(np.abs(raw), np.where(zero, 0.0, noise)))


def rank_rows(table: FloatArray, better: Better = "higher") -> FloatArray:
    """Midranks within each row, 1 being best. NaN cells are skipped and stay NaN."""
    losses = merge_ties(-table if better == "higher" else table)
    ranks = pd.DataFrame(np.atleast_2d(losses)).rank(axis="columns")
    return np.array(ranks, order="C").reshape(table.shape)


def mean_of(values: FloatArray, *scores: FloatArray) -> float:
    """The mean of differences; exactly zero where it is only noise in the scores behind them."""
    mean = float(np.mean(values))
    return 0.0 if abs(mean) <= np.mean(noise_of(*scores)) else mean


def sd_of(values: FloatArray) -> float:
    """The sample standard deviation; exactly zero for equal values, and safe at any scale."""
    width = float(np.ptp(values))
    return width * float(np.std((values - values.flat[0]) / width, ddof=1)) if width else 0.0
