"""The jackknife: the bias and standard error of a statistic, from leaving out one row at a time."""

import math
from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike

from compstat.core.errors import InputError, Note, announces_warnings
from compstat.core.results import NAN, IntervalResult
from compstat.core.validation import FloatArray, IntArray, check_probability
from compstat.stats.validation import as_floats, merge_ties


@announces_warnings
def jackknife(
    values: ArrayLike, statistic: Callable[[FloatArray], float] = np.mean, *, level: float = 0.95
) -> IntervalResult:
    """The jackknife's bias and standard error of a statistic.

    With ``t`` the statistic of all n rows, ``t_i`` that without row i and ``m`` the mean of
    the ``t_i``: ``bias = (n - 1) (m - t)`` and ``se^2 = (n - 1) / n * sum((t_i - m)^2)``.
    The interval is Tukey's, ``t - bias`` plus or minus Student's quantile (n - 1 degrees of
    freedom) times ``se``. It needs a smooth statistic: for a median or a maximum it is wrong.

    Parameters
    ----------
    values : array_like
        Independent observations, one a row. Put paired variables in columns.
    statistic : callable, default numpy.mean
        A function from such an array to one number. It is called n + 1 times.
    level : float, default 0.95
        The confidence level.

    Returns
    -------
    IntervalResult
        ``estimate`` is corrected for bias. ``extra`` and ``tidy()`` also hold ``observed``
        (the plain statistic), ``bias`` and ``std_error``.

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap, chapters 10 and 11.

    Examples
    --------
    >>> import numpy as np
    >>> result = jackknife([2, 4, 4, 5, 10], np.var)
    >>> round(result.extra["observed"], 6), round(result.extra["bias"], 6)
    (7.2, -1.8)
    """
    level = check_probability("level", level)
    rows = np.atleast_1d(as_floats("values", values))
    if len(rows) < 2:
        raise InputError("The jackknife needs at least two rows in values, but there is one.")
    if not callable(statistic):
        raise InputError(f"statistic must be a function such as numpy.mean, not {statistic!r}.")
    observed = _evaluate(statistic, rows.copy(), "on all rows")
    left_out = [
        _evaluate(statistic, np.delete(rows, i, axis=0), f"without row {i}")
        for i in range(len(rows))
    ]
    counts = np.ones(len(rows), dtype=np.int64)
    return jackknife_of(observed, np.array(left_out), counts, level=level, unit="row")


def jackknife_of(
    observed: float, left_out: FloatArray, counts: IntArray, *, level: float, unit: str
) -> IntervalResult:
    """The jackknife from its leave-one-out values, each standing for ``counts`` identical units."""
    n = int(counts.sum())
    centre = float(np.average(left_out, weights=counts))
    bias = (n - 1) * (centre - observed)
    constant = np.ptp(merge_ties(left_out)) == 0
    se = 0.0 if constant else math.sqrt((n - 1) / n * float(counts @ (left_out - centre) ** 2))
    margin = NAN if constant else float(scipy.stats.t.isf((1 - level) / 2, n - 1)) * se
    unvarying = Note(
        "zero-variance",
        "warning",
        f"The statistic was the same whichever {unit} was left out, so the jackknife "
        "cannot measure its uncertainty and no interval is given.",
    )
    estimate = observed - bias
    return IntervalResult(
        method="Jackknife",
        estimate=estimate,
        conf_int=(estimate - margin, estimate + margin),
        level=level,
        n=n,
        unit=unit,
        extra={"observed": observed, "bias": bias, "std_error": se},
        notes=(unvarying,) if constant else (),
    )


def _evaluate(statistic: Callable[[FloatArray], float], rows: FloatArray, where: str) -> float:
    value = np.asarray(statistic(rows))
    if value.size != 1 or value.dtype.kind not in "biuf" or not np.isfinite(value).all():
        raise InputError(f"statistic must return one finite number, but {where} it gave {value}.")
    return float(value.item())
