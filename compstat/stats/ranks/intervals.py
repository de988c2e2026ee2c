"""Simultaneous confidence intervals for each model's place in the order of mean ranks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.special import stdtrit

from compstat.core.display.progress import batches
from compstat.core.errors import Note, announces_warnings
from compstat.core.results import Record
from compstat.core.validation import (
    Better,
    BoolArray,
    FloatArray,
    IntArray,
    Rng,
    as_seed,
    check_better,
    check_probability,
    check_whole,
)
from compstat.stats.validation import Table, as_table, check_enough, merge_ties, rank_rows

DEFAULT_DRAWS = 9999
_DRAWS_AT_ONCE = 256


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RankIntervals(Record):
    """Each model's place, 1 being best, with bounds that hold for all models at once.

    Attributes
    ----------
    method : str
        The name of the method.
    models : tuple of str
        The names, in the order given.
    rank, rank_low, rank_high : numpy.ndarray
        Each model's place and its bounds. Models that tie share the better place.
    level : float
        The confidence that every interval holds its model's true place.
    n : int
        The number of datasets.
    seed, n_resamples : int
        The seed and number of the draws behind the critical value.
    notes : tuple of Note
        Caveats.
    """

    method: str
    models: tuple[str, ...]
    rank: IntArray
    rank_low: IntArray
    rank_high: IntArray
    level: float
    n: int
    seed: int
    n_resamples: int
    notes: tuple[Note, ...] = ()

    def tidy(self) -> pd.DataFrame:
        """Return the result as a frame.

        Returns
        -------
        pandas.DataFrame
            Best first: ``model, rank, rank_low, rank_high, could_be_best``.
        """
        frame = interval_frame(self.models, self.rank, self.rank_low, self.rank_high)
        return frame.sort_values(["rank", "model"], ignore_index=True)


@announces_warnings
def rank_intervals(
    table: Table,
    *,
    better: Better = "higher",
    level: float = 0.95,
    n_resamples: int = DEFAULT_DRAWS,
    rng: Rng = 0,
) -> RankIntervals:
    """Simultaneous intervals for each model's place by mean rank, and who could be first.

    Two mean ranks differ if their gap, over its standard error from the N datasets, exceeds the
    ``level`` quantile of the largest such ratio among all pairs. A model's interval runs from one
    plus the number that are significantly better, to k less the number significantly worse.

    The quantile comes from a studentised wild bootstrap, which flips the signs of whole datasets.
    A ratio is capped at N / 2, its value if one dataset of an otherwise constant gap were
    reversed, so that a few unanimous datasets prove nothing.

    Parameters
    ----------
    table : array_like, DataFrame or mapping
        Datasets in rows and models in columns. Missing cells (NaN) are skipped in the ranking, and
        the gap of each pair is taken over the datasets that it shares.
    better : {"higher", "lower"}, default "higher"
        Which scores get rank 1: ``"higher"`` or ``"lower"``.
    level : float, default 0.95
        The confidence that all intervals hold at once.
    n_resamples : int, default 9999
        The number of draws behind the quantile.
    rng : int, numpy.random.Generator or None, default 0
        The seed of the draws. None takes a new one, which the result reports.

    Returns
    -------
    RankIntervals
        Each model's place and its bounds.

    References
    ----------
    Mogstad, Romano, Shaikh and Wilhelm (2024), Review of Economic Studies 91, 476-518.

    Examples
    --------
    >>> table = {"a": [9, 8, 9, 7] * 3, "b": [7, 6, 8, 8] * 3, "c": [5, 4, 6, 5] * 3}
    >>> rank_intervals(table).tidy()
      model  rank  rank_low  rank_high  could_be_best
    0     a     1         1          2           True
    1     b     2         1          2           True
    2     c     3         3          3          False
    """
    values, models = as_table(table, allow_missing=True)
    level, seed = check_probability("level", level), as_seed(rng)
    draws = check_whole("n_resamples", n_resamples)
    ranks = rank_rows(values, check_better(better))
    low, high = place_bounds(separated_by_mean_rank(ranks, models, level, draws, seed))
    return RankIntervals(
        method="Simultaneous intervals for ranks",
        models=models,
        rank=places(np.nanmean(ranks, axis=0)),
        rank_low=low,
        rank_high=high,
        level=level,
        n=len(ranks),
        seed=seed,
        n_resamples=draws,
    )


def places(ranks: FloatArray) -> IntArray:
    """Whole places from ranks or mean ranks; ties share the better one."""
    return np.asarray(scipy.stats.rankdata(merge_ties(ranks), method="min"), dtype=np.int64)


def place_bounds(beats: BoolArray) -> tuple[IntArray, IntArray]:
    """The best and worst place of each model, where ``beats[a, b]`` holds for all pairs at once."""
    return 1 + beats.sum(axis=0), len(beats) - beats.sum(axis=1)


def interval_frame(
    models: tuple[str, ...], rank: IntArray, low: IntArray, high: IntArray
) -> pd.DataFrame:
    """The columns in which rank intervals are shown."""
    columns = {"model": models, "rank": rank, "rank_low": low, "rank_high": high}
    return pd.DataFrame(columns | {"could_be_best": low == 1})


def separated_by_mean_rank(
    ranks: FloatArray, models: tuple[str, ...], level: float, n_resamples: int, seed: int
) -> BoolArray:
    """Whether model a's mean rank is significantly better than b's, for all a and b at once."""
    counts = (~np.isnan(ranks)).sum(axis=0)
    check_enough(
        f'A rank interval for "{models[counts.argmin()]}"', counts.min(), "score", minimum=1
    )
    means = np.nanmean(ranks, axis=0)
    # Each dataset's part in the error of each mean, scaled so that products sum to covariances.
    parts = np.nan_to_num(ranks - means) / np.sqrt(np.maximum(counts * (counts - 1), 1))
    quantile = _largest_ratio_quantile(parts, level, n_resamples, seed)
    lead, se, shared = np.stack([_leads(ranks, own) for own in ranks.T], axis=1)
    df = np.maximum(shared - 1, 1)
    # Flips keep the sum of squares, so a ratio with its own standard error follows from this one.
    critical = quantile * np.sqrt(df / np.maximum(shared - quantile**2, 1e-9))
    critical = np.maximum(critical, -stdtrit(df, (1 - level) / 2))  # that of a single pair
    # With missing cells a lead can contradict the places, which the intervals must hold.
    ahead = places(means)[:, np.newaxis] < places(means)
    return np.asarray(ahead & (lead > critical * se + 1e-9) & (shared / 2 > critical))


def _leads(ranks: FloatArray, own: FloatArray) -> FloatArray:
    """One model's mean lead over each, its standard error, and the datasets behind them.

    Only datasets that have both count, since ranks are smaller where fewer models were ranked.
    """
    gaps = ranks - own[:, np.newaxis]
    shared = (~np.isnan(gaps)).sum(axis=0)
    lead = np.nansum(gaps, axis=0) / np.maximum(shared, 1)
    variance = np.nansum((gaps - lead) ** 2, axis=0) / np.maximum(shared * (shared - 1), 1)
    return np.array([lead, np.sqrt(variance), shared])


def _largest_ratio_quantile(parts: FloatArray, level: float, n_resamples: int, seed: int) -> float:
    """Drawing signs for the datasets makes the result the same in any order of the models."""
    variances = np.array([((parts.T - column) ** 2).sum(axis=1) for column in parts.T])
    se = np.sqrt(np.where(variances > 1e-20, variances, 0.0))
    generator = np.random.default_rng(seed)
    precision = np.divide(1, se, out=np.zeros_like(se), where=se > 0)[:, :, np.newaxis]
    largest = np.zeros(n_resamples)
    for part in batches(n_resamples, _DRAWS_AT_ONCE, "draws"):
        block = largest[part.start : part.stop]
        z = parts.T @ generator.choice([-1.0, 1.0], (len(parts), len(block)))
        for a in range(1, len(z)):
            np.maximum(block, np.abs((z[:a] - z[a]) * precision[a, :a]).max(axis=0), out=block)
    return float(np.quantile(largest, level, method="higher"))
