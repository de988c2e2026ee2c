"""Each subgroup's estimates with their errors, in the way that its design allows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compstat.analysis.left_out import why_not_left_out
from compstat.analysis.procedures.resampled import half_means
from compstat.analysis.samples import PredictionSample, Sample, ScoreSample
from compstat.analysis.suites import SuiteSample
from compstat.core.design import ALL_DATA
from compstat.core.validation import AnyArray, FloatArray, IntArray
from compstat.metrics.base import UndefinedMetricError
from compstat.metrics.scored import ScoredModels
from compstat.stats.subgroups.heterogeneity import Measured
from compstat.stats.testset.leave_out import effective_number, left_out_of_mean
from compstat.stats.validation import rank_rows

_BLOCKS = 50  # for a metric that is computed anew each time, and may be as rough as a median


def why_not_measured(sample: Sample) -> str | None:
    """Why the design or metric gives no errors, as a clause."""
    if isinstance(sample, PredictionSample):
        return why_not_left_out(replace(sample, scored=_in_blocks(sample.scored)))
    if isinstance(sample, SuiteSample) and sample.aggregate != "mean":
        return "of the aggregates over fixed datasets, only the mean has one"
    if sample.scheme.ordered or not sample.scheme.tests:
        return f"there is none for {sample.design}"
    return None


def measure(
    samples: Mapping[str, Sample], models: Sequence[str], *, on_ranks: bool = False
) -> dict[str, Measured]:
    """The subgroups whose variance can be estimated, with the units that they share alike."""
    found, keys = {}, []
    for label, sample in samples.items():
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                if isinstance(sample, PredictionSample):
                    one, names = _of_predictions(sample.scored, models)
                else:
                    assert isinstance(sample, ScoreSample)
                    one, names = _of_scores(sample, models, on_ranks)
        except UndefinedMetricError:
            continue
        if one.df > 0 and np.isfinite(one.errors).all() and np.isfinite(one.estimates).all():
            found[label] = one
            keys.append(names)
    starts = np.cumsum([0, *(len(one.units) for one in found.values())])
    numbers = np.arange(starts[-1])
    if keys and keys[0] is not None:  # else each example is a unit, and lies in one subgroup
        named = pd.concat(keys)
        numbers = named.groupby(list(named), sort=False, dropna=False).ngroup().to_numpy()
    return {
        label: replace(one, units=numbers[start + one.units])
        for (label, one), start in zip(found.items(), starts, strict=False)
    }


def _measured(estimates: AnyArray, errors: AnyArray, size: float, df: float) -> Measured:
    units = np.arange(len(errors))
    return Measured(estimates=estimates, errors=errors, units=units, size=size, df=df)


def _in_blocks(scored: ScoredModels) -> ScoredModels:
    """With its units joined by a hash of their names, if leaving out each would be slow."""
    if scored.metric._leaves_out_at_once or scored.n <= 2 * _BLOCKS:
        return scored
    groups = scored.predictions.groups
    blocks = pd.util.hash_array(np.arange(scored.n) if groups is None else groups) % _BLOCKS
    return ScoredModels(scored.predictions._replace(groups=blocks), scored.metric)


def _of_predictions(
    scored: ScoredModels, models: Sequence[str]
) -> tuple[Measured, pd.DataFrame | None]:
    """By the jackknife."""
    left = _in_blocks(scored)
    values = np.array([left.value(model) for model in models])
    falls = values - np.column_stack([left.without_each(model) for model in models])
    size = effective_number(scored.shares)
    df = min(scored.fewest_cases, effective_number(left.shares)) - 1
    one = _measured(values, falls * np.sqrt(1 - left.shares)[:, np.newaxis], size, df)
    if scored.predictions.groups is None:
        return one, None
    groups = np.asarray(left.predictions.groups)
    return one, pd.DataFrame({"group": groups if left.groups is None else np.unique(groups)})


def _of_scores(
    sample: ScoreSample, models: Sequence[str], on_ranks: bool
) -> tuple[Measured, pd.DataFrame]:
    values = rank_rows(sample.values, sample.better) if on_ranks else sample.observed
    values = values[:, [sample.models.index(model) for model in models]]
    if sample.groups is not None:
        return _of_grouped_items(sample, values, sample.groups)
    keys = sample.keys
    if "dataset" not in keys:
        keys = keys.assign(dataset=sample.datasets[0])
    if sample.scheme.halved:
        return _of_halvings(sample, values, keys)
    strata = keys["dataset"].to_numpy() if sample.scheme.stratified else np.zeros(len(values))
    within = pd.DataFrame(values).groupby(strata)
    n = within.transform("count").to_numpy(np.float64)
    errors = (values - within.transform("mean").to_numpy()) / np.sqrt(n * (n - 1)) / within.ngroups
    errors[np.isnan(values) & (n > 1)] = 0
    counts = within.count().min(axis=1).to_numpy(np.float64)
    size = within.ngroups**2 / float((1 / counts).sum())
    if sample.scheme.needs_ratio:  # Nadeau and Bengio's correction
        errors *= np.sqrt(1 + n * (sample.design.test_train_ratio or 0))
        size = sample.n_cases or 1
    return _measured(within.mean().mean().to_numpy(), errors, size, (counts - 1).sum()), keys


def _of_grouped_items(
    sample: ScoreSample, values: FloatArray, groups: IntArray
) -> tuple[Measured, pd.DataFrame]:
    complete = ~np.isnan(values).any(axis=1)
    left = [left_out_of_mean(column, groups[complete]) for column in values[complete].T]
    errors = np.column_stack([one.falls * np.sqrt(1 - one.shares) for one in left])
    size = effective_number(left[0].shares)
    names = np.sort(sample.data._frame["group"].unique())[np.unique(groups[complete])]
    estimates = np.array([one.estimate for one in left])
    return _measured(estimates, errors, size, size - 1), pd.DataFrame({"group": names})


def _of_halvings(
    sample: ScoreSample, values: FloatArray, keys: pd.DataFrame
) -> tuple[Measured, pd.DataFrame]:
    """The variance between disjoint halves of the data, which bounds that of the whole."""
    gaps = np.column_stack([np.diff(half_means(sample, column))[:, 0] for column in values.T])
    estimates = np.nanmean(values[sample.scored_rows], axis=0)
    one = _measured(estimates, gaps / np.sqrt(2 * len(gaps)), sample.n_cases or 1, len(gaps))
    return one, keys.loc[keys["half"] != ALL_DATA, ["dataset", "repeat"]].drop_duplicates()
