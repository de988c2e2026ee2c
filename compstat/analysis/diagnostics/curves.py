"""The data of ROC, precision-recall, calibration and confusion charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from compstat.core.display.numbers import number, percent
from compstat.core.display.text import count
from compstat.core.errors import InputError
from compstat.core.predictions import Predictions
from compstat.core.records.charts import Band, Bars, Chart, Panel, Trace
from compstat.core.run import DatasetRecord
from compstat.core.validation import (
    BoolArray,
    FloatArray,
    Rng,
    as_seed,
    check_choice,
    check_flag,
    check_probability,
    check_whole,
    class_name,
)
from compstat.metrics import curves
from compstat.metrics.classification import ConfusionMetric
from compstat.metrics.curves import AVERAGES, GRID, Sweep, binary_scores, mean_roc, sweep, sweeps_of
from compstat.metrics.registry import get, resolve_all
from compstat.metrics.scored import ScoredModels, group_numbers
from compstat.stats.testset.bands import percentile_band
from compstat.stats.testset.common import grouped_proportion_ci

MOST_BANDS = 4  # more of them in one panel hide the curves
_N_BARS = 8
ENDS = np.array([0.0, 1.0])
DIAGONAL = Trace("Chance", ENDS, ENDS, "reference")


@dataclass(frozen=True)
class Space:
    """What differs between ROC and precision-recall charts."""

    x_label: str
    y_label: str
    area_name: str
    points: Callable[[Sweep], tuple[FloatArray, FloatArray]]
    height: Callable[[Sweep], FloatArray]  # on the grid

    def area(self, curve: Sweep) -> float:
        x, y = self.points(curve)
        return float(np.trapezoid(y, x))


ROC = Space(
    "False positive rate",
    "True positive rate",
    "AUC",
    lambda curve: (curve.fpr, curve.tpr),
    lambda curve: curve.tpr_at(GRID),
)
PR = Space("Recall", "Precision", "area", curves.pr_points, lambda curve: curve.precision_at(GRID))


def chance_lines(space: Space, prevalences: list[float]) -> tuple[Trace, ...]:
    """The lines of random guessing: in precision-recall space, one for each prevalence."""
    if space is ROC:
        return (DIAGONAL,)
    levels = sorted(set(prevalences))
    x = np.tile([0, 1, np.nan], len(levels))[:-1]
    return (Trace("Chance", x, np.repeat(levels, 3)[:-1], "reference"),)


def positive_remark(positive: Any) -> str:
    """The sentence that every chart of one class carries."""
    return f"Positive class: {class_name(positive)}."


def is_one_vs_rest(predictions: Predictions) -> bool:
    """Whether there are many classes, none of them the positive one."""
    classes = predictions.classes
    return predictions.positive is None and classes is not None and len(classes) > 2


def curve_chart(
    space: Space,
    predictions: Predictions,
    *,
    band: bool | None = None,
    level: float = 0.95,
    n_resamples: int = 999,
    rng: Rng = 0,
) -> Chart:
    """One curve a model; without a positive class, one panel a model and one curve a class."""
    one_vs_rest = is_one_vs_rest(predictions)
    lines = _lines_by_panel(predictions)
    few = max(map(len, lines.values())) <= MOST_BANDS
    shaded = few if band is None else check_flag("band", band)
    band_of = _band_function(space, predictions, level, n_resamples, rng)
    panels = []
    for title, named in lines.items():
        traces = []
        for name, (own, scores) in named.items():
            curve = sweep(own, scores)
            label = f"{name} ({space.area_name} {space.area(curve):.3f})"
            traces.append(
                Trace(label, *space.points(curve), band=band_of(own, scores) if shaded else None)
            )
        guessing = chance_lines(space, [float(own.mean()) for own, _ in named.values()])
        panels.append(Panel((*traces, *guessing), title))
    subject = (
        "Each class against the rest." if one_vs_rest else positive_remark(predictions.positive)
    )
    remarks = (subject, _band_remark(predictions, level)) if shaded else (subject,)
    return Chart(
        panels=tuple(panels), x_label=space.x_label, y_label=space.y_label, remarks=remarks
    )


def _lines_by_panel(predictions: Predictions) -> dict[str, dict[str, tuple[BoolArray, FloatArray]]]:
    """For each panel's title and each curve's name: which examples are positive, and the scores."""
    if not is_one_vs_rest(predictions):
        own, outputs = binary_scores(predictions)
        return {"": {model: (own, scores) for model, scores in outputs.items()}}
    lines: dict[str, dict[str, tuple[BoolArray, FloatArray]]] = {}
    for label in np.unique(predictions.y_true).tolist():
        own, outputs = binary_scores(predictions, label)
        for model, scores in outputs.items():
            lines.setdefault(model, {})[class_name(label)] = own, scores
    return lines


def _band_function(
    space: Space, predictions: Predictions, level: float, n_resamples: int, rng: Rng
) -> Callable[..., Band | None]:
    ends_of = partial(
        percentile_band,
        space.height,
        groups=group_numbers(predictions.groups),
        level=check_probability("level", level),
        n_resamples=check_whole("n_resamples", n_resamples, minimum=2),
        seed=as_seed(rng),
    )

    def band(own: BoolArray, scores: FloatArray, minus: FloatArray | None = None) -> Band | None:
        ends = ends_of(own, scores, minus=minus)
        return None if ends is None else Band(GRID, *ends)

    return band


def _band_remark(predictions: Predictions, level: float) -> str:
    by_group = "" if group_numbers(predictions.groups) is None else ", by group"
    return f"Shaded: {percent(level)} pointwise bootstrap intervals{by_group}."


def hull_chart(
    predictions: Predictions,
    *,
    cost_fp: float = 1.0,
    cost_fn: float = 1.0,
    prevalence: float | None = None,
) -> Chart:
    """The models' curves, their convex hull, and the cheapest point with its line of equal cost."""
    swept = curves.sweeps_of(predictions)
    hull = curves.hull_of(swept)
    of_fpr, of_fnr = curves.error_weights(swept, cost_fp, cost_fn, prevalence)
    best = curves.cheapest(hull, of_fpr, of_fnr)
    trivial = {0: "call all negative", 2: "call all positive"}
    rule = trivial.get(best["fpr"] + best["tpr"], f"{best['model']} ≥ {number(best['threshold'])}")
    slope = of_fpr / of_fnr
    # The line of equal cost runs from the left edge to the top.
    left = best["tpr"] - slope * best["fpr"]
    line = np.array([0, min(1, (1 - left) / slope)])
    traces = (
        *(Trace(model, curve.fpr, curve.tpr) for model, curve in swept.items()),
        Trace("Convex hull", hull["fpr"].to_numpy(), hull["tpr"].to_numpy(), "hull"),
        Trace("Equal cost", line, left + slope * line, "reference"),
        Trace(f"Best: {rule}", np.array([best["fpr"]]), np.array([best["tpr"]]), "best"),
    )
    share = of_fnr / cost_fn
    costs = (
        f"A false positive costs {number(cost_fp)} and a false negative {number(cost_fn)}, at a "
        f"prevalence of {number(share, 3)}. The best point was chosen on these same examples."
    )
    remarks = (positive_remark(predictions.positive), costs)
    return Chart(panels=(Panel(traces),), x_label=ROC.x_label, y_label=ROC.y_label, remarks=remarks)


