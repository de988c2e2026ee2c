"""The data of the calibration curve and the decision curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from compstat.analysis.diagnostics.curves import ENDS, MOST_BANDS, positive_remark
from compstat.core.display.numbers import percent
from compstat.core.errors import InputError
from compstat.core.predictions import Predictions
from compstat.core.records.charts import Bars, Chart, Panel, Trace
from compstat.core.validation import (
    BoolArray,
    FloatArray,
    check_flag,
    check_number,
    check_probability,
)
from compstat.metrics.registry import get
from compstat.metrics.scored import ScoredModels, group_numbers
from compstat.stats.testset.smoothing import smooth_share

_AXIS_ENDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0)
_N_BINS = 100
_STRIP, _ALL_STRIPS = 0.14, 0.45  # the most room for histograms, as shares of the curves' height
_N_THRESHOLDS = 200
_HIGHEST_THRESHOLD = 0.99
_NEARLY_ALL = 0.999  # by default, thresholds go up to this quantile of the risks
_BELOW_ZERO = 0.2  # how far the axis of net benefit goes, as a share of the prevalence


def calibration_chart(
    predictions: Predictions, *, span: float = 0.75, band: bool | None = None, level: float = 0.95
) -> Chart:
    """Each model's smoothed share of events against its risks, above their histogram."""
    if not 0 < check_number("span", span) <= 1:
        raise InputError(f"span is a share of the examples, above 0 and at most 1, not {span!r}.")
    level = check_probability("level", level)
    events, risks = _risks_of(predictions, "A calibration curve")
    shaded = len(risks) <= MOST_BANDS if band is None else check_flag("band", band)
    groups = group_numbers(predictions.groups)
    curves = []
    for model, own in risks.items():
        shares, ends = smooth_share(own, events, groups, span=span, level=level)
        curve = Trace(model, ends.x, shares, band=ends if shaded else None)
        curves.append(curve if len(shares) > 1 else replace(curve, role="points"))
    highest = max(max(curve.x.max(), curve.y.max()) for curve in curves)
    top = next(end for end in _AXIS_ENDS if end >= highest)
    strip = top * min(_STRIP, _ALL_STRIPS / len(risks))
    traces = [
        replace(curve, bars=_histogram(own, events, top, -(row + 0.6) * strip, 0.45 * strip))
        for row, (curve, own) in enumerate(zip(curves, risks.values(), strict=True))
    ]
    by_group = "" if groups is None else ", allowing for correlated rows"
    bands = f"; shaded: {percent(level)} pointwise intervals{by_group}" if shaded else ""
    return Chart(
        panels=(Panel((*traces, Trace("Ideal", top * ENDS, top * ENDS, "reference"))),),
        x_label="Predicted risk",
        y_label="Observed proportion",
        x_limits=(0, top),
        y_limits=(-(len(risks) + 0.1) * strip, top),
        y_ticks=tuple(np.linspace(0, top, 6)),
        remarks=(
            positive_remark(predictions.positive),
            f"Lowess, span {span:g}{bands}.",
            "Below: the risks of events (up) and non-events (down), as square roots of counts.",
        ),
        subject="Calibration: the observed proportion of events against the predicted risk",
    )


def _histogram(risks: FloatArray, events: BoolArray, top: float, y: float, height: float) -> Bars:
    """Spikes from the line at ``y``: up for the events, and down for the others."""
    shown = np.minimum(risks, top)  # a few among very many may lie beyond the curve
    up, down = (np.histogram(shown[own], _N_BINS, (0, top))[0] ** 0.5 for own in (events, ~events))
    x, scale = (np.arange(_N_BINS) + 0.5) * top / _N_BINS, height / max(up.max(), down.max())
    return Bars(x, np.full(_N_BINS, y), y - scale * down, y + scale * up, np.full(_N_BINS, x[0]))


def decision_chart(predictions: Predictions, *, thresholds: Sequence[float] | None = None) -> Chart:
    """Net benefit against the threshold, beside treating all and none (Vickers and Elkin, 2006)."""
    events, risks = _risks_of(predictions, "A decision curve")
    if not events.any():
        raise InputError("A decision curve needs events, but no example is of the positive class.")
    prevalence = float(events.mean())
    highest = max(prevalence, *(float(np.quantile(own, _NEARLY_ALL)) for own in risks.values()))
    limits = (0.0, min(highest, _HIGHEST_THRESHOLD)) if thresholds is None else _range(thresholds)
    x = np.linspace(*limits, _N_THRESHOLDS)
    traces = (
        *(Trace(model, x, _net_benefit(own, events, x)) for model, own in risks.items()),
        Trace("Treat all", x, (prevalence - x) / (1 - x), "baseline"),
        Trace("Treat none", x, np.zeros(len(x)), "reference"),
    )
    return Chart(
        panels=(Panel(traces),),
        x_label="Threshold probability",
        y_label="Net benefit",
        x_limits=limits,
        y_limits=(-_BELOW_ZERO * prevalence, prevalence),
        remarks=(
            positive_remark(predictions.positive),
            f"Its prevalence is {prevalence:.3g}. A risk at or above the threshold is treated.",
        ),
        subject="Decision curves: the net benefit of each model, and of treating all or none",
    )


def _net_benefit(risks: FloatArray, events: BoolArray, thresholds: FloatArray) -> FloatArray:
    true, false = (
        own.sum() - np.searchsorted(np.sort(risks[own]), thresholds) for own in (events, ~events)
    )
    return np.asarray((true - false * thresholds / (1 - thresholds)) / len(risks))


def _range(thresholds: Sequence[float]) -> tuple[float, float]:
    if np.shape(thresholds) == (2,):
        low, high = (check_number("thresholds", end) for end in thresholds)
        if 0 <= low < high < 1:
            return low, high
    raise InputError(
        f"thresholds must be two risks from 0 to below 1, such as (0.05, 0.5), not {thresholds!r}."
    )


def _risks_of(predictions: Predictions, figure: str) -> tuple[BoolArray, dict[str, FloatArray]]:
    """Which examples are events, and each model's risks of that."""
    scored = ScoredModels(predictions, get("observed_expected")._with(name=figure))
    risks = {m: np.clip(scored.output(m), 0, 1, dtype=np.float64) for m in predictions.models}
    return scored.y_true == predictions.positive, risks
