"""Learning curves: all models on the same nested subsets of each training set."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from compstat.analysis.estimate.base import EstimateRequest, MetricEstimates
from compstat.analysis.estimate.engine import means_of
from compstat.analysis.pairing import score_sample
from compstat.core.design import Design, Split
from compstat.core.display.numbers import percent
from compstat.core.display.text import listing
from compstat.core.errors import InputError, Note, distinct
from compstat.core.records.analyses import LearningCurveRecord
from compstat.core.results import Method
from compstat.core.run import DatasetRecord, RunRecord
from compstat.core.scores import Scores
from compstat.core.validation import AnyArray, IntArray, as_list, check_number, derive_seed
from compstat.metrics.base import Metric
from compstat.metrics.registry import resolve
from compstat.resampling.estimators.cloning import as_models
from compstat.resampling.plans import as_plan
from compstat.resampling.runner.collector import Retention
from compstat.resampling.runner.datasets import as_datasets
from compstat.resampling.runner.notes import notes_on_setup
from compstat.resampling.runner.runner import Execution, fit_all
from compstat.resampling.runner.scoring import metric_of, score_fit, score_run
from compstat.resampling.runner.splits import draw

_CURVES = Method(
    "learning-curve",
    "Learning curves",
    "nested random subsets of each training set",
    "were the same for all models, as were the test sets",
)


def fit_sizes(
    models: Any,
    X: Any,
    y: Any,
    *,
    groups: Any,
    plan: Any,
    sizes: Any,
    metric: Any,
    positive: Any,
    seed: int,
    execution: Execution,
) -> list[RunRecord]:
    """One run for each size, smallest first. Their fits have predicted every row."""
    if isinstance(X, Mapping):
        raise InputError("A learning curve is of one dataset. Pass its X and y.")
    checked = as_models(models)
    [data] = as_datasets(X, y, groups, models=checked, positive=positive)
    chosen = resolve(("rmse" if data.classes is None else "accuracy") if metric is None else metric)
    if chosen.input == "estimator":
        raise InputError(f"A learning curve needs a metric of predictions, not {chosen.name}.")
    drawn = draw(as_plan(plan), data, seed)
    subsets = [(data, smaller) for smaller in _with_subsets(drawn, sizes, seed)]
    advice = f"The smallest subsets had about {n_train_of(subsets[0][1]):,} rows; see sizes=."
    retention = Retention(metrics={chosen.name: chosen}, advice_on_failure=advice)
    records, notes = fit_all(checked, subsets, seed=seed, retention=retention, execution=execution)
    return [
        RunRecord(
            models=tuple(model.name for model in checked),
            datasets={data.name: record},
            design=drawn.design,
            metrics=(chosen.name,),
            better={chosen.name: chosen.better} if chosen.better else {},
            seed=seed,
            keeps_predictions=True,
            versions={},
            notes=(*notes_on_setup([drawn], checked), *notes),
            metric_objects=retention.metrics,
        )
        for record in records
    ]


def _with_subsets(dataset: DatasetRecord, sizes: Any, seed: int) -> list[DatasetRecord]:
    """The dataset once for each size, smallest first, with its training sets cut to that size."""
    if not _can_be_subsampled(dataset.design):
        raise InputError(
            f"A learning curve cannot be made from {dataset.design}. Use k-fold cross-validation, "
            '"subsample" or "holdout".'
        )
    wanted = _check_sizes(sizes, min(split.n_train for split in dataset.splits))
    # Seeds that share a split share its subsets too.
    orders = [
        _entry_order(dataset, split, derive_seed(seed, "subset", split.id))
        for split in dataset.splits
    ]
    by_size = {}
    for size in wanted:
        splits = tuple(
            Split.of(split.key, split.n_rows, _subset(split, order, size), split.test)
            for split, order in zip(dataset.splits, orders, strict=True)
        )
        smaller = replace(dataset, splits=splits, predicts_all=True)
        by_size[n_train_of(smaller)] = smaller
    return [by_size[size] for size in sorted(by_size)]


def _can_be_subsampled(design: Design) -> bool:
    """Whether its training sets are plain random samples, and its test sets can be scored alone."""
    scheme = design.scheme
    special = scheme.halved or scheme.ordered or scheme.predicts_all or scheme.leaves_one_out
    return scheme.known and not special


def n_train_of(dataset: DatasetRecord) -> int:
    """The mean size of the training sets."""
    return round(float(np.mean([split.n_train for split in dataset.splits])))


def _check_sizes(sizes: Any, most: int) -> list[float]:
    checked = [check_number("Each of sizes", size) for size in as_list(sizes)]
    for size in checked or [0.0]:
        if size <= 0 or size > most or (size > 1 and not size.is_integer()):
            raise InputError(
                "sizes must be shares of the training set, above 0 and up to 1, or whole numbers "
                f"of rows up to {most:,}, not {size:g}."
            )
    return checked


def _entry_order(dataset: DatasetRecord, split: Split, seed: int) -> IntArray:
    """When each training row enters the subsets: a group at once, and the classes in proportion."""
    train, rng = split.train, np.random.default_rng(seed)
    members: AnyArray = train if dataset.groups is None else dataset.groups[train]
    _, first, unit_of_row = np.unique(members, return_index=True, return_inverse=True)
    strata = np.zeros(len(first)) if dataset.classes is None else dataset.y[train[first]]
    places = np.empty(len(first))
    for stratum in np.unique(strata):
        units = np.flatnonzero(strata == stratum)
        places[units] = rng.permutation(len(units)) / len(units)
    turns = np.argsort(np.lexsort((rng.random(len(first)), places)))
    return np.asarray(turns[unit_of_row])


def _subset(split: Split, turns: IntArray, size: float) -> AnyArray:
    n_rows = int(size) if size > 1 else max(2, round(size * split.n_train))
    last = np.sort(turns)[min(n_rows, split.n_train) - 1]
    return np.asarray(split.train[turns <= last])


def learning_curves(runs: list[RunRecord], level: float) -> LearningCurveRecord:
    """Summarise one run for each size."""
    metric = metric_of(runs[0])
    frames, parts, test_scores, notes = [], [], {}, list(runs[0].notes)
    for run in runs:
        size, scores = n_train_of(run.dataset()), score_run(run)
        # With the direction stated, the test scores keep their sign, as the training scores do.
        sample = score_sample(scores, better=metric.better)
        sample = replace(sample, scale=sample.scale.within(metric))
        parts.append(means_of(sample, EstimateRequest(level=level)))
        frames.append(_points(run, scores, parts[-1]))
        notes += _unscored_notes(frames[-1], metric.name, size)
        notes += [
            _at_size(n, size) for n in (*scores.notes, *parts[-1].notes) if n not in run.notes
        ]
        test_scores[size] = _on_subsets(scores, size)
    models, design, intervals = list(runs[0].models), runs[0].design, parts[0].method
    frame = pd.concat(frames).sort_values("model", key=lambda m: m.map(models.index), kind="stable")
    sizes = listing(f"{size:,}" for size in test_scores)
    details = (f"The subsets held about {sizes} examples, and the splits were those of {design}.",)
    steps = [(f"We drew learning curves of {metric.name} from", replace(_CURVES, details=details))]
    if frame["conf_low"].notna().any():
        steps.append((f"The mean test scores have pointwise {percent(level)}", intervals))
    return LearningCurveRecord(
        heading=f"Learning curves of {metric.name}, over {design}",
        frame=frame.reset_index(drop=True),
        steps=tuple(steps),
        notes=distinct(notes),
        metric=metric.name,
        level=level,
        test_scores=test_scores,
    )


def _points(run: RunRecord, scores: Scores, tested: MetricEstimates) -> pd.DataFrame:
    """Each model's training and test score at one size."""
    dataset, metric = run.dataset(), metric_of(run)
    test = tested.frame(run.models).set_index("model")
    train = pd.DataFrame({model: _training_scores(dataset, model, metric) for model in run.models})
    columns = {
        "n_train": n_train_of(dataset),
        "train": train.mean(skipna=False),
        "train_sd": train.std(skipna=False),
        "test": test["mean"],
        "test_sd": scores._frame.groupby("model")["value"].std(),
        "conf_low": test["conf_low"],
        "conf_high": test["conf_high"],
    }
    return pd.DataFrame(columns, index=test.index).reset_index()


def _unscored_notes(points: pd.DataFrame, metric: str, size: int) -> Iterable[Note]:
    if unscored := points.loc[points["train"].isna(), "model"].tolist():
        message = (
            f"With {size:,} training examples, {listing(unscored, limit=5)} had no training "
            f"{metric} on some subsets, as when one lacks a class."
        )
        yield Note("undefined-metric", "warning", message, "Pass larger sizes.")


def _training_scores(dataset: DatasetRecord, model: str, metric: Metric) -> list[float]:
    return [
        np.nan
        if fit.failure
        else score_fit(metric, dataset, dataset.y[s.train], fit.on_rows(s.train))[0]
        for s, fit in zip(dataset.splits, dataset.fits[model], strict=True)
    ]


def _on_subsets(scores: Scores, size: int) -> Scores:
    message = f"The models were trained on about {size:,} examples of each training set."
    return scores._replace(notes=(*scores.notes, Note("training-subsets", "info", message)))


def _at_size(note: Note, size: int) -> Note:
    if note.code not in ("missing-cells", "constant-score"):
        return note
    return Note(note.code, note.severity, f"With {size:,} training examples: {note.message}")
