"""The tables with one row a model: a comparison's summary, and estimates by metric."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from compstat.core.display.numbers import (
    bracketed,
    fixed,
    percent,
    plus_minus,
    score_decimals,
)
from compstat.core.display.text import listing
from compstat.core.records.analyses import ComparisonRecord, EstimatesRecord
from compstat.report.prose.study import data_phrase
from compstat.report.tables import ablation, standing
from compstat.report.tables.model import Cell, Column, Style, Table, names
from compstat.report.text.wording import (
    direction,
    estimate_decimals,
    has_intervals,
    is_two_sided,
    level_of,
    metric_heading,
    metric_label,
    short_design,
    vital_caveats,
)

_CORRECTED = "Corrected"


def models_table(
    record: ComparisonRecord,
    *,
    digits: int | None = None,
    spread: bool = True,
    letters: bool = True,
) -> Table:
    """The models, best first, with their means, intervals, mean ranks and letters.

    Models that are named by several factors make an ablation table.
    """
    summary, ranked = record.summary, record.scheme.ranked
    spread = spread and bool(summary["sd"].notna().any())
    factors = ablation.factors_of(record)
    stubs = ablation.factor_columns(factors) or [names("Model", summary["model"])]
    scores, *intervals = _score_columns(record, digits, spread)
    ranks = [Column("Mean rank", list(standing.mean_rank_cells(record).values()))] if ranked else []
    columns = [*stubs, scores, *intervals, *ranks]
    has_gaps = record.values is not None and record.values.isna().any(axis=None)
    gaps = ["The mean scores are not all over the same datasets."] if has_gaps else []
    remarks = [*standing.remarks(record), *gaps]
    all_pairs = record.settings.all_pairs and is_two_sided(record) and len(summary) > 2
    telling = all_pairs and record.pairs["significant"].any()
    if letters and telling and (lettering := standing.compact_letters(record)):
        summary = summary.assign(letters=summary["model"].map(lettering))
        columns.append(names("Letters", summary["letters"]))
        remarks.insert(0, f"Models that share a letter are not {standing.separated(record)}.")
    table = Table(
        kind="models",
        columns=columns,
        stubs=len(stubs),
        title=_title(record, spread=spread, intervals=bool(intervals)),
        legend={
            "best": "best mean rank" if ranked else "best",
            "near": standing.near_meaning(record),
        },
        remarks=remarks,
        data=summary,
    )
    if (reference := ablation.reference_of(record, factors)) is None:
        return table
    title = _title(record, spread=spread, intervals=False)
    bare = replace(table, columns=[*stubs, scores, *ranks], title=title, remarks=gaps)
    return ablation.with_changes(bare, record, reference, digits)


def _score_columns(record: ComparisonRecord, digits: int | None, spread: bool) -> Iterator[Column]:
    """The scores and their intervals. Where ranks decide the order, it is they that are marked."""
    summary = record.summary
    means, lows, highs = (summary[name] for name in ("mean", "conf_low", "conf_high"))
    decimals = score_decimals(means, lows, highs) if digits is None else digits
    cells = {
        model: Cell(fixed(mean, decimals), rest=plus_minus(sd, decimals) if spread else "")
        for model, mean, sd in zip(summary["model"], means, summary["sd"], strict=True)
    }
    if not record.scheme.ranked:
        cells = standing.marked(record, cells)
    yield Column(metric_heading(record.metric), list(cells.values()))
    if has_intervals(summary):
        intervals = [Cell(bracketed(*ends, decimals)) for ends in zip(lows, highs, strict=True)]
        yield Column(f"{level_of(record)} CI", intervals)


def _title(record: ComparisonRecord, *, spread: bool, intervals: bool) -> str:
    title = f"{metric_heading(record.metric)}{direction(record)} on {data_phrase(record)}"
    if record.scheme.averaged:
        over = averaged_over(record)
        title += f": mean{' ± standard deviation' if spread else ''} over {over}"
    if intervals:
        title += f", with {record.summary_method.phrase}"
    return f"{title}."


def averaged_over(record: ComparisonRecord) -> str:
    """What a model's mean is taken over."""
    if record.scheme.ranked:
        return "datasets"
    if record.scheme.per_item:
        return f"{record.example_name}s"
    if record.scheme.auxiliary_halves:
        return f"{'folds' if record.scheme.extends else 'random splits'} of the whole dataset"
    return short_design(record.design)


