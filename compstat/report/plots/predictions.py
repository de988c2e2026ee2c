"""Figures of predictions and of runs. `compstat.analysis.diagnostics.curves` does the sums."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from compstat.analysis.diagnostics import curves
from compstat.core.display.text import count, quoted
from compstat.core.errors import CompstatWarning, InputError
from compstat.core.predictions import Predictions
from compstat.core.records.charts import Chart
from compstat.core.run import RunRecord
from compstat.core.validation import (
    check_choice,
    check_flag,
    check_number,
    check_options,
    class_name,
    find_class,
    keywords_of,
)
from compstat.metrics.curves import binary_scores, confusion_matrix
from compstat.metrics.registry import default_metric, get
from compstat.metrics.scored import ScoredModels
from compstat.report.plots.canvas.chart import draw_chart
from compstat.report.plots.canvas.style import Width
from compstat.report.plots.confusion import draw_confusion


class ShownPredictions(NamedTuple):
    """The predictions to draw. Those of a run are its splits' test rows, end to end."""

    predictions: Predictions
    split_sizes: Sequence[int] = ()


def select_predictions(
    predictions: Predictions, *, models: str | Sequence[str] | None = None, positive: Any = None
) -> ShownPredictions:
    """These models' predictions. ``positive`` picks one of more than two classes."""
    chosen = _with_positive(_with_models(predictions, models), positive)
    for note in predictions.notes:
        if note.severity == "warning":  # a figure has no notes of its own
            warnings.warn(note.text, CompstatWarning, stacklevel=4)
    return ShownPredictions(chosen)


def select_run(
    record: RunRecord,
    *,
    dataset: str | None = None,
    models: str | Sequence[str] | None = None,
    positive: Any = None,
) -> ShownPredictions:
    """These models' predictions for the test rows of one dataset."""
    record.require_predictions("This figure")
    data = record.dataset(dataset)
    stacked = curves.stacked_predictions(data, _chosen(record.models, models))
    sizes = [data.splits[i].n_test for i in data.scored_positions]
    return ShownPredictions(_with_positive(stacked, positive), sizes)


def default_kind(shown: ShownPredictions) -> str:
    """ROC curves if every model has scores, and else what the labels can show."""
    predictions = shown.predictions
    if len(predictions.scores) == len(predictions.models):
        return "roc"
    return "scatter" if default_metric(predictions).input == "values" else "confusion"


def plot_chart(
    build: Callable[..., Chart],
    shown: ShownPredictions,
    ax: Axes | None,
    width: Width,
    *,
    footnote: bool = True,
    **options: Any,
) -> Axes:
    """The chart that ``build`` makes of all the test rows together."""
    chart, splits = build(shown.predictions, **options), len(shown.split_sizes)
    if splits > 1:
        pooled = f"Test rows of {count(splits, 'split')} pooled."
        chart = replace(chart, remarks=(*chart.remarks, pooled))
    return draw_chart(chart, ax, width, footnote)


def plot_average(
    space: curves.Space,
    shown: ShownPredictions,
    ax: Axes | None,
    width: Width,
    *,
    average: str | None = None,
    footnote: bool = True,
    **options: Any,
) -> Axes:
    """A run's ROC or PR curves, averaged over its splits unless these are too small."""
    predictions, sizes = shown
    if average is None:
        average = "pooled" if len(sizes) == 1 or max(sizes) == 1 else "vertical"
    if check_choice("average", average, ("vertical", "threshold", "pooled")) == "pooled":
        build = partial(curves.curve_chart, space)
        return plot_chart(build, shown, ax, width, footnote=footnote, **options)
    allowed = ["average", "footnote", *keywords_of(select_run)]
    check_options("An average of curves", options, allowed)
    chart = curves.average_chart(space, predictions, sizes, average=average)
    return draw_chart(chart, ax, width, footnote)


def plot_confusion(
    shown: ShownPredictions,
    ax: Axes | None,
    width: Width,
    *,
    normalize: bool = False,
    threshold: float | None = None,
) -> Axes:
    """Each model's confusion matrix, of its labels or of its scores cut at ``threshold``."""
    matrices = _matrices(shown.predictions, threshold)
    return draw_confusion(matrices, ax, width, check_flag("normalize", normalize))


def _matrices(predictions: Predictions, threshold: Any) -> dict[str, pd.DataFrame]:
    if threshold is None:
        scored = ScoredModels(predictions, get("accuracy")._with(name="A confusion matrix"))
        if not predictions.labels:
            raise InputError("There are only scores. Pass threshold= to turn them into labels.")
        return {m: confusion_matrix(scored.y_true, scored.output(m)) for m in predictions.models}
    own, outputs = binary_scores(predictions)
    threshold, name = check_number("threshold", threshold), class_name(predictions.positive)
    others = set(predictions.y_true[~own].tolist())
    names = {True: name, False: class_name(others.pop()) if len(others) == 1 else f"not {name}"}
    return {
        f"{model} ≥ {threshold:g}": confusion_matrix(own, scores >= threshold).rename(
            index=names, columns=names
        )
        for model, scores in outputs.items()
    }


def _chosen(known: Sequence[str], models: str | Sequence[str] | None) -> Sequence[str]:
    if models is None:
        return known
    names = [models] if isinstance(models, str) else list(models)
    if not names:
        raise InputError(f"models is empty. Choose from {quoted(known, limit=10)}.")
    return list(dict.fromkeys(check_choice("Each of models", name, known) for name in names))


def _with_models(predictions: Predictions, models: str | Sequence[str] | None) -> Predictions:
    names = _chosen(predictions.models, models)
    labels, scores = (
        {name: held[name] for name in names if name in held}
        for held in (predictions.labels, predictions.scores)
    )
    return predictions._replace(labels=labels, scores=scores, models=names)


def _with_positive(predictions: Predictions, positive: Any) -> Predictions:
    if positive is None:
        return predictions
    if predictions.classes is None:
        raise InputError("positive= names a class, but this is a regression.")
    label = find_class(positive, predictions.classes)
    if label != predictions.positive and any(s.ndim == 1 for s in predictions.scores.values()):
        raise InputError(
            f'These scores are for the class "{class_name(predictions.positive)}". For another, '
            "pass positive= to Predictions or to evaluate."
        )
    return predictions._replace(positive=label)