def dominance_chart(
    predictions: Predictions, *, level: float = 0.95, n_resamples: int = 999, rng: Rng = 0
) -> Chart:
    """The vertical gap between two ROC curves, titled with whether one dominates."""
    if len(predictions.models) != 2:
        raise InputError("Dominance is about two models. Choose them with models=[a, b].")
    own, outputs = binary_scores(predictions)
    (a, of_a), (b, of_b) = outputs.items()
    first, second = sweep(own, of_a), sweep(own, of_b)
    verdict = {
        (True, False): f"{a} dominates {b} on these examples",
        (False, True): f"{b} dominates {a} on these examples",
        (True, True): "The curves cross: neither dominates",
        (False, False): "The curves are the same",
    }[curves.sides_above(first, second)]
    band = _band_function(ROC, predictions, level, n_resamples, rng)(own, of_a, of_b)
    traces = (
        Trace(f"{a} minus {b}", GRID, ROC.height(first) - ROC.height(second), band=band),
        Trace("No difference", ENDS, np.zeros(2), "reference"),
    )
    return Chart(
        panels=(Panel(traces, verdict),),
        x_label=ROC.x_label,
        y_label="Difference in true positive rate",
        y_limits=None,
        remarks=(positive_remark(predictions.positive), _band_remark(predictions, level)),
    )


