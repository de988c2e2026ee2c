"""How much of a score's spread is due to the seeds, and how much to the splits."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from compstat.analysis.estimate.replicates import output_of, recomputable
from compstat.analysis.missing import describe_missing
from compstat.analysis.pairing import score_sample
from compstat.core.display.text import count, listing
from compstat.core.errors import InputError, Note
from compstat.core.records.analyses import (
    VariabilityRecord,
    on_dataset,
    setup_notes,
    without_lone_dataset,
)
from compstat.core.results import Method
from compstat.core.run import TIMINGS, DatasetRecord, RunRecord
from compstat.core.validation import FloatArray, derive_seed
from compstat.metrics.base import Metric, Task
from compstat.metrics.direction import oriented
from compstat.metrics.scored import group_numbers
from compstat.resampling.runner.scoring import metric_of, score_run
from compstat.stats.testset.resampler import cells_of
from compstat.stats.validation import merge_ties, sd_of

_REDRAWS = 1000
_COLUMNS = ["dataset", "model", "mean", "sd_seeds", "sd_splits", "sd_total", "seed_share"]
_CROSSING = 'Evaluate with plan=compstat.resampling.Seeds(5, plan="10cv") to have both.'
_COMPONENTS = Method(
    "variance-components",
    "Variance components",
    "a one-way analysis of variance",
    "takes the variance within splits as that of the seeds, and what the splits' means vary "
    "beyond it as that of the splits",
)
_ONE_SPLIT = Method(
    "seeds-and-test-set",
    "Seeds and test set",
    "the standard deviation over seeds",
    details=(
        f"That due to the test set was the standard deviation of their mean over {_REDRAWS:,} "
        "bootstrap resamples of it.",
    ),
)
_TOTAL = Method("sd", "Standard deviation", "the standard deviation over splits")
_TEST_SET_ONLY = Note(
    "one-split",
    "info",
    "There was one split, so the spread due to splits covers only the draw of the test set, and "
    "not that of the training set.",
    _CROSSING,
)
_NO_PREDICTIONS = Note(
    "one-split",
    "info",
    "There was one split, and the metric cannot be computed anew from predictions, so the spread "
    "due to splits is unknown.",
    _CROSSING,
)
_CONFOUNDED = Note(
    "one-seed-a-split",
    "info",
    "Each split was fitted with one seed, so the two sources of spread cannot be told apart.",
    _CROSSING,
)


def variability_of(record: RunRecord, metric: Any) -> VariabilityRecord:
    """Standard deviations of a single score, for each model and dataset."""
    name, frame = _scores_of(record, metric)
    seeded, one_split = "seed" in frame, record.design.scheme.seeds_only
    n_seeds = frame["seed"].nunique() if seeded else 1
    redrawn = None
    if one_split:
        is_own = name in (*record.metrics, *TIMINGS)
        redrawn = recomputable(record, name) if is_own else metric_of(record, metric)

    rows = []
    for (where, model), of_model in frame.groupby(["dataset", "model"], sort=False):
        values = merge_ties(of_model["value"].to_numpy()).reshape(-1, n_seeds)
        seeds, splits = _components(values) if seeded else (math.nan, math.nan)
        if redrawn is not None:
            splits = _sd_of_redrawing(record.datasets[where], model, redrawn, record.seed)
        total = math.hypot(seeds, splits) if seeded else sd_of(values.ravel())
        share = (seeds / total) ** 2 if total > 0 else math.nan
        rows.append((where, model, values.mean(), seeds, splits, total, share))
    spreads = pd.DataFrame(rows, columns=_COLUMNS)

    method, notes = (_COMPONENTS, []) if seeded else (_TOTAL, [_CONFOUNDED])
    if one_split:
        method = _ONE_SPLIT if redrawn else replace(_ONE_SPLIT, details=())
        notes = [_TEST_SET_ONLY if redrawn else _NO_PREDICTIONS]
    crossed = f", each split with {count(n_seeds, 'seed')}" if seeded and not one_split else ""
    design = f"{record.design}{crossed}"
    return VariabilityRecord(
        heading=f"Spread of {name} over {design}",
        frame=without_lone_dataset(spreads, record),
        steps=((f"Over {design}, we measured the spread of {name} by", method),),
        notes=(*setup_notes(record), *notes, *_no_spread_notes(record, name, spreads)),
        metric=name,
        one_split=one_split,
    )


def _scores_of(record: RunRecord, metric: Any) -> tuple[str, pd.DataFrame]:
    """The metric's name and its scores, which must be complete and several for each model."""
    scores = score_run(record, record.metric_or_first(metric))
    if len(scores.metrics) > 1:
        raise InputError("variability takes one metric. Call it once for each.")
    name = scores.metrics[0]
    signed, _ = oriented(scores, name)
    if signed._frame["value"].isna().any():
        raise InputError(
            f"{describe_missing(score_sample(scores, name))} Choose another metric or plan."
        )
    frame = signed._scored_rows()
    if not frame.duplicated(["dataset", "model"]).any():
        raise InputError(f"With {record.design}, a model has one score and no spread. {_CROSSING}")
    return name, frame


def _no_spread_notes(record: RunRecord, metric: str, spreads: pd.DataFrame) -> Iterable[Note]:
    names = spreads["model"] + spreads["dataset"].map(lambda name: on_dataset(record, name))
    steady = spreads["sd_seeds"] == 0
    if steady.any():
        listed = listing(names[steady], limit=5)
        message = f"The seed made no difference to the {metric} of {listed}."
        yield Note("no-seed-spread", "info", message)
    hidden = ~steady & (spreads["sd_splits"] == 0)
    if hidden.any() and not record.design.scheme.seeds_only:
        message = (
            f"For {listing(names[hidden], limit=5)}, the splits' means varied no more than seeds "
            "alone would make them, so the spread due to splits was taken as 0; it may only be "
            "hidden."
        )
        yield Note("no-split-spread", "info", message, "Use more seeds and more splits.")


def _components(values: FloatArray) -> tuple[float, float]:
    """The standard deviations due to seeds and to splits, from an array of splits by seeds."""
    within = float(np.mean([sd_of(of_split) ** 2 for of_split in values]))
    if len(values) == 1:
        return math.sqrt(within), math.nan
    between = sd_of(merge_ties(values.mean(axis=1))) ** 2 - within / values.shape[1]
    return math.sqrt(within), math.sqrt(max(0.0, between))


def _sd_of_redrawing(dataset: DatasetRecord, model: str, metric: Metric, seed: int) -> float:
    test, task = dataset.splits[0].test, Task(dataset.classes, dataset.positive)
    y = dataset.y[test]
    outputs = [output_of(metric, dataset, fit) for _, fit in dataset.tested(model)]
    groups = None if dataset.groups is None else group_numbers(dataset.groups[test])
    cells = cells_of([y, *outputs], groups)
    kernels = [metric._kernel(task, y[cells.rows], output[cells.rows]) for output in outputs]
    rng = np.random.default_rng(derive_seed(seed, "test set", dataset.name))
    batches = cells.resamples(_REDRAWS, rng)
    means = np.concatenate([np.mean([k(weights) for k in kernels], axis=0) for weights in batches])
    return sd_of(merge_ties(means[np.isfinite(means)]))
