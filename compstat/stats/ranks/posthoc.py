"""Post-hoc tests on mean ranks: Nemenyi, Bonferroni-Dunn and the z-test."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy
from scipy.special import ndtr, ndtri

from compstat.core.errors import InputError, Note, announces_warnings
from compstat.core.results import RANK_DIFFERENCE, PairwiseResult
from compstat.core.threads import in_batches
from compstat.core.validation import (
    Adjustment,
    Alternative,
    Better,
    FloatArray,
    IntArray,
    check_alternative,
    check_better,
    check_choice,
    check_probability,
    check_whole,
)
from compstat.stats.inference import SMALLEST_P, sided_interval, sided_pvalue, tail_share
from compstat.stats.multitest import adjust_pvalues
from compstat.stats.pairs import Batch, assemble
from compstat.stats.ranks.friedman import ALL_TIED, aligned, all_tied, range_weights
from compstat.stats.validation import Table, as_table, rank_rows

_STEP = 0.125
_GRID = np.arange(-9, 9 + _STEP, _STEP)
_BLOCK = 256

_LIBERAL = Note(
    "liberal-test",
    "warning",
    "The published standard error of aligned ranks ignores that they are centred within each "
    "dataset, so these p-values are too small, most of all for few models.",
    'Use it to reproduce published results; otherwise keep ranking="friedman".',
)


@dataclass(frozen=True, eq=False)
class RankedPairs:
    """Ranks within datasets, 1 being best, and the pairs of columns to compare."""

    ranks: FloatArray
    models: tuple[str, ...]
    pairs: IntArray
    better: Better

    @property
    def gaps(self) -> FloatArray:
        """The mean rank of a minus that of b."""
        sums = self.ranks.sum(axis=0)
        return np.asarray((sums[self.pairs[:, 0]] - sums[self.pairs[:, 1]]) / len(self.ranks))

    @property
    def leads(self) -> FloatArray:
        """The same, signed so that it is positive where a has the greater scores."""
        return (-self.gaps if self.better == "higher" else self.gaps) + 0.0

    @property
    def se(self) -> float:
        """The standard error of a gap, if all models perform alike."""
        return _standard_error(self.ranks.shape[1], len(self.ranks))


@announces_warnings
def nemenyi(table: Table, *, better: Better = "higher", alpha: float = 0.05) -> PairwiseResult:
    """Nemenyi's test of all pairs of models, on their mean ranks over datasets.

    With k models and N datasets, ``z = (R_a - R_b) / sqrt(k (k + 1) / (6 N))``, and ``sqrt(2) |z|``
    is referred to the studentized range with infinite degrees of freedom. The p-values and the
    intervals, plus or minus the critical difference, hold for all pairs at once.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a DataFrame or a mapping of columns.
    better : {"higher", "lower"}, default "higher"
        Which scores get rank 1: ``"higher"`` or ``"lower"``.
    alpha : float, default 0.05
        The error rate of the whole family.

    Returns
    -------
    PairwiseResult
        Estimates are differences of mean ranks, so a negative one favours a.

    References
    ----------
    Nemenyi (1963), PhD thesis, Princeton University. Demšar (2006), JMLR 7, 1-30.

    Examples
    --------
    >>> result = nemenyi({"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]})
    >>> round(result.critical_difference, 3), result.pvalue.round(3).tolist()
    (1.657, [0.759, 0.036, 0.181])
    """
    ranked = _rank_pairs(*as_table(table), better, None)
    return _with_ranks(nemenyi_pairs(ranked, alpha=check_probability("alpha", alpha)), ranked)


@announces_warnings
def bonferroni_dunn(
    table: Table,
    *,
    control: str | int,
    better: Better = "higher",
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> PairwiseResult:
    """The Bonferroni-Dunn test of each model against a control chosen in advance.

    The z of `nemenyi` is referred to the normal distribution, and ``pvalue_adj`` is k - 1 times
    its p-value. The intervals, plus or minus the critical difference, hold all at once.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    control : str or int
        The name of a column, or its number in an array. It is ``model_b`` of each pair.
    better : {"higher", "lower"}, default "higher"
        Which scores get rank 1.
    alpha : float, default 0.05
        The error rate of the whole family.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` and ``"less"`` are about the scores of a minus those of the control.

    Returns
    -------
    PairwiseResult
        One entry a pair. Estimates are differences of mean ranks, so a negative one favours a.

    References
    ----------
    Dunn (1961), JASA 56, 52-64. Demšar (2006), JMLR 7, 1-30.

    Examples
    --------
    >>> table = {"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]}
    >>> bonferroni_dunn(table, control="c").pvalue_adj.round(3).tolist()
    [0.027, 0.154]
    """
    if control is None:
        raise InputError("The Bonferroni-Dunn test needs control=, the name of one model.")
    ranked = _rank_pairs(*as_table(table), better, control)
    alpha, side = check_probability("alpha", alpha), check_alternative(alternative)
    return _with_ranks(dunn_pairs(ranked, alpha=alpha, alternative=side), ranked)


@announces_warnings
def rank_z(
    table: Table,
    *,
    control: str | int | None = None,
    better: Better = "higher",
    method: Literal["asymptotic", "exact"] = "asymptotic",
    ranking: Literal["friedman", "aligned", "quade"] = "friedman",
    adjust: Adjustment = "holm",
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> PairwiseResult:
    """The z-test of mean ranks, for all pairs or against a control, with adjusted p-values.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns: an array, a frame or a mapping of columns.
    control : str or int, optional
        The name of a column, or its number in an array. Without it, all pairs are tested.
    better : {"higher", "lower"}, default "higher"
        Which scores get rank 1.
    method : {"asymptotic", "exact"}, default "asymptotic"
        ``"asymptotic"`` refers z to the normal distribution. ``"exact"`` uses the distribution of a
        difference of rank sums (Eisinga et al.), given the ties within each dataset.
    ranking : {"friedman", "aligned", "quade"}, default "friedman"
        ``"friedman"`` ranks within datasets. ``"aligned"`` and ``"quade"`` use the ranks of those
        tests with the standard errors of García et al., to reproduce results that follow them.
    adjust : str, default "holm"
        Any method of `adjust_pvalues`.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` and ``"less"`` are about the scores of a minus those of b.
    alpha : float, default 0.05
        Each interval on its own has confidence ``1 - alpha``.

    Returns
    -------
    PairwiseResult
        One entry a pair. Estimates are differences of mean ranks, so a negative one favours a.

    References
    ----------
    Demšar (2006), JMLR 7, 1-30. García, Fernández, Luengo and Herrera (2010), Information
    Sciences 180, 2044-2064. Eisinga, Heskes, Pelzer and Te Grotenhuis (2017), BMC Bioinformatics
    18, 68.

    Examples
    --------
    >>> table = {"a": [9, 8, 9, 7], "b": [7, 6, 8, 8], "c": [5, 4, 6, 5]}
    >>> rank_z(table, control="c").pvalue_adj.round(3).tolist()
    [0.027, 0.077]
    """
    values, models = as_table(table)
    ranked = _rank_pairs(values, models, better, control)
    alpha, side = check_probability("alpha", alpha), check_alternative(alternative)
    if check_choice("ranking", ranking, ("friedman", "aligned", "quade")) == "friedman":
        result = rank_z_pairs(ranked, method=method, alpha=alpha, alternative=side)
    elif method != "asymptotic":
        raise InputError(f'ranking="{ranking}" has only method="asymptotic".')
    else:
        ranked, se = _weighted(ranked, values, ranking)
        result = _normal(ranked, f"z-test of mean {ranking} ranks", se, alpha, side)
        if ranking == "aligned":
            result = replace(result, notes=(*result.notes, _LIBERAL))
    adjusted = adjust_pvalues(result.pvalue, adjust, pairs=ranked.pairs, alternative=side)
    return _with_ranks(replace(result, pvalue_adj=adjusted), ranked)


def critical_difference(
    n_models: int,
    n_datasets: int,
    *,
    alpha: float = 0.05,
    test: Literal["nemenyi", "bonferroni-dunn"] = "nemenyi",
) -> float:
    """The smallest difference of mean ranks that is significant: ``q sqrt(k (k + 1) / (6 N))``.

    For ``test="nemenyi"``, q is the upper alpha quantile of the studentized range over ``sqrt(2)``.
    For ``"bonferroni-dunn"``, it is the upper ``alpha / (2 (k - 1))`` quantile of the normal.

    Parameters
    ----------
    n_models : int
        The number of models, k.
    n_datasets : int
        The number of datasets, N.
    alpha : float, default 0.05
        The error rate of the whole family.
    test : {"nemenyi", "bonferroni-dunn"}, default "nemenyi"
        Whether all pairs are compared, or each model with a control.

    Returns
    -------
    float
        The critical difference, in ranks.

    References
    ----------
    Demšar (2006), JMLR 7, 1-30.

    Examples
    --------
    >>> round(critical_difference(4, 14), 2)
    1.25
    """
    k, n = check_whole("n_models", n_models, minimum=2), check_whole("n_datasets", n_datasets)
    alpha = check_probability("alpha", alpha)
    if check_choice("test", test, ("nemenyi", "bonferroni-dunn")) == "nemenyi":
        return range_quantile(alpha, k) / math.sqrt(2) * _standard_error(k, n)
    return float(-ndtri(alpha / (2 * (k - 1))) * _standard_error(k, n))


def nemenyi_pairs(ranked: RankedPairs, *, alpha: float) -> PairwiseResult:
    """`nemenyi` on checked input."""
    n, k = ranked.ranks.shape
    pvalue = np.maximum(range_tail(math.sqrt(2) * np.abs(ranked.gaps) / ranked.se, k), SMALLEST_P)
    margin = critical_difference(k, n, alpha=alpha)
    result = _result(ranked, "Nemenyi test", ranked.se, pvalue, margin, "two-sided")
    return replace(result, pvalue_adj=pvalue, critical_difference=margin)


def dunn_pairs(ranked: RankedPairs, *, alpha: float, alternative: Alternative) -> PairwiseResult:
    """`bonferroni_dunn` on checked input."""
    each = alpha / len(ranked.pairs)
    result = _normal(ranked, "Bonferroni-Dunn test", ranked.se, each, alternative)
    return replace(
        result,
        pvalue_adj=adjust_pvalues(result.pvalue, "bonferroni"),
        critical_difference=-ndtri(tail_share(each, alternative)) * ranked.se,
    )


def rank_z_pairs(
    ranked: RankedPairs, *, method: str, alpha: float, alternative: Alternative
) -> PairwiseResult:
    """`rank_z` on checked input, unadjusted."""
    if check_choice("method", method, ("asymptotic", "exact")) == "asymptotic":
        return _normal(ranked, "z-test of mean ranks", ranked.se, alpha, alternative)
    tails = np.append(rank_sum_tails(ranked.ranks), 0.0)
    zero, halves = len(tails) // 2 - 1, 2 * len(ranked.ranks)
    leads = np.rint(halves * ranked.leads).astype(np.int64)
    pvalue = sided_pvalue(tails[zero + leads], tails[zero - leads], alternative)
    largest_accepted = int((tails > tail_share(alpha, alternative)).sum()) - 1 - zero
    title, margin = "Exact test of rank sums", largest_accepted / halves
    return _result(ranked, title, ranked.se, pvalue, margin, alternative, exact=True)


def range_tail(q: FloatArray, k: int) -> FloatArray:
    """The chance that k standard normals span more than q: the studentized range, infinite df.

    SciPy integrates the other tail, one value at a time, so it is slow for thousands of pairs
    and ends near 1e-16. The trapezoid rule is accurate to rounding for this smooth integrand.
    """
    values, inverse = np.unique(q, return_inverse=True)

    def tails_of(part: slice) -> FloatArray:
        span = values[part, np.newaxis]
        top = span / 2 + _GRID  # the largest of the k
        # The grid is symmetric, so the chance of lying under top - span is one of those above top.
        tail = ndtr(-np.abs(top))
        below, above = np.where(top > 0, 1 - tail, tail), np.where(top > 0, tail, 1 - tail)
        with np.errstate(divide="ignore"):
            all_near = (k - 1) * np.log1p(-np.minimum(above[:, ::-1] / below, 1.0))
        density = np.exp((k - 1) * np.log(below) - top**2 / 2) * (k / math.sqrt(2 * math.pi))
        return np.asarray(-_STEP * (density * np.expm1(all_near)).sum(axis=1))

    tails = np.concatenate(in_batches(tails_of, len(values), _BLOCK, "pairs"))
    return np.asarray(np.where(values > 0, np.minimum(tails, 1.0), 1.0)[inverse])


def range_quantile(alpha: float, k: int) -> float:
    """The q whose `range_tail` is alpha."""
    bonferroni = -math.sqrt(2) * ndtri(alpha / (k * (k - 1)))
    return float(
        scipy.optimize.brentq(
            lambda q: range_tail(np.array([q]), k)[0] - alpha, 0.0, bonferroni + 1
        )
    )


def rank_sum_tails(ranks: FloatArray) -> FloatArray:
    """``P(D >= j / 2)`` for j from ``-J`` to ``J``, D being the difference of two rank sums.

    Each dataset gives two of its own midranks at random, so this is exact with ties too.
    """
    k = ranks.shape[1]
    step = 1 if (ranks % 1).any() else 2
    mass = np.ones(1)
    for row in np.sort(ranks, axis=1):
        counts = np.bincount((2 * (row - row[0])).astype(np.int64) // step).astype(np.float64)
        gaps = np.correlate(counts, counts, mode="full")
        gaps[len(counts) - 1] -= k  # a model is not paired with itself
        mass = np.convolve(mass, gaps / (k * (k - 1)))
    in_halves = np.zeros(step * (len(mass) - 1) + 1)
    in_halves[::step] = mass
    return np.asarray(np.cumsum(in_halves[::-1])[::-1])


def _standard_error(k: int, n: int) -> float:
    return math.sqrt(k * (k + 1) / (6 * n))


def _rank_pairs(
    values: FloatArray, models: tuple[str, ...], better: object, control: object
) -> RankedPairs:
    pairs = np.column_stack(np.triu_indices(len(models), 1))
    if control is not None:
        whole = isinstance(control, float) and control.is_integer() and str(control) not in models
        name = f"{control:.0f}" if whole else str(control)
        column = models.index(check_choice("control", name, models))
        pairs = np.array([(other, column) for other in range(len(models)) if other != column])
    direction = check_better(better)
    return RankedPairs(rank_rows(values, direction), models, pairs, direction)


def _weighted(ranked: RankedPairs, values: FloatArray, ranking: str) -> tuple[RankedPairs, float]:
    """Aligned or Quade ranks, with the standard error of García et al. (2010)."""
    n, k = values.shape
    if ranking == "aligned":
        return replace(ranked, ranks=aligned(values, ranked.better)), math.sqrt(k * (k * n + 1) / 6)
    weighted = ranked.ranks * range_weights(values)[:, np.newaxis] / ((n + 1) / 2)
    variance = k * (k + 1) * (2 * n + 1) * (k - 1) / (18 * n * (n + 1))
    return replace(ranked, ranks=weighted), math.sqrt(variance)


def _normal(
    ranked: RankedPairs, title: str, se: float, alpha: float, alternative: Alternative
) -> PairwiseResult:
    z = ranked.leads / se
    pvalue = sided_pvalue(ndtr(-z), ndtr(z), alternative)
    margin = -ndtri(tail_share(alpha, alternative)) * se
    return _result(ranked, title, se, pvalue, margin, alternative)


def _result(
    ranked: RankedPairs,
    title: str,
    se: float,
    pvalue: FloatArray,
    margin: float,
    alternative: Alternative,
    *,
    exact: bool = False,
) -> PairwiseResult:
    low, high = sided_interval(ranked.leads - margin, ranked.leads + margin, alternative)
    if ranked.better == "higher":  # greater scores are smaller ranks
        low, high = -high, -low
    batch = Batch(
        method=title,
        estimand=RANK_DIFFERENCE,
        estimate=ranked.gaps,
        conf_low=low,
        conf_high=high,
        statistic=ranked.gaps / se,
        pvalue=pvalue,
        direction=np.sign(ranked.leads),
        n=np.full(len(pvalue), len(ranked.ranks)),
        exact=np.full(len(pvalue), exact),
        caveats={ALL_TIED: np.full(len(pvalue), all_tied(ranked.ranks))},
    )
    return assemble(ranked.models, ranked.pairs, [batch])


def _with_ranks(result: PairwiseResult, ranked: RankedPairs) -> PairwiseResult:
    rank_a, rank_b = ranked.ranks.mean(axis=0)[ranked.pairs.T]
    return replace(result, extra={"rank_a": rank_a, "rank_b": rank_b})
