"""Draws a `Chart`: panels of curves, bands and bars, with their legends."""

import math
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from compstat.core.records.charts import Chart, Panel, Trace
from compstat.core.validation import FloatArray, check_flag
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.lettering import text_width, wrap

_MARGIN = 0.015  # keeps a curve that runs along an edge clear of the axis
_RESOLUTION = 4000  # more points across a panel than any print shows
_LINE = 1.25 * style.SMALL_SIZE  # points
_AXIS_ROOM = 42.0  # points beside or below the axes for their ticks and label
_KEY_ROOM = 36.0  # points for the sample of a line in a legend
_FIXED: dict[str, dict[str, Any]] = {
    "reference": {"color": style.GREY, "linewidth": 0.6, "linestyle": (0, (2, 2)), "zorder": 1.5},
    "baseline": {"color": style.GREY, "linewidth": 0.6, "zorder": 1.5},
    "hull": {"color": "#b0b0b0", "linewidth": 2.6, "zorder": 1.2, "solid_joinstyle": "round"},
    "best": {
        "color": style.INK,
        "marker": "o",
        "markersize": 6,
        "markerfacecolor": "none",
        "linestyle": "none",
        "zorder": 4,
        "clip_on": False,
    },
}


def draw_chart(chart: Chart, ax: Axes | None, width: style.Width, footnote: bool = True) -> Axes:
    """Draw every panel, and return the first."""
    n = len(chart.panels)
    default: style.Width = "column" if n == 1 else "page"
    size = style.available_inches(ax, width, default)
    columns = max(1, min(2 if n == 4 else n, 3, int(size // 2)))
    room = size * style.POINTS / columns - _AXIS_ROOM
    texts = [text for panel in chart.panels for text in _texts(panel)]
    names = [*texts, *chart.remarks]
    with style.styled(names):
        shown = chart.remarks if check_flag("footnote", footnote) else ()
        remarks = wrap(" ".join(shown), room, style.SMALL_SIZE)
        layouts = [_legend_layout(panel, room) for panel in chart.panels]
    below = 1.4 * _LINE * max(lines for _, lines in layouts)
    rows = math.ceil(n / columns)
    points = rows * (0.9 * room + _AXIS_ROOM + below + 14) + _LINE * len(remarks.splitlines())
    shape: dict[str, Any] = {"columns": columns, "height": points / style.POINTS}
    with style.panels(ax, width, n, names=names, default=default, **shape) as axes:
        for index, (one, panel) in enumerate(zip(axes, chart.panels, strict=True)):
            handles = [_draw(one, trace, k) for k, trace in enumerate(panel.traces)]
            _frame(one, chart)
            if panel.title:
                one.set_title(wrap(panel.title, room, style.FONT_SIZE, bold=True))
            last_row_starts = index == (rows - 1) * columns
            _legend(
                one, handles, panel, layouts[index][0], room, remarks if last_row_starts else ""
            )
    subject = chart.subject or f"{chart.y_label} against {chart.x_label.lower()}"
    style.set_caption(axes[0], " ".join([f"{subject}.", *chart.remarks]))
    return axes[0]


def _texts(panel: Panel) -> list[str]:
    return [panel.title, *(trace.label for trace in panel.traces)]


def _labels(panel: Panel, room: float) -> list[str]:
    return [wrap(trace.label, room - _KEY_ROOM, style.SMALL_SIZE) for trace in panel.traces]


def _legend_layout(panel: Panel, room: float) -> tuple[int, int]:
    """As many columns as fit, and the lines of text that the legend then has."""
    labels = _labels(panel, room)
    widest = max(text_width(label, style.SMALL_SIZE) for label in labels)
    columns = max(1, min(len(labels), int(room // (widest + _KEY_ROOM - 6))))
    return columns, math.ceil(sum(len(label.splitlines()) for label in labels) / columns)


def _legend(
    ax: Axes, handles: list[Artist], panel: Panel, columns: int, room: float, remarks: str
) -> None:
    if style.figure_of(ax).get_layout_engine() is None:
        # Nothing would make room below these axes, so the legend goes inside them.
        title = wrap(remarks, 0.6 * room, style.SMALL_SIZE) or None
        labels = [trace.label for trace in panel.traces]
        style.legend(ax, handles, labels, loc="best", title=title, alignment="left")
        return
    from_label = ax.transAxes + _down(ax, 30)
    made = style.legend(
        ax,
        handles,
        [""] * len(handles),
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=from_label,
        borderpad=0,
        borderaxespad=0,
    )
    for text, label in zip(made.get_texts(), _labels(panel, room), strict=True):
        text.set_text(label)
    if remarks:
        ax.annotate(
            remarks,
            (0, 0),
            xycoords=made,
            xytext=(0, -4),
            textcoords="offset points",
            va="top",
            fontsize=style.SMALL_SIZE,
            color=style.GREY,
        )


def _down(ax: Axes, points: float) -> ScaledTranslation:
    return ScaledTranslation(0, -points / style.POINTS, style.figure_of(ax).dpi_scale_trans)


def _frame(ax: Axes, chart: Chart) -> None:
    ax.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.y_ticks:
        ax.set_yticks(chart.y_ticks)
        ax.spines["left"].set_bounds(chart.y_ticks[0], chart.y_ticks[-1])
    for limits, set_limits in ((chart.x_limits, ax.set_xlim), (chart.y_limits, ax.set_ylim)):
        if limits is not None:
            margin = _MARGIN * (limits[1] - limits[0])
            set_limits(limits[0] - margin, limits[1] + margin)


def _draw(ax: Axes, trace: Trace, index: int) -> Artist:
    looks = _FIXED.get(trace.role) or style.line_style(index)
    x, y = trace.x, trace.y
    if trace.role == "cloud":
        many = len(x) > _RESOLUTION
        looks = looks | {"linestyle": "none", "marker": ".", "alpha": 0.5, "rasterized": many}
        looks["markeredgewidth"] = 0
    else:
        x, y = _thinned(x, y)
    if trace.role == "points":
        looks = looks | style.marker_style(index)
    if trace.role == "steps":  # from the highest threshold down, a value holds until the next
        looks = looks | {"drawstyle": "steps-post"}
    (line,) = ax.plot(x, y, label=trace.label, **looks)
    colour = looks["color"]
    if band := trace.band:
        ax.fill_between(band.x, band.low, band.high, color=colour, alpha=0.14, linewidth=0)
    if bars := trace.bars:
        ax.vlines(bars.x, bars.low, bars.high, color=colour, linewidth=0.6)
        if bars.across is not None:
            ax.hlines(
                bars.y, bars.x - bars.across, bars.x + bars.across, color=colour, linewidth=0.6
            )
    return line


def _thinned(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Leave out points that print on top of their neighbours, which would only bloat the file."""
    if len(x) <= _RESOLUTION or np.isnan(y).all():
        return x, y
    moves = np.zeros(len(x) - 1, dtype=bool)
    for values in (x, y):
        span = (np.nanmax(values) - np.nanmin(values)) or 1.0
        moves |= np.diff(np.round(values / span * _RESOLUTION)) != 0
    kept = np.append(True, moves) | np.append(moves, True)
    return x[kept], y[kept]
