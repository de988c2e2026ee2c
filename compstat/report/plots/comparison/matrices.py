"""Figures with one cell a pair: the heat map of verdicts and the multi-comparison matrix."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch

from compstat.core.display.numbers import decimals_for, fixed, relation, signed
from compstat.core.display.text import count
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import (
    TALLEST,
    Frame,
    Names,
    chosen_names,
    legend_above,
    user_texts,
)
from compstat.report.plots.canvas.lettering import text_height, text_width, wrap, wraps_well
from compstat.report.plots.cd.axis import RankScale, rank_ticks
from compstat.report.plots.comparison import pairwise
from compstat.report.text.wording import equivalent, evidence_text

_SIZE = style.SMALL_SIZE
_NAME_SHARE = 0.3
_SMALLEST_CELL = 9.0
# Four steps of lightness, so that the verdicts stay apart in grey.
_VERDICT_COLORS = {
    pairwise.BETTER: "#08519c",
    pairwise.EQUIVALENT: "#b5e0d0",
    pairwise.UNDECIDED: "#efefef",
    pairwise.WORSE: "#e69f00",
}
# Pale enough for black text everywhere. The sign is printed, so colour is only a guide.
_DIVERGING = LinearSegmentedColormap.from_list("worse-better", ["#f0b050", "#f7f7f7", "#74add1"])


def plot_heatmap(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Every pair's verdict, with its p-value where the cells are large enough."""
    frame, names = Frame(ax is None, title, footnote), record.ordered
    default: style.Width = "column" if len(names) <= 5 else "page"
    with style.drawing(ax, width, names=user_texts(record, title), default=default) as ax:
        room = frame.width(ax)
        labels, columns, cell = _heatmap_labels(names, room, frame.own)
        verdicts = pairwise.verdicts(record)
        colors = ListedColormap([_VERDICT_COLORS[code] for code in sorted(_VERDICT_COLORS)])
        _cells(ax, verdicts, cmap=colors, vmin=-0.5, vmax=3.5, linewidths=0.5 if cell > 6 else 0)
        ax.set_yticks([place + 0.5 for place in labels], list(labels.values()))
        ax.set_xticks([place + 0.5 for place in columns], list(columns.values()))
        numbered = _write_evidence(ax, record, verdicts, cell)
        _verdict_legend(ax, record, room * (1 - _NAME_SHARE) if frame.own else room)
        tallest = max(text_height(label, _SIZE) for label in labels.values()) + 1.5
        row = max(min(cell, 20), tallest) if len(labels) == len(names) else cell
        note = captions.sentences(
            _untested_key(record),
            "Models are numbered from the best." if len(labels) < len(names) else "",
            f"Each cell gives {pairwise.evidence_name(record)}." if numbered else "",
            captions.analysis(record),
        )
        frame.finish([ax], note, heights=[row * len(names)])
    return ax


