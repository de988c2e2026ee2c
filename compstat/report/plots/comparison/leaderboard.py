"""The leaderboard: each model's score, its interval and the ranks that it could hold."""

from matplotlib.axes import Axes

from compstat.core.records.analyses import ComparisonRecord
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.forest import Row, draw_rows
from compstat.report.plots.canvas.layout import Frame, Names, chosen_names, user_texts
from compstat.report.tables.leaderboard import leaderboard, possible_ranks, ranks_meaning
from compstat.report.text.wording import has_intervals, level_of


def plot_leaderboard(
    record: ComparisonRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """The models from the best down, with their possible ranks at the right."""
    frame, board = Frame(ax is None, title, footnote), leaderboard(record)
    marked = chosen_names("highlight", highlight, record.ordered)
    rows = [
        Row(
            row.model,
            row.score,
            row.conf_low,
            row.conf_high,
            filled=row.could_be_best,
            highlighted=row.model in marked,
            remark=f"rank {ranks}",
        )
        for row, ranks in zip(board.itertuples(), possible_ranks(board), strict=True)
    ]
    with style.drawing(ax, width, names=user_texts(record, title), default="column") as ax:
        height = draw_rows(ax, rows, frame.width(ax), ideal=record.ideal)
        ax.set_xlabel(captions.metric_axis(record))
        frame.finish([ax], _key(record), heights=[height])
    return ax


def leaderboard_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_leaderboard`."""
    return f"Leaderboard of {captions.subject(record)}. {_key(record)}"


def _key(record: ComparisonRecord) -> str:
    lines = f"Lines are {record.summary_method.phrase} at the {level_of(record)} level."
    return captions.sentences(
        lines if has_intervals(record.summary) else "",
        ranks_meaning(record),
        "Models with a filled mark could be the best.",
        captions.sample(record),
        *(note.message for note in record.notes if note.code in ("few-runs", "invalid-test")),
    )
