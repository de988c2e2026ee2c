"""Metrics that follow from the confusion matrix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from compstat.core.errors import InputError
from compstat.core.validation import (
    AnyArray,
    BoolArray,
    FloatArray,
    IntArray,
    class_name,
    is_discrete,
    numbered,
)
from compstat.metrics.base import Kernel, KernelMetric, Task
from compstat.metrics.products import product

# "binary" is the positive class against the rest; "whole" formulas read every class at once.
Average: TypeAlias = Literal["binary", "macro", "micro", "weighted", "whole"]
_BATCH = 1 << 18  # counts held at once
_MOST_DENSE_CLASSES = 10  # with more, a matrix product mostly multiplies zeros
_EXACT_IN_SINGLE = 1 << 24


@dataclass(frozen=True)
class Counts:
    """Each class against the rest: one row a resample, one column a class."""

    tp: FloatArray
    fp: FloatArray
    fn: FloatArray
    tn: FloatArray

    @property
    def actual(self) -> FloatArray:
        return self.tp + self.fn

    @property
    def predicted(self) -> FloatArray:
        return self.tp + self.fp

    def apply(self, change: Callable[[FloatArray], FloatArray]) -> "Counts":
        return Counts(change(self.tp), change(self.fp), change(self.fn), change(self.tn))


@dataclass(frozen=True)
class Rate:
    """The share that some cells of the two-by-two table have among others."""

    hits: tuple[str, ...]
    misses: tuple[str, ...]

    def __call__(self, counts: Counts) -> FloatArray:
        hits = sum(getattr(counts, cell) for cell in self.hits)
        return np.asarray(hits / (hits + sum(getattr(counts, cell) for cell in self.misses)))

    @property
    def same_rows_for_all_models(self) -> bool:
        """Whether the truth alone says which examples count, as McNemar's test requires."""
        return {*self.hits, *self.misses} in ({"tp", "fn"}, {"tn", "fp"})


def fbeta(c: Counts, *, beta: float = 1.0) -> FloatArray:
    return (1 + beta**2) * c.tp / (beta**2 * c.actual + c.predicted)


def jaccard(c: Counts) -> FloatArray:
    return c.tp / (c.actual + c.fp)


def positive_likelihood_ratio(c: Counts) -> FloatArray:
    return (c.tp / c.actual) / (c.fp / (c.fp + c.tn))


def negative_likelihood_ratio(c: Counts) -> FloatArray:
    return (c.fn / c.actual) / (c.tn / (c.fp + c.tn))


def diagnostic_odds_ratio(c: Counts) -> FloatArray:
    return (c.tp * c.tn) / (c.fp * c.fn)


def accuracy(c: Counts) -> FloatArray:
    return np.asarray(c.tp.sum(axis=1) / c.actual.sum(axis=1))


def error(c: Counts) -> FloatArray:
    return np.asarray(c.fn.sum(axis=1) / c.actual.sum(axis=1))


def balanced_accuracy(c: Counts) -> FloatArray:
    present = c.actual > 0
    mean = _mean_over(c.tp / c.actual, present)
    return np.where(present.sum(axis=1) > 1, mean, np.nan)


def matthews(c: Counts) -> FloatArray:
    spreads = (c.actual * (c.fp + c.tn)).sum(axis=1) * (c.predicted * (c.fn + c.tn)).sum(axis=1)
    return np.asarray(_covariance(c) / np.sqrt(spreads))


def kappa(c: Counts) -> FloatArray:
    return np.asarray(_covariance(c) / (c.actual * (c.fn + c.tn)).sum(axis=1))


def _covariance(c: Counts) -> FloatArray:
    return np.asarray((c.tp * c.tn - c.fp * c.fn).sum(axis=1))


def _mean_over(values: FloatArray, weights: AnyArray) -> FloatArray:
    return np.asarray(np.where(weights > 0, values * weights, 0).sum(axis=1) / weights.sum(axis=1))