def plot_matrix(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    rows: Names = None,
    columns: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Ismail-Fawaz et al.'s matrix: mean difference, wins, ties and losses, and p for each pair."""
    frame, control = Frame(ax is None, title, footnote), record.settings.control
    means = record.summary.set_index("model")["mean"]
    order = tuple(means.sort_values(ascending=record.better == "lower", kind="stable").index)
    named_rows = chosen_names("rows", rows, order)
    named_columns = chosen_names("columns", columns, order)
    down = named_rows or tuple(name for name in order if name != control)
    across = named_columns or (order if control is None else (control,))
    default: style.Width = "column" if len(across) <= 3 else "page"
    with style.drawing(ax, width, names=user_texts(record, title), default=default) as ax:
        room = frame.width(ax)
        decimals = decimals_for(means, 4)
        heading = {name: fixed(means[name], decimals) for name in order}
        labels = [f"{wrap(name, 0.25 * room, _SIZE)}\n{heading[name]}" for name in down]
        row = max(30.0, *(text_height(label, _SIZE) + 3 for label in labels))
        if not named_rows:
            down = down[: max(2, int((TALLEST - 90 if frame.own else style.size_of(ax)[1]) // row))]
        labels = labels[: len(down)]
        free = room - (max(text_width(label, _SIZE) for label in labels) + 4 if frame.own else 0)
        wanted, across = len(across), _draw_matrix(ax, record, down, across, free, decimals)
        if named_columns and len(across) < wanted:
            raise InputError(
                f"Only {len(across)} of the {wanted} columns fit. Name fewer, or pass more width."
            )
        ax.set_yticks(np.arange(len(down)) + 0.5, labels)
        tops = [f"{wrap(name, free / len(across) - 5, _SIZE)}\n{heading[name]}" for name in across]
        ax.set_xticks(np.arange(len(across)) + 0.5, tops)
        ax.tick_params(labeltop=True, labelbottom=False)
        some = ""
        if len({*down, *across}) < len(order) or len(across) < wanted:
            some = (
                f"Of the {count(len(order), 'model')}, the figure shows "
                f"{count(len(down), 'row')} and {count(len(across), 'column')}."
            )
        note = captions.sentences(_matrix_key(record), some, captions.analysis(record))
        if some and not (footnote or named_rows or named_columns):
            frame, note = replace(frame, footnote=True), some  # no caption can know what fitted
        frame.finish([ax], note, heights=[row * len(down)])
    return ax


def heatmap_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_heatmap`."""
    return captions.sentences(
        f"The verdict on each pair of {captions.subject(record)}, with the best model first.",
        _untested_key(record),
        f"A number in a cell is {pairwise.evidence_name(record)}.",
        captions.analysis(record),
    )


def matrix_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_matrix`."""
    opening = f"Multi-comparison matrix of {captions.subject(record)}."
    return f"{opening} {_matrix_key(record)} {captions.analysis(record)}"


def _untested_key(record: ComparisonRecord) -> str:
    """Why the heat map has blank cells, if it has."""
    all_tested = len(record.pairs) == math.comb(len(record.models), 2)
    return "" if all_tested else "Blank pairs were not tested."


def _matrix_key(record: ComparisonRecord) -> str:
    """How to read the multi-comparison matrix."""
    key = (
        f"Under each name is its mean {captions.directed_metric(record)}. Cells give the mean "
        "difference, row minus column; the row's wins / ties / losses; and "
        f"{pairwise.evidence_name(record)}. In bold, the models are {captions.differs(record)}."
    )
    return key if pairwise.is_complete(record) else f"{key} Means and tallies skip missing scores."


def _cells(ax: Axes, table: pd.DataFrame, **look: Any) -> None:
    import seaborn  # takes a second to import, and few figures need it

    seaborn.heatmap(table, ax=ax, cbar=False, xticklabels=False, yticklabels=False, **look)
    ax.tick_params(length=0, labelrotation=0)


def _heatmap_labels(
    names: Sequence[str], room: float, own: bool
) -> tuple[dict[int, str], dict[int, str], float]:
    """The labels of rows and of columns by place, and the width of a cell.

    Names give way to numbers, first under the columns and then beside the rows.
    """

    def cell_beside(labels: Sequence[str]) -> float:
        taken = max(text_width(label, _SIZE) for label in labels) + 8
        return (room - taken if own else room) / len(names)

    labels = [wrap(name, _NAME_SHARE * room, _SIZE) for name in names]
    cell = cell_beside(labels)
    if all(wraps_well(name, cell - 3, _SIZE) for name in names):
        columns = (wrap(name, cell - 3, _SIZE) for name in names)
        return dict(enumerate(labels)), dict(enumerate(columns)), cell
    labels = [wrap(f"{name} ({i})", _NAME_SHARE * room, _SIZE) for i, name in enumerate(names, 1)]
    row = max(_SMALLEST_CELL, *(text_height(label, _SIZE) + 1.5 for label in labels))
    named = row * len(names) <= TALLEST
    cell = cell_beside(labels if named else [str(len(names))])
    numbers = {place - 1: str(place) for place in rank_ticks(len(names), RankScale(0, cell))}
    return dict(enumerate(labels)) if named else numbers, numbers, cell


def _write_evidence(
    ax: Axes, record: ComparisonRecord, verdicts: pd.DataFrame, cell: float
) -> bool:
    """Print each cell's number, unless one would not fit."""
    if cell < text_width("0.000", _SIZE):
        return False
    values = pairwise.evidence(record).to_numpy()
    texts = {
        (i, j): evidence_text(record, values[i, j]).replace(" ", "")
        for i, j in np.argwhere(~np.isnan(values))
    }
    if max(text_width(text, _SIZE) for text in texts.values()) > cell - 2:
        return False
    for (i, j), text in texts.items():
        color = "white" if verdicts.iat[i, j] == pairwise.BETTER else style.INK
        ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", size=_SIZE, color=color)
    return True


def _verdict_legend(ax: Axes, record: ComparisonRecord, room: float) -> None:
    meanings = {
        pairwise.BETTER: "row better",
        pairwise.WORSE: "row worse",
        pairwise.UNDECIDED: "undecided" if record.bayesian else "not significant",
    }
    if "equivalent" in record.pairs and record.settings.rope:
        meanings[pairwise.EQUIVALENT] = "equivalent"
    elif equivalent(record.pairs).any():
        meanings[pairwise.EQUIVALENT] = "tied"
    patches = [Patch(facecolor=_VERDICT_COLORS[code], edgecolor=style.GREY) for code in meanings]
    legend_above(ax, patches, list(meanings.values()), room, handlelength=1.0)


def _matrix_cells(
    record: ComparisonRecord, down: Sequence[str], across: Sequence[str], decimals: int
) -> tuple[pd.DataFrame, dict[tuple[str, str], str]]:
    """The mean differences, and the text of each cell."""
    scores = pairwise.scores_of(record)
    evidence, symbol = pairwise.evidence(record), "P" if record.bayesian else "p"
    differences = pd.DataFrame(np.nan, list(down), list(across))
    texts = {}
    for a, b in itertools.product(down, across):
        texts[a, b] = ""
        if a == b or (signs := pairwise.outcomes(record, a, b)).empty:
            continue
        difference = (scores[a] - scores[b]).mean() if signs.any() else 0.0
        differences.loc[a, b] = difference
        tally = " / ".join(str((signs == outcome).sum()) for outcome in (1, 0, -1))
        value = evidence.loc[a, b]
        verdict = f"{symbol} {relation(evidence_text(record, value))}"
        lines = (signed(difference, decimals), tally, "not tested" if np.isnan(value) else verdict)
        texts[a, b] = "\n".join(lines)
    return differences, texts


def _draw_matrix(
    ax: Axes,
    record: ComparisonRecord,
    down: tuple[str, ...],
    across: tuple[str, ...],
    room: float,
    decimals: int,
) -> tuple[str, ...]:
    """Draw as many columns as fit in ``room`` points, and return their models."""
    differences, texts = _matrix_cells(record, down, across[: int(room // 36) + 1], decimals)
    widest = max(text_width(text, _SIZE, bold=True) for text in texts.values()) + 5
    across = across[: max(1, int(room // widest))]
    table = differences[list(across)] * (1 if record.better == "higher" else -1)
    reach = float(np.nanmax(np.abs(table.to_numpy()), initial=0)) or 1.0
    _cells(ax, table, cmap=_DIVERGING, vmin=-reach, vmax=reach, linewidths=1.0)
    decided = pairwise.verdicts(record).isin([pairwise.BETTER, pairwise.WORSE])
    for (i, a), (j, b) in itertools.product(enumerate(down), enumerate(across)):
        weight = "bold" if decided.loc[a, b] else "normal"
        ax.text(j + 0.5, i + 0.5, texts[a, b], ha="center", va="center", size=_SIZE, weight=weight)
    return across