def stacked_predictions(dataset: DatasetRecord, models: Sequence[str]) -> Predictions:
    """The test rows of the scored splits, end to end. The repeats of one example form a group."""
    positions = dataset.scored_positions
    rows = np.concatenate([dataset.splits[i].test for i in positions])
    labels, scores = {}, {}
    for model in models:
        every = list(dataset.tested(model))
        tested = [every[i] for i in positions]
        for split, fit in tested:
            if fit.failure:
                raise InputError(
                    f'"{model}" has no predictions for {split.key}: {fit.failure}. '
                    "Leave it out with models=."
                )
        if labelled := [fit.labels for _, fit in tested if fit.labels is not None]:
            labels[model] = np.concatenate(labelled)
        scored = [fit.scores for _, fit in tested if fit.scores is not None]
        if len(scored) == len(tested):
            scores[model] = np.concatenate(scored)
    groups = rows if dataset.groups is None else dataset.groups[rows]
    return Predictions._from_parts(
        dataset.y[rows], labels, scores, groups, dataset.positive, dataset.classes
    )


def average_chart(
    space: Space, stacked: Predictions, sizes: Sequence[int], *, average: str = "vertical"
) -> Chart:
    """Each model's mean curve over splits of those sizes, with the spread between the splits."""
    average = check_choice("average", average, AVERAGES if space is ROC else AVERAGES[:1])
    one_vs_rest = is_one_vs_rest(stacked)
    targets: list[Any] = np.unique(stacked.y_true).tolist() if one_vs_rest else [None]
    cuts = np.cumsum(sizes)[:-1]
    traces: dict[str, list[Trace]] = {}
    prevalences, fewest = [], len(sizes)
    for label in targets:
        own, outputs = binary_scores(stacked, label)
        prevalences.append(float(own.mean()))
        for model, scores in outputs.items():
            swept = map(sweep, np.split(own, cuts), np.split(scores, cuts))
            folds = [curve for curve in swept if curve.has_both_classes]
            if len(folds) < 2:
                raise InputError(
                    "Fewer than two splits hold both classes, so there are no curves to average. "
                    'Pass average="pooled" for one curve of all the test rows.'
                )
            fewest = min(fewest, len(folds))
            title, name = (model, class_name(label)) if one_vs_rest else ("", model)
            traces.setdefault(title, []).append(_mean_trace(space, name, folds, average))
    spread = "shaded" if average == "vertical" else "bars"
    remarks = [
        "Each class against the rest." if one_vs_rest else positive_remark(stacked.positive),
        f"{average.capitalize()} average over {count(len(sizes), 'split')}; {spread}: ±1 standard "
        "deviation between splits, not a confidence interval.",
    ]
    if fewest < len(sizes):
        remarks.append(f"Splits that lack a class have no curve, which left as few as {fewest}.")
    guessing = chance_lines(space, prevalences)
    return Chart(
        panels=tuple(Panel((*found, *guessing), title) for title, found in traces.items()),
        x_label=space.x_label,
        y_label=space.y_label,
        remarks=tuple(remarks),
    )


def _mean_trace(space: Space, name: str, folds: list[Sweep], average: str) -> Trace:
    label = f"{name} (mean {space.area_name} {np.mean([space.area(c) for c in folds]):.3f})"
    if average == "threshold":
        frame = mean_roc(folds, average)
        x, y, across, sd = frame[["fpr", "tpr", "fpr_sd", "tpr_sd"]].to_numpy().T
        at = np.unique(np.linspace(0, len(x) - 1, _N_BARS + 2).round().astype(int)[1:-1])
        return Trace(label, x, y, bars=Bars(x[at], y[at], (y - sd)[at], (y + sd)[at], across[at]))
    heights = np.array([space.height(curve) for curve in folds])
    mean, sd = heights.mean(axis=0), heights.std(axis=0, ddof=1)
    band = Band(GRID, np.maximum(mean - sd, 0), np.minimum(mean + sd, 1))
    if space is PR:
        return Trace(label, GRID, mean, band=band)
    return Trace(label, np.append(0.0, GRID), np.append(0.0, mean), band=band)


