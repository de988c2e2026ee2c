"""The record of a run: the splits of each dataset, and what every fit gave."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from compstat.core.columns.row_labels import RowLabels
from compstat.core.design import ALL_DATA, Design, Split, SplitKey
from compstat.core.display.text import quoted
from compstat.core.errors import InputError, Note
from compstat.core.predictions import Predictions
from compstat.core.validation import AnyArray, Better, FloatArray, IntArray, check_choice

TIMINGS = ("fit_time", "predict_time")
NO_SCORES, DECISION_VALUES, PROBABILITIES = range(3)


@dataclass(frozen=True)
class Tuning:
    """What a search chose in one fit. Both scores are by its own scorer: higher is better."""

    params: Mapping[str, Any]  # None, numbers, text and containers of them; else the repr
    inner_score: float  # best_score_, from the search's own cross-validation
    outer_score: float  # on the split's test rows; NaN for the fit to all the data
    scoring: str  # the scorer's name, such as "accuracy", "r2" or "neg_mean_squared_error"


@dataclass(frozen=True, eq=False, slots=True)
class Fit:
    """One model fitted to one split. Predictions are None if it failed or they were not kept."""

    labels: AnyArray | None = None  # predicted classes, or values
    # Two classes: one number a row, for the positive class. More: one column for each of the
    # dataset's classes. None for regression, and for a classifier that gives only labels.
    scores: FloatArray | None = None
    probabilities: bool = False  # whether the scores are probabilities, not decision values
    fit_time: float = math.nan
    predict_time: float = math.nan
    failure: str | None = None  # "ValueError: Input X contains NaN."
    tuning: Tuning | None = None
    # The metrics given to evaluate, and why each of those that is NaN has no value.
    values: Mapping[str, float] = field(default_factory=dict)
    reasons: Mapping[str, str] = field(default_factory=dict)

    def on_rows(self, rows: AnyArray) -> "Fit":
        """The same fit with the predictions at these positions only."""
        labels, scores = (None if a is None else a[rows] for a in (self.labels, self.scores))
        return replace(self, labels=labels, scores=scores)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fits:
    """A sequence of `Fit`, held in columns so that 400,000 cost little but their predictions."""

    classes: AnyArray | None
    bounds: IntArray  # fit i has the predictions from bounds[i] up to bounds[i + 1]
    labels: AnyArray | None  # of all fits, end to end; positions in `classes` if there are any
    scores: FloatArray | None
    score_kinds: AnyArray  # of each fit: NO_SCORES, DECISION_VALUES or PROBABILITIES
    fit_time: FloatArray
    predict_time: FloatArray
    values: Mapping[str, FloatArray]
    # These three are keyed by the position of the fit, and hold only the fits concerned.
    reasons: Mapping[int, Mapping[str, str]]
    failures: Mapping[int, str]
    tunings: Mapping[int, Tuning]

    def __post_init__(self) -> None:
        _freeze(*vars(self).values(), *self.values.values())

    def __len__(self) -> int:
        return len(self.fit_time)

    def __iter__(self) -> Iterator[Fit]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, position: int) -> Fit:
        i = range(len(self))[position]
        rows = slice(self.bounds[i], self.bounds[i + 1])
        labels = None if self.labels is None or i in self.failures else self.labels[rows]
        kind = int(self.score_kinds[i])
        return Fit(
            labels=labels if labels is None or self.classes is None else self.classes[labels],
            scores=None if self.scores is None or kind == NO_SCORES else self.scores[rows],
            probabilities=kind == PROBABILITIES,
            fit_time=float(self.fit_time[i]),
            predict_time=float(self.predict_time[i]),
            failure=self.failures.get(i),
            tuning=self.tunings.get(i),
            values={name: float(column[i]) for name, column in self.values.items()},
            reasons=self.reasons.get(i, {}),
        )


def _freeze(*values: object) -> None:
    for array in values:
        if isinstance(array, np.ndarray):
            array.setflags(write=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class DatasetRecord:
    """One dataset of a run. Its features are not kept."""

    name: str
    y: AnyArray
    groups: AnyArray | None
    group_name: str | None = None  # of the column that the groups came in, such as "site"
    rows: RowLabels = field(default_factory=RowLabels)
    classes: AnyArray | None  # sorted; None for regression
    positive: Any  # one of two classes; else None
    design: Design
    splits: tuple[Split, ...]
    # If set, as for the bootstrap, each fit predicted every row and not only its test rows.
    predicts_all: bool = False
    fits: Mapping[str, Fits] = field(default_factory=dict)  # by model; in the order of `splits`
    full_fits: Mapping[str, Fit] = field(default_factory=dict)  # bootstrap: all rows, by model
    # Leave-one-out of single rows: for each model, the metrics of its pooled predictions.
    pooled_fits: Mapping[str, Fit] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _freeze(self.y, self.groups, self.classes)
        for fit in self.full_fits.values():
            _freeze(fit.labels, fit.scores)

    @property
    def is_pooled(self) -> bool:
        """Whether each test set is a single row, on which few metrics mean anything."""
        return self.design.scheme.leaves_one_out and len(self.splits) == len(self.y)

    @property
    def scored_positions(self) -> list[int]:
        """The splits that a model's score speaks of: not the halves that serve only a test."""
        all_count = not self.design.scheme.auxiliary_halves
        return [i for i, split in enumerate(self.splits) if all_count or split.key.half == ALL_DATA]

    def tested(self, model: str) -> Iterator[tuple[Split, Fit]]:
        """Each split with the model's fit, whose predictions are those of ``split.test``."""
        for split, fit in zip(self.splits, self.fits[model], strict=True):
            yield split, fit.on_rows(split.test) if self.predicts_all else fit