class ConfusionMetric(KernelMetric):
    """A formula of the counts. With a threshold, a score at or above it predicts positive."""

    _leaves_out_at_once = True

    def __init__(
        self,
        formula: Callable[[Counts], FloatArray],
        *,
        name: str,
        range: tuple[float, float],
        average: Average,
        threshold: float | None = None,
        positive: Any = None,
    ) -> None:
        kind: Literal["labels", "scores"] = "labels" if threshold is None else "scores"
        super().__init__(formula, name=name, input=kind, range=range)
        self.average = average
        self.threshold = threshold
        self.own_positive = positive
        self.uses_positive = average == "binary" or threshold is not None or positive is not None

    @property
    def is_proportion(self) -> bool:
        """Whether the value is a number of successes over a number of trials."""
        rate = isinstance(self.function, Rate) and self.average == "binary"
        return rate or self.function in (accuracy, error)

    @property
    def is_paired_proportion(self) -> bool:
        """Whether, besides, all models face the same trials."""
        return self.is_proportion and getattr(self.function, "same_rows_for_all_models", True)

    def trials(self, task: Task, y_true: AnyArray, output: AnyArray) -> tuple[BoolArray, BoolArray]:
        """For a proportion: which examples count, and which are successes."""
        _, truth, predicted = self._codes(task, y_true, output)
        if not isinstance(self.function, Rate):
            return np.ones(len(truth), bool), (truth == predicted) == (self.function is accuracy)
        cells = 2 * truth + predicted
        hits, misses = (
            np.isin(cells, [("tn", "fp", "fn", "tp").index(cell) for cell in named])
            for named in (self.function.hits, self.function.misses)
        )
        return hits | misses, hits

    def _output(self, task: Task, labels: AnyArray | None, scores: AnyArray | None) -> AnyArray:
        output = super()._output(task, labels, scores)
        if self.threshold is not None:
            # A score that came in single precision may be the threshold, rounded down.
            reached = (output >= self.threshold) | (output == np.float32(self.threshold))
            return np.where(np.isnan(output), np.nan, reached)  # NaN is no negative prediction
        if not is_discrete(output):
            if not np.isfinite(output).all():
                return output  # which is then reported as undefined
            raise InputError(
                f"{self.name} needs predicted classes, but the labels have fractions. "
                'Probabilities and decision scores go in scores=; for a regression use "rmse".'
            )
        return output == self._positive(task) if self.uses_positive else output

    def _threshold_advice(self, scores: AnyArray | None) -> str:
        middle = 0.5 if scores is None or (scores.min() >= 0 and scores.max() <= 1) else 0
        stem, _, settings = self.name.removesuffix(")").partition("(")
        listed = ", ".join(filter(None, [settings, f"threshold={middle}"]))
        return f', or give a threshold: "{stem}({listed})"'

    def _codes(
        self, task: Task, y_true: AnyArray, output: AnyArray
    ) -> tuple[AnyArray, AnyArray, AnyArray]:
        """The classes that occur, and the truth and the predictions as positions among them."""
        if self.uses_positive:
            truth = y_true == self._positive(task)
            return np.array([False, True]), truth.astype(np.intp), output.astype(np.intp)
        if not is_discrete(y_true):
            raise InputError(f'{self.name} needs classes, but y_true has fractions. Try "rmse".')
        classes, codes = numbered(np.concatenate([y_true, output]))
        return classes, codes[: len(y_true)], codes[len(y_true) :]

    def _compute(
        self, task: Task, y_true: AnyArray, output: AnyArray, weights: AnyArray | None
    ) -> float:
        plain = self.function is accuracy and weights is None and not self.uses_positive
        if plain and is_discrete(y_true):  # the default metric, asked for on every fold
            return np.count_nonzero(y_true == output) / len(y_true)
        return super()._compute(task, y_true, output, weights)

    def _kernel(self, task: Task, y_true: AnyArray, output: AnyArray) -> Kernel:
        classes, truth, predicted = self._codes(task, y_true, output)
        count = _counter(truth, predicted, len(classes))
        return lambda weights: self.of_counts(count(weights))

    def _joint_kernel(self, task: Task, y_true: AnyArray, outputs: Iterable[AnyArray]) -> Kernel:
        outputs = list(outputs)
        coded = [self._codes(task, y_true, output) for output in outputs]
        if max(len(classes) for classes, _, _ in coded) > _MOST_DENSE_CLASSES:
            return super()._joint_kernel(task, y_true, outputs)
        edges = np.cumsum([0, *(3 * len(classes) for classes, _, _ in coded)])
        adds = np.zeros((len(y_true), edges[-1]), np.float32)
        for first, (classes, truth, predicted) in zip(edges, coded, strict=False):
            examples, sums = _entries(truth, predicted, len(classes))
            adds[examples, first + sums] = 1

        def kernel(weights: AnyArray) -> FloatArray:
            # Sums of whole numbers are exact, so the number of threads cannot matter.
            is_small = weights.sum(axis=1).max() <= _EXACT_IN_SINGLE
            totals = product(weights.astype(np.float32 if is_small else np.float64), adds)
            # Sums over a few classes are far quicker where each class's counts lie together.
            by_model = np.split(totals.astype(np.float64, order="F"), edges[1:-1], axis=1)
            return np.column_stack([self.of_counts(_as_counts(own)) for own in by_model])

        return kernel

    def _kernel_of_groups(
        self, task: Task, y_true: AnyArray, output: AnyArray, groups: IntArray
    ) -> Kernel:
        classes, truth, predicted = self._codes(task, y_true, output)
        own = _sums_by_unit(truth, predicted, len(classes), groups)
        if len(classes) <= _MOST_DENSE_CLASSES:
            own = own.toarray()  # sums of whole numbers are exact on any number of threads
        return lambda weights: self.of_counts(_as_counts(product(1.0 * weights, own)))

    def _without_each(
        self, task: Task, y_true: AnyArray, output: AnyArray, groups: IntArray | None
    ) -> FloatArray:
        classes, truth, predicted = self._codes(task, y_true, output)
        k = len(classes)
        # Rows in one cell of the confusion matrix need one evaluation between them.
        units = numbered(truth * k + predicted)[1] if groups is None else groups
        own = _sums_by_unit(truth, predicted, k, units)
        total = own.sum(axis=0)
        if groups is None:
            own = own.sign()
        step = max(1, _BATCH // k)
        kept = (
            total - own[first : first + step].toarray() for first in range(0, own.shape[0], step)
        )
        values = np.concatenate([self.of_counts(_as_counts(totals)) for totals in kept])
        return values[units] if groups is None else values

    def of_counts(self, counts: Counts) -> FloatArray:
        """The metric of each row of counts."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.average == "micro":
                # A class that occurs nowhere would only add true negatives.
                occurs = counts.actual + counts.fp > 0
                counts = counts.apply(lambda cell: (cell * occurs).sum(axis=1))
            values: FloatArray = self.function(counts)
            if self.average == "macro":
                return _mean_over(values, counts.actual + counts.fp > 0)
            if self.average == "weighted":
                return _mean_over(values, counts.actual)
        return values[:, 1] if self.average == "binary" else values

    def _reason(self, task: Task, y_true: AnyArray, output: AnyArray) -> str:
        classes, truth, predicted = self._codes(task, y_true, output)
        counts = _counter(truth, predicted, len(classes))(np.ones((1, len(truth))))
        if self.uses_positive:
            column, label = 1, self._positive(task)
        elif self.average in ("whole", "micro"):
            column, label = truth[0], y_true[:1].tolist()[0]
        else:
            with np.errstate(divide="ignore", invalid="ignore"):
                undefined = ~np.isfinite(self.function(counts)[0])
            column = int(
                np.argmax(undefined & ((counts.actual[0] > 0) | (self.average == "macro")))
            )
            label = classes.tolist()[column]
        return self._empty_count(counts.apply(lambda cell: cell[0, column]), class_name(label))

    def _empty_count(self, c: Counts, name: str) -> str:
        """Which count of that class against the rest is zero, and so leaves no value."""
        of_truth = {
            f'y_true has no example of the class "{name}"': c.actual,
            f'y_true has only one class, "{name}"': c.fp + c.tn,
        }
        of_model = {
            f'the class "{name}" was never predicted': c.predicted,
            f'only the class "{name}" was predicted': c.fn + c.tn,
        }
        cells = {"false positives": c.fp, "false negatives": c.fn}
        if self.function is negative_likelihood_ratio:
            cells = {"true negatives": c.tn}
        of_ratio = {
            f'the class "{name}" has no {cell}, which makes the ratio infinite': total
            for cell, total in cells.items()
        }
        by_prediction = (
            isinstance(self.function, Rate) and not self.function.same_rows_for_all_models
        )
        causes = of_model if by_prediction else of_truth | of_model | of_ratio
        empty = (cause for cause, total in causes.items() if total == 0)
        return next(empty, "one of its denominators is zero")


def _entries(truth: AnyArray, predicted: AnyArray, k: int) -> tuple[IntArray, IntArray]:
    """Which example adds to which of 3k sums: the classes' hits, false alarms and misses."""
    right = truth == predicted
    wrong = np.flatnonzero(~right)
    # A right answer adds to one sum, and a wrong one to two.
    examples = np.concatenate([np.arange(len(truth)), wrong])
    return examples, np.concatenate([np.where(right, truth, k + predicted), 2 * k + truth[wrong]])


def _sums_by_unit(truth: AnyArray, predicted: AnyArray, k: int, units: IntArray) -> Any:
    """Those 3k sums as a sparse array, with one row a unit."""
    examples, sums = _entries(truth, predicted, k)
    shape = (units.max() + 1, 3 * k)
    return sparse.csr_array((np.ones(len(sums)), (units[examples], sums)), shape=shape)


def _as_counts(totals: FloatArray) -> Counts:
    k = totals.shape[1] // 3
    tp, fp, fn = totals[:, :k], totals[:, k : 2 * k], totals[:, 2 * k :]
    total = (tp + fn).sum(axis=1, keepdims=True)
    tn = total - tp - fp - fn
    # Fractional weights leave round-off where the count is really zero.
    return Counts(tp, fp, fn, np.where(tn > 1e-14 * total, tn, 0.0))


def _counter(truth: AnyArray, predicted: AnyArray, k: int) -> Callable[[AnyArray], Counts]:
    """Prepare to sum weights into each class's hits, false alarms and misses."""
    examples, sums = _entries(truth, predicted, k)
    # A stable sort of small integers takes linear time.
    examples = examples[np.argsort(sums.astype(np.min_scalar_type(3 * k)), kind="stable")]
    sizes = np.bincount(sums)
    used = np.flatnonzero(sizes)
    starts = (sizes.cumsum() - sizes)[used]

    def count(weights: AnyArray) -> Counts:
        totals = np.zeros((len(weights), 3 * k))
        totals[:, used] = np.add.reduceat(weights.take(examples, axis=1), starts, axis=1)
        return _as_counts(totals)

    return count
