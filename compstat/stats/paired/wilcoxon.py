"""Wilcoxon's signed-rank test, its exact distribution, and the Hodges-Lehmann estimate.

The estimate and its interval count zero differences under every rule for zeros: once shifted,
they are no longer zero.
"""

import functools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from compstat.core.errors import announces_warnings
from compstat.core.results import TestResult
from compstat.core.validation import (
    Alternative,
    BoolArray,
    FloatArray,
    IntArray,
    check_alternative,
    check_choice,
    check_probability,
)
from compstat.stats.inference import sided_interval, sided_pvalue, tail_share
from compstat.stats.paired.common import earlier_equals, midpoint, runs_in, sign_flip_caveats, tally
from compstat.stats.paired.walsh import WalshAverages, walsh_averages_at
from compstat.stats.pairs import Batch
from compstat.stats.validation import as_pair_or_differences, differences

_RESCALE_EVERY = 512  # counts of sign patterns would overflow after 1,023 ranks
# Up to this many differences the bounds allow for ties exactly. With more, ties hardly move them,
# and the bounds that ignore ties still have at least their stated coverage.
_MOST_TO_SEARCH = 50
MOST_EXACT = 100  # non-zero differences, under method="auto"


@announces_warnings
def wilcoxon(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    zeros: Literal["drop", "pratt", "demsar"] = "drop",
    method: Literal["auto", "exact", "asymptotic"] = "auto",
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> TestResult:
    """Wilcoxon's signed-rank test of paired scores, with the Hodges-Lehmann shift.

    The sizes of the differences ``a - b`` are ranked, ties getting midranks, and W+ and W- sum
    the ranks of the positive and the negative ones. The exact p-value counts all sign patterns
    of those midranks. Differences that only floating-point noise separates are tied.

    Parameters
    ----------
    a, b : array_like
        One score a dataset. Two Series are paired by index. Without ``b``, ``a`` holds differences.
    zeros : {"drop", "pratt", "demsar"}, default "drop"
        ``"drop"`` discards zero differences. ``"pratt"`` ranks them and then discards their ranks.
        ``"demsar"`` splits their ranks between W+ and W-, less one zero if they are odd.
    method : {"auto", "exact", "asymptotic"}, default "auto"
        ``"exact"``, ``"asymptotic"``, or ``"auto"``: exact up to 100 non-zero differences. The
        normal approximation is corrected for ties and continuity, except that ``zeros="demsar"``
        uses his uncorrected formula.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` and ``"less"`` are about a minus b.
    alpha : float, default 0.05
        The interval has confidence ``1 - alpha``.

    Returns
    -------
    TestResult
        The statistic is the smaller of W+ and W-, or W+ for a one-sided test. The estimate is the
        median of ``(d[i] + d[j]) / 2`` over ``i <= j``, zeros included, and the interval holds the
        shifts that the test does not reject. ``extra`` has ``w_plus``, ``w_minus``,
        ``rank_biserial``, which is ``(W+ - W-) / (W+ + W-)``, and ``wins``, ``ties`` and
        ``losses``: how often a is above, equal to and below b.

    References
    ----------
    Wilcoxon (1945), Biometrics Bulletin 1, 80-83. Pratt (1959), JASA 54, 655-667.
    Hodges and Lehmann (1963), Annals of Mathematical Statistics 34, 598-611.
    Demšar (2006), JMLR 7, 1-30.

    Examples
    --------
    >>> result = wilcoxon([83, 72, 95, 64, 58, 91, 77], [81, 70, 93, 66, 53, 85, 70])
    >>> result.statistic, result.pvalue, result.estimate
    (2.5, 0.078125, 3.5)
    """
    side, alpha = check_alternative(alternative), check_probability("alpha", alpha)
    d = differences(*as_pair_or_differences(a, b))[np.newaxis]
    batch = wilcoxon_batch(d, zeros=zeros, method=method, alternative=side, alpha=alpha)
    return batch.only(alpha=alpha, alternative=side)


def wilcoxon_batch(
    d: FloatArray, *, zeros: str, method: str, alternative: Alternative, alpha: float
) -> Batch:
    """`wilcoxon` for each row of `differences`; NaN cells are skipped."""
    test = signed_ranks(d, zeros=zeros, method=method, alternative=alternative)
    n, tail = (~np.isnan(d)).sum(axis=1), tail_share(alpha, alternative)
    estimate, low, high = hodges_lehmann(d, tail, _is_exact(n, method))
    low, high = sided_interval(low, high, alternative)
    lead, total = test.w_plus - test.w_minus, test.w_plus + test.w_minus
    two_sided = alternative == "two-sided"
    return Batch(
        method="Wilcoxon signed-rank test",
        forms=("normal approximation", "exact"),
        exact=test.exact,
        estimand="Hodges-Lehmann shift",
        estimate=estimate,
        conf_low=low,
        conf_high=high,
        statistic=np.minimum(test.w_plus, test.w_minus) if two_sided else test.w_plus,
        pvalue=test.pvalue,
        direction=np.sign(lead),
        n=n,
        extra={
            "rank_biserial": lead / np.maximum(total, 1),
            "w_plus": test.w_plus,
            "w_minus": test.w_minus,
            **tally(d),
        },
        caveats=sign_flip_caveats(d, low, high, tail),
    )


@dataclass(frozen=True, eq=False)
class SignedRanks:
    """The test alone, one entry a row of differences."""

    w_plus: FloatArray
    w_minus: FloatArray
    pvalue: FloatArray
    exact: BoolArray


def signed_ranks(
    d: FloatArray, *, zeros: str, method: str, alternative: Alternative
) -> SignedRanks:
    """Test each row of `differences`; NaN cells are skipped."""
    zeros = check_choice("zeros", zeros, ("drop", "pratt", "demsar"))
    n_zeros, n_unequal = (d == 0).sum(axis=1), (np.abs(d) > 0).sum(axis=1)
    ranked_zeros = {"drop": 0 * n_zeros, "pratt": n_zeros, "demsar": n_zeros - n_zeros % 2}[zeros]
    ranks, unequal, negative = _by_size(d)
    ranks -= (d.shape[1] - n_unequal - ranked_zeros)[:, np.newaxis]
    ranks *= unequal
    w_minus = (ranks * negative).sum(axis=1)
    w_plus = ranks.sum(axis=1) - w_minus

    if zeros == "demsar":
        n = n_unequal + ranked_zeros
        variance, continuity = n * (n + 1.0) * (2 * n + 1) / 24, 0.0
        shared = ranked_zeros * (ranked_zeros + 1) / 4
    else:
        variance, continuity, shared = (ranks**2).sum(axis=1) / 4, 0.5, np.zeros(len(d))
    excess, spread = (w_plus - w_minus) / 2, np.sqrt(np.where(variance > 0, variance, 1.0))
    greater, less = ndtr((continuity - excess) / spread), ndtr((continuity + excess) / spread)
    exact = _is_exact(n_unequal, method) | (n_unequal == 0)
    for row in np.flatnonzero(exact):
        less[row], greater[row] = exact_tails(ranks[row, unequal[row]], w_plus[row])
    pvalue = sided_pvalue(greater, less, alternative)
    return SignedRanks(w_plus + shared, w_minus + shared, pvalue, exact)


def _by_size(d: FloatArray) -> tuple[FloatArray, BoolArray, BoolArray]:
    """Midranks in order of size, NaN counting as zero; which are not zero, and which negative."""
    # Floats of one sign sort as their bits do. With the sign as the last bit, no argsort is needed.
    keys = np.sort(np.fmax(np.abs(d), 0.0).view(np.uint64) << 1 | (d < 0))
    sizes = keys >> 1
    first, lengths = runs_in(sizes)
    ranks = np.repeat(first % d.shape[1] + (lengths + 1) / 2, lengths).reshape(d.shape)
    return ranks, sizes > 0, (keys & 1).astype(bool)


def _is_exact(n: IntArray, method: str) -> BoolArray:
    limits = {"auto": MOST_EXACT, "exact": np.inf, "asymptotic": 0}
    return np.asarray(n <= limits[check_choice("method", method, limits)])


def exact_tails(ranks: FloatArray, observed: float) -> tuple[float, float]:
    """``P(S <= observed)`` and ``P(S >= observed)`` for sums of these midranks."""
    doubled = np.sort(2 * ranks).astype(np.int64)
    if not len(doubled):
        return 1.0, 1.0
    step = int(np.gcd.reduce(doubled))
    weights, value = doubled // step, round(2 * observed) // step
    nearer = min(value, int(weights.sum()) - value)
    if np.array_equal(weights, np.arange(1, len(weights) + 1)):
        tails = untied_tails(len(weights))
    else:
        tails = lower_tails(weights, nearer)
    small, large = float(tails[nearer]), 1.0 - (float(tails[nearer - 1]) if nearer else 0.0)
    return (small, large) if nearer == value else (large, small)


@functools.lru_cache(maxsize=128)
def untied_tails(n: int) -> FloatArray:
    """The lower half of the distribution function for the ranks 1 to n."""
    return lower_tails(np.arange(1, n + 1), n * (n + 1) // 4)


def lower_tails(weights: IntArray, up_to: int) -> FloatArray:
    """``P(S <= s)`` for s from 0 to ``up_to``, S summing a random subset of sorted weights.

    Only positive numbers are added, so the far tail keeps its relative precision.
    """
    usable, halvings = weights[weights <= up_to].tolist(), len(weights)
    zero = usable[-1] if usable else 0  # room for negative sums, so that a step is one addition
    stop, size = zero + 1, zero + up_to + 1
    counts, spare = np.zeros((2, size))
    counts[zero] = 1.0
    for step, weight in enumerate(usable, start=1):
        stop = stop + weight if stop + weight < size else size
        np.add(counts[zero:stop], counts[zero - weight : stop - weight], out=spare[zero:stop])
        counts, spare = spare, counts
        if step % _RESCALE_EVERY == 0:
            counts, halvings = np.ldexp(counts, -_RESCALE_EVERY), halvings - _RESCALE_EVERY
    return np.asarray(
        np.cumsum(counts[zero:]) * 0.5 ** (halvings // 2) * 0.5 ** (halvings - halvings // 2)
    )


def hodges_lehmann(
    d: FloatArray, tail: float, exact: BoolArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The estimate and both bounds for each row of differences; NaN cells are skipped."""
    ordered = np.sort(d, axis=1)
    sizes = (~np.isnan(d)).sum(axis=1)
    repeats = earlier_equals(ordered)
    cuts = _normal_cuts(sizes, repeats, tail)
    for n in np.unique(sizes[exact]):
        cuts[exact & (sizes == n)] = _untied_cut(int(n), tail)
    # Midranks move a rank sum, and so its quantiles, by no more than this.
    slacks = (((repeats + 1) // 2).sum(axis=1) + 1) // 2
    slacks[~exact | (sizes > _MOST_TO_SEARCH) | np.isinf(d).any(axis=1)] = 0

    last = sizes * (sizes + 1) // 2 - 1
    positions = np.column_stack([cuts, last - cuts, last // 2, (last + 1) // 2])
    is_sought = np.ones(positions.shape, dtype=bool)
    is_sought[:, 3] = last % 2 == 1  # else the two middle averages are the same one
    found = np.empty(positions.shape)
    found[is_sought] = walsh_averages_at(ordered, np.nonzero(is_sought)[0], positions[is_sought])
    lows, highs, under = found[:, 0], found[:, 1], found[:, 2]
    over = np.where(is_sought[:, 3], found[:, 3], under)
    for row in np.flatnonzero(slacks):
        own = ordered[row, : sizes[row]]
        walsh, near = (
            WalshAverages(own),
            range(cuts[row] - slacks[row], cuts[row] + slacks[row] + 1),
        )
        lows[row] = _lowest_accepted(own, [walsh[i] for i in near], tail)
        highs[row] = -_lowest_accepted(-own, [-walsh[last[row] - i] for i in near], tail)
    return np.where(sizes > 0, midpoint(under, over), np.nan), lows + 0.0, highs + 0.0


def _normal_cuts(n: IntArray, repeats: IntArray, tail: float) -> IntArray:
    """The largest rank sum that the normal approximation rejects, or -1."""
    ties = (3.0 * repeats * (repeats + 1)).sum(axis=1)  # the sum of t^3 - t over tied groups
    spread = np.sqrt(n * (n + 1.0) * (2 * n + 1) / 24 - ties / 48)
    return np.asarray(np.maximum(np.floor(n * (n + 1) / 4 - 0.5 + ndtri(tail) * spread), -1), int)


def _untied_cut(n: int, tail: float) -> int:
    """The largest rank sum that the exact test rejects if there are no ties, or -1."""
    if tail > 0.5:
        return n * (n + 1) // 2 - 1 - int(np.searchsorted(untied_tails(n), 1 - tail, side="left"))
    return int(np.searchsorted(untied_tails(n), tail, side="right")) - 1


def _lowest_accepted(d: FloatArray, candidates: list[float], tail: float) -> float:
    """Bisect sorted Walsh averages for the one above which the exact test stops rejecting."""
    values = list(dict.fromkeys(candidates))
    first, last = 0, len(values) - 1
    while first < last:
        middle = (first + last) // 2
        below, above = values[middle], values[middle + 1]
        if math.isinf(below) or math.isinf(above):
            rejected = math.isinf(below) and 0.5 ** len(d) <= tail
        else:
            shifted = d - (below + above) / 2
            ranks = scipy.stats.rankdata(np.abs(shifted))
            rejected = exact_tails(ranks, ranks[shifted < 0].sum())[0] <= tail
        first, last = (middle + 1, last) if rejected else (first, middle)
    return values[first]
