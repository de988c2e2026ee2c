"""What leaving out each unit of a sample shows, and where that is the default way to a verdict."""

import math
from contextlib import suppress

import numpy as np

from compstat.analysis.samples import PredictionSample, Sample, ScoreSample
from compstat.core.errors import Note
from compstat.core.validation import FloatArray
from compstat.metrics.base import Metric, UndefinedMetricError
from compstat.metrics.calibration import RiskMetric
from compstat.metrics.classification import ConfusionMetric
from compstat.metrics.multiclass_auc import MulticlassAuc
from compstat.metrics.ranking import OperatingPoint, PartialArea
from compstat.stats.testset.common import small_sample_notes
from compstat.stats.testset.contrast import Limits
from compstat.stats.testset.delong import suits_delong
from compstat.stats.testset.leave_out import LeftOut, effective_number, left_out_of_mean
from compstat.stats.testset.mcnemar import suits_mcnemar

# Where one group weighs more, DeLong's test and the bootstrap are liberal in simulations.
_LARGEST_SHARE = 1 / 60
_FEWEST_TO_FLIP = 10  # fewer groups have too few patterns of signs
# From these sizes on, the corrected jackknife is as good as BCa in simulations.
_MANY_UNITS, _MANY_FOR_CALIBRATION = 1000, 5000
_MANY_OF_A_CLASS, _ENOUGH_FOR_A_RATE = 50, 20
_MOST_SCORINGS = 10_000  # as many as the bootstrap needs
_ALONG_THE_CURVE = (
    "When a unit was left out, the threshold was kept, and the point was moved back to the fixed "
    "rate along the local slope of the ROC curve."
)


def left_out_of(sample: Sample, model: str) -> LeftOut:
    """A model's score, and how far it falls without each unit that counts."""
    if isinstance(sample, ScoreSample) and sample.groups is not None:
        own = sample.columns[sample.models.index(model)]
        return left_out_of_mean(own[~np.isnan(own)], sample.groups[~np.isnan(own)])
    assert isinstance(sample, PredictionSample)
    scored, shares = sample.scored, _shares(sample)
    value = scored.value(model)
    falls = value - scored.without_each(model)[scored.shares > 0]
    if not np.isfinite(falls).all():
        raise UndefinedMetricError(
            f'jackknife of the {sample.metric} of "{model}"',
            f"the metric has no value once a certain {sample.unit} is left out",
        )
    n_cases = min(scored.fewest_cases, round(effective_number(shares)))
    return LeftOut(value, falls, shares, n_cases, abs(value))


def limits_of(sample: Sample) -> Limits:
    """The least and the greatest possible score."""
    if isinstance(sample, PredictionSample):
        return sample.scored.metric.range
    return sample.scale.range


def why_not_left_out(sample: Sample) -> str | None:
    """Why the units cannot be left out in turn, as a clause."""
    if not isinstance(sample, PredictionSample):
        return None if is_grouped(sample) else "it is for predictions, or for items in groups"
    if _is_ratio(sample):
        return "a ratio can rest on a handful of errors, so leaving one out changes it too much"
    if _moves_in_steps(sample):
        return "on so few rows the metric moves in steps, which leaving out one unit seldom shows"
    if not sample.scored.metric._leaves_out_at_once and sample.n > _MOST_SCORINGS:
        return f"it would compute {sample.metric} anew for each of {sample.n:,} {sample.unit}s"
    return None if sample.n > 1 else f"there is only one {sample.unit}"


def is_grouped(sample: Sample) -> bool:
    """Whether its rows come in groups."""
    if isinstance(sample, PredictionSample):
        return sample.scored.groups is not None
    return isinstance(sample, ScoreSample) and sample.groups is not None


def is_large(sample: Sample) -> bool:
    """Whether it has units enough, of every class, to estimate a smooth metric's skewness."""
    if not isinstance(sample, PredictionSample):
        return False
    scored, metric = sample.scored, sample.scored.metric
    many = _MANY_FOR_CALIBRATION if isinstance(metric, RiskMetric) else _MANY_UNITS
    # Ranks cannot be summed by group, so resampling them costs by the row.
    size = len(scored.y_true) if metric.ranks_only else sample.n
    if size < many or scored.fewest_cases < _least_of_a_class(metric) or _has_few_groups(sample):
        return False
    if isinstance(metric, PartialArea):
        negatives = scored.units_among(scored.y_true != metric._positive(scored.task))
        left, right = metric.stretch(negatives)
        return right - left >= _MANY_OF_A_CLASS
    return True


def caveats_of_jackknife(sample: Sample) -> tuple[Note, ...]:
    """A warning where a large test set has a class too small for any method."""
    if not isinstance(sample, PredictionSample) or not is_large(sample):
        return ()
    return small_sample_notes(sample.scored, "jackknife")