@dataclass(frozen=True, eq=False, kw_only=True)
class RunRecord:
    """All that `compstat.evaluate` found."""

    models: tuple[str, ...]
    datasets: Mapping[str, DatasetRecord]
    design: Design  # what the datasets' designs have in common
    metrics: tuple[str, ...]  # as given to evaluate; the first is the default
    better: Mapping[str, Better]
    ideal: Mapping[str, float] = field(default_factory=dict)  # in place of a direction
    seed: int
    keeps_predictions: bool
    versions: Mapping[str, str]  # of Python and the libraries, when the run was made
    notes: tuple[Note, ...] = ()
    # What is behind the names in `metrics`; ask runner.scoring.metric_of. Functions are
    # never saved, so a loaded run has only the names by which the built-in ones are known.
    metric_objects: Mapping[str, Any] = field(default_factory=dict)
    metric_names: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_adopted(self) -> bool:
        """Whether it was read from a table of predictions, so that no library fitted anything."""
        return set(self.versions) == {"compstat"}

    def dataset(self, name: str | None = None) -> DatasetRecord:
        """The dataset that was asked for, or the only one."""
        if name is not None:
            return self.datasets[check_choice("dataset", name, self.datasets)]
        if len(self.datasets) > 1:
            raise InputError(
                f"The run has several datasets: {quoted(self.datasets, limit=10)}. "
                "Choose one with dataset=."
            )
        return next(iter(self.datasets.values()))

    def require_predictions(self, purpose: str) -> None:
        """Refuse a run that kept only scores. ``purpose`` is the subject of the sentence."""
        if not self.keeps_predictions:
            raise InputError(
                f'{purpose} needs predictions, but this run was made with keep="scores" and has '
                f'only {quoted([*self.metrics, *TIMINGS])}. Evaluate with keep="predictions"; '
                "with the same checkpoint, nothing is fitted again."
            )

    def metric_or_first(self, metric: Any) -> Any:
        """The metric asked for; by default, the first that the run was made with."""
        return self.metrics[0] if metric is None else metric


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitPredictions:
    """The test predictions of every split of one dataset, end to end."""

    dataset: str
    predictions: Predictions  # an example has a row for each split that tests it
    examples: IntArray  # of each row, numbered from 0 in the order of their ids
    rows: dict[SplitKey, IntArray]  # those of each split, in the order of the keys
    seeds: list[str] | None  # of each split, if a column is so named
    design: Design  # as stated, or else as the keys suggest
    identified: bool  # ids tell the examples apart; else they were matched by their truth
    starts_late: bool  # the ids do not count from 0 or 1, so earlier ones may never be tested
    group_name: str | None
    notes: tuple[Note, ...]  # on the design that the keys suggest
