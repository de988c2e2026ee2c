"""The posterior of a Bayesian comparison of two models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Patch
from scipy import stats

from compstat.core.display.numbers import probability_text, relation
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.results import BayesResult
from compstat.core.validation import FloatArray
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import (
    Frame,
    Names,
    chosen_pair,
    legend_above,
    padded_limits,
    user_texts,
)
from compstat.report.plots.canvas.lettering import text_height, wrap
from compstat.report.text.wording import metric_label

# For a minus b above, within and below the rope: dark, pale and between, to stay apart in grey.
_FILLS = (style.BLUE, style.FAINT, style.PALETTE[5])
_DENSITY = LinearSegmentedColormap.from_list("density", ["#f0f5fc", "#08306b"])
_APEX = np.sqrt(3) / 2
_CORNERS = np.array([[1.0, 0.0], [0.5, _APEX], [0.0, 0.0]])


@dataclass(frozen=True)
class _Posterior:
    """The posterior of ``a`` minus ``b``; each triple is for above, within and below the rope."""

    a: str
    b: str
    labels: tuple[str, ...]
    student: tuple[float, float, float] | None
    draws: FloatArray | None
    result: BayesResult

    @property
    def regions(self) -> tuple[int, ...]:
        """From left to right. Without a rope, the middle one holds only exact ties."""
        return (2, 1, 0) if self.result.rope or self.result.p_equivalent else (2, 0)


def plot_posterior(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    pair: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """The density of the difference or, for a sampled test, of each outcome's probability."""
    frame, posterior = Frame(ax is None, title, footnote), _posterior(record, pair)
    with style.drawing(ax, width, names=user_texts(record, title)) as ax:
        if posterior.student is not None:
            _draw_student(ax, posterior, *posterior.student)
            ax.set_xlabel(
                f"Mean difference in {metric_label(record.metric)}, {posterior.a} − {posterior.b}"
            )
        else:
            _draw_histograms(ax, posterior)
            ax.set_xlabel("Probability of the outcome")
        ax.set(yticks=[], ylabel="Posterior density")
        ax.set_ylim(bottom=0)
        patches = [Patch(facecolor=_FILLS[i], edgecolor=style.INK) for i in posterior.regions]
        labels = [posterior.labels[i] for i in posterior.regions]
        legend_above(ax, patches, labels, 0.88 * frame.width(ax), handlelength=1.0)
        frame.finish([ax], _posterior_key(record), aspect=0.5)
    return ax


