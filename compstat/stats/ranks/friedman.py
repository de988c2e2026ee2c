"""Tests over datasets that all models perform alike: Friedman's and its relatives."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
import scipy
from scipy.special import chdtrc, fdtrc

from compstat.core.display.numbers import number
from compstat.core.display.text import count
from compstat.core.errors import InputError, Note, announces_warnings
from compstat.core.results import NAN, TestResult
from compstat.core.validation import (
    Better,
    FloatArray,
    Rng,
    as_seed,
    check_choice,
    check_flag,
    check_probability,
    check_whole,
)
from compstat.stats.inference import SMALLEST_P, critical_value
from compstat.stats.ranks.permutation import exact_pvalue, is_unanimous, permutation_pvalue
from compstat.stats.validation import (
    RELATIVE_TOLERANCE,
    Table,
    as_table,
    check_enough,
    merge_ties,
    noise_of,
    rank_rows,
)

_METHODS = ("auto", "asymptotic", "exact")

ALL_TIED = Note(
    "no-difference",
    "warning",
    "All models are tied on every dataset, so the p-value is taken as 1; this does not show that "
    "they are equivalent.",
)
_UNANIMOUS = Note(
    "unanimous-ranks",
    "info",
    "Every dataset ranks the models in the same way, so the F distribution does not apply and the "
    "p-value is the exact chance of such agreement.",
)


@announces_warnings
def friedman(
    table: Table,
    *,
    tie_correction: bool = False,
    method: Literal["auto", "asymptotic", "exact"] = "asymptotic",
    alpha: float = 0.05,
    n_resamples: int = 9999,
    rng: Rng = 0,
) -> TestResult:
    """Friedman's test that k models perform alike over N datasets.

    With mean ranks R, ``chi2 = 12 N / (k (k + 1)) * sum((R - (k + 1) / 2) ** 2)`` on k - 1 degrees
    of freedom. The effect size is Kendall's ``W = chi2 / (N (k - 1))``: 0 where the mean ranks are
    equal, and 1 where all datasets agree on one order. Its interval is a jackknife approximation.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a DataFrame or a mapping of columns.
    tie_correction : bool, default False
        Divide chi2 by ``1 - sum(t ** 3 - t) / (N k (k ** 2 - 1))`` over the sizes t of tied groups,
        as R and SciPy do and Demšar does not. It makes no difference to a permutation p-value.
    method : {"auto", "asymptotic", "exact"}, default "asymptotic"
        ``"asymptotic"`` uses the chi-square distribution; for a small table, ``extra`` also has
        ``pvalue_exact``. ``"exact"`` shuffles the ranks within datasets: in all ways if they can be
        counted, and otherwise at random. ``"auto"`` does so for small or unanimous tables only.
        Small means two models, or ``N <= 10`` and ``N (k - 1) <= 30``.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.
    n_resamples : int, default 9999
        The number of random shuffles.
    rng : int, numpy.random.Generator or None, default 0
        The seed of the draws. None takes a new one, which the result reports.

    Returns
    -------
    TestResult
        The estimate and interval are of Kendall's W.

    References
    ----------
    Friedman (1937), JASA 32, 675-701. Kendall and Babington Smith (1939), Annals of Mathematical
    Statistics 10, 275-287.

    Examples
    --------
    >>> result = friedman({"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]})
    >>> result.statistic, round(result.pvalue, 4), round(result.extra["pvalue_exact"], 4)
    (6.5, 0.0388, 0.0417)
    """
    ranks = rank_rows(as_table(table)[0])
    return friedman_on_ranks(ranks, tie_correction, method, alpha, n_resamples, rng)


@announces_warnings
def iman_davenport(
    table: Table,
    *,
    tie_correction: bool = False,
    method: Literal["auto", "asymptotic", "exact"] = "auto",
    alpha: float = 0.05,
    n_resamples: int = 9999,
    rng: Rng = 0,
) -> TestResult:
    """Friedman's test in Iman and Davenport's less conservative F form.

    ``F = (N - 1) chi2 / (N (k - 1) - chi2)`` on k - 1 and (k - 1)(N - 1) degrees of freedom. For
    small tables that distribution rejects too often, so by default they get the permutation
    p-value. So do unanimous tables under any ``method``, as their F can be infinite.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    tie_correction : bool, default False
        Correct chi2 for ties, as in `friedman`.
    method : {"auto", "asymptotic", "exact"}, default "auto"
        How the p-value is found, as in `friedman`.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.
    n_resamples : int, default 9999
        The number of random shuffles.
    rng : int, numpy.random.Generator or None, default 0
        The seed of the draws. None takes a new one, which the result reports.

    Returns
    -------
    TestResult
        The estimate and interval are of Kendall's W. ``extra`` has Friedman's ``chi2``.

    References
    ----------
    Iman and Davenport (1980), Communications in Statistics: Theory and Methods 9, 571-595.

    Examples
    --------
    >>> result = iman_davenport({"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]})
    >>> result.statistic, round(result.pvalue, 4), result.method
    (13.0, 0.0417, 'Iman-Davenport test (exact permutation p-value)')
    """
    ranks = rank_rows(as_table(table)[0])
    return iman_davenport_on_ranks(ranks, tie_correction, method, alpha, n_resamples, rng)


@announces_warnings
def aligned_ranks(table: Table, *, alpha: float = 0.05) -> TestResult:
    """The aligned-ranks test, for scores that are comparable between datasets.

    Each dataset's mean is taken away and all cells are ranked together. With column sums C, the
    statistic ``(k - 1) sum((C - mean(C)) ** 2) / sum((rank - row mean) ** 2)`` is chi-square on
    k - 1 degrees of freedom, ties included. The effect size is Kendall's W, as in `friedman`.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The estimate and interval are of Kendall's W.

    References
    ----------
    Hodges and Lehmann (1962), Annals of Mathematical Statistics 33, 482-497.

    Examples
    --------
    >>> table = {"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]}
    >>> round(aligned_ranks(table).statistic, 3)
    6.577
    """
    values = as_table(table)[0]
    ranks = aligned(values)
    centred, df = ranks - ranks.mean(axis=1, keepdims=True), values.shape[1] - 1
    statistic = df * _ratio((centred.sum(axis=0) ** 2).sum(), (centred**2).sum())
    return _result("Aligned-ranks test", statistic, df, rank_rows(values), False, alpha)


@announces_warnings
def quade(table: Table, *, alpha: float = 0.05) -> TestResult:
    """Quade's test, which gives more weight to datasets on which the scores spread widely.

    ``S = rank(range) * (rank - (k + 1) / 2)`` in each dataset, ``A = sum(S ** 2)`` and
    ``B = sum(column sums ** 2) / N``. Then ``F = (N - 1) B / (A - B)`` on k - 1 and (k - 1)(N - 1)
    degrees of freedom, ties included. The effect size is Kendall's W, as in `friedman`.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The estimate and interval are of Kendall's W.

    References
    ----------
    Quade (1979), JASA 74, 680-683.

    Examples
    --------
    >>> round(quade({"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]}).statistic, 3)
    9.104
    """
    values = as_table(table)[0]
    ranks, (n, k) = rank_rows(values), values.shape
    weighted = range_weights(values)[:, np.newaxis] * (ranks - (k + 1) / 2)
    between = (weighted.sum(axis=0) ** 2).sum() / n
    statistic = (n - 1) * _ratio(between, ((weighted - weighted.mean(axis=0)) ** 2).sum())
    result = _result("Quade test", statistic, (k - 1, (k - 1) * (n - 1)), ranks, False, alpha)
    if math.isinf(statistic):
        title = "Quade test (exact permutation p-value)"
        pvalue = exact_pvalue(ranks) or 1.0
        return replace(result, method=title, pvalue=pvalue, exact=True, notes=(_UNANIMOUS,))
    return result


@announces_warnings
def skillings_mack(table: Table, *, alpha: float = 0.05) -> TestResult:
    """The Skillings-Mack test: Friedman's, for a table with missing cells (NaN).

    A dataset with m scores adds ``sqrt(12 / (m + 1)) * (rank - (m + 1) / 2)`` to each model's sum
    A. The statistic ``A' pinv(S) A``, S being the covariance of A, is chi-square on k - 1 degrees
    of freedom. It assumes that cells are missing for reasons unrelated to performance. The effect
    size is the statistic over ``sum(m - 1)``, which is Kendall's W if no cell is missing; only then
    has it an interval.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The estimate is the effect size described above.

    References
    ----------
    Skillings and Mack (1981), Technometrics 23, 171-177.

    Examples
    --------
    >>> table = {"a": [9, 8, 9, 7], "b": [7, 6, 8, None], "c": [5, 4, 6, 5]}
    >>> round(skillings_mack(table).statistic, 3)
    6.98
    """
    return skillings_mack_on_ranks(rank_rows(as_table(table, allow_missing=True)[0]), alpha)


def kendalls_w(
    ranks: FloatArray, *, tie_correction: bool, alpha: float
) -> tuple[float, tuple[float, float]]:
    """W, and an approximate interval for its value over all datasets of this kind.

    W is biased upwards, so the interval is built around its unbiased counterpart, the mean rank
    correlation between two datasets, and stretched where needed to reach W itself. There is none
    for two datasets, with missing cells, or where leaving a dataset out changes nothing.
    """
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    own, sums = (centred**2).sum(axis=1), centred.sum(axis=0)
    scale = own.mean() if tie_correction and own.any() else k * (k**2 - 1) / 12
    w = float(sums @ sums / n**2 / scale)
    agreement = (centred @ sums - own) / ((n - 1) * scale)  # of each dataset with the others
    if n < 3 or math.isnan(w) or np.ptp(agreement) <= RELATIVE_TOLERANCE:
        return w, (NAN, NAN)
    centre, t = float(agreement.mean()), critical_value(alpha, n - 1, "two-sided")
    jackknife = (2 * (n - 1) / (n - 2)) ** 2 * float(agreement.var(ddof=1)) / n
    at_zero = 2 * (own.mean() / scale) ** 2 / ((k - 1) * n * (n - 1))

    def solve(variance: float, slope: float) -> tuple[float, float]:
        """Like a score interval: the variance is that at the centre, and changes in a line."""
        shift = t**2 * slope / 2
        reach = math.sqrt(shift**2 + t**2 * max(variance, 0.0))
        return centre + shift - reach, centre + shift + reach

    # Where agreement is weak the jackknife is erratic, and the noncentral chi-square is a floor.
    growth = 4 * (1 - w) ** 2 / ((k - 1) * n)
    low, high = 0.0, solve(max(jackknife, at_zero * (1 - w) + growth * centre), growth)[1]
    if centre > t * math.sqrt(at_zero):
        low = solve(jackknife, (jackknife - at_zero) / centre)[0]
    return w, (float(low), float(min(max(high, w), 1.0)))


def all_tied(ranks: FloatArray) -> bool:
    """Whether no dataset tells any two models apart. NaN cells are skipped."""
    return bool((np.nanmax(ranks, axis=1) == np.nanmin(ranks, axis=1)).all())


def aligned(table: FloatArray, better: Better = "higher") -> FloatArray:
    """Midranks of all cells together, once each dataset's mean is taken away; 1 is best."""
    residuals = table - table.mean(axis=1, keepdims=True)
    noise = np.broadcast_to(noise_of(table).max(axis=1, keepdims=True), table.shape)
    losses = -residuals if better == "higher" else residuals
    return np.asarray(
        scipy.stats.rankdata(merge_ties(losses.ravel(), noise.ravel())).reshape(table.shape)
    )


def range_weights(table: FloatArray) -> FloatArray:
    """Quade's weights: the midrank of each dataset's range, 1 being the narrowest."""
    return np.asarray(
        scipy.stats.rankdata(merge_ties(np.ptp(table, axis=1), noise_of(table).max(axis=1)))
    )


def friedman_on_ranks(
    ranks: FloatArray, tie_correction: bool, method: str, alpha: float, n_resamples: int, rng: Rng
) -> TestResult:
    """`friedman` on ranks within datasets."""
    corrected, method = check_flag("tie_correction", tie_correction), _check_method(method)
    chi2 = friedman_statistic(ranks, corrected)
    result = _result("Friedman test", chi2, ranks.shape[1] - 1, ranks, corrected, alpha)
    result = _by_method(result, ranks, corrected, method, n_resamples, rng)
    exact = exact_pvalue(ranks) if method == "asymptotic" and _is_small(ranks) else None
    if exact is None or all_tied(ranks):
        return result
    note = Note(
        "small-table",
        "info",
        "The chi-square distribution is a rough guide for so small a table; the exact p-value of "
        f"Friedman's test is {number(exact, 3)}.",
    )
    return replace(result, extra={"pvalue_exact": exact}, notes=(note,))


def iman_davenport_on_ranks(
    ranks: FloatArray, tie_correction: bool, method: str, alpha: float, n_resamples: int, rng: Rng
) -> TestResult:
    """`iman_davenport` on ranks within datasets."""
    corrected, method = check_flag("tie_correction", tie_correction), _check_method(method)
    n, k = ranks.shape
    chi2 = friedman_statistic(ranks, corrected)
    statistic, df = (n - 1) * _ratio(chi2, n * (k - 1) - chi2), (k - 1, (k - 1) * (n - 1))
    result = _result("Iman-Davenport test", statistic, df, ranks, corrected, alpha)
    if is_unanimous(ranks) and not all_tied(ranks):
        result, method = replace(result, notes=(_UNANIMOUS,)), "exact"
    result = replace(result, extra={"chi2": chi2})
    return _by_method(result, ranks, corrected, method, n_resamples, rng)


def skillings_mack_on_ranks(ranks: FloatArray, alpha: float) -> TestResult:
    """`skillings_mack` on ranks within datasets."""
    usable = (~np.isnan(ranks)).sum(axis=1) >= 2
    if usable.sum() < 2:
        raise InputError("The Skillings-Mack test needs two datasets with two scores or more each.")
    ranks = ranks[usable]
    present = (~np.isnan(ranks)).astype(np.float64)
    sizes = present.sum(axis=1, keepdims=True)
    sums = np.nansum(np.sqrt(12 / (sizes + 1)) * (ranks - (sizes + 1) / 2), axis=0)
    together = present.T @ present
    covariance = np.diag(together.sum(axis=1)) - together
    # The sums add to zero in each connected set of models, so one of each set can be left out.
    n_sets, sets = scipy.sparse.csgraph.connected_components(together, directed=False)
    kept = np.delete(np.arange(len(sums)), np.unique(sets, return_index=True)[1])
    statistic = float(sums[kept] @ np.linalg.solve(covariance[np.ix_(kept, kept)], sums[kept]))
    result = _result("Skillings-Mack test", statistic, len(kept), ranks, False, alpha)
    notes = list(result.notes)
    if not usable.all():
        message = f"The omnibus test left out {count(int((~usable).sum()), 'dataset')} with "
        notes.append(Note("datasets-left-out", "info", message + "fewer than two scores."))
    if n_sets > 1:
        message = f"The models fall into {n_sets} sets that share no dataset, and the omnibus test "
        notes.append(Note("disconnected-models", "warning", message + "compares within sets only."))
    return replace(result, estimate=statistic / (sizes - 1).sum(), notes=tuple(notes))


def _check_method(method: object) -> str:
    return check_choice("The method of the omnibus test", method, _METHODS)


def _ratio(numerator: float, denominator: float) -> float:
    """A quotient of sums of squares, where 0/0 means that nothing differs."""
    if not numerator:
        return 0.0
    return float(numerator / denominator) if denominator > 1e-12 * numerator else math.inf


def friedman_statistic(ranks: FloatArray, corrected: bool) -> float:
    """Friedman's chi-square from ranks within datasets, with or without the tie correction."""
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    total = (centred**2).sum() if corrected else n * k * (k**2 - 1) / 12
    return _ratio((k - 1) * (centred.sum(axis=0) ** 2).sum(), total)


def _is_small(ranks: FloatArray) -> bool:
    """In simulations without ties, F rejected under 6% of true nulls at 5% for larger tables."""
    n, k = ranks.shape
    return bool(k == 2 or (n <= 10 and n * (k - 1) <= 30))


def _result(
    title: str,
    statistic: float,
    df: int | tuple[int, int],
    ranks: FloatArray,
    corrected: bool,
    alpha: float,
) -> TestResult:
    """Refer a statistic to F if it has two degrees of freedom, and otherwise to chi-square."""
    check_enough(f"The {title}", len(ranks), "dataset")
    alpha = check_probability("alpha", alpha)
    w, interval = kendalls_w(ranks, tie_correction=corrected, alpha=alpha)
    pvalue = fdtrc(*df, statistic) if isinstance(df, tuple) else chdtrc(df, statistic)
    return TestResult(
        method=title,
        statistic=statistic,
        pvalue=max(float(pvalue), SMALLEST_P),
        df=df,
        estimand="Kendall's W",
        estimate=w,
        conf_int=interval,
        level=1 - alpha,
        n=len(ranks),
        unit="dataset",
        notes=(ALL_TIED,) if all_tied(ranks) else (),
        tie_corrected=corrected,
    )


def _by_method(
    result: TestResult, ranks: FloatArray, corrected: bool, method: str, n_resamples: int, rng: Rng
) -> TestResult:
    """Put in the permutation p-value where it is called for, and name what was done."""
    draws, seed = check_whole("n_resamples", n_resamples), as_seed(rng)
    done = ["corrected for ties"] if corrected else []
    if method == "exact" or (method == "auto" and (_is_small(ranks) or is_unanimous(ranks))):
        found = permutation_pvalue(ranks, n_resamples=draws, seed=seed)
        done.append(f"{'exact' if found.seed is None else 'Monte Carlo'} permutation p-value")
        result = replace(result, exact=found.seed is None, **vars(found))
    return replace(result, method=f"{result.method} ({', '.join(done)})") if done else result
