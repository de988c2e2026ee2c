"""One model's aggregate over a fixed suite, with its interval."""

from dataclasses import replace

import numpy as np

from compstat.analysis.estimate.base import Estimate, EstimateRequest
from compstat.analysis.procedures.suites import STANDARD_ERRORS, STRATIFIED_T
from compstat.analysis.suites import SuiteSample
from compstat.core.errors import Note
from compstat.core.results import Method
from compstat.stats.suite.aggregates import AGGREGATES, Runs
from compstat.stats.suite.stratified import aggregate_of, percentile_interval, successes_interval

STRATIFIED_INTERVAL = Method(
    "stratified-t",
    "Stratified t interval",
    "stratified t intervals",
    "allow for the small number of scores behind each dataset's variance",
    STRATIFIED_T.references,
)
STRATIFIED_BOOTSTRAP = Method(
    "percentile",
    "Stratified percentile bootstrap interval",
    "stratified percentile bootstrap intervals",
    "resample the scores within each dataset",
    ("agarwal2021",),
)

# Under these, the calibration study found intervals that were too narrow.
_ENOUGH_ON_EACH, _ENOUGH_IN_ALL, _ENOUGH_DF = 10, 50, 10
_AS_SHARE = "As a share of successes, it has Wilson's interval at the effective sample size."
_CONSTANT = Note(
    "constant-score",
    "info",
    "No interval is given, since the scores that decide the estimate did not vary within any "
    "dataset.",
)
_FEW_RUNS = Note(
    "few-runs",
    "warning",
    "The score's interval rests on so few runs that they could miss an occasional failure, and it "
    "would then be too narrow.",
    "Add runs, above all on the datasets whose scores vary most.",
)
_FEW_RUNS_FOR_IQM = replace(
    _FEW_RUNS, message=f"{_FEW_RUNS.message} Tests of the IQM would then reject too often."
)
_NARROW_BOOTSTRAP = Note(
    "few-runs",
    "warning",
    f"With fewer than {_ENOUGH_ON_EACH} scores on a dataset, the percentile bootstrap interval is "
    "too narrow.",
    "Leave out method= for the stratified t interval.",
)


def stratified_estimate(sample: SuiteSample, model: str, request: EstimateRequest) -> Estimate:
    """Student's interval within the aggregate's range, or Wilson's for a share of successes."""
    if (runs := _runs_of(sample, model)) is None:
        return Estimate()
    aggregate = AGGREGATES[sample.aggregate]
    found = aggregate_of(runs, aggregate, n_resamples=request.n_resamples, seed=request.seed)
    details = (*sample.description, *STANDARD_ERRORS.get(sample.aggregate, ()))
    if sample.aggregate == "mean" and sample.top_score is not None:
        top = sample.top_score
        low, high = successes_interval(runs.with_scores(runs.scores / top), request.level)
        return Estimate(found.value, (top * low, top * high), details=(*details, _AS_SHARE))
    low, high = np.clip(found.interval(request.level), *sample.scale.range)
    notes: tuple[Note, ...] = sample.unseen_variance(runs) if found.se else (_CONSTANT,)
    if found.se and rests_on_few(runs, found.df):
        notes += (_FEW_RUNS_FOR_IQM if sample.aggregate == "iqm" else _FEW_RUNS,)
    random = aggregate.influence is None
    return Estimate(found.value, (low, high), details=details, notes=notes, random=random)


def bootstrap_estimate(sample: SuiteSample, model: str, request: EstimateRequest) -> Estimate:
    """The interval that rliable gives."""
    if (runs := _runs_of(sample, model)) is None:
        return Estimate()
    aggregate = AGGREGATES[sample.aggregate]
    interval = percentile_interval(
        runs, aggregate, level=request.level, n_resamples=request.n_resamples, seed=request.seed
    )
    notes = (_NARROW_BOOTSTRAP,) if runs.sizes.min() < _ENOUGH_ON_EACH else ()
    return Estimate(
        float(aggregate.of(runs)),
        interval,
        details=sample.description,
        notes=(_CONSTANT,) if np.isnan(interval[0]) else notes,
        random=True,
    )


def rests_on_few(runs: Runs, df: float) -> bool:
    """Whether the runs are few in all, or few on the datasets that hold the variance."""
    return runs.sizes.min() < _ENOUGH_ON_EACH and (
        len(runs.scores) < _ENOUGH_IN_ALL or df < _ENOUGH_DF
    )


def _runs_of(sample: SuiteSample, model: str) -> Runs | None:
    """None if the model lacks a whole dataset and the note on missing scores will say so."""
    column = sample.models.index(model)
    lacks_dataset = sample.scheme.paired and not sample.sizes[:, column].all()
    return None if lacks_dataset else sample.runs(column)
