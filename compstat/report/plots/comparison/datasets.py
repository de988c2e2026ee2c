"""Figures of the scores themselves: two models against each other, and performance profiles."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from compstat.core.display.numbers import relation
from compstat.core.display.text import count
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.validation import check_choice
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import (
    Frame,
    Names,
    chosen_names,
    chosen_pair,
    legend_above,
    padded_limits,
    user_texts,
)
from compstat.report.plots.comparison import pairwise
from compstat.report.text.wording import evidence_text, is_adjusted, metric_heading, metric_label

_MOST_CURVES_NAMED = 8
_CURVES_NAMED_AMONG_MANY = 5
_WIDEST_LINEAR_RATIO = 5.0


def plot_scatter(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    pair: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """One point a dataset: the first model's score upwards, the second's across."""
    import seaborn  # takes a second to import, and few figures need it

    frame, (a, b) = Frame(ax is None, title, footnote), chosen_pair(record, pair)
    signs = pairwise.outcomes(record, a, b)
    scores = pairwise.scores_of(record).loc[signs.index]
    marks = (
        (1, f"{a} better", style.BLUE, "^"),
        (0, "tied", style.GREY, "o"),
        (-1, f"{b} better", style.PALETTE[5], "s"),
    )
    with style.drawing(ax, width, names=user_texts(record, title)) as ax:
        low, high = padded_limits([*scores[a], *scores[b]])
        ax.plot([low, high], [low, high], color=style.GREY, linewidth=0.6, zorder=0)
        if rope := record.settings.rope:
            edges = np.array([low, high])
            ax.fill_between(edges, edges - rope, edges + rope, color=style.FAINT, lw=0, zorder=-1)
        labels = []
        for sign, meaning, color, marker in marks:
            if len(found := scores[signs == sign]):
                look = {"color": color, "marker": marker, "s": 16, "linewidth": 0.3}
                seaborn.scatterplot(x=found[b].to_numpy(), y=found[a].to_numpy(), ax=ax, **look)
                labels.append(f"{meaning} ({len(found):,})")
        handles = ax.collections[len(ax.collections) - len(labels) :]
        ax.set(xlim=(low, high), ylim=(low, high))
        metric = metric_heading(record.metric)
        ax.set(xlabel=f"{metric} of {b}", ylabel=f"{metric} of {a}")
        room = 0.8 * (frame.width(ax) if frame.own else min(style.size_of(ax)))
        legend_above(ax, handles, labels, room, handlelength=1.0)
        ax.set_box_aspect(None if frame.own else 1)
        frame.finish([ax], _scatter_key(record, (a, b)), aspect=1.0)
    return ax


def scatter_caption(record: ComparisonRecord, *, pair: Names = None) -> str:
    """The caption of `plot_scatter`."""
    a, b = chosen_pair(record, pair)
    opening = f"The {metric_label(record.metric)} of {a} against that of {b}."
    return f"{opening} {_scatter_key(record, (a, b))}"


def _scatter_key(record: ComparisonRecord, pair: tuple[str, str]) -> str:
    """What a point is, and what the test says of the pair."""
    value = pairwise.evidence(record).loc[pair]
    opening = f"Each point is a dataset ({captions.sense(record)})."
    band = "The shaded band is the rope." if record.settings.rope else ""
    if np.isnan(value):
        return captions.sentences(
            opening, band, "This pair was not tested.", captions.sample(record)
        )
    pvalue = "adjusted p" if is_adjusted(record) else "p"
    symbol = f"P({pair[0]} better)" if record.bayesian else pvalue
    finding = f"For this pair, {symbol} {relation(evidence_text(record, value))}."
    return captions.sentences(opening, band, captions.analysis(record), finding)


def plot_profile(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    scale: Literal["auto", "ratio", "difference"] = "auto",
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Dolan and Moré's profiles: on what share of datasets a model is how near the best."""
    frame, models = Frame(ax is None, title, footnote), record.ordered
    gaps, as_ratio = _gaps(record, check_choice("scale", scale, ("auto", "ratio", "difference")))
    few = models if len(models) <= _MOST_CURVES_NAMED else models[:_CURVES_NAMED_AMONG_MANY]
    named = chosen_names("highlight", highlight, models) or few
    others = [name for name in models if name not in named]
    start = float(as_ratio)
    # The worst of many unnamed models would squeeze the curves of interest into a corner.
    widest = float(np.nanmax(gaps[list(named)].to_numpy(), initial=start))
    logarithmic = as_ratio and widest > _WIDEST_LINEAR_RATIO
    end = widest**1.04 if logarithmic else start + 1.04 * ((widest - start) or 1.0)
    with style.drawing(ax, width, names=user_texts(record, title)) as ax:
        faint = {"color": "#c8c8c8", "linewidth": 0.5, "zorder": 1}
        looks = [style.line_style(index) for index in range(len(named))] + [faint] * len(others)
        curves = []
        for name, look in zip([*named, *others], looks, strict=True):
            steps = np.sort(gaps[name].dropna())
            xs = np.unique([start, *steps[steps < end], end])
            shares = np.searchsorted(steps, xs, side="right") / len(gaps)
            curves += ax.step(xs, shares, where="post", **look)
        if logarithmic:
            ax.set_xscale("log")
            style.plain_log_ticks(ax.xaxis, (1, 2, 5) if widest < 100 else (1,))
        ax.set(xlim=(start, end), ylim=(0, 1.02), ylabel="Share of datasets")
        within = "factor" if as_ratio else "distance"
        ax.set_xlabel(f"Within this {within} of the best {metric_label(record.metric)}")
        labels = [*named, *([count(len(others), "other")] if others else [])]
        legend_above(ax, curves[: len(labels)], labels, 0.82 * frame.width(ax))
        frame.finish([ax], _profile_key(record), aspect=0.7)
    return ax


def profile_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_profile`."""
    return f"Performance profiles of {captions.subject(record)}. {_profile_key(record)}"


def _profile_key(record: ComparisonRecord) -> str:
    """How to read a performance profile."""
    return captions.sentences(
        "Each curve is the share of datasets on which a model comes that near the best score; "
        "higher curves are better.",
        "" if pairwise.is_complete(record) else "A missing score is never near.",
        f"{captions.sample_size(record)}.",
    )


def _gaps(record: ComparisonRecord, scale: str) -> tuple[pd.DataFrame, bool]:
    """Each score's ratio to, or distance from, the best on its dataset, and which it is."""
    assert record.ranks is not None
    values = pairwise.scores_of(record)
    positive = not (values <= 0).any(axis=None)
    if scale == "ratio" and not positive:
        raise InputError('Ratios need scores above zero. Pass scale="difference".')
    as_ratio = positive and scale != "difference"
    best = values.max(axis="columns") if record.better == "higher" else values.min(axis="columns")
    if as_ratio:
        ratios = values.div(best, axis="index")
        gaps = 1 / ratios if record.better == "higher" else ratios
    else:
        gaps = values.sub(best, axis="index").abs()
    # The ranks know which scores differ from the best only by rounding.
    tied = record.ranks.eq(record.ranks.min(axis="columns"), axis="index") & values.notna()
    return gaps.mask(tied, float(as_ratio)), as_ratio
