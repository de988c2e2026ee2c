"""Scoring fits as they arrive, and collecting them into the record of a dataset."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from compstat.core.design import Split, SplitKey, prediction_bounds
from compstat.core.errors import InputError
from compstat.core.run import DECISION_VALUES, PROBABILITIES, DatasetRecord, Fit, Fits, Tuning
from compstat.core.validation import AnyArray
from compstat.metrics.base import Metric
from compstat.resampling.runner.fit import Outcome
from compstat.resampling.runner.notes import place_of
from compstat.resampling.runner.scoring import pooled_fit, reason_of, score_fit

_MOST_WARNINGS = 20  # distinct ones kept for a model and dataset; some hold a number that varies


@dataclass(frozen=True, kw_only=True)
class Retention:
    """What to compute from each fit, and what to hold on to."""

    metrics: Mapping[str, Metric]
    predictions: bool = True
    failures: bool = False  # record them, in place of raising
    advice_on_failure: str = 'To go on after failures, pass on_error="record".'


class Collector:
    """The fits of one model to one dataset."""

    def __init__(self, dataset: DatasetRecord, model: str, retention: Retention) -> None:
        self.dataset, self.model, self._retention = dataset, model, retention
        self.warnings: dict[str, int] = {}  # each with the number of fits that gave it
        n = len(dataset.splits)
        self._bounds = prediction_bounds(dataset.splits, dataset.predicts_all)
        self._predictions: dict[str, AnyArray] = {}
        self._score_kinds = np.zeros(n, dtype=np.int8)
        self._times = np.full((2, n), math.nan)
        self._values = {name: np.full(n, math.nan) for name in retention.metrics}
        self._reasons: dict[int, Mapping[str, str]] = {}
        self._failures: dict[int, str] = {}
        self._tunings: dict[int, Tuning] = {}
        self.full_fit: Fit | None = None

    def __len__(self) -> int:
        """The number of fits: one a split, and for the bootstrap a last one to all the data."""
        return len(self.dataset.splits) + int(self.dataset.design.scheme.predicts_all)

    def split(self, position: int) -> Split:
        """The split of a fit."""
        if position < len(self.dataset.splits):
            return self.dataset.splits[position]
        return Split.of(SplitKey(), len(self.dataset.y), None, np.empty(0, dtype=np.int64))

    def add(self, position: int, outcome: Outcome) -> None:
        """Score a fit and keep it. Raise if it failed and failures are not recorded."""
        fit, split, classes = outcome.fit, self.split(position), self.dataset.classes
        for message in outcome.warnings:
            if message in self.warnings or len(self.warnings) < _MOST_WARNINGS:
                self.warnings[message] = self.warnings.get(message, 0) + 1
        if fit.failure is not None and not self._retention.failures:
            raise InputError(
                f"A fit failed for {place_of(self.model, self.dataset.name, split.key)}: "
                f"{fit.failure.removesuffix('.')}. {self._retention.advice_on_failure}"
            ) from outcome.error
        decoded = fit
        if classes is not None and fit.labels is not None:
            decoded = replace(fit, labels=classes[fit.labels])
        if position == len(self.dataset.splits):
            kept = self._retention.predictions
            self.full_fit = decoded if kept else replace(fit, labels=None, scores=None)
        elif fit.failure is not None:
            self._failures[position] = fit.failure
        else:
            if not self.dataset.is_pooled:
                tested = decoded.on_rows(split.test) if self.dataset.predicts_all else decoded
                values, reasons = self._score(tested, self.dataset.y[split.test], split.key)
                fit = replace(fit, values=values, reasons=reasons)
            self._put(position, fit)

    def _score(
        self, fit: Fit, y_true: AnyArray, key: SplitKey | None
    ) -> tuple[dict[str, float], dict[str, str]]:
        """The value of each metric, and why those that have none do not."""
        values, reasons = {}, {}
        for name, metric in self._retention.metrics.items():
            if name in fit.values:  # a scorer was called on the fitted model
                values[name], reason = fit.values[name], fit.reasons.get(name)
            else:
                try:
                    values[name], reason = score_fit(metric, self.dataset, y_true, fit)
                except Exception as error:
                    if not self._retention.failures:
                        place = place_of(self.model, self.dataset.name, key)
                        message = f'"{name}" has no value for {place}: {reason_of(error)}.'
                        raise InputError(message) from error
                    values[name], reason = math.nan, reason_of(error)
            if reason is not None:
                reasons[name] = reason
        return values, reasons

    def _put(self, position: int, fit: Fit) -> None:
        self._times[:, position] = fit.fit_time, fit.predict_time
        for name, value in fit.values.items():
            self._values[name][position] = value
        if fit.reasons:
            self._reasons[position] = fit.reasons
        if fit.tuning is not None:
            self._tunings[position] = fit.tuning
        if not (self._retention.predictions or self.dataset.is_pooled):
            return
        if fit.scores is not None:
            self._score_kinds[position] = PROBABILITIES if fit.probabilities else DECISION_VALUES
        for kind, array in (("labels", fit.labels), ("scores", fit.scores)):
            if array is not None:
                if kind not in self._predictions:
                    shape = (self._bounds[-1], *array.shape[1:])
                    self._predictions[kind] = np.zeros(shape, dtype=array.dtype)
                self._predictions[kind][self._bounds[position] : self._bounds[position + 1]] = array

    def fits(self) -> Fits:
        """All fits, once they have arrived."""
        return Fits(
            classes=self.dataset.classes,
            bounds=self._bounds,
            labels=self._predictions.get("labels"),
            scores=self._predictions.get("scores"),
            score_kinds=self._score_kinds,
            fit_time=self._times[0],
            predict_time=self._times[1],
            values=self._values,
            reasons=dict(sorted(self._reasons.items())),
            failures=dict(sorted(self._failures.items())),
            tunings=dict(sorted(self._tunings.items())),
        )

    def pooled(self, finished: DatasetRecord) -> Fit:
        """The metrics of a leave-one-out."""
        fit = pooled_fit(finished, self.model)
        if not fit.failure:
            metrics = self._retention.metrics.items()
            called = {name: fit.values[name] for name, each in metrics if each.input == "estimator"}
            values, reasons = self._score(replace(fit, values=called), finished.y, None)
            fit = replace(fit, values=values, reasons=reasons)
        return replace(fit, labels=None, scores=None)


def finish(collectors: list[Collector]) -> DatasetRecord:
    """The record of a dataset, from the collector of each model."""
    dataset = replace(
        collectors[0].dataset,
        fits={each.model: each.fits() for each in collectors},
        full_fits={each.model: each.full_fit for each in collectors if each.full_fit is not None},
    )
    if dataset.is_pooled:
        return replace(dataset, pooled_fits={c.model: c.pooled(dataset) for c in collectors})
    return dataset