def estimates_table(record: EstimatesRecord, *, digits: int | None = None) -> Table:
    """Models by metrics, each estimate with its interval."""
    frame = _with_optimism(record.frame) if "optimism" in record.frame else record.frame
    keys = [name for name in ("dataset", "model", "value") if name in frame]
    rows = frame[keys].drop_duplicates()
    columns = [names(key.capitalize(), rows[key]) for key in keys]
    for metric in frame["metric"].unique():
        own = rows.merge(frame[frame["metric"] == metric], how="left", on=keys)
        usual = estimate_decimals(metric, _finals(own), own["conf_low"], own["conf_high"])
        decimals = usual if digits is None else digits
        cells = list(_estimates(own, _shortfalls(record, metric, own), decimals))
        columns.append(Column(metric_heading(metric), cells))
    level = f", with {percent(record.level)} confidence intervals" if has_intervals(frame) else ""
    design = f", from {short_design(record.design)}" if record.design.scheme.resampled else ""
    return Table(
        kind="models",
        columns=columns,
        stubs=len(keys),
        divisible=True,
        across="Metric",
        title=f"Performance on {data_phrase(record)}{design}{level}.",
        legend={"best": "best estimate; differences were not tested"},
        remarks=[
            *_estimators(frame),
            *_ideals(record),
            *([] if record.positive is None else [f'The positive class is "{record.positive}".']),
            *vital_caveats(record.notes),
        ],
        data=record.frame,
    )


def _with_optimism(frame: pd.DataFrame) -> pd.DataFrame:
    """Three rows for each estimate, which the column ``value`` tells apart."""
    parts = {"Apparent": "apparent", "Optimism": "optimism", _CORRECTED: "estimate"}
    rows = [frame.assign(value=label, estimate=frame[name]) for label, name in parts.items()]
    return pd.concat(rows).sort_index(kind="stable").reset_index(drop=True)


def _finals(rows: pd.DataFrame) -> pd.Series:
    """The estimates, with NaN for the parts of one."""
    values = rows["estimate"]
    return values.where(rows["value"] == _CORRECTED) if "value" in rows else values


def _shortfalls(record: EstimatesRecord, metric: str, rows: pd.DataFrame) -> pd.Series:
    """Least for the best estimate, and NaN where there is no contest."""
    values = _finals(rows)
    if metric in record.ideal:
        return (values - record.ideal[metric]).abs()
    return values * {"lower": 1, "higher": -1}.get(record.better.get(metric, ""), math.nan)


def _estimates(rows: pd.DataFrame, shortfalls: pd.Series, decimals: int) -> Iterator[Cell]:
    values, lows, highs = (rows[name] for name in ("estimate", "conf_low", "conf_high"))
    least = shortfalls.groupby(rows.get("dataset", values.index * 0)).transform("min")
    are_best = np.isclose(shortfalls, least, rtol=1e-9, atol=0) & (rows["model"].nunique() > 1)
    for value, low, high, is_best in zip(values, lows, highs, are_best, strict=True):
        style: Style | None = "best" if is_best else None
        interval = "" if math.isnan(low) else f" {bracketed(low, high, decimals)}"
        yield Cell(fixed(value, decimals), style, interval)


def _ideals(record: EstimatesRecord) -> list[str]:
    each = [f"{ideal:g} for the {metric_label(name)}" for name, ideal in record.ideal.items()]
    return [f"The ideal value is {listing(each)}."] if each else []


def _estimators(frame: pd.DataFrame) -> Iterator[str]:
    used = frame.groupby("method", sort=False)["metric"].unique()
    for title, metrics in used.items():
        scope = f" for {listing(map(metric_label, metrics), limit=6)}" if len(used) > 1 else ""
        yield f"{title}{scope}."