def plot_simplex(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    pair: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Posterior draws of the three probabilities, in the triangle whose corners are certainty."""
    frame, posterior = Frame(ax is None, title, footnote), _posterior(record, pair)
    assert posterior.draws is not None
    with style.drawing(ax, width, names=user_texts(record, title)) as ax:
        x, y = (posterior.draws @ _CORNERS).T
        # Hexagons are regular where the grid is 1 / sqrt(3) times as fine upwards.
        look: dict[str, Any] = {"cmap": _DENSITY, "norm": PowerNorm(0.5, vmin=0), "linewidths": 0.1}
        ax.hexbin(x, y, gridsize=(48, 24), extent=(0, 1, 0, _APEX), mincnt=1, **look)
        ax.plot(*_CORNERS[[0, 1, 2, 0]].T, color=style.INK, linewidth=0.8)
        for middle in (_CORNERS + np.roll(_CORNERS, 1, axis=0)) / 2:
            ax.plot(*np.transpose([middle, _CORNERS.mean(axis=0)]), color=style.GREY, linewidth=0.6)
        across = frame.width(ax) if frame.own else min(style.size_of(ax))
        right, top, left = (wrap(t, 0.46 * across, style.SMALL_SIZE) for t in posterior.labels)
        above, below = (
            (max(text_height(text, style.SMALL_SIZE) for text in texts) + 8) * 1.04 / across
            for texts in ((top,), (left, right))
        )
        ax.text(0.5, _APEX + 0.02, top, ha="center", va="bottom", size=style.SMALL_SIZE)
        ax.text(0, -0.02, left, ha="left", va="top", size=style.SMALL_SIZE)
        ax.text(1, -0.02, right, ha="right", va="top", size=style.SMALL_SIZE)
        ax.set(xlim=(-0.02, 1.02), ylim=(-below, _APEX + above), xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        ax.set_aspect("auto" if frame.own else "equal")
        frame.finish([ax], _simplex_key(record), aspect=(_APEX + above + below) / 1.04)
    return ax


def posterior_caption(record: ComparisonRecord, *, pair: Names = None) -> str:
    """The caption of `plot_posterior`."""
    return f"{_subject(record, pair)} {_posterior_key(record)}"


def simplex_caption(record: ComparisonRecord, *, pair: Names = None) -> str:
    """The caption of `plot_simplex`."""
    return f"{_subject(record, pair)} {_simplex_key(record)}"


def is_sampled(record: ComparisonRecord) -> bool:
    """Whether the posteriors are draws of three probabilities."""
    return any(result.draws is not None for result in record.posteriors.values())


def _subject(record: ComparisonRecord, pair: Names) -> str:
    a, b = chosen_pair(record, pair)
    return f"Posterior of the comparison of {a} with {b} by {metric_label(record.metric)}."


def _posterior_key(record: ComparisonRecord) -> str:
    """What the probabilities in the legend are."""
    sampled = "P is the share of posterior draws in which that outcome is the likeliest."
    meaning = sampled if is_sampled(record) else "P is the area of that part of the posterior."
    return captions.sentences(meaning, captions.analysis(record))


def _simplex_key(record: ComparisonRecord) -> str:
    """How to read the triangle."""
    shading = "Shading shows posterior draws; the nearer a corner, the likelier its outcome."
    return captions.sentences(shading, _posterior_key(record))


def _posterior(record: ComparisonRecord, pair: Names) -> _Posterior:
    a, b = chosen_pair(record, pair)
    turned = (a, b) not in record.posteriors
    result = record.posteriors.get((b, a) if turned else (a, b))
    if result is None:
        control = record.settings.control
        wanted = "a planned pair" if control is None else f'the control, "{control}"'
        raise InputError(f'"{a}" and "{b}" were not compared: pair must name {wanted}.')
    chances = (result.p_greater, result.p_equivalent, result.p_less)
    student, draws = result.student, result.draws
    if turned:
        chances = chances[::-1]
        student = student and (student[0], -student[1], student[2])
        draws = None if draws is None else draws[:, ::-1]
    greater, less = (a, b) if record.better == "higher" else (b, a)
    outcomes = (f"{greater} better", "equivalent" if result.rope else "tied", f"{less} better")
    threshold = 1 - record.settings.alpha
    labels = tuple(
        f"{outcome}: P {relation(probability_text(chance, threshold))}"
        for outcome, chance in zip(outcomes, chances, strict=True)
    )
    return _Posterior(a, b, labels, student, draws, result)


def _draw_student(ax: Axes, posterior: _Posterior, df: float, centre: float, scale: float) -> None:
    rope = posterior.result.rope
    spread = 0 < scale < np.inf
    reach = min(stats.t.ppf(0.999, df), 8.0) * scale if spread else 0.0
    low, high = padded_limits([centre - reach, centre + reach, -rope, rope])
    ax.set_xlim(low, high)
    for edge in {-rope, rope}:
        ax.axvline(edge, color=style.GREY, linewidth=0.6, linestyle=style.DASHES[1])
    if not spread:  # every split gave the same difference, which leaves no density to draw
        ax.plot([centre, centre], [0, 1], color=style.INK, marker="o", markevery=[1])
        return
    grid = np.union1d(np.linspace(low, high, 200), centre + np.linspace(-reach, reach, 200))
    grid = np.union1d(grid, [-rope, rope])
    density = stats.t.pdf(grid, df, centre, scale)
    parts = (grid >= rope, np.abs(grid) <= rope, grid <= -rope)
    for region in posterior.regions:
        inside = parts[region]
        ax.fill_between(grid[inside], density[inside], color=_FILLS[region], linewidth=0)
    ax.plot(grid, density, color=style.INK, linewidth=0.8)


def _draw_histograms(ax: Axes, posterior: _Posterior) -> None:
    import seaborn  # takes a second to import, and few figures need it

    assert posterior.draws is not None
    for region in posterior.regions:
        seaborn.histplot(
            x=np.clip(posterior.draws[:, region], 0, 1),
            bins=np.linspace(0, 1, 51),
            stat="density",
            element="step",
            color=_FILLS[region],
            edgecolor=style.INK,
            linewidth=0.6,
            alpha=0.8,
            ax=ax,
        )
    ax.set_xlim(0, 1)