def threshold_chart(
    predictions: Predictions, *, metric: Any = ("sensitivity", "specificity", "precision", "f1")
) -> Chart:
    """One panel a model, and one line a metric; a line has a gap where its metric is undefined."""
    metrics = []
    for chosen in resolve_all(metric):
        if not isinstance(chosen, ConfusionMetric) or chosen.own_positive is not None:
            raise InputError(
                f"{chosen.name} cannot be drawn against the threshold. Use metrics of the "
                'confusion matrix, such as "f1", and name the class with positive=.'
            )
        metrics.append(chosen)
    panels = []
    for model, curve in sweeps_of(predictions).items():
        counts, traces = curve.counts(), []
        for chosen in metrics:
            values = chosen.of_counts(counts)[1:]
            shown = np.where(np.isfinite(values), values, np.nan)
            traces.append(Trace(chosen.name, curve.thresholds[1:], shown, "steps"))
        panels.append(Panel(tuple(traces), model))
    return Chart(
        panels=tuple(panels),
        x_label="Threshold",
        y_label="Value",
        x_limits=None,
        y_limits=(0, 1) if all(chosen.range == (0, 1) for chosen in metrics) else None,
        remarks=(
            positive_remark(predictions.positive),
            "A score at or above the threshold predicts it.",
        ),
    )


def reliability_chart(
    predictions: Predictions, *, bins: int = 10, binning: str = "quantile", level: float = 0.95
) -> Chart:
    """Observed against predicted probability; without a positive class, that of the top class."""
    bins, level = check_whole("bins", bins), check_probability("level", level)
    binning = check_choice("binning", binning, ("quantile", "uniform"))
    reader = get("brier_score")._with(
        name="A reliability diagram", uses_positive=predictions.positive is not None
    )
    scored = ScoredModels(predictions, reader)
    groups = np.arange(len(predictions)) if scored.groups is None else scored.groups
    traces = []
    for model in predictions.models:
        stated, happened = _forecasts(predictions, scored.output(model))
        edges = np.linspace(0, 1, bins + 1)[1:-1]
        places = np.searchsorted(
            np.quantile(stated, edges) if binning == "quantile" else edges, stated
        )
        members = [places == place for place in np.unique(places)]
        found = [
            grouped_proportion_ci(happened[rows], groups[rows], method="wilson", level=level)
            for rows in members
        ]
        x = np.array([stated[rows].mean() for rows in members])
        y, low, high = np.array([(one.estimate, *one.conf_int) for one in found]).T
        traces.append(Trace(model, x, y, "points", bars=Bars(x, y, low, high)))
    top = predictions.positive is None
    subject = (
        "The most probable class of each example." if top else positive_remark(predictions.positive)
    )
    by_group = "" if scored.groups is None else ", allowing for groups"
    return Chart(
        panels=(Panel((*traces, Trace("Calibrated", ENDS, ENDS, "reference"))),),
        x_label="Mean predicted probability",
        y_label="Share correct" if top else "Share of positives",
        remarks=(subject, f"Bars: {percent(level)} Wilson intervals{by_group}."),
    )


def _forecasts(predictions: Predictions, output: FloatArray) -> tuple[FloatArray, BoolArray]:
    if output.ndim == 1:
        return output, predictions.y_true == predictions.positive
    called = np.asarray(predictions.classes)[output.argmax(axis=1)]
    return output.max(axis=1), predictions.y_true == called


def scatter_chart(predictions: Predictions) -> Chart:
    """A regression's predicted against its true values, one panel a model."""
    scored = ScoredModels(predictions, get("rmse"))
    panels = []
    for model in predictions.models:
        label = f"RMSE {scored.value(model):.4g}"
        truth, predicted = scored.y_true.astype(np.float64), scored.output(model)
        ends = np.array([truth.min(), truth.max()])
        traces = Trace(label, truth, predicted, "cloud"), Trace("No error", ends, ends, "reference")
        panels.append(Panel(traces, model))
    return Chart(
        panels=tuple(panels),
        x_label="True value",
        y_label="Predicted value",
        x_limits=None,
        y_limits=None,
    )
