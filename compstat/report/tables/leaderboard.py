"""The leaderboard: each model's score, its interval and the ranks that it could hold."""

import pandas as pd

from compstat.analysis.compare.engine import rank_intervals_of
from compstat.core.display.numbers import bracketed, fixed, score_decimals
from compstat.core.records.analyses import ComparisonRecord
from compstat.report.prose.study import data_phrase
from compstat.report.tables.model import Cell, Column, Style, Table, names
from compstat.report.text.wording import (
    direction,
    has_intervals,
    level_of,
    metric_heading,
    vital_caveats,
)


def has_leaderboard(record: ComparisonRecord) -> bool:
    """Whether it is what to show unasked. It tests all pairs, which a plan has ruled out."""
    return record.scheme.stratified and record.settings.pairs is None


def leaderboard(record: ComparisonRecord) -> pd.DataFrame:
    """Best first: each model's rank with its bounds, then its score and interval."""
    scores = record.summary[["model", "mean", "conf_low", "conf_high"]]
    return rank_intervals_of(record).merge(scores.rename(columns={"mean": "score"}), on="model")


def possible_ranks(board: pd.DataFrame) -> list[str]:
    """Such as ``"2–5"``, or ``"1"``."""
    ends = zip(board["rank_low"], board["rank_high"], strict=True)
    return [str(low) if low == high else f"{low}–{high}" for low, high in ends]


def ranks_meaning(record: ComparisonRecord) -> str:
    """What the possible ranks are."""
    basis = f"from {record.test.phrase} of all pairs with Holm's adjustment"
    if record.scheme.ranked:
        basis = "and are places by mean rank"
    return (
        f"The possible ranks hold for all models at once at the {level_of(record)} level, {basis}."
    )


def leaderboard_table(record: ComparisonRecord, *, digits: int | None = None) -> Table:
    """The models, best first, with those that could be the best marked."""
    board = leaderboard(record)
    scores, lows, highs = (board[name] for name in ("score", "conf_low", "conf_high"))
    decimals = score_decimals(scores, lows, highs) if digits is None else digits
    styles = map(_style, board["rank"], board["could_be_best"])
    cells = [Cell(fixed(x, decimals), style) for x, style in zip(scores, styles, strict=True)]
    columns = [
        names("Rank", board["rank"]),
        names("Model", board["model"]),
        Column(metric_heading(record.metric), cells),
    ]
    title = f"{metric_heading(record.metric)}{direction(record)} on {data_phrase(record)}"
    if has_intervals(board):
        intervals = [Cell(bracketed(*ends, decimals)) for ends in zip(lows, highs, strict=True)]
        columns.append(Column(f"{level_of(record)} CI", intervals))
        title += f", with {record.summary_method.phrase}"
    return Table(
        kind="leaderboard",
        columns=[*columns, names("Possible ranks", possible_ranks(board))],
        stubs=2,
        title=f"{title}.",
        legend={"best": "placed first", "near": "could also be the best"},
        remarks=[ranks_meaning(record), *vital_caveats(record.notes)],
        data=board,
    )


def _style(rank: int, could_be_best: bool) -> Style | None:
    if rank == 1:
        return "best"
    return "near" if could_be_best else None