def details_of_jackknife(sample: Sample) -> tuple[str, ...]:
    """How units were left out, if the metric was not simply computed again."""
    if isinstance(sample, PredictionSample) and isinstance(sample.scored.metric, OperatingPoint):
        return (_ALONG_THE_CURVE,)
    return ()


def jackknife_is_safer(sample: Sample) -> bool:
    """Whether the groups call for the jackknife, and the metric allows it."""
    return _has_few_groups(sample) and _can_leave_out(sample)


def prefers_sign_flip(sample: Sample) -> bool:
    """Whether the jackknife sign-flip is the default test of pairs."""
    return jackknife_is_safer(sample) and len(_shares(sample)) >= _FEWEST_TO_FLIP


def prefers_sign_flip_omnibus(sample: Sample) -> bool:
    """Whether it is the default omnibus test. Items in groups have no other."""
    return not isinstance(sample, PredictionSample) or jackknife_is_safer(sample)


def prefers_jackknife_t(sample: Sample) -> bool:
    """Whether, failing the sign-flip, the jackknife t is the default test of pairs."""
    if not isinstance(sample, PredictionSample):
        return True
    metric = sample.scored.metric
    if suits_mcnemar(metric):
        # However many the groups are, Durkalski's test is about the mean over them.
        return is_grouped(sample) and bool(np.ptp(_shares(sample))) and _can_leave_out(sample)
    return jackknife_is_safer(sample) or (not suits_delong(metric) and _needs_no_resamples(sample))


def prefers_permutation(sample: Sample) -> bool:
    """Whether the groups call for the jackknife, but the metric is a ratio, which it refuses."""
    return _is_ratio(sample) and _has_few_groups(sample)


def prefers_jackknife_interval(sample: Sample) -> bool:
    """Whether the jackknife t gives the default interval of one model's score."""
    if not isinstance(sample, PredictionSample):
        return is_grouped(sample)
    metric = sample.scored.metric
    is_proportion = isinstance(metric, ConfusionMetric) and metric.is_proportion
    has_formula = is_proportion or suits_delong(metric)
    return jackknife_is_safer(sample) or (not has_formula and _needs_no_resamples(sample))


def _least_of_a_class(metric: Metric) -> int:
    """How many units the smallest class needs. A precision curve rests on its top few rows."""
    if isinstance(metric, MulticlassAuc):
        return 2  # the fewer there are, the worse the bootstrap does beside the jackknife
    return _ENOUGH_FOR_A_RATE if isinstance(metric, ConfusionMetric) else _MANY_OF_A_CLASS


def _shares(sample: Sample) -> FloatArray:
    """The weight of each unit that counts in the metric."""
    if isinstance(sample, PredictionSample):
        shares = sample.scored.shares
        return shares if shares.all() else shares[shares > 0]
    return left_out_of(sample, sample.models[0]).shares


def _has_few_groups(sample: Sample) -> bool:
    """Whether the groups are too few, or too unequal, for the large-sample methods.

    Those for a proportion allow for the number of groups, and need only that they weigh the same.
    """
    if not is_grouped(sample):
        return False
    shares = _shares(sample)
    is_proportion = isinstance(sample, PredictionSample) and suits_mcnemar(sample.scored.metric)
    if is_proportion and not np.ptp(shares):
        return False
    return bool(shares.max() > _LARGEST_SHARE + 1e-12)


def _needs_no_resamples(sample: PredictionSample) -> bool:
    """Whether the jackknife gives at once what the bootstrap would."""
    metric = sample.scored.metric
    is_as_good = metric.prefers_jackknife or is_large(sample)
    return metric._leaves_out_at_once and is_as_good and _can_leave_out(sample)


def _moves_in_steps(sample: PredictionSample) -> bool:
    """Whether the metric is a point of the ROC curve, with too few rows to show its slope there."""
    scored, metric = sample.scored, sample.scored.metric
    if not isinstance(metric, OperatingPoint):
        return False
    n, n_fixed = len(scored.y_true), int(metric.fixed_rows(scored.task, scored.y_true).sum())
    on_shorter_side = round(n_fixed * min(metric.rate, 1 - metric.rate))
    return n < _MANY_UNITS or min(on_shorter_side, n - n_fixed) < _MANY_OF_A_CLASS


def _is_ratio(sample: Sample) -> bool:
    """Whether the metric is a likelihood ratio or an odds ratio."""
    metric = sample.scored.metric if isinstance(sample, PredictionSample) else None
    return isinstance(metric, ConfusionMetric) and math.isinf(metric.range[1])


def _can_leave_out(sample: Sample) -> bool:
    """Whether each model that has a value still has one without any single unit."""
    if why_not_left_out(sample):
        return False
    if isinstance(sample, PredictionSample):
        for model in sample.models:
            with suppress(UndefinedMetricError):
                if not np.isfinite(sample.scored.without_each(model)).all():
                    return False
    return True
