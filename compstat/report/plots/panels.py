"""The figures of several comparisons, one panel each."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from compstat.core.display.text import capitalised, listing
from compstat.core.errors import InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.records.several import ResultsRecord
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.forest import Row, draw_rows
from compstat.report.plots.canvas.layout import Frame, Names, chosen_names, row_heights, user_texts
from compstat.report.plots.canvas.lettering import wrap
from compstat.report.plots.cd.draw import DiagramOptions, diagram_marks, plot_diagrams
from compstat.report.plots.comparison import intervals
from compstat.report.prose.study import data_phrase
from compstat.report.text.parts import (
    for_parts,
    interval_method,
    part_heading,
    part_label,
    said_once,
    usual,
)
from compstat.report.text.wording import level_of, metric_heading

_NAMES_WIDTH = 0.8  # inches, at the left of a row of panels
_MODELS_WIDTH = 1.15  # inches: the least for a panel of scores
_PAIRS_WIDTH = 3.0  # and for one of differences, which has its own names and p-values
_MOST_IN_A_COLUMN = 2


def plot_models(
    record: ResultsRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Each model's score with its interval, in the same row of every panel."""
    frame, marked = Frame(ax is None, title, footnote), _marked(record, highlight)
    parts, default = record.comparisons, _default_width(record)
    room = style.available_inches(ax, width, default) - _NAMES_WIDTH
    columns = _columns(len(parts), int(room // _MODELS_WIDTH))
    with style.panels(
        ax, width, len(parts), columns=columns, names=_names(record, title), default=default
    ) as axes:
        for index, (panel, (key, part)) in enumerate(zip(axes, parts.items(), strict=True)):
            rows = _score_rows(part, record.models, marked)
            height = draw_rows(panel, rows, frame.width(panel) / min(columns, 2), ideal=part.ideal)
            panel.tick_params(axis="y", labelleft=index % columns == 0)
            panel.set_title(_wrapped(part_heading(record, key), room / columns))
            sense = captions.sense(part)
            if "metric" not in record.levels:
                sense = f"{metric_heading(part.metric)} ({sense})"
            panel.set_xlabel(sense)
        heights = [height] * len(axes[::columns])
        frame.finish(axes, _models_key(record), heights=heights)
    return axes[0]


def plot_differences(
    record: ResultsRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """Each pair's difference with its interval and verdict."""
    frame, marked = Frame(ax is None, title, footnote), _marked(record, highlight)
    parts, default = record.comparisons, _default_width(record)
    inches = style.available_inches(ax, width, default)
    columns = _columns(len(parts), int(inches // _PAIRS_WIDTH))
    with style.panels(
        ax, width, len(parts), columns=columns, names=_names(record, title), default=default
    ) as axes:
        needed = []
        for panel, (key, part) in zip(axes, parts.items(), strict=True):
            room = (inches * style.POINTS - 6) / columns
            needed.append(intervals.draw_differences(part, panel, room, marked))
            panel.set_title(_wrapped(part_heading(record, key), 0.5 * inches / columns))
        frame.finish(axes, _differences_key(record), heights=row_heights(needed, columns))
    return axes[0]


def plot_cd(
    record: ResultsRecord,
    ax: Axes | None,
    width: style.Width,
    *,
    highlight: Names = None,
    title: str | None = None,
    footnote: bool = True,
) -> Axes:
    """A critical-difference diagram for each part."""
    if ax is not None:
        raise InputError("These diagrams make a figure of their own. Leave out ax=.")
    marked = _marked(record, highlight)
    diagrams = [
        (
            part,
            DiagramOptions(
                highlight=[name for name in marked if name in part.models],
                title=part_heading(record, key),
                footnote=False,
            ),
        )
        for key, part in record.comparisons.items()
    ]
    note = _cd_key(record) if DiagramOptions(footnote=footnote).footnote else ""
    return plot_diagrams(diagrams, width, _names(record, title), title=title, note=note)


def models_caption(record: ResultsRecord) -> str:
    """The caption of `plot_models`."""
    return f"Performance {_subject(record)}. {_models_key(record)}"


def differences_caption(record: ResultsRecord) -> str:
    """The caption of `plot_differences`."""
    return f"Pairwise comparisons {_subject(record)}. {_differences_key(record)}"


def cd_caption(record: ResultsRecord) -> str:
    """The caption of `plot_cd`."""
    return f"Mean ranks {_subject(record)}; rank 1 is the best. {_cd_key(record)}"


def _subject(record: ResultsRecord) -> str:
    names = listing(part_label(record, key) for key in record.parts)
    if record.levels == ("metric",):
        return f"by {names} on {usual(record, data_phrase)}"
    return f"for {names}"


def _models_key(record: ResultsRecord) -> str:
    key = "The scores have no intervals."
    if methods := for_parts(record, interval_method):
        key = f"Lines are {for_parts(record, level_of)} intervals ({methods}), "
        key += "whose overlap is not a test."
    return _joined(record, lambda part: [key, captions.sample(part)])


def _differences_key(record: ResultsRecord) -> str:
    return captions.sentences(_joined(record, intervals.differences_marks), _analysis(record))


def _cd_key(record: ResultsRecord) -> str:
    return captions.sentences(_joined(record, diagram_marks), _analysis(record))


def _analysis(record: ResultsRecord) -> str:
    scope = f" within each {' and '.join(record.levels)}".replace("title", "panel")
    tests = capitalised(for_parts(record, lambda part: part.test.phrase))
    facts = for_parts(record, lambda part: captions.facts_of_test(part, scope))
    return captions.sentences(f"{tests}, {facts}.", _joined(record, captions.cautions))


def _joined(record: ResultsRecord, sentences: Callable[[ComparisonRecord], Sequence[str]]) -> str:
    return " ".join(said_once(record, lambda part: filter(None, sentences(part))))


def _score_rows(
    part: ComparisonRecord, models: Sequence[str], marked: tuple[str, ...]
) -> list[Row]:
    summary = part.summary.set_index("model").reindex(models)
    return [
        Row(name, row["mean"], row["conf_low"], row["conf_high"], highlighted=name in marked)
        for name, row in zip(models, summary.to_dict("records"), strict=True)
    ]


def _marked(record: ResultsRecord, highlight: Names) -> tuple[str, ...]:
    return chosen_names("highlight", highlight, record.models)


def _names(record: ResultsRecord, title: str | None) -> list[str]:
    own = (name for part in record.comparisons.values() for name in user_texts(part, title))
    return [*own, *(part_heading(record, key) for key in record.parts)]


def _default_width(record: ResultsRecord) -> style.Width:
    return "column" if len(record.parts) <= _MOST_IN_A_COLUMN else "page"


def _columns(panels: int, most: int) -> int:
    """As few rows as will do, filled evenly: five panels are three and two, not four and one."""
    rows = -(-panels // max(1, most))
    return -(-panels // rows)


def _wrapped(title: str, inches: float) -> str:
    return wrap(title, inches * style.POINTS, style.FONT_SIZE, bold=True)
