"""Places the axes, legends and footnotes of a figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from compstat.core.display.numbers import MINUS
from compstat.core.display.text import quoted
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.validation import as_list, check_flag, suggestion
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.lettering import text_width, wrap

TALLEST = 8.5 * style.POINTS  # what a page holds above a caption
_EDGE = 3.0
Names: TypeAlias = str | Iterable[str] | None


def user_texts(record: ComparisonRecord, title: str | None = None) -> tuple[str, ...]:
    """All the text in a comparison's figures that comes from the user."""
    return (*record.models, record.metric, str(title or ""))


def settle(ax: Axes) -> None:
    """Run the figure's layout, if it has one, so that the axes have their final size."""
    figure = style.figure_of(ax)
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)
    ax.apply_aspect()


def padded_limits(values: Iterable[float]) -> tuple[float, float]:
    """Limits with a margin around the finite values, also where these are all the same."""
    finite = [value for value in values if np.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    size = max(abs(low), abs(high))
    margin = 0.05 * (high - low if high - low > 1e-9 * size else size or 1.0)
    return low - margin, high + margin


def row_heights(needed: Sequence[float], columns: int) -> list[float]:
    """The height of each row of panels, given what each panel needs."""
    return [max(needed[start : start + columns]) for start in range(0, len(needed), columns)]


def legend_above(
    ax: Axes,
    handles: Iterable[Artist],
    labels: Sequence[str],
    room: float,
    handlelength: float = 2.4,
) -> None:
    """A legend that can hide no data, in as many columns as ``room`` points will hold."""
    em = style.SMALL_SIZE
    around = (handlelength + 0.5 + 1.2) * em
    texts = [wrap(label, room - around, em) for label in labels]
    widths = np.array([text_width(text, em) + around for text in texts])
    columns = next(
        (
            count
            for count in range(len(texts), 1, -1)
            if sum(column.max() for column in np.array_split(widths, count)) <= room + 1.2 * em
        ),
        1,
    )
    legend = style.legend(
        ax,
        handles,
        labels,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        borderpad=0,
        borderaxespad=0.5,
        handlelength=handlelength,
        handletextpad=0.5,
        labelspacing=0.3,
    )
    for artist, text in zip(legend.get_texts(), texts, strict=True):
        artist.set_text(text)


@dataclass(frozen=True)
class Frame:
    """What surrounds the axes. ``own`` says whether the figure is ours to resize and write on."""

    own: bool
    title: str | None = None
    footnote: bool = True

    def __post_init__(self) -> None:
        check_flag("footnote", self.footnote)

    def width(self, ax: Axes) -> float:
        """The points that the axes and their labels may take."""
        if self.own:
            return style.figure_of(ax).get_figwidth() * style.POINTS - 2 * _EDGE
        return style.size_of(ax)[0]

    def finish(
        self,
        axes: Sequence[Axes],
        note: str,
        *,
        heights: Sequence[float] | None = None,
        aspect: float = 1.0,
    ) -> None:
        """Add the title and footnote, and make every label fit.

        Our own figure is resized so that its rows of axes are ``heights`` points high, or so that
        its one axes has that ``aspect``.
        """
        first = axes[0]
        figure = style.figure_of(first)
        spec = first.get_subplotspec()
        if heights is not None and spec is not None and len(axes) > 1:
            spec.get_gridspec().set_height_ratios(list(heights))
        if self.own:
            self._write_on_figure(first, note)
            # Room to spare, lest the first layout fail for want of it.
            rows = heights or [aspect * self.width(first)]
            figure.set_figheight((sum(rows) + 150 * len(rows) + 400) / style.POINTS)
            figure.set_layout_engine("constrained", hspace=0, wspace=0.03)
        labels = [(ax.get_xlabel(), ax.get_ylabel()) for ax in axes]
        for ax in axes:
            ax.set_ylabel(ax.get_ylabel()[:1])  # whole, it might not fit before it is wrapped
        for _ in range(2):
            settle(first)
            for index, (ax, (across, down)) in enumerate(zip(axes, labels, strict=True)):
                width = style.size_of(ax)[0]
                height = heights[index * len(heights) // len(axes)] if heights else aspect * width
                ax.set_xlabel(wrap(across, self._room_under(ax, len(axes) == len(heights or [1]))))
                ax.set_ylabel(wrap(down, (height if self.own else style.size_of(ax)[1]) - 4))
                _thin_ticks(ax)
        if self.own:
            for _ in range(2):
                settle(first)
                width, height = style.size_of(first)
                rows = heights or [aspect * width]
                excess = (height / rows[0] - 1) * sum(rows)
                figure.set_figheight(round(figure.get_figheight() - excess / style.POINTS, 3))
            settle(first)
        else:
            self._write_on_axes(first, axes[-1], note)

    def _room_under(self, ax: Axes, alone: bool) -> float:
        """A label is centred under its axes; with no panel beside them, it may be wider."""
        if not (self.own and alone):
            return style.size_of(ax)[0] - 4
        middle = float(ax.get_position().intervalx.mean())
        return 2 * min(middle, 1 - middle) * self.width(ax) - 4

    def _write_on_figure(self, ax: Axes, note: str) -> None:
        figure, room = style.figure_of(ax), self.width(ax)
        if self.title:
            figure.suptitle(wrap(self.title, room, bold=True))
        if self.footnote and note:
            figure.supxlabel(
                wrap(note, room, style.SMALL_SIZE, even=False),
                x=_EDGE / (room + 2 * _EDGE),
                horizontalalignment="left",
                fontsize=style.SMALL_SIZE,
                color=style.GREY,
            )

    def _write_on_axes(self, first: Axes, last: Axes, note: str) -> None:
        if self.title:
            style.set_title(first, self.title)
            if (legend := first.get_legend()) is not None:
                raised = legend.get_window_extent().height * style.POINTS / first.figure.dpi
                first.set_title(first.get_title(), pad=raised + 6)
        if self.footnote and note:
            last.annotate(
                wrap(note, style.size_of(last)[0] - 4, style.SMALL_SIZE, even=False),
                (0, 0),
                (0, -3),
                xycoords=("axes fraction", last.xaxis.label),
                textcoords="offset points",
                verticalalignment="top",
                fontsize=style.SMALL_SIZE,
                color=style.GREY,
            )


def _thin_ticks(ax: Axes) -> None:
    """matplotlib takes every number to be three ems wide; measure them instead."""
    _tick_texts(ax.yaxis)
    if not isinstance(ax.xaxis.get_major_locator(), MaxNLocator):
        return
    low, high = sorted(ax.get_xlim())
    scale = style.size_of(ax)[0] / (high - low)
    for bins in range(7, 0, -1):
        ax.xaxis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
        ticks = ax.get_xticks()
        widest = max(text_width(text, style.SMALL_SIZE) for text in _tick_texts(ax.xaxis))
        if (ticks[1] - ticks[0]) * scale >= widest + 6:
            return
    # Not even two neighbours fit: keep the outer ones, or else just one.
    shown = ticks[(low <= ticks) & (ticks <= high)]
    apart = (shown[-1] - shown[0]) * scale >= widest + 3
    ax.set_xticks(shown[[0, -1]] if apart else shown[-1:])


def _tick_texts(axis: Axis) -> list[str]:
    """The numbers on an axis. A common power of ten, which would collide, goes into each."""
    ticks = list(axis.get_majorticklocs())
    axis.get_major_formatter().set_locs(ticks)
    if axis.get_major_formatter().get_offset():
        axis.set_major_formatter(lambda value, _: _scientific(value))
    return axis.get_major_formatter().format_ticks(ticks)


def _scientific(value: float) -> str:
    text = np.format_float_scientific(float(f"{value:.10g}"), trim="-", exp_digits=1)
    return text.replace("+", "").replace("-", MINUS) if value else "0"


def chosen_names(option: str, value: Names, known: Sequence[str]) -> tuple[str, ...]:
    """One name or several, each of which must be in ``known``."""
    if value is None:
        return ()
    names = tuple(dict.fromkeys(map(str, as_list(value))))
    for name in names:
        if name not in known:
            raise InputError(
                f'{option} names "{name}", which is not among {quoted(known, limit=20)}.'
                f"{suggestion(name, known)}"
            )
    return names


def chosen_pair(record: ComparisonRecord, pair: Names) -> tuple[str, str]:
    """Two models: the first planned pair, the control and its best rival, or the best two."""
    if pair is None:
        if record.settings.pairs:
            return record.settings.pairs[0]
        control = record.settings.control
        if control is not None:
            return next(name for name in record.ordered if name != control), control
        first, second = sorted(record.ordered[:2], key=record.models.index)
        return first, second
    names = chosen_names("pair", pair, record.ordered)
    if len(names) != 2:
        raise InputError(f"pair must name two different models, not {pair!r}.")
    return names[0], names[1]


def round_ticks(*, whole: bool = False) -> MaxNLocator:
    """Few enough ticks for a column's width."""
    return MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole)


def legend_over_title(ax: Axes, handles: Mapping[str, Artist], *, columns: int = 2) -> None:
    """A legend of our own words over a panel, clear of its title."""
    lines = len(ax.get_title().splitlines())
    lift = ScaledTranslation(
        0, (12 * lines + 4 if lines else 0) / style.POINTS, style.figure_of(ax).dpi_scale_trans
    )
    ax.legend(
        list(handles.values()),
        list(handles),
        ncols=columns,
        handlelength=1.4,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        bbox_transform=ax.transAxes + lift,
        borderaxespad=0.2,
    )
