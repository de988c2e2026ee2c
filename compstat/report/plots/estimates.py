"""The forest plot of estimates, one panel a metric."""

import pandas as pd
from matplotlib.axes import Axes

from compstat.core.display.numbers import percent
from compstat.core.display.text import count, listing
from compstat.core.records.analyses import EstimatesRecord
from compstat.metrics.info import sense_of
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.forest import Row, draw_rows
from compstat.report.plots.canvas.layout import (
    Frame,
    Names,
    chosen_names,
    row_heights,
)
from compstat.report.text.wording import (
    has_intervals,
    metric_heading,
    metric_label,
)

_PANEL_WIDTH = 3.0  # inches
_MOST_ESTIMATES_IN_A_COLUMN = 4


def plot_estimates(
    record: EstimatesRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    metric: Names = None,
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Draw every estimate with its interval, and return the first panel."""
    table = record.frame
    known = tuple(dict.fromkeys(table["metric"]))
    metrics = chosen_names("metric", metric, known) or known
    marked = chosen_names("highlight", highlight, tuple(dict.fromkeys(table["model"])))
    frame = Frame(ax is None, title, footnote)
    default: style.Width = "column" if len(metrics) <= _MOST_ESTIMATES_IN_A_COLUMN else "page"
    fitting = int(style.inches(width, default) // _PANEL_WIDTH) if frame.own else 1
    columns = max(1, min(fitting, len(metrics)))
    names = (*table["model"], *metrics, *record.datasets, record.positive or "", title or "")
    with style.panels(
        ax, width, len(metrics), columns=columns, names=names, default=default
    ) as axes:
        room = frame.width(axes[0]) / columns
        needed = []
        for panel, name in zip(axes, metrics, strict=True):
            rows, ideal = _rows(table[table["metric"] == name], marked), record.ideal.get(name)
            needed.append(draw_rows(panel, rows, room, ideal=ideal))
            sense, heading = sense_of(record.better.get(name), ideal), metric_heading(name)
            panel.set_xlabel(f"{heading} ({sense})" if sense else heading)
        frame.finish(
            axes,
            _key(record, table[table["metric"].isin(metrics)]),
            heights=row_heights(needed, columns),
        )
    return axes[0]


def estimates_caption(record: EstimatesRecord) -> str:
    """A caption for `plot_estimates`, as plain text."""
    metrics = listing(map(metric_label, dict.fromkeys(record.frame["metric"])))
    opening = f"Estimates of {metrics} from {record.design}."
    return captions.sentences(opening, _key(record, record.frame))


def _rows(table: pd.DataFrame, marked: tuple[str, ...]) -> list[Row]:
    names = table["model"]
    if "dataset" in table:
        names = table["dataset"] + ": " + names
    if names.duplicated().any():
        names = names + " (" + table["method"] + ")"
    return [
        Row(
            name,
            row.estimate,
            row.conf_low,
            row.conf_high,
            highlighted=row.model in marked,
            remark="undefined" if pd.isna(row.estimate) else "",
        )
        for name, row in zip(names, table.itertuples(), strict=True)
    ]


def _key(record: EstimatesRecord, table: pd.DataFrame) -> str:
    methods = "; ".join(dict.fromkeys(table["method"]))
    lines = f"Lines are {percent(record.level)} confidence intervals"
    opening = lines if has_intervals(table) else "There are no intervals"
    size = f"N = {count(record.n, record.unit_name)}." if len(record.datasets) == 1 else ""
    positive = "" if record.positive is None else f"The positive class is {record.positive}."
    return captions.sentences(f"{opening} ({methods}).", size, positive)
