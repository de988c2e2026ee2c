"""The AUCs of several classes, from one column of scores a class."""

from collections.abc import Callable

import numpy as np

from compstat.core.errors import InputError
from compstat.core.validation import AnyArray, BoolArray, FloatArray, IntArray
from compstat.metrics.base import Kernel, Task, one_class_reason
from compstat.metrics.ranking import OrderMetric, absent_reason, kernel_of, roc_auc

_SEARCHED_AT_ONCE = 1 << 16  # scores, few enough to stay in the processor's cache


class MulticlassAuc(OrderMetric):
    """The mean AUC of each class against the rest, or against each other (Hand and Till, 2001)."""

    def __init__(self, *, name: str, pairwise: bool, weighted: bool) -> None:
        super().__init__(roc_auc, name=name, input="scores", better="higher", range=(0, 1))
        self.pairwise = pairwise
        self.weighted = weighted

    def _kernel(self, task: Task, y_true: AnyArray, output: AnyArray) -> Kernel:
        if task.classes is None or (output.ndim == 1 and len(task.classes) > 2):
            raise InputError(f"{self.name} needs one column of scores for each class.")
        if output.ndim == 1:
            return kernel_of(roc_auc, y_true == self._positive(task), output)
        codes = np.searchsorted(task.classes, y_true).astype(np.min_scalar_type(len(task.classes)))
        members = [np.flatnonzero(codes == code) for code in range(len(task.classes))]
        of_classes = [kernel_of(roc_auc, codes == code, s) for code, s in enumerate(output.T)]

        def kernel(weights: AnyArray) -> FloatArray:
            sizes = np.column_stack([weights.take(rows, axis=1).sum(axis=1) for rows in members])
            aucs, shares = [], []
            for own, auc in enumerate(of_classes):
                if not self.pairwise:
                    aucs.append(auc(weights))
                    shares.append(sizes[:, own] if self.weighted else np.ones(len(sizes)))
                    continue
                # A class's mean AUC against each other class is its AUC against the rest, once
                # every other class is scaled to the weight of its pair. That needs one sort.
                of_pairs = sizes + sizes[:, [own]] if self.weighted else np.ones(sizes.shape)
                scale = of_pairs / np.where(sizes > 0, sizes, np.nan)
                aucs.append(np.maximum(auc(weights * scale.take(codes, axis=1)), 0))
                shares.append(of_pairs.sum(axis=1) - of_pairs[:, own])
            return np.asarray(np.multiply(aucs, shares).sum(axis=0) / np.sum(shares, axis=0))

        return kernel

    def _without_each_row(self, task: Task, y_true: AnyArray, output: AnyArray) -> FloatArray:
        if output.ndim == 1:
            return super()._without_each_row(task, y_true, output)
        codes = np.searchsorted(np.asarray(task.classes), y_true)
        return _wins_and_aucs_without_each_row(codes, output, self._pair_weights)[1]

    def _value_and_without_each_row(
        self, task: Task, y_true: AnyArray, output: AnyArray
    ) -> tuple[float, FloatArray] | None:
        if output.ndim == 1 or task.classes is None or np.isnan(output).any():
            return None
        codes = np.searchsorted(task.classes, y_true)
        sizes = np.bincount(codes, minlength=output.shape[1])
        if not sizes.all():
            return None
        wins, without = _wins_and_aucs_without_each_row(codes, output, self._pair_weights)
        return self._of_wins(wins, sizes), without

    def _compute(
        self, task: Task, y_true: AnyArray, output: AnyArray, weights: AnyArray | None
    ) -> float:
        if weights is not None or output.ndim == 1 or task.classes is None:
            return super()._compute(task, y_true, output, weights)
        # The kernel would hold the order of every column at once.
        codes = np.searchsorted(task.classes, y_true)
        sizes = np.bincount(codes, minlength=output.shape[1])
        if not sizes.all():
            return np.nan
        wins = [
            np.bincount(codes, _beaten_by(_places_among(codes == code, column), sizes[code]))
            for code, column in enumerate(output.T)
        ]
        return self._of_wins(np.array(wins), sizes)

    def _of_wins(self, wins: FloatArray, sizes: IntArray) -> float:
        """From how often a row of each class outscores one of each other, in its own column."""
        return float(np.average(wins / np.outer(sizes, sizes), weights=self._pair_weights(sizes)))

    def _pair_weights(self, sizes: IntArray) -> FloatArray:
        """How much the AUC of each class (a row) against each other class counts in the mean."""
        own, other = np.meshgrid(sizes, sizes, indexing="ij")
        if self.pairwise:
            weights = 1.0 * (own + other) if self.weighted else np.ones(own.shape)
        else:
            weights = other / (sizes.sum() - own) * (own if self.weighted else 1)
        np.fill_diagonal(weights, 0)
        return np.asarray(weights / weights.sum())

    def _reason(self, task: Task, y_true: AnyArray, output: AnyArray) -> str:
        return one_class_reason(y_true) or absent_reason(np.asarray(task.classes), y_true)


def _wins_and_aucs_without_each_row(
    codes: IntArray, scores: AnyArray, pair_weights: Callable[[IntArray], FloatArray]
) -> tuple[FloatArray, FloatArray]:
    """A weighted mean of the AUCs of each class against each other, from one sort a class."""
    k = scores.shape[1]
    sizes = np.bincount(codes, minlength=k)

    def worth(without: int) -> FloatArray:
        """Of one pair of rows in the right order, once a row of that class is left out."""
        left = sizes - (np.arange(k) == without)
        return np.asarray(pair_weights(left) / np.outer(left, left))

    # Row c of these is about column c of the scores, by the class of the pair's other row.
    as_own, as_other = np.empty((k, k)), np.empty((k, k))
    for code in range(k):
        of_pairs = worth(code)
        as_own[code], as_other[:, code] = of_pairs[code], of_pairs[:, code]
    wins, lost = np.empty((k, k)), np.zeros(len(codes))
    for code, column in enumerate(scores.T):
        own = codes == code
        places = _places_among(own, column)
        # A row counts half from the first own score that it ties, and whole from the next.
        entering = sum(np.bincount(at, as_own[code, codes], sizes[code] + 1) for at in places)
        lost[own] += np.cumsum(entering)[places[0][own]] / 2
        beaten_by = _beaten_by(places, sizes[code])
        wins[code] = np.bincount(codes, beaten_by, k)
        beaten_by *= as_other[code, codes]
        lost += beaten_by
        del places, beaten_by  # or those of two columns are held at once
    return wins, np.array([(worth(code) * wins).sum() for code in range(k)])[codes] - lost


def _places_among(own: BoolArray, column: AnyArray) -> tuple[IntArray, IntArray]:
    """For each row, how many of the marked rows score lower, and how many no higher."""
    ordered = np.sort(column[own])
    ends = np.append(np.searchsorted(ordered, ordered, side="right"), len(ordered))
    lower, no_higher = np.empty((2, len(column)), np.int64)
    for first in range(0, len(column), _SEARCHED_AT_ONCE):
        # Scores are found several times faster in their order.
        rows = first + np.argsort(column[first : first + _SEARCHED_AT_ONCE])
        scores = column[rows]
        lower[rows] = found = np.searchsorted(ordered, scores)
        no_higher[rows] = np.where(ordered.take(found, mode="clip") == scores, ends[found], found)
    return lower, no_higher


def _beaten_by(places: tuple[IntArray, IntArray], n_marked: int) -> FloatArray:
    """How many of the marked rows score higher than each row; a tie counts half."""
    return np.asarray(n_marked - (places[0] + places[1]) / 2)
