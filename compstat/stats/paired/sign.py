"""The sign test: wins, ties and losses, and the median difference."""

from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from compstat.core.errors import announces_warnings
from compstat.core.results import TestResult
from compstat.core.validation import (
    Alternative,
    FloatArray,
    IntArray,
    check_alternative,
    check_choice,
    check_probability,
)
from compstat.stats.inference import sided_interval, sided_pvalue, tail_share
from compstat.stats.paired.common import midpoint, sign_flip_caveats, tally
from compstat.stats.pairs import Batch
from compstat.stats.validation import as_pair_or_differences, differences


@announces_warnings
def sign_test(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    zeros: Literal["drop", "demsar"] = "drop",
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> TestResult:
    """The exact sign test of paired scores, with the median difference.

    Under the null, the number of positive differences ``a - b`` is Binomial(n, 1/2). Only the
    signs matter, so scores need not be comparable between datasets.

    Parameters
    ----------
    a, b : array_like
        One score a dataset. Two Series are paired by index. Without ``b``, ``a`` holds differences.
    zeros : {"drop", "demsar"}, default "drop"
        ``"drop"`` discards ties. ``"demsar"`` gives half of them to each side, less one if they are
        odd.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` and ``"less"`` are about a minus b.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The statistic counts the differences taken as positive. The interval for the median lies
        between two order statistics, zeros included, and holds the shifts that the test does not
        reject. ``extra`` has ``wins``, ``ties`` and ``losses``: how often a is above, equal to and
        below b.

    References
    ----------
    Dixon and Mood (1946), JASA 41, 557-566. Demšar (2006), JMLR 7, 1-30.

    Examples
    --------
    >>> result = sign_test([52, 61, 73, 80, 88, 97], [51, 59, 70, 76, 83, 91])
    >>> round(result.pvalue, 5), result.estimate, result.conf_int
    (0.03125, 3.5, (1.0, 6.0))
    """
    side, alpha = check_alternative(alternative), check_probability("alpha", alpha)
    d = differences(*as_pair_or_differences(a, b))[np.newaxis]
    batch = sign_batch(d, zeros=zeros, alternative=side, alpha=alpha)
    return batch.only(alpha=alpha, alternative=side)


def sign_batch(d: FloatArray, *, zeros: str, alternative: Alternative, alpha: float) -> Batch:
    """`sign_test` for each row of `differences`; NaN cells are skipped."""
    counts = tally(d)
    above, below = counts["wins"], counts["losses"]
    if check_choice("zeros", zeros, ("drop", "demsar")) == "demsar":
        above, below = above + counts["ties"] // 2, below + counts["ties"] // 2
    greater, less = scipy.stats.binom.cdf([below, above], above + below, 0.5)

    n, tail = (~np.isnan(d)).sum(axis=1), tail_share(alpha, alternative)
    padded = np.sort(np.where(np.isnan(d), np.inf, d), axis=1)
    padded = np.pad(padded, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))

    def order_statistic(places: IntArray) -> FloatArray:
        return np.asarray(padded[np.arange(len(d)), places])

    cuts = np.zeros_like(n)
    for size in np.unique(n):
        cuts[n == size] = (
            scipy.stats.binom.cdf(np.arange(size), size, 0.5) <= tail * (1 + 1e-12)
        ).sum()
    low, high = sided_interval(order_statistic(cuts), order_statistic(n + 1 - cuts), alternative)
    median = midpoint(order_statistic((n + 1) // 2), order_statistic(n // 2 + 1))
    return Batch(
        method="Sign test (exact)",
        exact=np.ones(len(d), dtype=bool),
        estimand="median difference",
        estimate=np.where(n > 0, median, np.nan),
        conf_low=low,
        conf_high=high,
        statistic=above.astype(np.float64),
        pvalue=sided_pvalue(greater, less, alternative),
        direction=np.sign(above - below).astype(np.float64),
        n=n,
        extra=counts,
        caveats=sign_flip_caveats(d, low, high, tail),
    )
