"""The Diebold-Mariano test of two forecasts, whose errors are correlated in time."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compstat.core.columns.periods import time_order
from compstat.core.display.text import count
from compstat.core.errors import InputError, Note, announces_warnings
from compstat.core.results import TestResult
from compstat.core.validation import (
    Alternative,
    FloatArray,
    check_whole,
)
from compstat.stats.inference import ratio_test
from compstat.stats.validation import (
    RELATIVE_TOLERANCE,
    as_pair,
    check_enough,
    differences,
    mean_of,
    sd_of,
)

_SIZEABLE = 0.25  # the share by which a variance must fall short to be worth a warning
_STANDARD_ERRORS = 2.5  # and how far that must lie beyond chance

_MORE_LAGS = (
    "For forecasts h steps ahead, set horizon to h (in compare or estimate, "
    'options={"horizon": h}). Otherwise set a larger lags in its place.'
)
_NEGATIVE_VARIANCE = Note(
    "negative-variance",
    "warning",
    "With equal weights on the autocovariances the variance of the mean came out negative, so "
    "Bartlett's declining weights were used.",
)


@announces_warnings
def diebold_mariano(
    a: ArrayLike,
    b: ArrayLike,
    *,
    lags: int | None = None,
    horizon: int | None = None,
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> TestResult:
    """The Diebold-Mariano (1995) test, on scores or losses in time order.

    The mean of ``a - b`` is divided by its Newey-West (1987) standard error, which allows for
    autocorrelation. The small-sample correction and the Student reference on n - 1 degrees of
    freedom are those of Harvey, Leybourne and Newbold (1997), at a horizon of ``lags + 1``.
    A warning says when the differences are plainly correlated beyond those lags.

    Parameters
    ----------
    a, b : array_like
        One score or loss a period. Two Series are paired by their index. It is sorted if it holds
        numbers or times, also such as "Jan 2019"; other text keeps the order of a.
    lags : int, optional
        How many autocovariances enter. Their weights decline; by default there are as many as the
        cube root of n, rounded down. With 0 this is the paired t-test.
    horizon : int, optional
        How many steps ahead the forecasts are, in place of ``lags``. The first ``horizon - 1``
        autocovariances then get equal weights, as in ``dm.test`` of R's forecast package. If that
        variance is negative, declining weights are used, with a warning, where R falls back on a
        horizon of 1.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` and ``"less"`` are about a minus b.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The estimate and interval are of the mean of ``a - b``. ``extra`` has the number of
        ``lags``.

    References
    ----------
    Diebold and Mariano (1995), Journal of Business & Economic Statistics 13, 253-263. Newey and
    West (1987), Econometrica 55, 703-708. Harvey, Leybourne and Newbold (1997), International
    Journal of Forecasting 13, 281-291.

    Examples
    --------
    >>> a = [1.2, 1.4, 1.1, 1.6, 1.5, 1.9, 1.7, 1.8]
    >>> b = [1.3, 1.7, 1.5, 1.7, 1.4, 2.0, 2.1, 2.3]
    >>> diebold_mariano(a, b).extra["lags"]
    2
    """
    # Text such as "Apr 2019" does not sort in time, so there the rows keep their order.
    named = isinstance(a, pd.Series) and a.index.inferred_type in ("string", "categorical", "mixed")
    if named and isinstance(a, pd.Series) and isinstance(b, pd.Series) and a.index.is_unique:
        order = time_order([str(period) for period in a.index])
        a = a if order is None else a.iloc[order]
    first, second = as_pair(a, b, sort=not named)
    d = differences(first, second)
    check_enough("The Diebold-Mariano test", d.size, "period")
    lags = _lags(d.size, lags, horizon)
    se, notes = _long_run_se(d, lags, tapered=horizon is None)
    result = ratio_test(
        "Diebold-Mariano test",
        estimate=mean_of(d, first, second),
        se=se,
        df=d.size - 1,
        differences=d[:: lags + 1],
        alternative=alternative,
        alpha=alpha,
        n=d.size,
        unit="period",
        extra={"lags": lags},
    )
    return replace(result, notes=(*result.notes, *notes))


def _lags(n: int, lags: int | None, horizon: int | None) -> int:
    """How many autocovariances enter the variance of n differences."""
    if horizon is None and lags is None:
        return min(int(np.cbrt(n + 0.5)), n - 2)
    if horizon is not None and lags is not None:
        raise InputError("Pass horizon= or lags=, not both: a horizon of h sets h - 1 lags.")
    name, value, least = ("lags", lags, 0) if horizon is None else ("horizon", horizon, 1)
    given, most = check_whole(name, value, minimum=least), n - 2 + least
    if given > most:
        raise InputError(f"With {n} periods, {name} can be at most {most}, not {given}.")
    return given - least


def _long_run_se(d: FloatArray, lags: int, *, tapered: bool) -> tuple[float, list[Note]]:
    """The standard error of a mean in time, with the Harvey-Leybourne-Newbold correction."""
    if not np.ptp(d):
        return 0.0, []
    n, horizon, notes = d.size, lags + 1, []
    correlations = _autocorrelations(d, horizon)
    weights = np.append(np.ones(lags), 0.0)
    if not tapered and 1 + 2 * weights @ correlations <= RELATIVE_TOLERANCE:
        tapered, notes = True, [_NEGATIVE_VARIANCE]
    if tapered:
        weights = 1 - np.arange(1, horizon + 1) / horizon
    if _is_underweighted(correlations, weights, n):
        message = (
            f"The differences are more autocorrelated than a test with {count(lags, 'lag')} "
            "allows for, so its p-value is probably too small."
        )
        notes.append(Note("autocorrelation", "warning", message, _MORE_LAGS))
    inflation = 1 + 2 * float(weights @ correlations)
    correction = (n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n
    return sd_of(d) * math.sqrt((n - 1) * inflation / correction) / n, notes


def _autocorrelations(d: FloatArray, lags: int) -> FloatArray:
    """At lags 1 to ``lags``, of differences that are not all equal."""
    centred = (d - d.mean()) / np.ptp(d)
    products = np.array([centred[lag:] @ centred[: d.size - lag] for lag in range(lags + 1)])
    return np.asarray(products[1:] / products[0])


def _is_underweighted(correlations: FloatArray, weights: FloatArray, n: int) -> bool:
    """Whether the weights leave out autocorrelation that is both sizeable and beyond chance."""
    inflation, left_out = 1 + 2 * weights @ correlations, 1 - weights
    share = 2 * left_out @ correlations / inflation  # of the variance that was counted
    # The first lag without weight, against Bartlett's standard error if there is no more.
    next_se = math.sqrt((1 + 2 * correlations[:-1] @ correlations[:-1]) / n)
    return bool(
        share > max(_SIZEABLE, _STANDARD_ERRORS * 2 * math.sqrt(left_out @ left_out / n))
        or correlations[-1] > max(_SIZEABLE / 2, _STANDARD_ERRORS * next_se)
    )
