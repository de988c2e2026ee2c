"""Score against cost, with the Pareto front."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from compstat.analysis.costs import costs_of, on_front
from compstat.core.display.numbers import number
from compstat.core.display.text import count
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.records.several import ResultsRecord
from compstat.core.validation import FloatArray, check_choice
from compstat.metrics.info import metric_info
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import Frame, Names, chosen_names, user_texts
from compstat.report.plots.canvas.point_labels import PointLabel, label_points
from compstat.report.text.wording import direction_assumed, has_intervals, level_of, metric_heading

_MOST_NAMED = 20
_MOST_IN_A_COLUMN = 12
_WIDEST_LINEAR_RATIO = 20.0
_TIMINGS = {"fit_time": "Time to fit (s)", "predict_time": "Time to predict a test set (s)"}
_MULTIPLES = {"T": 1e12, "B": 1e9, "M": 1e6}


def plot_pareto(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    cost: str | Mapping[str, float] | ComparisonRecord | None = None,
    cost_label: str | None = None,
    scale: Literal["auto", "log", "linear"] = "auto",
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Each model's score with its interval against its cost, and the steps of the front."""
    frame, marked = (
        Frame(ax is None, title, footnote),
        chosen_names("highlight", highlight, record.ordered),
    )
    points = _points(record, costs_of(record, cost), rising=_is_rising(cost))
    logarithmic = _is_logarithmic(points["cost"], scale)
    label = str(cost_label or _cost_label(cost)) + (", log scale" if logarithmic else "")
    wanted = points["front"] | points["model"].isin(marked) | (len(points) <= _MOST_NAMED)
    named = points[wanted].sort_values("front", ascending=False, kind="stable")
    default = "column" if len(named) <= _MOST_IN_A_COLUMN else "page"
    with style.drawing(ax, width, names=(*user_texts(record, title), label), default=default) as ax:
        lines = _draw(ax, points, marked)
        if logarithmic:
            ax.set_xscale("log")
            ratio = points["cost"].max() / points["cost"].min()
            style.plain_log_ticks(ax.xaxis, (1, 2, 5) if ratio < 100 else (1,))
        ax.xaxis.set_major_formatter(lambda value, _: _tick(value))
        ax.margins(0.12)
        ax.set(xlabel=label, ylabel=captions.metric_axis(record))
        frame.finish([ax], _key(record), aspect=0.8 if frame.width(ax) < 300 else 0.55)
        labels = [
            PointLabel(p.model, p.cost, p.mean, style.ACCENT if p.model in marked else style.INK)
            for p in named.itertuples()
        ]
        label_points(ax, labels, points[["cost", "mean"]].to_numpy(), lines)
    return ax


def pareto_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_pareto`."""
    return f"Score against cost for {captions.subject(record)}. {_key(record)}"


def plot_pareto_of_metrics(
    record: ResultsRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    metric: str | None = None,
    cost: str | Mapping[str, float] | None = None,
    **options: Any,
) -> Axes:
    """One of several metrics against another, or against any other cost."""
    compared = record.comparisons.get(cost) if isinstance(cost, str) else None
    return plot_pareto(_score(record, metric, cost), ax, width, cost=compared or cost, **options)


def pareto_of_metrics_caption(
    record: ResultsRecord, *, metric: str | None = None, cost: object = None
) -> str:
    """The caption of `plot_pareto_of_metrics`."""
    return pareto_caption(_score(record, metric, cost))


def _score(record: ResultsRecord, metric: str | None, cost: object) -> ComparisonRecord:
    """The part of that metric, or else the first that is not the cost."""
    names = [str(key) for key in record.parts if not (isinstance(cost, str) and key == cost)]
    if not names:
        raise InputError(f'"{cost}" is the only metric, so there is no score to set against it.')
    return record.comparisons[names[0] if metric is None else check_choice("metric", metric, names)]


def _is_rising(cost: object) -> bool:
    """Whether more of it is better, as of a throughput."""
    if not isinstance(cost, ComparisonRecord):
        return isinstance(cost, str) and metric_info(cost).better == "higher"
    if cost.ideal is not None:
        raise InputError(f'"{cost.metric}" is best at {number(cost.ideal)}, so it is no cost.')
    return cost.better == "higher" and not direction_assumed(cost)


def _key(record: ComparisonRecord) -> str:
    lines = f"Upright lines are {record.summary_method.phrase} at the {level_of(record)} level."
    many = f"Of the {count(len(record.models), 'model')}, those on the front are named."
    return captions.sentences(
        "Filled marks form the Pareto front: no other model is as good in both score and cost, "
        "and better in one. It follows the estimates, and is not a test.",
        lines if has_intervals(record.summary) else "",
        many if len(record.models) > _MOST_NAMED else "",
        captions.sample(record),
    )


def _points(record: ComparisonRecord, costs: pd.Series, *, rising: bool) -> pd.DataFrame:
    """The summary with each model's cost and whether it is on the front, the cheapest first."""
    points = record.summary.assign(cost=costs.to_numpy())
    points = points[np.isfinite(points["mean"])].sort_values("cost", ascending=not rising)
    losses = points["mean"] if record.better == "lower" else -points["mean"]
    if record.ideal is not None:
        losses = (points["mean"] - record.ideal).abs()
    prices = -points["cost"] if rising else points["cost"]
    return points.assign(front=on_front(prices.to_numpy(), losses.to_numpy()))


def _is_logarithmic(costs: pd.Series, scale: str) -> bool:
    check_choice("scale", scale, ("auto", "log", "linear"))
    if scale == "log" and costs.min() <= 0:
        raise InputError('A log scale needs costs above zero. Pass scale="linear".')
    spread_out = costs.max() > _WIDEST_LINEAR_RATIO * costs.min() > 0
    return scale == "log" or (scale == "auto" and bool(spread_out))


def _cost_label(cost: object) -> str:
    cost = cost.metric if isinstance(cost, ComparisonRecord) else cost
    name = cost if isinstance(cost, str) else getattr(cost, "name", None)
    return _TIMINGS.get(name) or metric_heading(name) if isinstance(name, str) else "Cost"


def _tick(value: float) -> str:
    large = (f"{value / size:g}{sign}" for sign, size in _MULTIPLES.items() if value >= size)
    return next(large, number(value, 6))


def _draw(ax: Axes, points: pd.DataFrame, marked: tuple[str, ...]) -> list[FloatArray]:
    """Draw the front, the intervals and the marks, and return the ends of every line."""
    front = points.loc[points["front"], ["cost", "mean"]].to_numpy()
    doubled = np.repeat(front, 2, axis=0)
    corners = np.column_stack([doubled[1:, 0], doubled[:-1, 1]])
    ax.plot(*corners.T, color=style.BLUE, linewidth=0.7, linestyle=style.DASHES[1], zorder=1)
    lines = [np.array(ends) for ends in pairwise(corners)]
    for p in points.itertuples():
        color = style.ACCENT if p.model in marked else style.BLUE if p.front else style.GREY
        if np.isfinite([p.conf_low, p.conf_high]).all():
            lines.append(np.array([[p.cost, p.conf_low], [p.cost, p.conf_high]]))
            ax.plot(*lines[-1].T, color=color, linewidth=0.8, zorder=2)
        ax.plot(p.cost, p.mean, "o", color=color, mfc=color if p.front else "white", ms=4, zorder=4)
    return lines
